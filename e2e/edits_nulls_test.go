package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// heldJob is testdata/edits/held.yaml with a new column x, and new aggregates of it.
func heldJob(w *workspace) string {
	return strings.NewReplacer("v: int}", "v: int, x: int}", "{n: count()", "{x: sum(x), n: count()", "{v: left.v}", "{v: left.v, x: left.x}").Replace(w.read("held.yaml"))
}

// heldRows has a row of the key a for each second, in which v is the second and any x is 1.
func heldRows(withX bool, seconds ...int) string {
	csv, x := "k,ts,v", ""
	if withX {
		csv, x = csv+",x", ",1"
	}
	for _, second := range seconds {
		csv += fmt.Sprintf("\na,2026-01-01T00:%02d:%02dZ,%d%s", second/60, second%60, second, x)
	}
	return csv
}

// testdata/edits/held-format-1 is what the first release kept of held.yaml, once it had read the seconds 11, 12 and 21.
func TestANewAggregateDoesNotCountPartOfTheRowsHeldUpstream(t *testing.T) {
	want := map[string][]string{
		"deduped":  {"00:10 3 null", "00:20 2 null", "00:30 1 1", "00:40 1 1", "01:10 2 2"},
		"wary":     {"00:10 3 null", "00:20 2 null", "00:30 1 1", "00:40 1 1", "01:10 2 2"},
		"cascaded": {"00:00 1 null", "00:20 2 null", "00:40 1 1", "01:00 1 2"},
		"ranked":   {"00:00 1 null", "00:20 2 null", "00:40 1 1", "01:00 1 2"},
		"paired":   {"00:10 3 null", "00:20 2 null", "00:30 1 null", "00:40 1 1", "01:10 2 2"},
		"joined":   {"00:10 3 null", "00:30 3 null", "00:50 1 1", "01:10 2 2"},
		"visits":   {"00:11 6 null", "00:45 1 1", "01:11 2 2"},
	}
	for _, state := range []string{"state", "held-format-1"} {
		t.Run(state, func(t *testing.T) {
			t.Parallel()
			w := copyOf(t, "testdata/edits")
			if state == "state" {
				w.feed(heldRows(false, 11, 12, 21), "out/rows", 3, "held.yaml", "--state", state).interrupt()
			}
			w.write("edited.yaml", heldJob(w))
			contains(t, w.run(0, "validate", "edited.yaml", "--from", state).stdout.String(),
				`start by 2026-01-01T00:00:21Z, since what "unique" holds`, `start by 2026-01-01T00:00:29.999999Z, since what "tens" holds`)
			w.feed(heldRows(true, 22), "out/rows", len(w.published("out/rows"))+1, "edited.yaml", "--state", state, "--parallelism", "3").interrupt()
			w.finish(heldRows(true, 19, 31, 45, 71, 72), "edited.yaml", "--state", state, "--parallelism", "1")
			for sink, results := range want {
				sameRows(t, sink, summaries(w, "out/"+sink), results)
			}
		})
	}
}

func TestANewAggregateBelowAnOpenSessionIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	write := func(first, second string) {
		w.write("job.yaml", `checkpoint: {interval: 50ms}
operators:
  - {id: rows, type: stdin-source, format: csv, schema: {k: string, ts: timestamp, v: int}}
  - {id: timed, type: watermark, input: rows, time: ts}
  - {id: visits, type: window, input: timed, key: [k], session: 1m, aggregate: {n: count()`+first+`}}
  - {id: hours, type: window, input: visits, tumbling: 1h, aggregate: {n: count()`+second+`}}
  - {id: to_rows, type: file-sink, input: rows, path: rows}
  - {id: out, type: file-sink, input: hours, path: out}
`)
	}
	write("", "")
	w.feed(heldRows(false, 1), "rows", 1, "job.yaml", "--state", "state").interrupt()
	write(", v: sum(v)", ", v: sum(v)")
	for _, command := range []string{"validate", "run"} {
		contains(t, w.run(2, command, "job.yaml", "--from", "state").stderr.String(), `"visits" may pass that on at any later time`, "make two edits", "hours")
	}
	write(", v: sum(v)", "")
	w.run(0, "validate", "job.yaml", "--from", "state")
	write("", ", most: max(n)")
	w.run(0, "validate", "job.yaml", "--from", "state")
}

func TestNullsFromAnEditAreFollowedThroughSlidingWindowsAndJoinsOnACluster(t *testing.T) {
	t.Parallel()
	c := startCluster(newWorkspace(t), 2)
	job := `parallelism: 2
checkpoint: {interval: 50ms}
operators:
  - {id: rows, type: file-source, paths: [in], follow: true, format: csv, schema: {k: string, ts: timestamp, v: int}}
  - {id: timed, type: watermark, input: rows, time: ts, delay: 15s}
  - {id: unique, type: dedupe, input: timed, key: [v], within: 1m}
  - {id: wide, type: window, input: unique, key: [k], sliding: {size: 20s, slide: 10s}, aggregate: {n: count()}}
  - {id: pairs, type: interval-join, left: wide, right: timed, key: {k: k}, between: [0s, 10s], select: {k: left.k}}
  - {id: stats, type: window, input: pairs, key: [k], tumbling: 10s, aggregate: {n: count()}}
  - {id: to_rows, type: file-sink, input: rows, path: rows}
  - {id: out, type: file-sink, input: stats, path: out}
`
	c.write("job.yaml", job)
	c.write("edited.yaml", strings.NewReplacer("v: int}", "v: int, x: int}", "{n: count()", "{x: sum(x), n: count()", "left.k}", "left.k, x: left.x}").Replace(job))
	// The first job passes over the column x.
	c.write("in/a", heldRows(true, 11)+"\n")
	id := c.submit("job.yaml")
	folder := filepath.Dir(c.until(id, "the row", func(jobStatus) bool { return len(c.published("rows")) == 1 }).Checkpoint.Location)
	c.run(0, "suspend", id)
	file, err := os.OpenFile(c.path("in/a"), os.O_APPEND|os.O_WRONLY, 0)
	must(t, err)
	_, later, _ := strings.Cut(heldRows(true, 22, 35, 45, 200)+"\n", "\n")
	_, err = file.WriteString(later)
	must(t, errors.Join(err, file.Close()))
	submitted := c.run(0, "submit", "edited.yaml", "--from", folder)
	contains(t, submitted.stderr.String(), "start by 2026-01-01T00:00:39.999999Z")
	c.until(strings.TrimSpace(submitted.stdout.String()), "three results", func(jobStatus) bool { return len(c.published("out")) >= 3 })
	sameRows(t, "out", summaries(c.workspace, "out"), []string{"00:20 1 null", "00:30 1 null", "00:40 1 2"})
}

// summaries gives each result's window start, count and sum of x.
func summaries(w *workspace, sink string) (all []string) {
	for _, line := range w.published(sink) {
		var row struct {
			Start time.Time       `json:"window_start"`
			N     int             `json:"n"`
			X     json.RawMessage `json:"x"`
		}
		must(w.t, json.Unmarshal([]byte(line), &row))
		all = append(all, fmt.Sprintf("%s %d %s", row.Start.Format("04:05"), row.N, row.X))
	}
	return all
}

func TestAnOverPassesOnTheNullsOfAnEdit(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	write := func(column, own, later string) {
		w.write("job.yaml", `checkpoint: {interval: 50ms}
operators:
  - {id: rows, type: stdin-source, format: csv, schema: {k: string, ts: timestamp, v: int`+column+`}}
  - {id: timed, type: watermark, input: rows, time: ts, delay: 15s}
  - {id: moving, type: over, input: timed, key: [k], rows: 2, aggregate: {pair: sum(v)`+own+`}}
  - {id: tens, type: window, input: moving, tumbling: 10s, aggregate: {n: count()`+later+`}}
  - {id: to_rows, type: file-sink, input: rows, path: rows}
  - {id: out, type: file-sink, input: tens, path: out}
`)
	}
	write("", "", "")
	w.feed(heldRows(false, 11, 20), "rows", 2, "job.yaml", "--state", "state").interrupt()
	write("", ", most: max(v)", ", x: sum(most)")
	contains(t, w.run(2, "validate", "job.yaml", "--from", "state").stderr.String(), `"moving" may pass that on at any later time`)
	write(", x: int", "", ", x: sum(x)")
	w.finish(heldRows(true, 22, 31), "job.yaml", "--state", "state")
	sameRows(t, "out", summaries(w, "out"), []string{"00:10 1 null", "00:20 2 null", "00:30 1 1"})
}
