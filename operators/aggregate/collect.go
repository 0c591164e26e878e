package aggregate

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
)

// bindCollect keeps each value beside its time and what breaks a tie, which order the list.
func bindCollect(args []*expression.Program, _ batch.Schema) (Binding, error) {
	item := batch.Schema{{Type: batch.Timestamp}, {Type: batch.String}, {Type: args[0].Type()}}
	return Binding{Result: batch.ListOf(args[0].Type()), BreaksTies: true, New: func() Accumulator {
		return newBags(item, collected, (*bags).listInOrder)
	}}, needSingle(args[0])
}

func collected(in *Input, rows []int32) []batch.Column {
	times, ties := eventTimes(in), batch.Column{Type: batch.String}
	var text []byte
	for _, row := range rows {
		text = appendTieBreaker(text[:0], in.Rows, int(row))
		ties.AppendText(text)
	}
	return []batch.Column{times.Take(rows), ties, in.Args[0].Take(rows)}
}

// The marks in sortable bytes, in their order.
const (
	endMark byte = iota
	presentMark
	nullMark
	positionMark
)

// appendTieBreaker writes a row's position, or else its columns, as bytes that sort as batch.BreakTie does.
func appendTieBreaker(dst []byte, rows *batch.Batch, row int) []byte {
	if position := rows.Position(row); position != (batch.Position{}) {
		return binary.BigEndian.AppendUint64(appendSortableText(append(dst, positionMark), position.Partition), uint64(position.Row))
	}
	for i := range rows.Columns {
		dst = appendSortable(dst, &rows.Columns[i], row)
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

func (b *bags) listInOrder(cells []int32) batch.Column {
	items := b.items().Columns
	values := &items[len(items)-1]
	lists := batch.Column{Type: batch.ListOf(values.Type)}
	var ids, repeated []int32
	for _, cell := range cells {
		if ids = b.appendEntries(ids[:0], cell); len(ids) == 0 {
			lists.AppendNull()
			continue
		}
		slices.SortFunc(ids, func(i, j int32) int { return batch.CompareRows(items, int(i), items, int(j)) })
		repeated = repeated[:0]
		for _, id := range ids {
			for range b.entries[id].count {
				repeated = append(repeated, id)
			}
		}
		list := values.Take(repeated)
		lists.AppendList(&list)
	}
	return lists
}

// appendSortable writes a value as bytes that sort as batch.Compare does, so a
// row of any types, lists too, can be saved as one item of a list.
func appendSortable(dst []byte, column *batch.Column, row int) []byte {
	if column.IsNull(row) {
		return append(dst, nullMark)
	}
	dst = append(dst, presentMark)
	switch {
	case column.Type == batch.String:
		return appendSortableText(dst, column.Text(row))
	case column.Type.IsList():
		items := column.List(row)
		for i := range items.Len() {
			dst = appendSortable(dst, &items, i)
		}
		return append(dst, endMark)
	case column.Type != batch.Float:
		return binary.BigEndian.AppendUint64(dst, uint64(column.Ints[row])^signBit)
	}
	var sortable uint64 // NaN stays at the bottom.
	if value := column.Floats[row]; value < 0 {
		sortable = ^math.Float64bits(value)
	} else if value >= 0 {
		sortable = math.Float64bits(value) | signBit
	}
	return binary.BigEndian.AppendUint64(dst, sortable)
}
