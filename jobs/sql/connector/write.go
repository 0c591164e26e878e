package connector

import (
	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// Write checks a table's options, and writes to it.
func Write(s *scalar.Session, t *Table) Writing {
	o, w := openOptions(s, t, writing), everyColumn(t)
	for _, column := range t.Columns {
		if column.Metadata != "" && !column.Virtual && o.own == nil {
			syntax.Unsupported(column.At, "writing the METADATA '"+column.Metadata+"'", "add VIRTUAL to the column, so that it is only read")
		}
	}
	switch {
	case o.own != nil:
		w.toOwn(s, o)
	case o.connector == "filesystem":
		w.toFiles(o)
	case o.connector == "kafka":
		w.toKafka(o)
	case o.connector == "jdbc":
		w.toPostgres(s, o)
	case o.connector == "blackhole":
		w.Operator.AddText("type", "discard-sink")
	default:
		w.toConsole(o)
		// The console has one writer, whatever sink.parallelism says.
		return w
	}
	o.finish(w.Operator)
	return w
}

// Print writes the result of a query that stands alone to standard output, as JSON lines. The table has no options.
func Print(_ *scalar.Session, t *Table) Writing {
	w := everyColumn(t)
	w.Operator.AddText("type", "stdout-sink").Add("flink", w.flink(t.At).AddText("decimals", "padded"))
	return w
}

func everyColumn(t *Table) Writing {
	w := Writing{Operator: document.NewMapping(t.At)}
	for _, column := range t.Columns {
		if !column.Virtual {
			w.add(column.Name, scalar.NewColumn(column.At, len(w.Values), column.Type))
		}
	}
	return w
}

func (w *Writing) add(name string, value *scalar.Expr) {
	w.Names, w.Values = append(w.Names, name), append(w.Values, value)
}

// flink starts the setting of that name, with the columns' types.
func (w *Writing) flink(at int) *document.Node {
	types := document.NewMapping(at)
	for i, name := range w.Names {
		types.AddText(name, w.Values[i].Type.Name())
	}
	return document.NewMapping(at).Add("types", types)
}

func (w *Writing) toConsole(o *options) {
	flink := w.flink(o.table.At)
	if identifier := o.text("print-identifier"); identifier != "" {
		flink.AddText("prefix", identifier+"> ")
	}
	w.Operator.AddText("type", "stdout-sink").AddText("format", "print").Add("flink", flink)
	if o.bool("standard-error") {
		w.Operator.AddText("standard_error", "true")
	}
}
