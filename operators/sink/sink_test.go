package sink

import (
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/encode"
	"github.com/tidemark/tidemark/runtime/harness"
)

var csvEncoding = encode.Settings{Format: "csv", EscapeFormulas: true}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
}

func refused(t testing.TB, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("got %v, want an error with %q", err, word)
		}
	}
}

func plan(t testing.TB, settings operator.Settings, schema batch.Schema) *operator.Plan {
	t.Helper()
	planned, err := settings.Plan(&operator.Planner{Dir: "/", Inputs: []operator.Stream{{Schema: schema, Bounded: true}}})
	must(t, err)
	same(t, planned.AcceptsRevisions, true)
	return planned
}

func printed(t *testing.T, encoding encode.Settings, schema batch.Schema, rows ...string) string {
	var out strings.Builder
	h := harness.Start(t, plan(t, &stdoutSettings{Settings: encoding}, schema), operator.Instance{Console: operator.Console{Out: &out}})
	for _, row := range rows {
		must(t, h.Operator.Process(0, harness.Rows(schema, row)))
	}
	return out.String()
}

func TestFormats(t *testing.T) {
	schema := batch.Schema{{Name: "a,b", Type: batch.Float}, {Name: "ts", Type: batch.Timestamp}, {Name: "l", Type: batch.ListOf(batch.String)}, {Name: "ok", Type: batch.Bool}}
	rows := []string{`[-1.5, 1, ["x", "y"], true]`, `[null, null, null, null]`}
	same(t, printed(t, encode.Defaults(), schema, rows...),
		`{"a,b":-1.5,"ts":"1970-01-01T00:00:01Z","l":["x","y"],"ok":true}`+"\n"+`{"a,b":null,"ts":null,"l":null,"ok":null}`+"\n")
	same(t, printed(t, csvEncoding, schema, rows...), `"a,b",ts,l,ok`+"\n"+`-1.5,1970-01-01T00:00:01Z,"[""x"",""y""]",true`+"\n,,,\n")
}

func TestCSVText(t *testing.T) {
	schema := batch.Schema{{Name: "s", Type: batch.String}}
	for value, want := range map[string]string{
		`"plain"`: `plain`, `""`: `""`, `null`: `""`, `"a\"b"`: `"a""b"`, `"a\nb"`: "\"a\nb\"", `" a"`: `" a"`, `"a;b"`: `"a;b"`,
		`"=1+1"`: `"'=1+1"`, `"@A1"`: `"'@A1"`, `"-1+A1"`: `"'-1+A1"`, `"\t+A1"`: "\"'\t+A1\"", `"-1.5"`: `-1.5`, `"-"`: `-`,
	} {
		same(t, printed(t, csvEncoding, schema, "["+value+"]"), "s\n"+want+"\n")
	}
	same(t, printed(t, encode.Settings{Format: "csv"}, schema, `["=1+1"]`), "s\n=1+1\n")
}

func TestClosedStdoutFailsTheJob(t *testing.T) {
	reader, writer := io.Pipe()
	must(t, reader.Close())
	h := harness.Start(t, plan(t, &stdoutSettings{Settings: encode.Defaults()}, numbers), operator.Instance{Console: operator.Console{Out: writer}})
	refused(t, h.Operator.Process(0, harness.Rows(numbers, "[1]")), "cannot print results")
}

func TestDiscard(t *testing.T) {
	h := harness.Start(t, plan(t, &discard{}, numbers), operator.Instance{})
	must(t, h.Operator.Process(0, harness.Rows(numbers, "[1]")))
	same(t, len(h.Plan.Outputs), 0)
}
