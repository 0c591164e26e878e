package source

import (
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidemark/tidemark/internal/runtime/operator"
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
	_, err := (&fileSettings{Paths: []string{"/dev/stdin"}, Settings: numbers}).Plan(&operator.Planner{})
	wantError(t, err, "stdin-source")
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

func TestRateIsSmooth(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "a.csv", "n\n"+strings.Repeat("1\n", 2000))
	planned := plan(t, &fileSettings{Paths: []string{"a.csv"}, Rate: new(1000.0), Settings: numbers}, dir)
	synctest.Test(t, func(t *testing.T) {
		reader := open(t, planned, operator.OpenRequest{Partition: "a.csv", Instance: operator.Instance{BatchRows: 4096}})
		start := time.Now()
		for chunk := read(t, reader); !chunk.Ended; chunk = read(t, reader) {
			if chunk.Rows.Len > 10 {
				t.Fatalf("a burst of %d rows", chunk.Rows.Len)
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
