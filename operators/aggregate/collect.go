package aggregate

import (
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
)

// bindCollect keeps each value beside its time and what breaks a tie, which order the list.
func bindCollect(args []*expression.Program, _ batch.Schema) (Binding, error) {
	if args[0].Type().Depth() == batch.MaxDepth {
		return Binding{}, fmt.Errorf("would nest %s over %d deep; collect a part of it", args[0], batch.MaxDepth)
	}
	item := batch.Schema{{Type: batch.Timestamp}, {Type: batch.String}, {Type: args[0].Type()}}
	return Binding{Result: batch.ListOf(args[0].Type()), BreaksTies: true, New: func() Accumulator {
		return newBags(item, collected, (*bags).listInOrder)
	}}, nil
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
