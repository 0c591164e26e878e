package connector

import (
	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
)

// Write checks a table's options, and writes to it.
func Write(s *scalar.Session, t *Table) Writing {
	w := Print(s, t)
	flink := document.NewMapping(t.At).Add("types", w.Operator.Get("flink").Get("types"))
	if t.option("connector") == "filesystem" {
		w.Operator = document.NewMapping(t.At).AddText("type", "file-sink").AddText("path", t.option("path")).AddText("format", t.option("format")).Add("flink", flink)
	}
	return w
}

// Print writes the result of a query that stands alone to standard output, as JSON lines. The table has no options.
func Print(s *scalar.Session, t *Table) Writing {
	types := document.NewMapping(t.At)
	w := Writing{Operator: document.NewMapping(t.At).AddText("type", "stdout-sink").Add("flink", document.NewMapping(t.At).Add("types", types).AddText("plain_decimals", "true"))}
	for i, column := range t.Columns {
		types.AddText(column.Name, column.Type.String())
		w.Names, w.Values = append(w.Names, column.Name), append(w.Values, scalar.NewColumn(t.At, i, column.Type))
	}
	return w
}
