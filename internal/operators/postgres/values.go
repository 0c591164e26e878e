package postgres

import (
	"bytes"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/tidemark/tidemark/batch"
)

// checkValues finds the values that would be refused or misread, before a checkpoint holds the job to them.
func (t *table) checkValues(rows *batch.Batch) error {
	firing := t.find(firingColumn, batch.String)
	for i, c := range t.columns {
		values, isKey := &rows.Columns[i], slices.Contains(t.Key, i)
		for row := 0; values.Type.Item() == batch.String && row < rows.Len; row++ {
			if text := unstorableText(values, row); text != nil {
				return t.badValue(rows, row, i, fmt.Sprintf("is %.60q, which %s, and PostgreSQL cannot store that; mend the input, or drop or clean such rows upstream", text, textFault(text)))
			}
		}
		if c == nil || !c.NotNull && (!isKey || t.nullKeys) {
			continue
		}
		for row, isNull := range values.Nulls {
			switch {
			case !isNull || !isKey && t.Revised && string(rows.Columns[firing].Text(row)) == retracted:
			case c.NotNull:
				return t.badValue(rows, row, i, "is null, which the table forbids; allow nulls there, or give it a value with ?? in a map")
			default:
				return t.badValue(rows, row, i, "is a null key, which the table's index would let repeat; make the index NULLS NOT DISTINCT, or give it a value with ?? in a map")
			}
		}
	}
	return nil
}

func (t *table) badValue(rows *batch.Batch, row, position int, fault string) error {
	place := rows.Place(row)
	if place == "" {
		place = fmt.Sprintf("in the row %.200s", batch.NewJSONWriter(t.Columns).AppendRow(nil, rows, row))
	}
	return fmt.Errorf("%s: the value for the column %q of %v %s", place, t.Columns[position].Name, t.layout, fault)
}

// textFault says why PostgreSQL cannot store a text, or is empty.
func textFault(text []byte) string {
	switch {
	case bytes.IndexByte(text, 0) >= 0:
		return "holds a NUL character"
	case !utf8.Valid(text):
		return "is not valid UTF-8"
	}
	return ""
}

// unstorableText returns the first text in a value that has a textFault, or nil.
func unstorableText(column *batch.Column, row int) []byte {
	switch {
	case column.IsNull(row):
	case column.Type.IsList():
		items := column.List(row)
		for item := range items.Len() {
			if text := unstorableText(&items, item); text != nil {
				return text
			}
		}
	case textFault(column.Text(row)) != "":
		return column.Text(row)
	}
	return nil
}
