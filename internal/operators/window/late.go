package window

import (
	"fmt"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
)

// lateTable has one column: how many more microseconds of delay would have kept every late row.
const lateTable = "late"

// lateRows sends late rows to their output, and tells users how to keep them.
type lateRows struct {
	ctx               operator.Context
	rows              []int32
	shortfall, warned int64
}

// add takes a row that a watermark lower by shortfall would have kept.
func (l *lateRows) add(row int, shortfall int64) {
	l.rows, l.shortfall = append(l.rows, int32(row)), max(l.shortfall, shortfall)
}

func (l *lateRows) flush(from *batch.Batch) {
	if len(l.rows) > 0 {
		l.ctx.Count(operator.Late, len(l.rows))
		l.ctx.Emit(lateOutput, from.Take(l.rows))
		l.rows = l.rows[:0]
	}
	if l.shortfall > l.warned {
		l.warned = l.shortfall
		wholeMillis := -eventtime.Floor(-l.shortfall, 1000)
		l.ctx.Warn("late", fmt.Sprintf("late rows are left out of the results; %s more delay on the watermark would have kept them all, or read them from %s.late",
			formatSpan(wholeMillis), l.ctx.Instance().Operator))
	}
}

func (l *lateRows) save() operator.Table {
	return numbersTable(lateTable, l.shortfall)
}

func (l *lateRows) restore() error {
	return restoreNumbers(l.ctx, lateTable, 1, func(saved []int64) { l.shortfall = max(l.shortfall, saved[0]) })
}
