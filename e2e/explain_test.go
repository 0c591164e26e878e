package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

type finding struct {
	Cause, Operator, Culprit, Partition, Node, Summary, Remedy string
	Path                                                       []string
	Stuck                                                      bool
}

// followed starts a job in which timed reads the files in a folder as they grow.
func followed(folder, watermark string) string {
	return fmt.Sprintf(`
  - {id: in, type: file-source, paths: [%s], follow: true, format: csv, schema: {k: string, ts: timestamp(unix_s)}}
  - {id: timed, type: watermark, input: in, time: ts, %s}`, folder, watermark)
}

const countedInWindows = `
  - {id: stats, type: window, input: timed, key: [k], tumbling: 10s, aggregate: {n: count()}}
  - {id: out, type: discard-sink, input: stats}`

// writeTimes writes a file that has a row at each of these seconds.
func (w *workspace) writeTimes(name string, seconds ...int) {
	text := "k,ts\n"
	for _, second := range seconds {
		text += fmt.Sprintf("x,%d\n", second)
	}
	w.write(name, text)
}

func (w *workspace) jobFile(name, operators string) string {
	w.write(name+".yaml", "operators:"+operators)
	return name + ".yaml"
}

// launch submits a job for the length of a test.
func (c *cluster) launch(name, operators string, flags ...string) string {
	id := c.submit(append([]string{c.jobFile(name, operators)}, flags...)...)
	c.t.Cleanup(func() { c.post("Cancel", fmt.Sprintf(`{"job": %q}`, id)) })
	return id
}

// untilFinding waits for a finding with this cause whose words have all of these parts.
func (c *cluster) untilFinding(id, cause string, parts ...string) finding {
	c.t.Helper()
	var explanation struct{ Findings []finding }
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		c.ask("Explain", fmt.Sprintf(`{"job": %q}`, id), &explanation)
		for _, f := range explanation.Findings {
			if f.Cause == cause && !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(f.Summary+" "+f.Remedy, part) }) {
				return f
			}
		}
	}
	c.t.Fatalf("there is no %s with %q among %+v", cause, parts, explanation.Findings)
	return finding{}
}

func TestExplainTellsTheCausesApart(t *testing.T) {
	t.Parallel()
	shared := startCluster(newWorkspace(t), 3)
	for name, times := range map[string][]int{
		"uneven/a.csv": {1, 12, 25}, "uneven/b.csv": {2}, "mute/a.csv": {1, 12}, "mute/b.csv": {}, "quiet/a.csv": {1, 2, 3},
		"ahead/a.csv": {1, 12, 25}, "empty/a.csv": {}, "slow/a.csv": {100}, "slow/b.csv": slices.Repeat([]int{1}, 5000),
	} {
		shared.writeTimes(name, times...)
	}
	sluggish := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { time.Sleep(500 * time.Millisecond) }))
	t.Cleanup(sluggish.Close)
	down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	t.Cleanup(down.Close)
	const (
		ten     = "1970-01-01T00:00:10Z"
		trickle = "\n  - {id: in, type: generator-source, step: 1ms}"
		timed   = "\n  - {id: timed, type: watermark, input: in, time: ts}"
		hourly  = "\n  - {id: stats, type: window, input: timed, tumbling: 1h, aggregate: {n: count()}}\n  - {id: out, type: discard-sink, input: stats}"
	)
	waiter := func(settings string) string {
		return followed("uneven", "") + "\n  - {id: stats, " + settings + "}\n  - {id: out, type: discard-sink, input: stats}"
	}
	// The cases spend their time waiting, so all run at once.
	var running sync.WaitGroup
	defer running.Wait()
	for name, test := range map[string]struct {
		operators, cause, culprit string
		says                      []string
	}{
		"silent":      {followed("uneven", "") + countedInWindows, "silent-partition", "in", []string{"stats waits for " + ten, "is 1970-01-01T00:00:02Z", "b.csv, silent for", "Set idle_after on timed."}},
		"never-spoke": {followed("mute", "") + countedInWindows, "silent-partition", "in", []string{"no watermark yet", "b.csv, which has sent no row"}},
		"all-silent":  {followed("quiet", "delay: 2s") + countedInWindows, "not-there-yet", "in", []string{"waits for " + ten, "a row at 1970-01-01T00:00:12Z", "advance_when_idle"}},
		"all-idle":    {followed("uneven", "idle_after: 200ms") + countedInWindows, "not-there-yet", "in", []string{"waits for 1970-01-01T00:00:30Z", "a.csv", "advance_when_idle"}},
		"not-there":   {trickle + timed + hourly, "not-there-yet", "in", []string{"a row at 2026-01-01T01:00:00Z"}},
		"lagging":     {strings.Replace(followed("slow", ""), "follow:", "rate: 20, follow:", 1) + countedInWindows, "lagging-partition", "in", []string{"b.csv, which is being read but lags 1m39s behind", "a.csv"}},
		"aligned":     {followed("uneven", "max_drift: 5s") + countedInWindows, "alignment", "in", []string{"a.csv is paused", "b.csv catches up"}},
		"aligned-with-another-branch": {followed("ahead", "max_drift: 5s") + countedInWindows + `
  - {id: other, type: file-source, paths: [quiet], follow: true, format: csv, schema: {k: string, ts: timestamp(unix_s)}}
  - {id: behind, type: watermark, input: other, time: ts}
  - {id: both, type: dedupe, input: [timed, behind], within: 1s}
  - {id: rest, type: discard-sink, input: both}`, "alignment", "other", []string{"stats waits for 1970-01-01T00:00:30Z", "paused by alignment", "Set idle_after on behind"}},
		"unpunctuated": {followed("ahead", `strategy: punctuated, when: 'k == "end"'`) + countedInWindows, "no-punctuation", "timed", []string{"have reached 1970-01-01T00:00:25Z", `k == "end"`}},
		"filtered": {followed("ahead", "") + "\n  - {id: picky, type: filter, input: timed, where: 'k == \"y\"'}" + strings.Replace(countedInWindows, "timed", "picky", 1),
			"all-filtered", "picky", []string{"dropped all of its input, 3 rows"}},
		"partition-filtered": {strings.Replace(followed("uneven", ""), "input: in", "input: picky", 1) + "\n  - {id: picky, type: filter, input: in, where: 'ts != date(\"1970-01-01T00:00:02Z\")'}" + countedInWindows,
			"all-filtered", "picky", []string{"stats waits", "b.csv, whose rows are all being dropped by picky", "Move picky after timed"}},
		"backpressure": {"\n  - {id: in, type: generator-source, rows: 100000000, step: 1us}" + timed + hourly + "\n  - {id: hook, type: http-sink, input: timed, url: " + sluggish.URL + "}",
			"backpressure", "hook", []string{"stats waits", "hook on node worker-", "cannot keep up"}},
		"blocked-while-firing": {"\n  - {id: in, type: generator-source, rows: 100000000}" + timed + strings.NewReplacer("1h", "100ms", "discard-sink", "http-sink, url: "+sluggish.URL).Replace(hourly),
			"backpressure", "out", []string{"stats has yet to send its results for 2026-", "out on node worker-"}},
		"service": {"\n  - {id: in, type: generator-source, rows: 5}\n  - {id: hook, type: http-sink, input: in, url: " + down.URL + "}", "waiting-for-service", "hook", []string{"hook is waiting for", "503"}},
		"loading": {followed("ahead", "") + `
  - {id: names, type: generator-source, rows: 1000, rate: 2}
  - {id: named, type: lookup, input: timed, table: names, key: {k: key}, select: {seq: table.seq}}
  - {id: out, type: discard-sink, input: named}`, "loading-table", "named", []string{"names has given it"}},
		"no-input": {followed("empty", "") + countedInWindows, "no-input", "in", []string{"has read no row"}},
		"flowing":  {trickle + "\n  - {id: out, type: discard-sink, input: in}", "flowing", "", []string{"Nothing is waiting"}},
		"finished": {"\n  - {id: in, type: generator-source, rows: 5}" + timed + hourly, "job-ended", "", []string{"read 5 rows and wrote 1 row."}},

		"session":       {waiter("type: window, input: timed, key: [k], session: 5s, aggregate: {n: count()}"), "silent-partition", "in", []string{"waits for just after 1970-01-01T00:00:07Z", "b.csv"}},
		"over":          {waiter("type: over, input: timed, key: [k], rows: 2, aggregate: {seen: count()}"), "silent-partition", "in", []string{"waits for just after 1970-01-01T00:00:02Z", "b.csv"}},
		"dedupe":        {waiter("type: dedupe, input: timed, key: [k], within: 1s"), "silent-partition", "in", []string{"waits for just after 1970-01-01T00:00:02Z", "b.csv"}},
		"window-join":   {waiter("type: window-join, left: timed, right: timed, key: {k: k}, tumbling: 10s, select: {k: left.k}"), "silent-partition", "in", []string{"waits for " + ten, "b.csv"}},
		"temporal-join": {waiter("type: temporal-join, left: timed, right: timed, key: {k: k}, select: {k: left.k}"), "silent-partition", "in", []string{"waits for just after 1970-01-01T00:00:02Z", "b.csv"}},
		"interval-join": {waiter("type: interval-join, kind: left, left: timed, right: timed, key: {k: k}, between: [3s, 4s], select: {k: left.k}"), "silent-partition", "in", []string{"waits for just after 1970-01-01T00:00:05Z", "b.csv"}},
	} {
		running.Go(func() {
			t.Run(name, func(t *testing.T) {
				c := shared.in(t)
				id := c.launch(name, test.operators)
				if f := c.untilFinding(id, test.cause, test.says...); f.Culprit != test.culprit {
					t.Errorf("the culprit is not %s in %+v", test.culprit, f)
				}
			})
		})
	}
}

// in returns the same cluster, for a subtest.
func (c *cluster) in(t *testing.T) *cluster {
	own := *c
	own.workspace = &workspace{t, c.dir, c.env}
	return &own
}

func TestExplainAndObserveAcrossThreeNodes(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.write("in/a.csv", "k,ts\np,1\nq,3\nr,12\ns,25\nlate,4\n")
	w.writeTimes("in/b.csv", 5, 31)
	w.writeTimes("in/c.csv", 14)
	_, c := clusterUp(w, "--nodes", "3", "--coordinators", "3")
	id := c.launch("spread", followed("in", "")+countedInWindows+`
  - {id: clock, type: generator-source, rate: 1, partitions: 3, start: "1970-01-01T00:00:03Z", step: 1ms}
  - {id: ticks, type: watermark, input: clock, time: ts}
  - {id: slow, type: window, input: ticks, tumbling: 10s, aggregate: {n: count()}}
  - {id: named, type: map, input: slow, set: {k: '"all"'}, keep: [k, window_start, window_end, n]}
  - {id: best, type: top-n, input: [stats, named], n: 1, by: n}
  - {id: podium, type: discard-sink, input: best}`, "--parallelism", "3")

	c.untilFinding(id, "lagging-partition", "best waits for 1970-01-01T00:00:10Z", "held by clock partition generator-")
	f := c.untilFinding(id, "silent-partition", "stats waits for 1970-01-01T00:00:20Z", "is 1970-01-01T00:00:14Z", "c.csv, silent")
	if !f.Stuck || !slices.Equal(f.Path, []string{"stats", "timed", "in"}) {
		t.Errorf("the finding is %+v", f)
	}
	for _, address := range c.addresses {
		contains(t, c.run(0, "explain", "spread", "--address", address).stdout.String(), "c.csv, silent for", "Set idle_after on timed.")
	}
	contains(t, c.run(0, "explain", id, "--json").stdout.String(), `"cause":"silent-partition"`, `"waits_for":"1970-01-01T00:00:20Z"`)
	contains(t, c.run(2, "explain", "spreads").stderr.String(), "no job", `"spread"`)

	var seen struct {
		Operators []struct {
			ID      string
			Results []string
			Late    []string `json:"late_rows"`
			Buckets []struct{ End string }
		}
		Edges []struct {
			From, To string
			Rows     int
			Limiting bool
		}
		Partitions []struct {
			Source, Name, Node, State string
			Limiting                  bool
		}
	}
	c.ask("Observe", fmt.Sprintf(`{"job": %q}`, id), &seen)
	all, err := json.Marshal(seen)
	must(t, err)
	contains(t, strings.ReplaceAll(string(all), `\"`, `'`),
		`{'k':'late','event_time':'1970-01-01T00:00:04Z'}`, `{'k':'q','window_start':'1970-01-01T00:00:00Z','window_end':'1970-01-01T00:00:10Z','n':1}`,
		`[{"End":"1970-01-01T00:00:20Z"},{"End":"1970-01-01T00:00:30Z"},{"End":"1970-01-01T00:00:40Z"}]`,
		`{"From":"timed","To":"stats","Rows":8,"Limiting":false}`, `{"From":"named","To":"best","Rows":0,"Limiting":true}`,
		fmt.Sprintf(`c.csv","Node":%q,"State":"silent","Limiting":true}`, f.Node))
	nodes := map[string]bool{}
	for _, p := range seen.Partitions {
		nodes[p.Node] = true
	}
	if len(nodes) != 3 {
		t.Errorf("the partitions are not on three nodes: %+v", seen.Partitions)
	}
}

func TestExplainAJobThatIsNotRunning(t *testing.T) {
	t.Parallel()
	server, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { must(t, server.Close()) })
	go func() {
		for connection, err := server.Accept(); err == nil; connection, err = server.Accept() {
			// Closing without lingering breaks the connection, which is all that matters here.
			time.Sleep(50 * time.Millisecond)
			_, _ = connection.(*net.TCPConn).SetLinger(0), connection.Close()
		}
	}()
	c := startCluster(newWorkspace(t), 0)
	id := c.launch("broken", fmt.Sprintf(`
  - {id: in, type: socket-source, address: %q, format: json, schema: {k: string}}
  - {id: out, type: discard-sink, input: in}`, server.Addr()))
	c.untilFinding(id, "job-waiting", "no worker node is available")
	c.replenish(1)
	c.untilFinding(id, "job-restarting", "times without a new checkpoint", "connection")
	c.run(0, "suspend", id)
	c.untilFinding(id, "job-ended", "is suspended", "tidemark resume "+id)
}

func TestExplainNamesANodeThatDoesNotAnswer(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.writeTimes("in/a.csv", 1)
	c := startCluster(w, 1, "--failure-timeout", "5m")
	id := c.submit(c.jobFile("paused", followed("in", "")+countedInWindows))
	c.untilFinding(id, "not-there-yet", "Nothing has come")
	c.workers[0].signal(syscall.SIGSTOP)
	c.untilFinding(id, "no-answer", "on node worker-1 has not answered")
}

func TestAStuckJobSaysWhyByItself(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.writeTimes("in/a.csv", 1, 12, 25, 3)
	w.writeTimes("in/b.csv", 2)
	w.write("stuck.yaml", "operators:"+followed("in", "")+countedInWindows)
	w.write("flowing.yaml", `
operators:
  - {id: in, type: generator-source, rate: 50, step: 1ms}
  - {id: timed, type: watermark, input: in, time: ts}
  - {id: stats, type: window, input: timed, tumbling: 1h, aggregate: {n: count()}}
  - {id: out, type: stdout-sink, input: stats}
`)
	flowing := w.start("run", "flowing.yaml")
	for _, p := range []*process{w.start("run", "stuck.yaml"), startCluster(w, 1).start("submit", "stuck.yaml", "--wait")} {
		p.await(&p.stderr, `hint: stats waits for 1970-01-01T00:00:10Z.*b\.csv, silent for .* Set idle_after on timed\.\n`)
		if text := p.stderr.String(); strings.Count(text, "hint:") != 1 || strings.Count(text, "warning: stats: late rows") != 1 {
			t.Errorf("there is not one hint and one warning in:\n%s", text)
		}
	}
	if text := flowing.stderr.String(); text != "" {
		t.Errorf("a job that flows says:\n%s", text)
	}
}
