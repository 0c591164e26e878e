package source

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
	"github.com/tidemark/tidemark/runtime/harness"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var numbers = format.Settings{Format: "csv", Schema: operator.Named[format.Column]{{Name: "n", Value: format.Column{Type: "int"}}}}

func plan(t *testing.T, settings operator.Settings, dir string) *operator.Plan {
	t.Helper()
	planned, err := settings.Plan(&operator.Planner{ID: "in", Dir: dir})
	must(t, err)
	return planned
}

func open(t *testing.T, planned *operator.Plan, request operator.OpenRequest) operator.Reader {
	t.Helper()
	reader, err := planned.Source.Open(t.Context(), request)
	must(t, err)
	t.Cleanup(func() { must(t, reader.Close()) })
	return reader
}

func read(t *testing.T, reader operator.Reader) operator.Chunk {
	t.Helper()
	chunk, err := reader.Read(t.Context())
	must(t, err)
	return chunk
}

func rowsOf(planned *operator.Plan, chunk operator.Chunk) []string {
	if chunk.Rows == nil {
		return nil
	}
	return harness.Lines(planned.Outputs[0].Schema, chunk.Rows)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantList(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want an error with %q", err, part)
	}
}

// readByTheRow opens a partition afresh for each row.
func readByTheRow(t *testing.T, planned *operator.Plan, partition string) (rows []string) {
	t.Helper()
	request := operator.OpenRequest{Partition: partition, Instance: operator.Instance{BatchRows: 1}}
	for chunk := (operator.Chunk{}); !chunk.Ended; request.Position = chunk.Position {
		chunk = read(t, open(t, planned, request))
		rows = append(rows, rowsOf(planned, chunk)...)
	}
	return rows
}
