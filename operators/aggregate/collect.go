package aggregate

import (
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
)

// collectedValue is the value's position in an item of collect.
const collectedValue = 2

// bindCollect keeps each value beside its time and what breaks a tie, which order the list,
// and a serial number, which keeps equal rows apart.
func bindCollect(args []*expression.Program, _ batch.Schema) (Binding, error) {
	if args[0].Type().Depth() == batch.MaxDepth {
		return Binding{}, fmt.Errorf("would nest %s over %d deep; collect a part of it", args[0], batch.MaxDepth)
	}
	item := batch.Schema{{Type: batch.Timestamp}, {Type: batch.Bytes}, {Type: args[0].Type()}, {Type: batch.Int}}
	kind := &bagKind{item: item, itemsOf: collected, lists: true}
	return Binding{Result: batch.ListOf(args[0].Type()), BreaksTies: true, New: func() Accumulator { return newBags(kind) }}, nil
}

func collected(in *Input, rows []int32) []batch.Column {
	times, ties, serials := eventTimes(in), batch.Column{Type: batch.Bytes}, batch.Column{Type: batch.Int}
	var text []byte
	for _, row := range rows {
		text = appendTieBreaker(text[:0], in.Rows, int(row))
		ties.AppendText(text)
		serials.AppendInt(in.Serial + int64(row))
	}
	return []batch.Column{times.Take(rows), ties, in.Args[0].Take(rows), serials}
}

// appendTieBreaker writes a row's position, or else its columns, as bytes that sort as batch.BreakTie does.
func appendTieBreaker(dst []byte, rows *batch.Batch, row int) []byte {
	if position := rows.Position(row); position != (batch.Position{}) {
		return position.AppendSortable(dst)
	}
	for i := range rows.Columns {
		dst = rows.Columns[i].AppendSortable(dst, row)
	}
	return dst
}

func (b *bags) listInOrder(cells []int32) batch.Column {
	items := b.items().Columns
	values := &items[collectedValue]
	lists := batch.Column{Type: batch.ListOf(values.Type)}
	var ids []int32
	for _, cell := range cells {
		if ids = b.appendEntries(ids[:0], allOf(&b.cells[cell])); len(ids) == 0 {
			lists.AppendNull()
			continue
		}
		slices.SortFunc(ids, func(i, j int32) int { return batch.CompareRows(items, int(i), items, int(j)) })
		list := values.Take(ids)
		lists.AppendList(&list)
	}
	return lists
}
