// Package lateness is the one path for late rows: it sends them to a side output, counts
// them, and tells users how much more delay would have kept them.
package lateness

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/advice"
	"github.com/tidemark/tidemark/operator"
)

// Gate turns the late rows of one input away to an Output.
type Gate struct {
	ctx    operator.Context
	output int
	name   string
	grace  int64
	// shortfall is the most by which a row has been late, in microseconds, and warned what users were last told.
	shortfall, warned int64
	late, onTime      []int32
}

// NewGate returns a gate for the output with this position and name, whose Admit
// takes rows' marks to be lower by grace. It restores what Table saved.
func NewGate(ctx operator.Context, output int, name string, grace int64) Gate {
	g := Gate{ctx: ctx, output: output, name: name, grace: grace}
	for _, part := range ctx.Restored(name) {
		g.shortfall = max(g.shortfall, slices.Max(part.Columns[0].Ints))
	}
	g.warn()
	return g
}

// Table saves the gate under its output's name. Its one column is the most by
// which a row has been late, and it has no row if none has.
func (g *Gate) Table() operator.Table {
	rows := batch.New(batch.Schema{{Type: batch.Int}})
	if g.shortfall > 0 {
		rows.Columns[0].AppendInt(g.shortfall)
		rows.Len++
	}
	return operator.Table{Name: g.name, Rows: rows}
}

// Admit returns the rows that are on time, in a slice that it will reuse. A row
// is late if its mark or the watermark is above its deadline. The caller has
// already lowered the watermark by the grace.
func (g *Gate) Admit(rows *batch.Batch, deadlines []int64, watermark int64) []int32 {
	g.onTime = g.onTime[:0]
	for row, deadline := range deadlines {
		if mark := max(eventtime.Add(rows.Mark(row), -g.grace), watermark); deadline >= mark {
			g.onTime = append(g.onTime, int32(row))
		} else {
			g.Refuse(row, mark, deadline)
		}
	}
	g.Flush(rows)
	return g.onTime
}

// Refuse takes a row whose mark is above its deadline, for an operator that judges rows itself.
func (g *Gate) Refuse(row int, mark, deadline int64) {
	g.late, g.shortfall = append(g.late, int32(row)), max(g.shortfall, min(mark, eventtime.Latest)-deadline, 1)
}

// Flush sends on the rows of this batch that were refused.
func (g *Gate) Flush(rows *batch.Batch) {
	if len(g.late) > 0 {
		g.warn()
		g.ctx.Count(operator.Late, len(g.late))
		g.ctx.Emit(g.output, rows.Take(g.late))
		g.late = g.late[:0]
	}
}

func (g *Gate) warn() {
	if g.shortfall > g.warned {
		g.warned = g.shortfall
		g.ctx.Raise(g.name, warning(advice.For(g.ctx, g.ctx.Instance().Operator), g.name, g.shortfall))
	}
}
