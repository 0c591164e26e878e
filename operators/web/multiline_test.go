package web

import (
	"testing"

	"github.com/tidemark/tidemark/operators/format"
	"github.com/tidemark/tidemark/runtime/harness"
)

func TestBodyHoldsWholeRowsOfSeveralLines(t *testing.T) {
	compiled, err := (&format.Settings{RowStart: "^#"}).Compile()
	must(t, err)
	d := decoding{format: compiled, schema: compiled.Schema()}
	first, err := d.decode([]byte("#1\r\n a\n#2\n b"), format.Position{})
	must(t, err)
	same(t, harness.Lines(d.schema, first.chunk.Rows), []string{`{"line":"#1\n a"}`, `{"line":"#2\n b"}`})
	_, err = d.decode([]byte(" c\n"), first.after)
	says(t, err, ":1", "does not match row_start")
}
