package postgres

import (
	"bytes"
	"cmp"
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
		if check := c.checker(values.Type); check != nil {
			for row := range rows.Len {
				fault := ""
				eachSingle(values, row, func(single *batch.Column, at int) { fault = cmp.Or(fault, check(single, at)) })
				if fault != "" {
					return t.badValue(rows, row, i, fault)
				}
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

// A checker says why a single value that is not null cannot be stored as it is, or returns "".
type checker func(values *batch.Column, row int) (fault string)

// eachSingle visits the single values within a row that are not null, at any depth.
func eachSingle(values *batch.Column, row int, visit func(values *batch.Column, row int)) {
	if values.IsNull(row) {
		return
	}
	switch values.Type.Layout() {
	case batch.InInts, batch.InFloats, batch.InWides, batch.InBytes:
		visit(values, row)
	case batch.InItems:
		for item := values.Offsets[row]; item < values.Offsets[row+1]; item++ {
			eachSingle(values.Items, int(item), visit)
		}
	case batch.InFields:
		for i := range values.Fields {
			eachSingle(&values.Fields[i], row, visit)
		}
	}
}

// checker returns nil if the column holds every value of a type, or if the server refuses those that it does not.
func (c *column) checker(t batch.Type) checker {
	switch {
	case t.Holds(batch.KindString):
		return checkText
	case c == nil:
		return nil
	}
	precision, scale, isBounded := c.digits()
	switch element := c.element(t); {
	case element == batch.Int && c.Kind == "float4":
		return fitsFloat(24)
	case element == batch.Int && c.Kind == "float8":
		return fitsFloat(53)
	case element == batch.Timestamp:
		return notBefore(eventtime.Earliest)
	case element == batch.Date:
		return notBefore(eventtime.Earliest / eventtime.Day)
	case isBounded && (element == batch.Int || element.Kind() == batch.KindDecimal) && c.Type != exactType(t):
		return c.fitsDigits(precision, scale)
	case element.Kind() == batch.KindDecimal && c.Kind != "numeric":
		return c.fitsDigits(batch.MaxPrecision, 0)
	}
	return nil
}

func checkText(values *batch.Column, row int) string {
	if values.Type != batch.String || textFault(values.Text(row)) == "" {
		return ""
	}
	return fmt.Sprintf("has the text %.60q, which %s, and PostgreSQL cannot store that; mend the input, or drop or clean such rows upstream", values.Text(row), textFault(values.Text(row)))
}

func fitsFloat(significantBits int) checker {
	return func(values *batch.Column, row int) string {
		if size := uint64(max(values.Ints[row], -values.Ints[row])); bits.Len64(size)-bits.TrailingZeros64(size) > significantBits {
			return "is a whole number that the column's type would round; make it bigint or numeric"
		}
		return ""
	}
}

func notBefore(earliest int64) checker {
	return func(values *batch.Column, row int) string {
		if values.Ints[row] < earliest {
			return "is before the year 1; drop such rows upstream"
		}
		return ""
	}
}

// fitsDigits stands in for the server, which would round without a word.
func (c *column) fitsDigits(precision, scale int) checker {
	var text []byte
	return func(values *batch.Column, row int) string {
		text = values.AppendJSON(text[:0], row)
		whole, fraction, _ := bytes.Cut(bytes.TrimPrefix(text, []byte("-")), []byte("."))
		// These are the powers of ten just above the first digit that is not 0, and of the last.
		highest, lowest := len(bytes.TrimLeft(whole, "0")), -len(bytes.TrimRight(fraction, "0"))
		switch {
		case highest == 0 && lowest == 0:
			return ""
		case highest == 0:
			highest = len(bytes.TrimLeft(fraction, "0")) - len(fraction)
		case lowest == 0:
			lowest = len(whole) - len(bytes.TrimRight(whole, "0"))
		}
		switch {
		case lowest < -scale:
			return fmt.Sprintf("is %s, which its type %s would round; give the column more digits, or round the value in a map", text, c.Type)
		case highest > precision-scale:
			return fmt.Sprintf("is %s, which is too large for its type %s; give the column more digits", text, c.Type)
		}
		return ""
	}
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
