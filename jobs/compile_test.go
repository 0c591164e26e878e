package jobs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/graph"
	"github.com/tidemark/tidemark/runtime/harness"
)

func mustCompile(t *testing.T, d Definition) *graph.Graph {
	t.Helper()
	g, err := Compile(d, testRegistry)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func expectEqual[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestGraph(t *testing.T) {
	d := definition("parallelism: 2\n" + job(
		"out sink input: w.late, parallelism: 3",
		"w window input: t",
		"t watermark input: [l, k]",
		"l lookup input: a, table: names",
		"k lookup input: b, table: names",
		"a source", "b source console: true", "names source",
	))
	d.Parallelism, d.Trace = 4, true
	var got []string
	for _, node := range mustCompile(t, d).Nodes {
		got = append(got, fmt.Sprintf("%s x%d %v", node.ID, node.Parallelism, node.Inputs))
	}
	expectEqual(t, got, []string{
		"a x4 []", "names x4 []", "l x4 [{0 0 0} {1 0 1}]", "b x1 []", "k x4 [{3 0 0} {1 0 1}]",
		"t x4 [{2 0 0} {4 0 0}]", "w x1 [{5 0 0}]", "out x3 [{6 1 0}]", "(trace) x1 [{5 1 0}]",
	})
}

func TestTopLevel(t *testing.T) {
	for text, want := range map[string]graph.Graph{
		"x-notes: anything":                                   {Name: "job", Checkpoint: graph.Checkpointing{Interval: 10 * time.Second, Keep: 2}},
		"name: 007\ncheckpoint: {path: ../state}":             {Name: "007", Checkpoint: graph.Checkpointing{Interval: 10 * time.Second, Path: "/state", Keep: 2}},
		"checkpoint: {interval: 1m, path: s3://b/p, keep: 5}": {Name: "job", Checkpoint: graph.Checkpointing{Interval: time.Minute, Path: "s3://b/p", Keep: 5}},
	} {
		got := mustCompile(t, definition(plainJob+text))
		got.Nodes, want.Dir, want.Needs = nil, "/jobs", []string{"operator source", "operator sink"}
		expectEqual(t, *got, want)
	}
}

func TestTracePrintsEachLine(t *testing.T) {
	d := definition(job("a source", "t watermark input: a", "out sink input: t"))
	d.Trace = true
	var printed strings.Builder
	h := harness.Start(t, mustCompile(t, d).Nodes[3].Plan, operator.Instance{Console: operator.Console{Err: &printed}})
	if err := h.Operator.Process(0, harness.Rows(operator.TraceOutput.Schema, `["one"]`, `["two"]`)); err != nil {
		t.Fatal(err)
	}
	expectEqual(t, printed.String(), "one\ntwo\n")
}

func TestLocateKeepsTheCause(t *testing.T) {
	locate := mustCompile(t, definition(plainJob)).Nodes[1].Locate
	err := locate(operator.Transient(operator.At("input", "absent").Wrap(fs.ErrClosed)))
	expectEqual(t, headlines(err), `3:32: operator "out": file already closed`)
	if !errors.Is(err, fs.ErrClosed) || !operator.IsTransient(err) {
		t.Errorf("%v has lost its cause", err)
	}
	expectEqual(t, locate(nil), nil)
}

func TestListPartitions(t *testing.T) {
	dir := t.TempDir()
	err := errors.Join(
		os.Mkdir(filepath.Join(dir, "out"), 0o700),
		os.WriteFile(filepath.Join(dir, "out", "a.csv"), nil, 0o600),
		os.WriteFile(filepath.Join(dir, "out.csv"), nil, 0o600),
		os.Symlink("out", filepath.Join(dir, "link")),
	)
	if err != nil {
		t.Fatal(err)
	}
	list := func(paths string) (map[string][]string, string) {
		d := definition(job("in source paths: "+paths, "out sink input: in, path: out"))
		d.Dir = dir
		partitions, err := ListPartitions(t.Context(), mustCompile(t, d))
		return partitions, headlines(err)
	}
	partitions, _ := list("[out.csv, out/0]")
	expectEqual(t, partitions, map[string][]string{"in": {"out.csv", "out/0"}})
	_, fault := list("[]")
	expectEqual(t, fault, `2:33: operator "in": nothing matches`)
	for _, path := range []string{"out/a.csv", "link/a.csv", filepath.Join(dir, "out", "a.csv")} {
		_, fault := list(path)
		expectEqual(t, fault, `2:33: operator "in": `+path+` is in the folder that "out" writes to, so the job would read its own output; narrow the paths, or give the sink another folder`)
	}
}

func TestReadFile(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	text := []byte("name: ${USED}${UNSET:-x} # ${UNUSED}")
	if err := os.WriteFile("job.yaml", text, 0o600); err != nil {
		t.Fatal(err)
	}
	lookup := func(name string) (string, bool) { return "value", name != "UNSET" }
	got, err := ReadFile("job.yaml", lookup)
	expectEqual(t, err, nil)
	expectEqual(t, got, Definition{Text: text, File: "job.yaml", Dir: dir, Env: map[string]string{"USED": "value"}})

	_, err = ReadFile("other.yaml", lookup)
	expectEqual(t, fmt.Sprint(err), "other.yaml: there is no such job file; check the path")
	_, err = ReadFile(".", lookup)
	expectEqual(t, fmt.Sprint(err), ".: this is a folder; name the job file in it, such as job.yaml")
}

func TestTableSourceMayAlsoFeedMapsAndSinks(t *testing.T) {
	g := mustCompile(t, definition(job("a source", "b source", "l lookup input: a, table: b", "m map input: b", "out sink input: [l, m]")))
	if len(g.Nodes) != 5 {
		t.Errorf("got %d operators, want 5", len(g.Nodes))
	}
}
