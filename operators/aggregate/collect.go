package aggregate

import (
	"fmt"
	"math"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
)

// rowTimes gives the times by which rows are ordered. Those that tie go by position.
type rowTimes func(*Input) batch.Column

func eventTimes(in *Input) batch.Column {
	return batch.Column{Type: batch.Timestamp, Ints: in.Rows.Times}
}

// positionsAlone makes all rows that have a position tie. They follow those that have none.
func positionsAlone(in *Input) batch.Column {
	times := eventTimes(in)
	if in.Rows.Origin.Positions == nil {
		return times
	}
	// A batch is added a part at a time, once for each of its windows.
	if in.tiedFor != in.Rows {
		in.tiedFor, in.tiedTimes = in.Rows, make([]int64, len(times.Ints))
		for row, position := range in.Rows.Origin.Positions {
			if in.tiedTimes[row] = math.MaxInt64; position == (batch.Position{}) {
				in.tiedTimes[row] = times.Ints[row]
			}
		}
	}
	times.Ints = in.tiedTimes
	return times
}

// bindCollect keeps each value beside its time and what breaks a tie, which order the list,
// and a serial number, which keeps equal rows apart.
func bindCollect(times rowTimes) func([]*expression.Program, batch.Schema) (Binding, error) {
	return func(args []*expression.Program, _ batch.Schema) (Binding, error) {
		if err := checkDepth(args[0]); err != nil {
			return Binding{}, err
		}
		item := batch.Schema{{Type: batch.Timestamp}, {Type: batch.Bytes}, {Type: args[0].Type()}, {Type: batch.Int}}
		kind := &bagKind{item: item, itemsOf: times.collected, listed: []int{2}, summarize: func(listed []batch.Column, offsets []uint32) (batch.Column, error) {
			return listsOf(listed[0], offsets), nil
		}}
		return Binding{Result: batch.ListOf(args[0].Type()), BreaksTies: true, New: func() Accumulator { return newBags(kind) }}, nil
	}
}

func checkDepth(item *expression.Program) error {
	if item.Type().Depth() == batch.MaxDepth {
		return fmt.Errorf("would nest %s over %d deep; collect a part of it", item, batch.MaxDepth)
	}
	return nil
}

func (t rowTimes) collected(in *Input, rows []int32) []batch.Column {
	times, ties, serials := t(in), batch.Column{Type: batch.Bytes}, batch.Column{Type: batch.Int}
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

// listsOf gives null for a list with no items.
func listsOf(items batch.Column, offsets []uint32) batch.Column {
	lists := batch.Column{Type: batch.ListOf(items.Type), Offsets: offsets, Items: &items}
	for row := range lists.Len() {
		if lists.Offsets[row] == lists.Offsets[row+1] {
			if lists.Nulls == nil {
				lists.Nulls = make([]bool, lists.Len())
			}
			lists.Nulls[row] = true
		}
	}
	return lists
}
