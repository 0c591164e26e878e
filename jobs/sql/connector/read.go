package connector

import (
	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
)

// Read checks a table's options, and reads the Columns at some positions, which rise and may be none.
func Read(s *scalar.Session, t *Table, wanted []int) Reading {
	o := openOptions(s, t, reading)
	if o.own != nil {
		r := readOwn(s, o, wanted)
		o.finish(r.Operator)
		return r
	}
	schema, format := document.NewMapping(t.At), t.option("format")
	r := Reading{SetsAside: true, Operator: document.NewMapping(t.At).AddText("type", "file-source").AddText("paths", t.option("path")).Add("schema", schema)}
	switch format {
	case "csv":
		r.Operator.AddText("header", "false")
	case "raw":
		format = "lines"
	}
	r.Operator.AddText("format", format)
	for _, column := range t.Columns {
		r.Fields = append(r.Fields, column.Field)
		schema.AddText(column.Name, column.Type.Column().String())
	}
	for _, position := range wanted {
		r.Values = append(r.Values, scalar.NewColumn(t.At, position, t.Columns[position].Type))
	}
	return r
}
