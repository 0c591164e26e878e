package e2e

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

// numbered returns JSON lines that a job copies unchanged. Each row is a day after the last.
func numbered(from, to int) (lines []string) {
	for n := from; n < to; n++ {
		lines = append(lines, fmt.Sprintf("{\"n\":%d,\"ts\":%q}\n", n, time.Unix(int64(n)*24*3600, 0).UTC().Format(time.RFC3339)))
	}
	return lines
}

func numberedText(from, to int) string { return strings.Join(numbered(from, to), "") }

func copyingJob(source, sink string) string {
	return fmt.Sprintf(`name: copy
parallelism: 2
checkpoint: {interval: 50ms}
operators:
  - {id: in, type: file-source, schema: {n: int, ts: timestamp}, %s}
  - {id: out, input: in, %s}
`, source, sink)
}

func gzipped(t testing.TB, text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := writer.Write([]byte(text))
	must(t, errors.Join(err, writer.Close()))
	return packed.String()
}

func (w *workspace) appendTo(name, text string) {
	file, err := os.OpenFile(w.path(name), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	must(w.t, err)
	_, err = file.WriteString(text)
	must(w.t, errors.Join(err, file.Close()))
}

// untilPublished waits for a running job to publish this many rows.
func (w *workspace) untilPublished(p *process, rows int) {
	w.t.Helper()
	eventually(w.t, fmt.Sprint(rows, " rows"), func() bool { return p.hasExited() || len(w.published("out")) >= rows })
	if p.hasExited() {
		w.t.Fatalf("the job ended:\n%s", &p.stderr)
	}
}

func TestFollowThroughRotationsAndKills(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.write("job.yaml", copyingJob("paths: logs, format: json, follow: true", "type: file-sink, path: out"))
	w.write("logs/app.log", numberedText(0, 100))
	p := w.start("run", "job.yaml", "--state", "state")
	w.untilPublished(p, 100)

	half := numberedText(100, 200)
	w.appendTo("logs/app.log", half[:len(half)-9])
	w.untilPublished(p, 199)
	must(t, os.Rename(w.path("logs/app.log"), w.path("logs/app.log.1")))
	w.appendTo("logs/app.log.1", half[len(half)-9:])
	w.appendTo("logs/app.log", numberedText(200, 300))
	w.appendTo("logs/other.log", numberedText(300, 400))
	w.untilPublished(p, 400)
	w.appendTo("logs/app.log", numberedText(400, 500))
	p.kill()

	w.write("logs/app.log.2.gz", gzipped(t, w.read("logs/app.log.1")))
	w.write("logs/app.log.1", w.read("logs/app.log"))
	w.write("logs/app.log", numberedText(500, 600))
	p = w.start("run", "job.yaml", "--state", "state")
	w.untilPublished(p, 600)
	w.appendTo("logs/app.log", numberedText(600, 601))
	w.untilPublished(p, 601)
	sameRows(t, "out", w.published("out"), numbered(0, 601))
}

func TestWindowsCloseAcrossARotation(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.write("job.yaml", `name: rotated
operators:
  - {id: in, type: file-source, paths: app.log*, format: json, follow: true, schema: {ts: timestamp}}
  - {id: timed, type: watermark, input: in, time: ts}
  - {id: counts, type: window, input: timed, tumbling: 10d, aggregate: {n: count()}}
  - {id: out, type: stdout-sink, input: counts}
`)
	w.write("app.log", numberedText(0, 15))
	p := w.start("run", "job.yaml")
	p.await(&p.stdout, `"window_end":"1970-01-11T00:00:00Z","n":10`)
	must(t, os.Rename(w.path("app.log"), w.path("app.log.1")))
	w.write("app.log", numberedText(15, 21))
	p.await(&p.stdout, `"window_end":"1970-01-21T00:00:00Z","n":10`)
}

// startLimited lowers the hard limit too, to which Go would raise the soft one.
func (w *workspace) startLimited(openFiles int, args ...string) *process {
	p := w.prepare(args...)
	p.command.Path = "/bin/sh"
	p.command.Args = slices.Concat([]string{"sh", "-c", fmt.Sprintf(`ulimit -n %d && exec "$@"`, openFiles), "sh"}, p.command.Args)
	return p.launch()
}

func TestManyFilesUnderALimitOfOpenFiles(t *testing.T) {
	t.Parallel()
	const files = 5000
	w := newWorkspace(t)
	for i := range files {
		w.write(fmt.Sprintf("in/%d.jsonl", i), numberedText(2*i, 2*i+2))
	}
	// The rate makes a chunk of each row, so that every file is begun before any has ended.
	w.write("once.yaml", copyingJob("paths: in/*.jsonl, rate: 100", "type: file-sink, path: once"))
	w.startLimited(1024, "run", "once.yaml").wait(0)
	sameRows(t, "once", w.published("once"), numbered(0, 2*files))

	w.write("follow.yaml", copyingJob("paths: in/*.jsonl, follow: true", "type: stdout-sink"))
	p := w.startLimited(1024, "run", "follow.yaml")
	p.await(&p.stdout, `\n`)
	for i := range 100 {
		w.appendTo(fmt.Sprintf("in/%d.jsonl", i*51), numberedText(2*files+i, 2*files+i+1))
	}
	eventually(t, "every row", func() bool { return p.hasExited() || strings.Count(p.stdout.String(), "\n") >= 2*files+100 })
	sameRows(t, "stdout", slices.Collect(strings.Lines(p.stdout.String())), numbered(0, 2*files+100))
}

func TestParquetInDatedFoldersThroughAKill(t *testing.T) {
	t.Parallel()
	const days = 150
	w := newWorkspace(t)
	w.write("in.jsonl.gz", gzipped(t, numberedText(0, days)))
	w.write("job.yaml", copyingJob(`paths: in.jsonl.gz, rate: "${RATE}"`, `type: file-sink, path: out, format: parquet, folders: {pattern: "%Y/%m/%d", time: ts}`))
	p := w.with("RATE=5").start("run", "job.yaml", "--state", "state")
	eventually(t, "some days", func() bool { return p.hasExited() || len(w.glob("out/*/*/*/part-*")) >= 2 })
	p.kill()
	w.with("RATE=1000000").startLimited(64, "run", "job.yaml", "--state", "state").wait(0)
	if got := len(w.glob("out/*/*/*/*")); got != days {
		t.Errorf("%d files for %d days", got, days)
	}
	w.write("back.yaml", copyingJob("paths: out/1970/02, format: parquet", "type: stdout-sink"))
	sameRows(t, "February", slices.Collect(strings.Lines(w.run(0, "run", "back.yaml").stdout.String())), numbered(31, 59))
}
