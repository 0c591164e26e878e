package source

import (
	"compress/gzip"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidemark/tidemark/operator"
)

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	path := filepath.Join(dir, name)
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(text), 0o644))
}

func TestPartitions(t *testing.T) {
	root := t.TempDir()
	dir := filepath.Join(root, "job [1]*")
	for _, name := range []string{"b.csv", "a.csv", ".hidden.csv", "x[1].csv", "in/c.csv", "in/.d.csv", "in/.git/e.csv", "in/deep/f.csv", "../out.csv", "empty/.keep"} {
		write(t, dir, name, "")
	}
	must(t, os.Symlink("a.csv", filepath.Join(dir, "link.csv")))
	must(t, os.Symlink("..", filepath.Join(dir, "in/deep/loop")))
	list := func(paths string) ([]string, error) {
		return plan(t, &fileSettings{Paths: strings.Split(paths, "|"), Settings: numbers}, dir).Source.Partitions(t.Context())
	}
	for paths, want := range map[string][]string{
		"*.csv":                  {"a.csv", "b.csv", "x[1].csv"},
		dir + "/?.csv":           {"a.csv", "b.csv"},
		"b.csv|./b.csv|?.csv":    {"a.csv", "b.csv"},
		"x[1].csv|.hidden.csv":   {".hidden.csv", "x[1].csv"},
		"in":                     {"in/c.csv", "in/deep/f.csv"},
		"in/**/*.csv":            {"in/c.csv", "in/deep/f.csv"},
		"in/.*.csv|in/{c,z}.csv": {"in/.d.csv", "in/c.csv"},
		"../*.csv":               {filepath.Join(root, "out.csv")},
	} {
		got, err := list(paths)
		must(t, err)
		wantList(t, got, want...)
	}
	for path, want := range map[string]string{
		"aa.csv": `did you mean "a.csv"?`, "*.json": "no file matches", "none/*.csv": "no file matches",
		"empty": "holds no files", "[a.csv": "not a valid glob", os.DevNull: "stdin-source",
	} {
		_, err := list("a.csv|" + path)
		wantError(t, err, want)
		if blamed, ok := errors.AsType[*operator.SettingError](err); ok {
			wantList(t, blamed.Path, "paths", "1")
		} else {
			t.Errorf("%s: no setting is blamed", path)
		}
	}
	for path, want := range map[string]string{"/dev/stdin": "stdin-source", "s3://bucket/a.csv": "only local files"} {
		_, err := (&fileSettings{Paths: []string{path}, Settings: numbers}).Plan(&operator.Planner{})
		wantError(t, err, want)
	}
}

func TestFilePositions(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "a.csv", "x;n\na;1\nb;2\n")
	planned := plan(t, &fileSettings{Paths: []string{"a.csv"}, Settings: numbers}, dir)
	request := operator.OpenRequest{Partition: "a.csv", Instance: operator.Instance{BatchRows: 1}}
	request.Position = read(t, open(t, planned, request)).Position
	// Checkpoints hold these bytes, so a change to them needs a new version.
	wantList(t, []string{hex.EncodeToString(request.Position)}, "01b92a94a50803013b0200")

	write(t, dir, "a.csv", "x;n\na;1\nb;2\nc;3\n")
	request.Instance.BatchRows = 10
	rest := read(t, open(t, planned, request))
	wantList(t, rowsOf(planned, rest), `{"n":2}`, `{"n":3}`)
	if !rest.Ended || rest.Rows.Line(0) != 3 {
		t.Errorf("ended %v, first line %d", rest.Ended, rest.Rows.Line(0))
	}

	verify := planned.Source.Source.(operator.Verifier).Verify
	must(t, verify(t.Context(), "a.csv", request.Position, false))
	wantError(t, verify(t.Context(), "a.csv", []byte{9, 9, 9, 9, 9, 9}, false), "newer release")
	for text, want := range map[string]string{"x;n\na;7\nb;2\n": "a.csv: the file was replaced", "x;n\n": "a.csv: the file was truncated"} {
		write(t, dir, "a.csv", text)
		wantError(t, verify(t.Context(), "a.csv", request.Position, true), want)
		_, err := planned.Source.Open(t.Context(), request)
		wantError(t, err, want)
	}
	must(t, os.Remove(filepath.Join(dir, "a.csv")))
	must(t, verify(t.Context(), "a.csv", rest.Position, true))
	wantError(t, verify(t.Context(), "a.csv", request.Position, false), "a.csv: file does not exist")
}

func packed(t *testing.T, text string) string {
	t.Helper()
	var stored strings.Builder
	writer := gzip.NewWriter(&stored)
	_, err := io.WriteString(writer, text)
	must(t, errors.Join(err, writer.Close()))
	return stored.String()
}

func TestGzipResumesAfterEveryRow(t *testing.T) {
	dir := t.TempDir()
	whole := packed(t, "\ufeffx;n\r\na;1\r\nb;") + packed(t, "2\r\nc;3")
	write(t, dir, "a.csv.gz", whole)
	planned := plan(t, &fileSettings{Paths: []string{"a.csv.gz"}, Settings: numbers}, dir)
	request := operator.OpenRequest{Partition: "a.csv.gz", Instance: operator.Instance{BatchRows: 1}}
	var rows []string
	for chunk := (operator.Chunk{}); !chunk.Ended; request.Position = chunk.Position {
		chunk = read(t, open(t, planned, request))
		rows = append(rows, rowsOf(planned, chunk)...)
	}
	wantList(t, rows, `{"n":1}`, `{"n":2}`, `{"n":3}`)

	for _, other := range []string{packed(t, "\ufeffx;n\r\na;1\r\nb;2\r\nc;4"), whole[:len(whole)-1]} {
		write(t, dir, "a.csv.gz", other)
		wantError(t, planned.Source.Source.(operator.Verifier).Verify(t.Context(), "a.csv.gz", request.Position, false), "replaced")
	}
}

func TestCutGzipNeverEndsWell(t *testing.T) {
	dir := t.TempDir()
	whole := packed(t, "n\n123456\n")
	for size := len(gzipMagic); size < len(whole); size++ {
		write(t, dir, "a.gz", whole[:size])
		planned := plan(t, &fileSettings{Paths: []string{"a.gz"}, Settings: numbers}, dir)
		reader := open(t, planned, operator.OpenRequest{Partition: "a.gz", Instance: operator.Instance{BatchRows: 10}})
		chunk, err := reader.Read(t.Context())
		if err == nil {
			wantList(t, rowsOf(planned, chunk), `{"n":123456}`)
			_, err = reader.Read(t.Context())
		}
		wantError(t, err, "a.gz: the gzip data is damaged or cut off")
	}
}

// The runtime counts no wait for a Stored source as silence, except a pause after no rows.
func TestRateIsSmoothAndNeverSilent(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "a.csv", "n\n"+strings.Repeat("1\n", 2000))
	planned := plan(t, &fileSettings{Paths: []string{"a.csv"}, Rate: new(1000.0), Settings: numbers}, dir)
	synctest.Test(t, func(t *testing.T) {
		reader := open(t, planned, operator.OpenRequest{Partition: "a.csv", Instance: operator.Instance{BatchRows: 4096}})
		start := time.Now()
		for chunk := read(t, reader); !chunk.Ended; chunk = read(t, reader) {
			if rows := len(rowsOf(planned, chunk)); rows == 0 || rows > 10 || !planned.Source.Stored {
				t.Fatalf("a chunk of %d rows, from a source with Stored %v", rows, planned.Source.Stored)
			}
			// A late wake-up must not slow the rate.
			time.Sleep(chunk.Pause + time.Millisecond)
		}
		if took := time.Since(start); (took - 2*time.Second).Abs() > 20*time.Millisecond {
			t.Errorf("2000 rows took %v of simulated time", took)
		}
	})
	_, err := (&fileSettings{Paths: []string{"a.csv"}, Rate: new(0.0), Settings: numbers}).Plan(&operator.Planner{})
	wantError(t, err, "positive")
}
