package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
)

type account struct {
	ID                                                      string
	In                                                      int `json:"rows_in"`
	Filtered, Skipped, Late, Unassigned, Duplicate, Counted int
}

// accountedJob reads fast enough for rows to be folded together before the shuffle.
const accountedJob = `
checkpoint: 100ms
parallelism: 2
operators:
  - {id: in, type: file-source, paths: [in.csv], rate: 70000, follow: true, on_error: skip, schema: {k: int, ts: timestamp(unix_s), v: int}}
  - {id: timed, type: watermark, input: in, time: ts}
  - {id: wanted, type: filter, input: timed, where: v != 0}
  - {id: stats, type: window, input: wanted, key: [k], sliding: {size: 80s, slide: 100s}, aggregate: {n: count()}}
  - {id: unique, type: dedupe, input: wanted, key: [k], within: 1s}
  - {id: pairs, type: window-join, left: stats, right: stats, key: {k: k}, tumbling: 100s, select: {n: left.n}}
  - {id: out, type: file-sink, input: stats, path: out}
  - {id: a, type: discard-sink, input: unique}
  - {id: b, type: discard-sink, input: pairs}
`

// writeAccounted writes the job's input, and works out where each row must go.
func writeAccounted(w *workspace) map[string]account {
	var text strings.Builder
	text.WriteString("k,ts,v\n")
	in, wanted, stats, unique, pairs := account{ID: "in"}, account{ID: "wanted"}, account{ID: "stats"}, account{ID: "unique"}, account{ID: "pairs"}
	kept, results := map[string]bool{}, map[string]bool{}
	tally := func(a *account, fate *int) { a.In, *fate = a.In+1, *fate+1 }
	for i := range 200000 {
		key, at, late := strings.TrimPrefix(fmt.Sprint(i%3), "0"), 1000+i/50, i%101 == 100
		if late {
			at = 5
		}
		if i%997 == 1 {
			text.WriteString("1,never,1\n")
			tally(&in, &in.Skipped)
			continue
		}
		fmt.Fprintf(&text, "%s,%d,%d\n", key, at, i%7)
		if tally(&in, &in.Counted); i%7 == 0 {
			tally(&wanted, &wanted.Filtered)
			continue
		}
		tally(&wanted, &wanted.Counted)
		switch result := fmt.Sprint(key, "/", at/100); {
		case late:
			tally(&stats, &stats.Late)
		case at%100 >= 80:
			tally(&stats, &stats.Unassigned)
		case results[result]:
			tally(&stats, &stats.Counted)
		default:
			tally(&stats, &stats.Counted)
			results[result] = true
			if pairs.In += 2; key == "" {
				pairs.Filtered += 2
			} else {
				pairs.Counted += 2
			}
		}
		switch row := fmt.Sprint(key, "/", at); {
		case late:
			tally(&unique, &unique.Late)
		case kept[row]:
			tally(&unique, &unique.Duplicate)
		default:
			kept[row] = true
			tally(&unique, &unique.Counted)
		}
	}
	w.write("in.csv", text.String())
	return map[string]account{"in": in, "wanted": wanted, "stats": stats, "unique": unique, "pairs": pairs}
}

func TestAccountsAddUpThroughAKillAndARescale(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.write("job.yaml", accountedJob)
	want := writeAccounted(w)
	c := startCluster(w, 2)
	id := c.submit("job.yaml")
	status := c.until(id, "a checkpoint with rows", func(s jobStatus) bool { return s.Checkpoint.Number > 1 && s.Read > 5000 })
	c.workers[0].kill()
	c.untilProcessing(id, status.Attempt)
	c.run(0, "rescale", id, "3")
	c.until(id, "the last row", func(s jobStatus) bool { return int(s.Read) >= want["in"].In })
	c.run(0, "drain", id)

	var got struct{ Operators []account }
	must(t, json.Unmarshal([]byte(c.run(0, "status", id, "--json").stdout.String()), &got))
	checked := 0
	for _, op := range got.Operators {
		if expected, ok := want[op.ID]; ok {
			if checked++; op != expected {
				t.Errorf("got %+v, not %+v", op, expected)
			}
		}
	}
	inResults := 0
	for _, path := range w.glob("out/[^.]*") {
		text, err := os.ReadFile(path)
		must(t, err)
		for line := range strings.Lines(string(text)) {
			var result struct{ N int }
			must(t, json.Unmarshal([]byte(line), &result))
			inResults += result.N
		}
	}
	stats := want["stats"]
	if checked != len(want) || inResults != stats.Counted {
		t.Errorf("%d operators have accounts, and the results hold %d rows, not %d", checked, inResults, stats.Counted)
	}
	plain := func(text string) string { return strings.Join(strings.Fields(strings.ReplaceAll(text, ",", "")), " ") }
	contains(t, plain(c.run(0, "status", id).stdout.String()), fmt.Sprintf("stats %d 0 0 0 %d %d 0 %d", stats.In, stats.Late, stats.Unassigned, stats.Counted))

	w.write("job.yaml", strings.Replace(accountedJob, "rate: 70000, follow: true, ", "", 1))
	contains(t, plain(w.run(0, "run", "job.yaml", "--overwrite").stderr.String()),
		fmt.Sprintf("stats: %d late + %d in no window + %d counted = %d in", stats.Late, stats.Unassigned, stats.Counted, stats.In))
}

func TestAnOutageIsToldWhileItLasts(t *testing.T) {
	t.Parallel()
	var down atomic.Bool
	down.Store(true)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if down.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	t.Cleanup(server.Close)
	w := newWorkspace(t)
	w.write("job.yaml", `
operators:
  - {id: in, type: generator-source, rows: 5}
  - {id: hook, type: http-sink, input: in, url: `+server.URL+`}
`)
	p := w.start("run", "job.yaml")
	p.await(&p.stderr, "warning: hook: waiting for")
	down.Store(false)
	if text := p.wait(0).stderr.String(); strings.Count(text, "waiting for") != 1 {
		t.Errorf("the outage is not told just once:\n%s", text)
	}
}
