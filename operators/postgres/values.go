package postgres

import (
	"bytes"
	"fmt"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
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
		if err := t.checkNumbers(rows, i); err != nil {
			return err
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

// checkNumbers finds the ints that a float column would round, and the times that the server could not read.
func (t *table) checkNumbers(rows *batch.Batch, position int) error {
	c, values := t.columns[position], &rows.Columns[position]
	var fits func(int64) bool
	fault := "is a whole number that the column's type would round; make it bigint or numeric"
	switch kind := values.Type.Item(); {
	case c == nil:
		return nil
	case kind == batch.Int && c.Kind == "float4":
		fits = func(n int64) bool { return significantBits(n) <= 24 }
	case kind == batch.Int && c.Kind == "float8":
		fits = func(n int64) bool { return significantBits(n) <= 53 }
	case kind == batch.Timestamp:
		fits, fault = func(at int64) bool { return at >= eventtime.Earliest }, "is before the year 1; drop such rows upstream"
	default:
		return nil
	}
	for row := range rows.Len {
		if !allFit(values, row, fits) {
			return t.badValue(rows, row, position, fault)
		}
	}
	return nil
}

func significantBits(n int64) int {
	size := uint64(max(n, -n))
	return bits.Len64(size) - bits.TrailingZeros64(size)
}

func allFit(column *batch.Column, row int, fits func(int64) bool) bool {
	if column.IsNull(row) || !column.Type.IsList() {
		return column.IsNull(row) || fits(column.Ints[row])
	}
	items := column.List(row)
	for item := range items.Len() {
		if !allFit(&items, item, fits) {
			return false
		}
	}
	return true
}

// safeIndexBytes is well below the 2,704 bytes that an entry in a stock index may have. Longer values may yet fit, compressed.
const safeIndexBytes = 1000

// longRow is the row with the most bytes in indexed columns.
type longRow struct {
	bytes int
	where string
}

func (l *longRow) note(t *table, rows *batch.Batch) {
	for row := 0; len(t.indexed) > 0 && row < rows.Len; row++ {
		size := 0
		for _, position := range t.indexed {
			size += storedBytes(&rows.Columns[position], row, t.columns[position].isJSON())
		}
		if size > max(l.bytes, safeIndexBytes) {
			*l = longRow{size, fmt.Sprintf("%s (%d bytes)", t.place(rows, row), size)}
		}
	}
}

// storedBytes is no less than a value takes. As jsonb, each byte of a document may take eight.
func storedBytes(column *batch.Column, row int, asJSON bool) int {
	const header = 16
	switch {
	case asJSON || column.Type.IsList():
		return header + 8*len(column.AppendJSON(nil, row))
	case column.Type == batch.String:
		return header + len(column.Text(row))
	}
	return header
}

func (t *table) place(rows *batch.Batch, row int) string {
	if place := rows.Place(row); place != "" {
		return place
	}
	return fmt.Sprintf("in the row %.200s", batch.NewJSONWriter(t.Columns).AppendRow(nil, rows, row))
}

func (t *table) badValue(rows *batch.Batch, row, position int, fault string) error {
	return fmt.Errorf("%s: the value for the column %q of %v %s", t.place(rows, row), t.Columns[position].Name, t.layout, fault)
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
