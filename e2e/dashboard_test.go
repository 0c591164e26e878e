package e2e

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/tidemark/tidemark/e2e/bench/flink/workload"
)

const markup = `<img src=x onerror=alert(1)>`

const watchedJob = `name: watched
parallelism: 2
checkpoint: {interval: 500ms}
operators:
  - {id: fast, type: generator-source, partitions: 2, rate: 100, step: 20ms, disorder: 1s}
  - {id: slow, type: generator-source, rate: 100, step: 10ms}
  - {id: fast-timed, type: watermark, input: fast, time: ts}
  - {id: slow-timed, type: watermark, input: slow, time: ts}
  - {id: tagged, type: map, input: [fast-timed, slow-timed], set: {key: "'${KEY}'"}}
  - {id: counts, type: window, input: tagged, key: [key], tumbling: 500ms, aggregate: {n: count(), big: max(9007199254740993)}}
  - {id: results, type: discard-sink, input: counts}
  - {id: stragglers, type: discard-sink, input: counts.late}
`

func TestTheDashboardRunsAJobOnACluster(t *testing.T) {
	t.Parallel()
	c := startCluster(newWorkspace(t), 2)
	b := openBrowser(t, "http://"+c.address)
	b.do(chromedp.Navigate("http://" + c.address))
	b.see("main", "No jobs yet")
	b.click(`nav a[href="#/cluster"]`)
	b.see("main", "Nodes.*boss.*worker-1.*alive.*worker-2.*Coordinators.*boss.*leader")

	b.click(`nav a[href="#/submit"]`)
	b.paste("#job-file", watchedJob)
	b.click("#validate")
	b.see(".verdict", `not valid.*Line 9, column \d+.*KEY`)
	b.paste("#variables", "KEY="+markup)
	b.click("#validate")
	b.see(".verdict", "is valid.*watched has 8 operators")
	if jobs := c.run(0, "jobs").stdout.String(); strings.Contains(jobs, "watched") {
		t.Errorf("validating made a job:\n%s", jobs)
	}
	b.click("#submit")
	b.see(".heading", "watched.*running")
	b.see(".edge-label .rate", `[1-9]\d*/s`)
	b.see(".edge-label", `\d\d:\d\d:\d\d\s+limiting`)
	b.see(".edge-label", `\.late`)
	b.see(".explanation", "counts.*slow")
	b.see(".lane.partition", `slow\s+generator-0`)
	b.see(".bucket", "1 key|\n")
	b.see(".lane.window", `counts.*\d+ open`)
	b.see(`[aria-label="Recent results"] td`, regexp.QuoteMeta(markup)+".*9007199254740993")
	b.see(`[aria-label="Late rows"] td`, regexp.QuoteMeta(markup))
	b.see(".warnings", "late")
	b.see(`[aria-label="Accounts"] tr`, `counts\s+[1-9]`)
	b.see(`[aria-label="Accounts"] tr`, `Memory\s+Disk.*counts[\s\d,.]+ k?B\s+[\d.]+ k?B`)
	b.see(`[aria-label="Checkpoints"] tr`, `New\s+Total.*#\d[^#]*\d k?B\s+[\d.]+ k?B`)
	b.expect("0", `document.querySelectorAll("main img").length`)

	// A link to an operator is followed by keyboard, and survives a reload.
	b.do(chromedp.Focus(chromedp.CSS(`.operator[href$="/counts"]`)), chromedp.KeyEvent("\r"))
	b.see(`[aria-label="Instances"]`, "worker-1")
	b.do(chromedp.Reload())
	b.see(`[aria-label="Instances"]`, "worker-1")

	b.click("#suspend")
	b.see(".heading", "suspended")
	b.click("#resume")
	b.see(".heading", "running.*attempt 2")
	c.workers[0].kill()
	b.see(`[aria-label="Failures"]`, "restarted.*worker-1")
	b.click("#cancel")
	b.click("dialog .danger")
	b.see(".heading", "cancelled")
	c.untilState("watched", "cancelled")
	b.noRequestFailed()

	b.evaluate(`location.hash = %q`, "#/jobs/"+markup)
	b.see("main", "Cannot find this job.*"+regexp.QuoteMeta(markup))
	b.click(`nav a[href="#/jobs"]`)
	b.see("tbody", "watched.*cancelled")
	c.coordinator.kill()
	b.see("main", "Connection lost.*watched")
}

// wideJob has 30 operators with long names, and 5,000 partitions.
func wideJob() string {
	long := strings.Repeat("long-", 8)
	job := "name: " + long + "job\noperators:\n" +
		"  - {id: rows, type: generator-source, partitions: 2500, rate: 0.001, step: 1ms}\n" +
		"  - {id: more, type: generator-source, partitions: 2500, rate: 0.001, step: 1ms}\n" +
		"  - {id: " + long + "0, type: watermark, input: [rows, more], time: ts}\n"
	for i := 1; i <= 24; i++ {
		job += fmt.Sprintf("  - {id: %s%d, type: filter, input: %[1]s%[3]d, where: value > 1}\n", long, i, max(i-3, 0))
	}
	return job + fmt.Sprintf(`  - {id: counts, type: window, input: [%[1]s3, %[1]s22, %[1]s23, %[1]s24], tumbling: 1s, aggregate: {n: count()}}
  - {id: results, type: discard-sink, input: counts}
  - {id: stragglers, type: discard-sink, input: counts.late}
`, long)
}

const overlaps = `[...document.querySelectorAll(".operator, .edge-label")].map((box) => box.getBoundingClientRect())
	.filter((a, _, all) => all.some((b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)).length`

func TestTheDashboardHoldsAWideJobInANarrowWindow(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.write("job.yaml", wideJob())
	p := w.start("run", "job.yaml", "--ui")
	origin, link := p.await(&p.stderr, `dashboard: (http://127.0.0.1:\d+)/`), p.await(&p.stderr, `dashboard: (\S+)\n`)
	b := openBrowser(t, origin)
	b.do(chromedp.EmulateViewport(380, 800), chromedp.Navigate(link))
	b.see("footer", "10 of 5,000 partitions")
	b.expect("30", `document.querySelectorAll(".operator").length`)
	b.expect("0", overlaps)
	b.expect("true", "document.documentElement.scrollWidth <= innerWidth")

	// Headless tabs are never hidden, so this one is told that it is. Only a poll that is under way may still call.
	const hide = `(Object.defineProperty(document, "hidden", {value: %t, configurable: true}), document.dispatchEvent(new Event("visibilitychange")))`
	polls := func() int { return strings.Count(b.requests.String(), "/Observe") }
	b.evaluate(hide, true)
	before := polls()
	time.Sleep(2500 * time.Millisecond)
	hidden := polls()
	if hidden > before+1 {
		t.Errorf("a hidden tab polled %d times", hidden-before)
	}
	b.evaluate(hide, false)
	eventually(t, "polling to start again", func() bool { return polls() > hidden })
	b.noRequestFailed()
}

func TestRunKeepsItsDashboardOnceTheJobHasEnded(t *testing.T) {
	t.Parallel()
	w, address := copyOf(t, "../examples/watermarks"), fmt.Sprint("127.0.0.1:", freePort())
	must(t, os.Rename(w.path("events.csv"), w.path(markup+".csv")))
	w.write("job.yaml", strings.NewReplacer("events.csv", `"*.csv"`, "seconds:", `"`+markup+`":`).Replace(w.read("job.yaml")))
	p := w.start("run", "--ui", address, "job.yaml")
	link := p.await(&p.stderr, `stays at (\S+) until`)
	contains(t, p.stderr.String(), "10 read, 1 late")
	contains(t, w.run(1, "run", "job.yaml", "--ui="+address).stderr.String(), "choose another with --ui")
	contains(t, w.run(2, "run", "job.yaml", "--ui=a/b").stderr.String(), "HOST:PORT")

	b := openBrowser(t, "http://"+address)
	b.do(chromedp.Navigate(link))
	b.see(".heading", "watermarks.*finished")
	b.see(`[aria-label="Recent results"]`, regexp.QuoteMeta(markup)+`.*\[1,2,3,4,4\]`)
	b.see(`[aria-label="Late rows"] td`, "1970-01-01T00:00:04Z")
	b.expect("0", `document.querySelectorAll("main img").length`)
	b.noRequestFailed()

	b.click(`nav a[href="#/submit"]`)
	b.paste("#job-file", strings.Replace(watchedJob, "rate: 100", "rat: 100", 1))
	b.paste("#variables", "KEY=k")
	b.click("#submit")
	b.see(".verdict", `Cannot submit.*Line 5, column 55.*"rat"`)
	b.click(".fault button")
	b.expect("rat:", "document.activeElement.value.substr(document.activeElement.selectionStart, 4)")

	p.signal(os.Interrupt)
	contains(t, p.wait(0).stdout.String(), `"n":5`, `"n":4`)
}

func TestRunFollowsWhatItsDashboardDoesToTheJob(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.write("job.yaml", endlessJob)
	p := w.start("run", "job.yaml", "--ui", "--state", "state")
	c := &cluster{workspace: w, address: p.await(&p.stderr, `dashboard: http://([^/]+)/`)}
	c.untilState("endless", "running")
	c.ask("Suspend", `{"job": "endless"}`, &jobStatus{})
	p.await(&p.stderr, `suspended from the dashboard; run the same command`)
	printed := len(p.stdout.String())
	c.ask("Resume", `{"job": "endless"}`, &jobStatus{})
	p.await(&p.stderr, `endless resumes\n`)
	eventually(t, "more results", func() bool { return len(p.stdout.String()) > printed })
	p.signal(os.Interrupt)
	contains(t, p.wait(130).stderr.String(), "interrupted")
}

// BenchmarkDashboardCost runs csv-tumbling by turns with no dashboard, and with the requests that open job pages make.
func BenchmarkDashboardCost(b *testing.B) {
	const rows = 20_000_000
	w := newWorkspace(b)
	must(b, workload.Input{Format: "csv", Rows: rows, Files: 2}.Write(w.path("in")))
	w.write("job.yaml", workload.CSVTumbling.Job("in", "out"))
	polls := 0
	run := func(flags ...string) time.Duration {
		p := w.start(append([]string{"run", "job.yaml", "--overwrite"}, flags...)...)
		defer p.kill()
		if len(flags) > 0 {
			address := p.await(&p.stderr, `dashboard: http://([^/]+)/`)
			for ; !strings.Contains(p.stderr.String(), " after "); time.Sleep(10 * time.Millisecond) {
				if code, answer, err := post(address, "Observe", `{"job": "csv-tumbling"}`); err != nil || code != http.StatusOK {
					b.Fatalf("Observe answered %d (%v): %s", code, err, answer)
				}
				polls++
			}
		} else {
			p.wait(0)
		}
		took, err := time.ParseDuration(p.await(&p.stderr, `finished after (\S+):`))
		must(b, err)
		return took
	}
	// The first run fills the page cache.
	run()
	var without, with time.Duration
	for b.Loop() {
		without += run()
		with += run("--ui") + run("--ui")
		without += run()
	}
	runs := float64(2 * b.N)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(runs*rows/without.Seconds()/1e6, "Mrows/s")
	// A page polls once a second, which noise would hide. So this polls as dozens would, and divides.
	pages, lost := float64(polls)/with.Seconds(), 100*(1-without.Seconds()/with.Seconds())
	b.ReportMetric(pages, "pages")
	b.ReportMetric(lost, "%-lost")
	b.ReportMetric(lost/pages, "%-lost/page")
}
