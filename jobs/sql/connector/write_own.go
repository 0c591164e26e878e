package connector

import (
	"slices"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// toOwn writes to one of tidemark's sinks, which either is told the columns' SQL types or gets values that need none.
func (w *Writing) toOwn(s *scalar.Session, o *options) {
	w.Operator = o.ownOperator()
	shape := o.ownShape()
	if len(o.table.PartitionKeys) > 0 {
		w.addPartitions(o)
	}
	if keys := o.table.PrimaryKey; len(keys) > 0 && o.own.Type == "postgres-sink" && !o.has("key") {
		w.Operator.Add("key", document.NewList(o.table.At, keys...))
	}
	flink, format := w.Operator.Get("flink"), w.Operator.Get("format")
	switch {
	case settingOf(shape, "flink") == nil || flink == nil && (format == nil || format.Text != "raw" && format.Text != "print"):
		w.spellOut(s)
	case flink == nil:
		w.Operator.Add("flink", w.flink(o.table.At))
	case flink.Kind == document.Mapping && flink.Get("types") == nil:
		flink.Add("types", w.flink(o.table.At).Get("types"))
	}
}

func (w *Writing) addPartitions(o *options) {
	if o.own.Type != "file-sink" || len(o.under("partition_by")) > 0 {
		syntax.Fail(o.table.At, "PARTITIONED BY is only for a filesystem table, or a file-sink with no partition_by; remove it")
	}
	w.Operator.Add("partition_by", document.NewMapping(o.table.At).Add("columns", document.NewList(o.table.At, o.table.PartitionKeys...)))
}

// spellOut turns what is held as a bare count into text, and a FLOAT into the double that has its digits.
func (w *Writing) spellOut(s *scalar.Session) {
	for i, value := range w.Values {
		text := replaced(value.Type, sqltype.String, sqltype.Time, sqltype.MonthInterval, sqltype.DayInterval)
		final := replaced(text, sqltype.Of(sqltype.Double), sqltype.Float)
		w.Values[i] = s.Convert(s.Convert(value, replaced(text, sqltype.String, sqltype.Float)), final)
	}
}

// replaced puts one type in the place of some kinds, at any depth.
func replaced(t, with sqltype.Type, kinds ...sqltype.Kind) sqltype.Type {
	if slices.Contains(kinds, t.Kind) {
		return with
	}
	t.Fields = slices.Clone(t.Fields)
	for i := range t.Fields {
		t.Fields[i].Type = replaced(t.Fields[i].Type, with, kinds...)
	}
	return t
}
