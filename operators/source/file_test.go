package source

import (
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
	"github.com/tidemark/tidemark/operators/parquet"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/runtime/objects/s3test"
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
	for path, want := range map[string]string{"/dev/stdin": "stdin-source", "https://example.com/a.csv": "only local files", "s3:///a.csv": "names no bucket"} {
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
	at, err := parsePosition(request.Position, false)
	must(t, err)
	at.proof.stamp = stamp{fileID{1, 2}, 3, 4, 5}
	wantList(t, []string{hex.EncodeToString(at.stored())}, "04b92a94a5"+"0800b9b8f3b9bbafe6ad4c"+"0102030405"+"0803013b022006a1616ea1020100")
	unproven, err := hex.DecodeString("01b92a94a50803013b0200")
	must(t, err)
	resumed := read(t, open(t, planned, operator.OpenRequest{Partition: "a.csv", Position: unproven, Instance: request.Instance}))
	wantList(t, rowsOf(planned, resumed), `{"n":2}`)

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

func TestParquetPositions(t *testing.T) {
	dir, schema := t.TempDir(), batch.Schema{{Name: "n", Type: batch.Int}}
	store := func(rows ...string) {
		file, err := parquet.NewEncoder(schema, "").AppendFile(nil, harness.Rows(schema, rows...))
		must(t, err)
		write(t, dir, "in/a", string(file))
	}
	store("[1]", "[null]", "[3]")
	write(t, dir, "in/_SUCCESS", "")
	settings := fileSettings{Paths: []string{"in"}, Settings: format.Settings{Format: "parquet", Schema: numbers.Schema}}
	planned := plan(t, new(settings), dir)
	wantList(t, readByTheRow(t, planned, "in/a"), `{"n":1}`, `{"n":null}`, `{"n":3}`)

	position := read(t, open(t, planned, operator.OpenRequest{Partition: "in/a", Instance: operator.Instance{BatchRows: 2}})).Position
	wantList(t, []string{hex.EncodeToString([]byte{position[0], position[len(position)-1]})}, "0502")
	unproven := slices.Concat([]byte{2}, position[1:5], []byte{2})
	wantList(t, rowsOf(planned, read(t, open(t, planned, operator.OpenRequest{Partition: "in/a", Position: unproven, Instance: operator.Instance{BatchRows: 2}}))), `{"n":3}`)
	store("[1]", "[null]", "[4]")
	wantError(t, planned.Source.Source.(operator.Verifier).Verify(t.Context(), "in/a", position, false), "changed after its first 2 rows")

	write(t, dir, "in/unfinished", "PAR1 and no footer")
	settings.Follow = true
	names, err := plan(t, &settings, dir).Source.Partitions(t.Context())
	must(t, err)
	wantList(t, names, "in/a")
}

func TestTheGuardSeesEveryPath(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "in/a.csv", "n\n1\n")
	write(t, dir, "secret/b.csv", "n\n2\n")
	must(t, os.Symlink("../secret/b.csv", filepath.Join(dir, "in/link.csv")))
	guard := func(path string) error {
		if target, _ := filepath.EvalSymlinks(path); strings.Contains(path+target, "secret") {
			return errors.New("not allowed")
		}
		return nil
	}
	s3test.UseNone(t)
	for _, follow := range []bool{false, true} {
		for _, path := range []string{"in", "in/*.csv", "in/link.csv", "secret/*.json", "secret/c.csv", "*/b.csv", "s3://secret/*.csv"} {
			planned, err := (&fileSettings{Paths: []string{path}, Follow: follow, Settings: numbers}).Plan(&operator.Planner{Dir: dir, Guard: guard})
			must(t, err)
			_, err = planned.Source.Partitions(t.Context())
			wantError(t, err, "not allowed")
		}
	}
	planned, err := (&fileSettings{Paths: []string{"in"}, Settings: numbers}).Plan(&operator.Planner{Dir: dir, Guard: guard})
	must(t, err)
	_, err = planned.Source.Open(t.Context(), operator.OpenRequest{Partition: "in/link.csv"})
	wantError(t, err, "not allowed")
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
