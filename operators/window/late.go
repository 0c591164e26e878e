package window

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/runtime/lateness"
)

// lateTable has one column: how many more microseconds of delay would have kept every late row.
const lateTable = "late"

// lateRows sends late rows to their output, and tells users how to keep them.
type lateRows struct {
	ctx               operator.Context
	rows              []int32
	shortfall, warned int64
}

// add takes a row whose mark is above the last that would have kept it.
func (l *lateRows) add(row int, mark, lastKept int64) {
	l.rows, l.shortfall = append(l.rows, int32(row)), max(l.shortfall, min(mark, eventtime.Latest)-lastKept, 1)
}

func (l *lateRows) flush(from *batch.Batch) {
	if len(l.rows) > 0 {
		l.ctx.Count(operator.Late, len(l.rows))
		l.ctx.Emit(lateOutput, from.Take(l.rows))
		l.rows = l.rows[:0]
	}
	if l.shortfall > l.warned {
		l.warned = l.shortfall
		l.ctx.Raise("late", lateness.Warning(l.ctx.Instance().Operator, "late", l.shortfall))
	}
}

func (l *lateRows) save() operator.Table {
	return numbersTable(lateTable, l.shortfall)
}

func (l *lateRows) restore() error {
	return restoreNumbers(l.ctx, lateTable, 1, func(saved []int64) { l.shortfall = max(l.shortfall, saved[0]) })
}

func (s *spec) LateRule() held.Rule {
	return held.Rule{Shape: s.shape, Grace: s.lateness, ByArrival: s.byArrival}
}
