package e2e

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/proto/pb/pbconnect"
)

// feed runs a job on some CSV from stdin, until a checkpoint covers it and a sink has this many rows.
func (w *workspace) feed(csv, sink string, rows int, args ...string) *process {
	p := w.start(append([]string{"run"}, args...)...)
	p.typeLines(strings.TrimSpace(csv))
	eventually(w.t, "the rows", func() bool { return p.hasExited() || len(w.published(sink)) == rows })
	return p
}

func (p *process) interrupt() {
	p.t.Helper()
	p.signal(os.Interrupt)
	p.wait(130)
}

// finish runs a job to the end of some CSV from stdin.
func (w *workspace) finish(csv string, args ...string) *process {
	w.t.Helper()
	p := w.start(append([]string{"run"}, args...)...)
	p.typeLines(strings.TrimSpace(csv))
	must(w.t, p.stdin.Close())
	return p.wait(0)
}

// contents returns every file's, by its path.
func (w *workspace) contents() map[string]string {
	files := map[string]string{}
	must(w.t, fs.WalkDir(os.DirFS(w.dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if files[path] = ""; err == nil && !entry.IsDir() {
			files[path] = w.read(path)
		}
		return err
	}))
	return files
}

// testdata/edits/format-1 is what the first release kept of before.yaml, once it had read before.csv.
func TestAnEditedJobKeepsItsState(t *testing.T) {
	for _, state := range []string{"state", "format-1/state"} {
		for name, start := range map[string][]string{
			"as state":       {"--state", state},
			"as a savepoint": {"--from", state, "--parallelism", "3", "--memory", "64KB"},
		} {
			t.Run(state+" "+name, func(t *testing.T) {
				t.Parallel()
				w := copyOf(t, "testdata/edits")
				if state == "state" {
					w.feed(w.read("before.csv"), "out/rows", 5, "before.yaml", "--state", state).interrupt()
				}
				before := w.contents()
				told := w.run(0, "validate", "after.yaml", "--from", state).stdout.String()
				contains(t, told, "mapped: nothing to keep\n", "timed: kept\n", "added: started empty", "stats: kept; aggregate: ", "have null in region", "have null in mean and lose low")
				if !maps.Equal(w.contents(), before) {
					t.Error("validate changed a file")
				}
				earlier := w.glob("out/*/*")
				said := w.finish(w.read("after.csv"), append([]string{"after.yaml"}, start...)...).stderr.String()
				for line := range strings.Lines(told) {
					if strings.Contains(line, "; ") {
						contains(t, said, line)
					}
				}
				for _, file := range earlier {
					must(t, os.Remove(file))
				}
				w.sameOutput("out", "want")
			})
		}
	}
}

func TestValidateAndRunRefuseTheSameEdits(t *testing.T) {
	t.Parallel()
	w := copyOf(t, "testdata/edits")
	for _, c := range []struct{ old, edit, refused, cause, discard string }{
		{"tumbling: 10s, agg", "tumbling: 20s, agg", "stats", "10s", "stats"},
		{"low: min(v)", "least: min(v)", "top", "if least is low renamed", "top,after"},
		{"low: min(v)", "low: avg(v)", "top", "low as int, not float", "top,after"},
		{", max_jump: 5s", "", "wary", "without max_jump", "wary"},
		{"visits", "stays", "visits", "no longer has", "visits"},
	} {
		w.write("edited.yaml", strings.ReplaceAll(w.read("before.yaml"), c.old, c.edit))
		args := []string{"edited.yaml", "--from", "format-1/state"}
		checked, ran := w.run(2, append([]string{"validate"}, args...)...), w.run(2, append([]string{"run"}, args...)...)
		contains(t, checked.stdout.String(), c.refused+": refused; ", c.cause, "unique: kept\n")
		if checked.stderr.String() != ran.stderr.String() {
			t.Errorf("validate says:\n%s\nand run says:\n%s", &checked.stderr, &ran.stderr)
		}
		args = append(args, "--discard-state", c.discard)
		contains(t, w.run(0, append([]string{"validate"}, args...)...).stdout.String(), "its state is discarded")
		contains(t, w.run(0, append([]string{"run", "--overwrite"}, args...)...).stderr.String(), "its state is discarded")
	}
	// An edit that the state would survive still discards it on request.
	contains(t, w.run(0, "validate", "after.yaml", "--from", "format-1/state", "--discard-state", "stats").stdout.String(), "stats: started empty")
	contains(t, w.run(0, "validate", "before.yaml", "--from", "format-1/state", "--discard-state", "stats").stdout.String(), "stats: kept; --discard-state does nothing")
	contains(t, w.run(2, "validate", "after.yaml", "--from", "want").stderr.String(), "is not a savepoint")
	damaged := w.glob("format-1/state/*/stats.1.*")[0]
	must(t, os.Truncate(damaged, 100))
	contains(t, w.run(1, "validate", "after.yaml", "--from", "format-1/state").stderr.String(), filepath.Base(damaged), "damaged")
}

func TestAnAggregateThatComesBackDoesNotCountPartOfTheRows(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.write("job.yaml", `checkpoint: {interval: 50ms}
operators:
  - {id: rows, type: stdin-source, format: csv, schema: {k: string, ts: timestamp, v: int}}
  - {id: timed, type: watermark, input: rows, time: ts}
  - {id: fixed, type: window, input: timed, key: [k], tumbling: 1m, aggregate: {n: count(), total: "${TOTAL}"}}
  - {id: visits, type: window, input: timed, key: [k], session: 1m, aggregate: {n: count(), total: "${TOTAL}"}}
  - {id: both, type: map, input: [fixed, visits], keep: [k, n, total]}
  - {id: to_rows, type: file-sink, input: rows, path: rows}
  - {id: out, type: file-sink, input: both, path: out}
`)
	row := func(second int) string { return fmt.Sprintf("k,ts,v\na,2026-01-01T00:00:0%dZ,%[1]d", second) }
	w.with("TOTAL=sum(v)").feed(row(1), "rows", 1, "job.yaml", "--state", "state").interrupt()
	w.with("TOTAL=max(v)").feed(row(2), "rows", 2, "job.yaml", "--state", "state").interrupt()
	w.with("TOTAL=sum(v)").feed(row(3), "rows", 3, "job.yaml", "--state", "state").interrupt()
	w.with("TOTAL=sum(v)").finish(row(4), "job.yaml", "--state", "state", "--parallelism", "2")
	sameRows(t, "out", w.published("out"), slices.Repeat([]string{`{"k":"a","n":4,"total":null}` + "\n"}, 2))
}

func TestValidateTriesAUsersOperatorOnItsState(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.buildProgram("tally")
	start := func(settings string, args ...string) *process {
		w.write("job.yaml", `checkpoint: {interval: 50ms}
operators:
  - {id: rows, type: stdin-source, format: csv, schema: {k: string}}
  - {id: counted, type: tally, input: rows, `+settings+`}
  - {id: out, type: file-sink, input: counted, path: out}
`)
		p := w.prepare(append(args, "job.yaml")...)
		p.command.Path = w.path("tally")
		return p.launch()
	}
	first := start("parallelism: 2", "run", "--state", "state")
	first.typeLines("k\na\nb\na")
	eventually(t, "the rows", func() bool { return first.hasExited() || len(w.published("out")) == 3 })
	first.interrupt()
	contains(t, first.stderr.String(), "tally started", "tally closed")

	for _, c := range []struct {
		settings string
		status   int
		told     []string
	}{
		{"parallelism: 3", 0, []string{"counted: kept\n"}},
		{"state: sums", 2, []string{"counted: refused; ", `"totals"`, "no longer declares"}},
		{"renamed: true", 2, []string{"counted: refused; ", `"totals"`}},
	} {
		checked := start(c.settings, "validate", "--from", "state").wait(c.status)
		if contains(t, checked.stdout.String(), c.told...); strings.Contains(checked.stderr.String(), "tally started") || strings.Contains(checked.stderr.String(), "tally closed") {
			t.Errorf("validate ran a hook:\n%s", &checked.stderr)
		}
	}
	contains(t, start("state: sums", "validate", "--from", "state", "--discard-state", "counted").wait(0).stdout.String(), "counted: started empty")

	// The second run finds that the state fits, and so keeps it.
	for i := range 2 {
		again := start("state: sums", "run", "--state", "state", "--discard-state", "counted")
		again.typeLines("k\na")
		eventually(t, "the row", func() bool { return again.hasExited() || len(w.published("out")) == 4+i })
		again.interrupt()
	}
	once, twice := `{"k":"a","n":1}`+"\n", `{"k":"a","n":2}`+"\n"
	sameRows(t, "out", w.published("out"), []string{once, twice, `{"k":"b","n":1}` + "\n", once, twice})
}

func TestASourceGainsAColumnWhileItsJobRunsOnACluster(t *testing.T) {
	for format, files := range map[string]struct{ narrow, wide, more, next string }{
		"csv":  {"k,v\na,1\n", "k,x,v\nb,p,2\n", "c,q,3\n", "v,k,x\n4,d,r\n"},
		"json": {`{"k":"a","v":1}` + "\n", `{"k":"b","x":"p","v":2}` + "\n", `{"k":"c","x":"q","v":3}` + "\n", `{"v":4,"k":"d","x":"r"}` + "\n"},
	} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			c := startCluster(newWorkspace(t), 1)
			job := `checkpoint: {interval: 20ms}
operators:
  - {id: rows, type: file-source, paths: [in], follow: true, format: ` + format + `, schema: {k: string, v: int}}
  - {id: out, type: file-sink, input: rows, path: out, format: csv}
`
			edited := strings.Replace(job, "k: string", "x: string, k: string", 1) + "  - {id: added, type: discard-sink, input: rows}\n"
			for name, text := range map[string]string{"job.yaml": job, "edited.yaml": edited, "in/narrow": files.narrow, "in/wide": files.wide} {
				c.write(name, text)
			}
			rows := func() []string {
				return slices.DeleteFunc(c.published("out"), func(line string) bool { return strings.Contains(line, "k,v") })
			}
			id := c.submit("job.yaml")
			folder := filepath.Dir(c.until(id, "two rows", func(jobStatus) bool { return len(rows()) == 2 }).Checkpoint.Location)
			contains(t, c.run(0, "validate", "edited.yaml", "--from", folder).stdout.String(), "rows: kept\n", "added: started empty")
			contains(t, c.validate(fmt.Sprintf(`{"text": %q, "dir": %q, "from": %q}`, edited, c.dir, folder)), `{"operator":"rows","fate":"kept","outcome":""}`, `"faults":""`)
			contains(t, c.validate(fmt.Sprintf(`{"text": %q, "dir": %q, "from": %q}`, strings.ReplaceAll(job, "rows", "lines"), c.dir, folder)), `"fate":"refused"`, "--discard-state")

			c.run(0, "suspend", id)
			wide, err := os.OpenFile(c.path("in/wide"), os.O_APPEND|os.O_WRONLY, 0)
			must(t, err)
			_, err = wide.WriteString(files.more)
			must(t, errors.Join(err, wide.Close()))
			c.write("in/next", files.next)
			submitted := c.run(0, "submit", "edited.yaml", "--from", folder)
			contains(t, submitted.stderr.String(), "added: started empty")
			c.until(strings.TrimSpace(submitted.stdout.String()), "four rows", func(jobStatus) bool { return len(rows()) >= 4 })
			sameRows(t, "out", rows(), []string{"a,1\n", "b,2\n", "q,c,3\n", "r,d,4\n"})
		})
	}
}

// validate returns the coordinator's answer, without the spaces that protobuf varies.
func (c *cluster) validate(body string) string {
	response, err := http.Post("http://"+c.address+pbconnect.ValidatorValidateProcedure, "application/json", strings.NewReader(body))
	must(c.t, err)
	answer, err := io.ReadAll(response.Body)
	must(c.t, errors.Join(err, response.Body.Close()))
	return strings.ReplaceAll(string(answer), " ", "")
}
