package source

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
	"github.com/tidemark/tidemark/operators/parquet"
	"github.com/tidemark/tidemark/runtime/objects/s3test"
)

func TestFileAndPathAreColumns(t *testing.T) {
	file := operator.Entry[format.Column]{Name: "file", Value: format.Column{Type: "string", From: "$file"}}
	path := operator.Entry[format.Column]{Name: "path", Value: format.Column{Type: "string", From: "$path"}}
	schema := operator.Named[format.Column]{file, numbers.Schema[0], path}
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, "in"), 0o755))
	rowsIn := func(text string, settings format.Settings) []string {
		must(t, os.WriteFile(filepath.Join(dir, "in/a"), []byte(text), 0o644))
		return readByTheRow(t, plan(t, &fileSettings{Paths: []string{"in"}, Settings: settings}, dir), "in/a")
	}
	for text, settings := range map[string]format.Settings{
		"n\n1\n2\n": {Format: "csv"}, "1\n2\n": {Format: "csv", Header: new(false)}, `{"n":1} {"n":2}`: {Format: "json"},
		"1\n2": {Format: "lines"}, "n=1\nn=2\n": {Pattern: `n=(?P<n>\d)`},
	} {
		settings.Schema = schema
		wantList(t, rowsIn(text, settings), `{"file":"a","n":1,"path":"in/a"}`, `{"file":"a","n":2,"path":"in/a"}`)
	}
	wantList(t, rowsIn("x\n", format.Settings{Format: "lines", Schema: schema[:1]}), `{"file":"a"}`)

	file.Value.Type = "int"
	for want, schema := range map[string]operator.Named[format.Column]{"add a column": {path}, "use the type string": {file, numbers.Schema[0]}} {
		_, err := (&fileSettings{Paths: []string{"a.csv"}, Settings: format.Settings{Schema: schema}}).Plan(&operator.Planner{Dir: dir})
		wantError(t, err, want)
	}
}

func TestParquetObjectHasItsNameAndURL(t *testing.T) {
	written := batch.Schema{{Name: "n", Type: batch.Int}}
	rows := batch.New(written)
	rows.Len = 1
	rows.Columns[0].AppendInt(7)
	file, err := parquet.NewEncoder(written, "").AppendFile(nil, rows)
	must(t, err)
	b := s3test.New(t)
	b.UseOnly("in/")
	b.Put("in/a.parquet", string(file))
	schema := operator.Named[format.Column]{
		{Name: "path", Value: format.Column{Type: "string", From: "$path"}}, {Name: "file", Value: format.Column{Type: "string", From: "$file"}}, numbers.Schema[0],
	}
	url := b.URL("in/a.parquet")
	planned := plan(t, &fileSettings{Paths: []string{url}, Settings: format.Settings{Schema: schema}}, t.TempDir())
	wantList(t, readByTheRow(t, planned, url), `{"path":"`+url+`","file":"a.parquet","n":7}`)
}
