package timeorder

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/tidemark/tidemark/batch"
)

// Order is one column to sort by. Its direction does not move the nulls.
type Order struct {
	Column                 int
	Descending, NullsFirst bool
}

// Compare orders row i of a and row j of b by some of their columns.
func Compare(by []Order, a *batch.Batch, i int, b *batch.Batch, j int) int {
	for _, o := range by {
		if order := o.Compare(&a.Columns[o.Column], i, &b.Columns[o.Column], j); order != 0 {
			return order
		}
	}
	return 0
}

// Compare orders two of the column's values.
func (o Order) Compare(a *batch.Column, i int, b *batch.Column, j int) int {
	order := batch.Compare(a, i, b, j)
	if null := a.IsNull(i) || b.IsNull(j); null && o.NullsFirst || !null && o.Descending {
		return -order
	}
	return order
}

// Compare orders two rows of one time by By and then by position, which leaves only their values.
func (s *Spec) Compare(a *batch.Batch, i int, b *batch.Batch, j int) int {
	if order := Compare(s.By, a, i, b, j); order != 0 {
		return order
	}
	if s.LastFirst {
		return b.Position(j).Compare(a.Position(i))
	}
	return a.Position(i).Compare(b.Position(j))
}

// appendOrder writes bytes that sort as Compare does.
func appendOrder(dst []byte, by []Order, columns []batch.Column, row int) []byte {
	for _, o := range by {
		// The first byte tells a null from a value.
		value := len(dst) + 1
		dst = columns[o.Column].AppendSortable(dst, row)
		if o.NullsFirst {
			dst[value-1] = ^dst[value-1]
		}
		for ; o.Descending && value < len(dst); value++ {
			dst[value] = ^dst[value]
		}
	}
	return dst
}

// appendTieBreak writes bytes that sort as batch.BreakTie does rows of one position.
func appendTieBreak(dst []byte, columns []batch.Column, row int) []byte {
	for i := range columns {
		dst = columns[i].AppendSortable(dst, row)
	}
	for i := range columns {
		dst = appendSignsOfZeros(dst, &columns[i], row)
	}
	return dst
}

func appendSignsOfZeros(dst []byte, c *batch.Column, row int) []byte {
	if c.IsNull(row) {
		return dst
	}
	switch c.Type.Layout() {
	case batch.InFloats:
		if c.Floats[row] == 0 {
			dst = append(dst, byte(^math.Float64bits(c.Floats[row])>>63))
		}
	case batch.InItems:
		for item := c.Offsets[row]; item < c.Offsets[row+1]; item++ {
			dst = appendSignsOfZeros(dst, c.Items, int(item))
		}
	case batch.InFields:
		for i := range c.Fields {
			dst = appendSignsOfZeros(dst, &c.Fields[i], row)
		}
	case batch.InInts, batch.InWides, batch.InBytes:
	}
	return dst
}

// sort orders some rows that have one time. Equal ones stay in the order that they came.
func (l layout) sort(from *batch.Batch, rows []int32) {
	if len(rows) < 2 {
		return
	}
	compare := func(i, j int32) int {
		order := l.Compare(from, int(i), from, int(j))
		if order == 0 {
			order = batch.BreakTie(from, int(i), from, int(j))
		}
		return cmp.Or(order, cmp.Compare(i, j))
	}
	const few = 16
	if len(l.By) == 0 || len(rows) <= few {
		slices.SortFunc(rows, compare)
		return
	}
	abbreviated := l.abbreviate(from, rows)
	slices.SortFunc(abbreviated, func(a, b abbreviation) int {
		if a.word != b.word {
			return cmp.Compare(a.word, b.word)
		}
		return compare(a.row, b.row)
	})
	for i, a := range abbreviated {
		rows[i] = a.row
	}
}

// abbreviation has the first eight bytes of a row's appendOrder in which the rows that are being sorted differ.
type abbreviation struct {
	word uint64
	row  int32
	// shared is how many bytes came before them.
	shared int32
}

func (l layout) abbreviate(from *batch.Batch, rows []int32) []abbreviation {
	const wordBytes = 8
	var padding [wordBytes]byte
	first := append(appendOrder(nil, l.By, from.Columns, int(rows[0])), padding[:]...)
	shared, abbreviated := len(first)-wordBytes, make([]abbreviation, len(rows))
	var text []byte
	for i, row := range rows {
		text = append(appendOrder(text[:0], l.By, from.Columns, int(row)), padding[:]...)
		if !bytes.HasPrefix(text, first[:shared]) {
			for shared = 0; text[shared] == first[shared]; {
				shared++
			}
		}
		abbreviated[i] = abbreviation{binary.BigEndian.Uint64(text[shared:]), row, int32(shared)}
	}
	// An early row's word starts too late, and what it lacks is as in the first.
	start := binary.BigEndian.Uint64(first[shared:])
	for i, a := range abbreviated {
		late := 8 * uint(int(a.shared)-shared)
		abbreviated[i].word = start&^(math.MaxUint64>>late) | a.word>>late
	}
	return abbreviated
}
