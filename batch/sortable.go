package batch

import (
	"encoding/binary"
	"math"
)

// The marks in sortable bytes, in their order.
const (
	endMark byte = iota
	presentMark
	nullMark
)

const signBit = 1 << 63

// AppendSortable writes a value as bytes that sort as Compare does, and are equal just when it
// finds values equal. They start with 1 or 2, and none is the start of another's. Checkpoints store them.
func (c *Column) AppendSortable(dst []byte, row int) []byte {
	if c.IsNull(row) {
		return append(dst, nullMark)
	}
	switch dst = append(dst, presentMark); c.Type.Layout() {
	case InInts:
		dst = binary.BigEndian.AppendUint64(dst, uint64(c.Ints[row])^signBit)
	case InFloats:
		var sortable uint64 // NaN stays at the bottom.
		if value := c.Floats[row]; value < 0 {
			sortable = ^math.Float64bits(value)
		} else if value >= 0 {
			sortable = math.Float64bits(value) | signBit
		}
		dst = binary.BigEndian.AppendUint64(dst, sortable)
	case InWides:
		dst = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, uint64(c.Wides[row].High)^signBit), c.Wides[row].Low)
	case InBytes:
		dst = appendSortableText(dst, c.Text(row))
	case InItems:
		for item := c.Offsets[row]; item < c.Offsets[row+1]; item++ {
			dst = c.Items.AppendSortable(dst, int(item))
		}
		dst = append(dst, endMark)
	case InFields:
		for i := range c.Fields {
			dst = c.Fields[i].AppendSortable(dst, row)
		}
	}
	return dst
}

func appendSortableText[T string | []byte](dst []byte, text T) []byte {
	for i := range len(text) {
		if dst = append(dst, text[i]); text[i] == endMark {
			dst = append(dst, math.MaxUint8)
		}
	}
	return append(dst, endMark, endMark)
}

// AppendSortable writes a position as bytes that sort as Compare does, after those of any value.
func (p Position) AppendSortable(dst []byte) []byte {
	return append(binary.BigEndian.AppendUint64(appendSortableText(append(dst, nullMark+1), p.Partition), uint64(p.Row)), p.Item...)
}

// ReadSortable adds the value whose AppendSortable starts text, and returns the rest of the text.
func (c *Column) ReadSortable(text []byte) (rest []byte) {
	if text[0] == nullMark {
		c.AppendNull()
		return text[1:]
	}
	word := func() (bits uint64) {
		bits, rest = binary.BigEndian.Uint64(rest), rest[8:]
		return bits
	}
	switch rest = text[1:]; c.Type.Layout() {
	case InInts:
		c.AppendInt(int64(word() ^ signBit))
	case InFloats:
		if sortable := word(); sortable >= signBit {
			c.AppendFloat(math.Float64frombits(sortable ^ signBit))
		} else {
			c.AppendFloat(math.Float64frombits(^sortable))
		}
	case InWides:
		high := int64(word() ^ signBit)
		c.AppendUnscaled(Int128{High: high, Low: word()})
	case InBytes:
		for ; rest[0] != endMark || rest[1] != endMark; rest = rest[1:] {
			if c.Bytes = append(c.Bytes, rest[0]); rest[0] == endMark {
				rest = rest[1:]
			}
		}
		c.AppendText(nil)
		rest = rest[2:]
	case InItems:
		for rest[0] != endMark {
			rest = c.OpenItems().ReadSortable(rest)
		}
		c.EndList()
		rest = rest[1:]
	case InFields:
		for i := range c.OpenFields() {
			rest = c.Fields[i].ReadSortable(rest)
		}
		c.EndStruct()
	}
	return rest
}
