package harness

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/decimal"
)

// RandomType returns a type that nests at most this deep.
func RandomType(r *rand.Rand, depth int) batch.Type {
	if depth == 0 || r.IntN(3) == 0 {
		precision := 1 + r.IntN(batch.MaxPrecision)
		exact := batch.DecimalOf(precision, r.IntN(precision+1))
		return pick(r, batch.String, batch.Int, batch.Float, batch.Bool, batch.Timestamp, batch.Date, batch.Bytes, exact, exact)
	}
	switch r.IntN(3) {
	case 0:
		return batch.ListOf(RandomType(r, depth-1))
	case 1:
		return batch.MapOf(RandomType(r, 0), RandomType(r, depth-1))
	}
	fields := make(batch.Schema, 1+r.IntN(3))
	for i := range fields {
		fields[i] = batch.Field{Name: fmt.Sprint(pick(r, "f", "f", "a field ", `é<"`), i), Type: RandomType(r, depth-1)}
	}
	return batch.StructOf(fields...)
}

// RandomSchema returns columns c0, c1... of types that nest at most this deep.
func RandomSchema(r *rand.Rand, columns, depth int) batch.Schema {
	schema := make(batch.Schema, columns)
	for i := range schema {
		schema[i] = batch.Field{Name: fmt.Sprint("c", i), Type: RandomType(r, depth)}
	}
	return schema
}

// RandomRows returns rows in which nulls, empty values, repeats and the ends of each range are common.
// Text is valid UTF-8 with no NUL or CR, and floats are finite, so that every format can hold them.
func RandomRows(r *rand.Rand, schema batch.Schema, count int) *batch.Batch {
	rows := batch.New(schema)
	for rows.Len = 0; rows.Len < count; rows.Len++ {
		for i := range rows.Columns {
			appendRandom(r, &rows.Columns[i], true)
		}
	}
	return rows
}

// DropEmptyText makes empty strings and bytes null, as CSV does, except within nested values.
func DropEmptyText(rows *batch.Batch) {
	for i, column := range rows.Columns {
		if column.Type.Layout() != batch.InBytes {
			continue
		}
		rows.Columns[i].Nulls = make([]bool, rows.Len)
		for row := range rows.Len {
			rows.Columns[i].Nulls[row] = column.IsNull(row) || len(column.Text(row)) == 0
		}
	}
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func appendRandom(r *rand.Rand, column *batch.Column, mayBeNull bool) {
	if mayBeNull && r.IntN(6) == 0 {
		column.AppendNull()
		return
	}
	moment := pick(r, 0, -1, eventtime.Earliest, eventtime.Latest, r.Int64N(2e15))
	switch t := column.Type; t.Kind() {
	case batch.KindString:
		column.AppendString(pick(r, "", "a", "b", " padded ", "null", `say "hi", \ok`, "two\nlines", "é😀", "longer than sixteen bytes", "[1]"))
	case batch.KindInt:
		column.AppendInt(pick(r, 0, 1, -1, math.MinInt64, math.MaxInt64, r.Int64()))
	case batch.KindFloat:
		column.AppendFloat(pick(r, 0, 0.1, -2.5, math.MaxFloat64, math.SmallestNonzeroFloat64, r.NormFloat64()))
	case batch.KindBool:
		column.AppendBool(r.IntN(2) == 0)
	case batch.KindTimestamp:
		column.AppendInt(moment)
	case batch.KindDate:
		column.AppendInt(eventtime.Floor(moment, eventtime.Day) / eventtime.Day)
	case batch.KindBytes:
		column.AppendString(pick(r, "", "\x00", "\x00\xff", "\xff\x00\x01", "text", "\xfb\xef longer than sixteen bytes"))
	case batch.KindDecimal:
		column.AppendUnscaled(randomDigits(r, t.Precision()))
	case batch.KindList:
		for range r.IntN(4) {
			appendRandom(r, column.OpenItems(), true)
		}
		column.EndList()
	case batch.KindMap:
		appendRandomMap(r, column)
	case batch.KindStruct:
		for i := range column.OpenFields() {
			appendRandom(r, &column.Fields[i], true)
		}
		column.EndStruct()
	}
}

func randomDigits(r *rand.Rand, precision int) batch.Int128 {
	text, alphabet := []byte(pick(r, "0", "-0")), pick(r, "0123456789", "9", "01")
	for range pick(r, 1, precision, 1+r.IntN(precision)) {
		text = append(text, alphabet[r.IntN(len(alphabet))])
	}
	digits, err := decimal.Parse(text, precision, 0)
	check(err)
	return digits
}

// appendRandomMap tries until no key is repeated.
func appendRandomMap(r *rand.Rand, column *batch.Column) {
	for {
		entries := column.OpenItems()
		for range r.IntN(4) {
			appendRandom(r, &entries.OpenFields()[0], false)
			appendRandom(r, &entries.Fields[1], true)
			entries.EndStruct()
		}
		if column.EndMap() == nil {
			return
		}
	}
}
