package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

type profileReport struct {
	Rows       int64   `json:"rows"`
	OutOfOrder int64   `json:"out_of_order_rows"`
	MaxLag     float64 `json:"max_lag_ms"`
	Sample     bool
	Exact      bool
	Watermarks []struct {
		Recommended struct {
			NoLate float64 `json:"no_late_ms"`
		}
		Delays []struct {
			Delay float64          `json:"delay_ms"`
			Late  map[string]int64 `json:"late_rows_by_operator"`
		}
	}
}

func profileOf(t *testing.T, p *process) (report profileReport) {
	t.Helper()
	must(t, json.Unmarshal([]byte(p.stdout.String()), &report))
	return report
}

// disorderedJob writes random input. It returns operators in which @ stands for a suffix
// of the ids, and <a> and <b> for the delays of the two assigners.
func disorderedJob(w *workspace, random *rand.Rand) (sources, rest string) {
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	w.write("table.csv", "k\n0\n1\n2\n")
	sources = "  - {id: table, type: file-source, paths: [table.csv], schema: {k: int}}\n"
	for _, side := range []string{"a", "b"} {
		for file := range 1 + random.IntN(3) {
			text, now := "k,ts,v\n", random.IntN(40_000)-30_000
			// Coarse times often fall on the very bounds of windows.
			grain := []int{1, 500, 1000}[random.IntN(3)]
			for range 150 {
				now += random.IntN(600)
				at := now - random.IntN(2)*random.IntN(1+random.IntN(9000))
				if random.IntN(100) == 0 {
					at += 15_000
				}
				text += fmt.Sprintf("%d,%d,%d\n", random.IntN(4), at/grain*grain, random.IntN(10))
			}
			w.write(fmt.Sprintf("%s/%d.csv", side, file), text)
		}
		sources += fmt.Sprintf("  - {id: in_%s, type: file-source, paths: [%[1]s], format: csv, schema: {k: int, ts: timestamp(unix_ms), v: int}}\n", side)
		rest += strings.ReplaceAll(`  - {id: early_X@, type: filter, input: in_X, where: v != 1}
  - {id: timed_X@, type: watermark, input: early_X@, time: ts, delay: <X>`+pick("", ", emit: per-record", ", strategy: punctuated, when: v > 6")+pick("", ", max_jump: 8s")+`}
  - {id: some_X@, type: filter, input: timed_X@, where: v != 2}
  - {id: X@, type: lookup, input: some_X@, table: table, key: {k: k}, kind: inner}
`, "X", side)
	}
	shape := func() string {
		return pick("tumbling: 2s", "tumbling: {size: 3s, offset: 500ms}", "tumbling: {size: 5s, timezone: Europe/Berlin}",
			"sliding: {size: 3s, slide: 1s}", "sliding: {size: 1s, slide: 2500ms}", "cumulating: {size: 4s, step: 1s}", "session: 1s")
	}
	grace := func() string { return pick("", ", allowed_lateness: 1500ms") }
	const window = "type: window, key: [k], aggregate: {n: count()}, "
	rest += `  - {id: both@, ` + window + `input: [a@, b@], ` + shape() + grace() + `}
  - {id: odd@, type: filter, input: both@.late, where: v != 3}
  - {id: again@, ` + window + `input: odd@, ` + shape() + `}
  - {id: third@, ` + window + `input: [again@.late, b@], ` + shape() + grace() + `}
  - {id: unique@, type: dedupe, input: a@, key: [k], within: 1s` + grace() + `}
  - {id: after@, ` + window + `input: [unique@, unique@.late], ` + shape() + `}
  - {id: pairs@, type: window-join, left: a@, right: b@, key: {k: k}, select: {k: left.k}, ` + shape() + `}
  - {id: near@, type: interval-join, left: a@, right: b@, key: {k: k}, select: {k: left.k}, between: [-1s, 1s]` + grace() + `}
  - {id: priced@, type: temporal-join, left: a@, right: b@, key: {k: k}, select: {k: left.k}` + grace() + `}
  - {id: right@, ` + window + `input: near@.right_late, ` + shape() + `}
`
	for _, id := range []string{"both", "again", "third", "after", "pairs", "near", "priced", "right"} {
		rest += fmt.Sprintf("  - {id: end_%s@, type: discard-sink, input: %[1]s@}\n", id)
	}
	return "operators:\n" + sources, rest
}

var lateNote = regexp.MustCompile(`(?m)^  (\w+)-(\d+): (?:.* )?([\d,]+) late \+`)

func TestProfilePredictsTheLateRowsOfARunAtEveryDelay(t *testing.T) {
	for seed := range uint64(8) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w, random := newWorkspace(t), rand.New(rand.NewPCG(seed, 0))
			job, rest := disorderedJob(w, random)
			w.write("job.yaml", job+strings.NewReplacer("@", "", "<a>", "700ms", "<b>", "0s").Replace(rest))
			asked := fmt.Sprintf("1us,999999us,1s,1000001us,%dms,%dms", random.IntN(4000), random.IntN(9000))
			report := profileOf(t, w.run(0, "profile", "job.yaml", "--json", "--delays", asked))
			if !report.Exact {
				t.Error("a profile of files should be exact")
			}

			// One run holds a copy of the job for each pair of candidates, and one just below the recommendations.
			a, b := report.Watermarks[0], report.Watermarks[1]
			copies, want := max(len(a.Delays), len(b.Delays)), map[string]int64{}
			addCopy := func(number int, first, second float64) {
				job += strings.NewReplacer("@", fmt.Sprint("-", number), "<a>", fmt.Sprintf("%.3fms", first), "<b>", fmt.Sprintf("%.3fms", second)).Replace(rest)
			}
			for i := range copies {
				first, second := a.Delays[i%len(a.Delays)], b.Delays[(copies-1-i)%len(b.Delays)]
				addCopy(i, first.Delay, second.Delay)
				for _, counts := range []map[string]int64{first.Late, second.Late} {
					for id, late := range counts {
						want[fmt.Sprint(id, "-", i)] += late
					}
				}
			}
			addCopy(copies, a.Recommended.NoLate-1, b.Recommended.NoLate)
			w.write("copies.yaml", job)
			summary := w.run(0, "run", "copies.yaml", "--parallelism", fmt.Sprint(1+seed%2)).stderr.String()

			got, justBelow := map[string]int64{}, false
			for _, note := range lateNote.FindAllStringSubmatch(summary, -1) {
				id := note[1] + "-" + note[2]
				got[id], _ = strconv.ParseInt(strings.ReplaceAll(note[3], ",", ""), 10, 64)
				if _, predicted := want[id]; note[2] == fmt.Sprint(copies) {
					justBelow = true
				} else if !predicted {
					t.Errorf("%s has late rows, and no prediction", id)
				}
			}
			for id, late := range want {
				if got[id] != late {
					t.Errorf("%s: predicted %d late rows, and the run had %d", id, late, got[id])
				}
			}
			if !justBelow {
				t.Errorf("%vms is not the smallest delay with no late row", a.Recommended.NoLate)
			}
		})
	}
}

const profiledJob = `
operators:
  - {id: in, type: %s, format: csv, schema: {ts: timestamp(unix_s)}}
  - {id: timed, type: watermark, input: in, time: ts, delay: 3s}
  - {id: stats, type: window, input: timed, tumbling: 5s, aggregate: {n: count()}}
  - {id: results, type: file-sink, input: stats, path: out}
  - {id: shown, type: stdout-sink, input: stats.late}
`

const profiledRows = "ts\n1\n4\n5\n2\n3\n6\n4\n7\n8\n4\n"

func TestProfileReportsAndWritesToNoSink(t *testing.T) {
	w := newWorkspace(t)
	w.write("in/a.csv", profiledRows)
	w.write("job.yaml", fmt.Sprintf(profiledJob, "file-source, paths: [in], rate: 0.001"))
	text := w.run(0, "profile", "job.yaml", "--keep", "90%", "--html", "report.html").stdout.String()
	contains(t, text, "4 rows out of order (40%)", "in/a.csv:11", "█", "The counts are exact",
		"the job now    delay: 3s      1 row late", "keeps 90%      delay: 1.001s  1 row late", "loses nothing  delay: 3.001s  0 rows late")
	contains(t, w.read("report.html"), "<svg", "delay: 3.001s", "prefers-color-scheme: dark")
	if report := profileOf(t, w.run(0, "profile", "job.yaml", "--json")); report.Rows != 10 || report.OutOfOrder != 4 || report.MaxLag != 4000 {
		t.Errorf("got %+v", report)
	}
	if left := w.glob("*"); len(left) != 3 || strings.Contains(text, `{"ts"`) {
		t.Errorf("a sink was written to: %v\n%s", left, text)
	}
}

func TestProfileOfALiveSourceEndsAtALimitOrCtrlC(t *testing.T) {
	w := newWorkspace(t)
	w.write("job.yaml", `
operators:
  - {id: in, type: generator-source, rate: 1000, disorder: 2s}
  - {id: timed, type: watermark, input: in, time: ts}
  - {id: out, type: discard-sink, input: timed}
`)
	if report := profileOf(t, w.run(0, "profile", "job.yaml", "--json", "--rows", "55")); report.Rows != 55 || !report.Sample || report.Exact {
		t.Errorf("with --rows: %+v", report)
	}
	if report := profileOf(t, w.run(0, "profile", "job.yaml", "--json", "--for", "50ms")); !report.Sample {
		t.Errorf("with --for: %+v", report)
	}
	p := w.start("profile", "job.yaml", "--for", "1d")
	p.await(&p.stderr, "sampling in for 1d")
	p.signal(os.Interrupt)
	contains(t, p.wait(0).stdout.String(), "a sample of", "only a sample was read")

	w.write("stdin.yaml", fmt.Sprintf(profiledJob, "stdin-source"))
	p = w.start("profile", "stdin.yaml", "--json")
	p.typeLines(strings.Fields(profiledRows)...)
	must(t, p.stdin.Close())
	if report := profileOf(t, p.wait(0)); report.Rows != 10 || !report.Exact {
		t.Errorf("from stdin: %+v", report)
	}
}

func TestProfileRefusesWhatIsWrong(t *testing.T) {
	w := newWorkspace(t)
	w.write("in.csv", "ts\n1\nsoon\n")
	w.write("job.yaml", fmt.Sprintf(profiledJob, "file-source, paths: [in.csv]"))
	w.write("missing.yaml", fmt.Sprintf(profiledJob, "file-source, paths: [gone.csv]"))
	w.write("pushed.yaml", fmt.Sprintf(profiledJob, "http-source, address: 127.0.0.1:1"))
	w.write("untimed.yaml", "operators: [{id: in, type: generator-source}, {id: out, type: discard-sink, input: in}]")
	for want, args := range map[string]string{
		"--keep": "job.yaml --keep 101%", "--delays": "job.yaml --delays 5", "--for": "job.yaml --for 0s", "--rows": "job.yaml --rows 0",
		"--html": "job.yaml --html no/such.html", "gone.csv": "missing.yaml", "no watermark operator": "untimed.yaml",
		"an http-source cannot be profiled": "pushed.yaml",
	} {
		contains(t, w.run(2, slices.Concat([]string{"profile"}, strings.Fields(args))...).stderr.String(), want)
	}
	contains(t, w.run(1, "profile", "job.yaml").stderr.String(), "in.csv:3", "on_error: skip")
}

func TestGraphPrintsMermaid(t *testing.T) {
	w := newWorkspace(t)
	w.write("job.yaml", `
operators:
  - {id: end, type: socket-source, address: "hunter2.invalid:1", format: json, schema: {ts: timestamp, secret: string}}
  - {id: _a--b_c_, type: watermark, input: end, time: ts}
  - {id: kept, type: filter, input: _a--b_c_, where: secret != "hunter2"}
  - {id: stats, type: window, input: kept, tumbling: 5s, aggregate: {n: count()}}
  - {id: near, type: interval-join, left: stats, right: stats.late, between: [-2s, 5s]}
  - {id: out, type: discard-sink, input: near}
  - {id: bad, type: discard-sink, input: [end.errors, kept.errors]}
`)
	const want = `flowchart LR
  n0(["end<br/>socket-source"])
  n1["#95;a--b_c#95;<br/>watermark"]
  n2["kept<br/>filter"]
  n3["stats<br/>window<br/>tumbling 5s"]
  n4["near<br/>interval-join<br/>between #91;-2s, 5s#93;"]
  n5[("out<br/>discard-sink")]
  n6[("bad<br/>discard-sink")]
  n0 --> n1
  n1 --> n2
  n2 --> n3
  n3 -->|"left"| n4
  n3 -.->|"late to right"| n4
  n4 --> n5
  n0 -.->|"errors"| n6
  n2 -.->|"errors"| n6
`
	if got := w.run(0, "graph", "job.yaml").stdout.String(); got != want {
		t.Errorf("got:\n%s", got)
	}
}
