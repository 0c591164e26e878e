package state

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/proto/pb"
)

// appendValues writes some columns of a row. If any is null, a bitmap of those comes first.
func appendValues(dst []byte, columns []batch.Column, positions []int, row int) (_ []byte, nulls bool) {
	bitmap := len(dst)
	for i, position := range positions {
		if !columns[position].IsNull(row) {
			continue
		}
		if !nulls {
			dst, nulls = append(dst, make([]byte, (len(positions)+7)/8)...), true
		}
		dst[bitmap+i/8] |= 1 << (i % 8)
	}
	for _, position := range positions {
		if column := &columns[position]; !nulls || !column.IsNull(row) {
			dst = appendPresent(dst, column, row)
		}
	}
	return dst, nulls
}

func appendPresent(dst []byte, c *batch.Column, row int) []byte {
	switch c.Type.Layout() {
	case batch.InInts:
		dst = binary.AppendVarint(dst, c.Ints[row])
	case batch.InFloats:
		dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(c.Floats[row]))
	case batch.InWides:
		dst = binary.AppendUvarint(binary.AppendVarint(dst, c.Wides[row].High), c.Wides[row].Low)
	case batch.InBytes:
		text := c.Text(row)
		dst = append(binary.AppendUvarint(dst, uint64(len(text))), text...)
	case batch.InItems:
		dst = binary.AppendUvarint(dst, uint64(c.Offsets[row+1]-c.Offsets[row]))
		for item := c.Offsets[row]; item < c.Offsets[row+1]; item++ {
			dst = appendNested(dst, c.Items, int(item))
		}
	case batch.InFields:
		for i := range c.Fields {
			dst = appendNested(dst, &c.Fields[i], row)
		}
	}
	return dst
}

func appendNested(dst []byte, c *batch.Column, row int) []byte {
	if c.IsNull(row) {
		return append(dst, 0)
	}
	return appendPresent(append(dst, 1), c, row)
}

func readValues(text []byte, columns []batch.Column, positions []int, nulls bool) {
	var bitmap []byte
	if nulls {
		bitmap, text = text[:(len(positions)+7)/8], text[(len(positions)+7)/8:]
	}
	for i, position := range positions {
		if nulls && bitmap[i/8]&(1<<(i%8)) != 0 {
			columns[position].AppendNull()
		} else {
			text = readPresent(text, &columns[position])
		}
	}
}

func readPresent(text []byte, c *batch.Column) (rest []byte) {
	switch c.Type.Layout() {
	case batch.InInts:
		value, size := binary.Varint(text)
		c.AppendInt(value)
		rest = text[size:]
	case batch.InFloats:
		c.AppendFloat(math.Float64frombits(binary.LittleEndian.Uint64(text)))
		rest = text[8:]
	case batch.InWides:
		high, first := binary.Varint(text)
		low, second := binary.Uvarint(text[first:])
		c.AppendUnscaled(batch.Int128{High: high, Low: low})
		rest = text[first+second:]
	case batch.InBytes:
		length, size := binary.Uvarint(text)
		c.AppendText(text[size:][:length])
		rest = text[size:][length:]
	case batch.InItems:
		count, size := binary.Uvarint(text)
		for rest = text[size:]; count > 0; count-- {
			rest = readNested(rest, c.OpenItems())
		}
		c.EndList()
	case batch.InFields:
		rest = text
		for i := range c.OpenFields() {
			rest = readNested(rest, &c.Fields[i])
		}
		c.EndStruct()
	}
	return rest
}

func readNested(text []byte, c *batch.Column) []byte {
	if text[0] == 0 {
		c.AppendNull()
		return text[1:]
	}
	return readPresent(text[1:], c)
}

var errOtherOrder = errors.New("its rows are not identified as the operator's are; start that afresh with --discard-state")

// translation says how to read the values of a file that was written with other columns.
type translation struct {
	// schema has the stored columns, and then those that the file lacks.
	schema         batch.Schema
	stored, wanted []int
}

// translate returns nil if a file has just the layout's columns.
func (l *layout) translate(stored *pb.RunLayout) (*translation, error) {
	own := l.describe()
	sameType := func(a, b *pb.StoredColumn) bool { return bytes.Equal(a.GetType(), b.GetType()) }
	same := func(a, b *pb.StoredColumn) bool { return sameType(a, b) && bytes.Equal(a.GetName(), b.GetName()) }
	if !slices.EqualFunc(own.GetOrder(), stored.GetOrder(), sameType) {
		return nil, errOtherOrder
	}
	if slices.EqualFunc(own.GetValues(), stored.GetValues(), same) {
		return nil, nil
	}
	t := &translation{}
	for i, column := range stored.GetValues() {
		parsed, err := batch.ParseType(string(column.GetType()))
		if err != nil {
			return nil, err
		}
		t.schema, t.stored = append(t.schema, batch.Field{Name: string(column.GetName()), Type: parsed}), append(t.stored, i)
	}
	for _, field := range l.schema.Pick(l.values) {
		if !slices.Contains(t.schema, field) {
			t.schema = append(t.schema, field)
		}
		t.wanted = append(t.wanted, slices.Index(t.schema, field))
	}
	return t, nil
}

// apply rewrites a value whose columns start at values. scratch has the translation's schema.
func (t *translation) apply(dst, value []byte, values int, scratch []batch.Column) []byte {
	for i := range scratch {
		if scratch[i].Truncate(0); i >= len(t.stored) {
			scratch[i].AppendNull()
		}
	}
	readValues(value[values:], scratch, t.stored, header(value)&nullsFlag != 0)
	dst, nulls := appendValues(append(dst[:0], value[:values]...), scratch, t.wanted, 0)
	if dst[1] &^= nullsFlag >> 8; nulls {
		dst[1] |= nullsFlag >> 8
	}
	return dst
}
