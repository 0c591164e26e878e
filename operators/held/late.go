package held

import (
	"slices"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/lateness"
)

// LateOutput is the side output for the late rows of an input.
func LateOutput(name string, input operator.Stream, bounded bool) operator.Output {
	return operator.Output{Name: name, Stream: operator.Stream{Schema: input.Schema, Timed: true, Windowed: input.Windowed, Bounded: bounded}}
}

// Lateness is embedded in the settings of an operator that can wait longer than the watermark.
type Lateness struct {
	AllowedLateness time.Duration `setting:"allowed_lateness" doc:"How far behind the watermark a row may be and still count. Results that wait for the watermark wait this much longer."`
}

// Grace checks the setting, records it in the plan and returns it in microseconds.
func (l Lateness) Grace(plan *operator.Plan) (int64, error) {
	if l.AllowedLateness < 0 {
		return 0, operator.At("allowed_lateness").Errorf("a row cannot be late by less than nothing; give a length of time such as 1m, or remove allowed_lateness")
	}
	plan.Shape["allowed_lateness"] = eventtime.FormatDuration(l.AllowedLateness)
	return l.AllowedLateness.Microseconds(), nil
}

// Gate turns the late rows of one input away to a LateOutput.
type Gate struct {
	ctx    operator.Context
	output int
	name   string
	grace  int64
	// worst is the most by which a row has been late, in microseconds.
	worst        int64
	late, onTime []int32
}

// NewGate returns a gate for the output with this position and name, which
// takes rows' marks to be lower by grace. It restores what Table saved.
func NewGate(ctx operator.Context, output int, name string, grace int64) Gate {
	g := Gate{ctx: ctx, output: output, name: name, grace: grace}
	for _, part := range ctx.Restored(name) {
		g.worst = max(g.worst, slices.Max(part.Columns[0].Ints))
	}
	if g.worst > 0 {
		g.advise()
	}
	return g
}

// Table saves the gate under its output's name. Its one column is the most by
// which a row has been late, and it has no row if none has.
func (g *Gate) Table() operator.Table {
	rows := batch.New(batch.Schema{{Type: batch.Int}})
	if g.worst > 0 {
		rows.Columns[0].AppendInt(g.worst)
		rows.Len++
	}
	return operator.Table{Name: g.name, Rows: rows}
}

// Admit returns the rows that are on time, in a slice that it will reuse. A row
// is late if its mark or the watermark is above its deadline. The caller has
// already lowered the watermark by the grace.
func (g *Gate) Admit(rows *batch.Batch, deadlines []int64, watermark int64) []int32 {
	g.late, g.onTime = g.late[:0], g.onTime[:0]
	worstBefore := g.worst
	for row, deadline := range deadlines {
		if mark := max(eventtime.Add(rows.Mark(row), -g.grace), watermark); deadline >= mark {
			g.onTime = append(g.onTime, int32(row))
		} else {
			g.late, g.worst = append(g.late, int32(row)), max(g.worst, min(mark, eventtime.Latest)-deadline)
		}
	}
	if g.worst > worstBefore {
		g.advise()
	}
	if len(g.late) > 0 {
		g.ctx.Count(operator.Late, len(g.late))
		g.ctx.Emit(g.output, rows.Take(g.late))
	}
	return g.onTime
}

func (g *Gate) advise() {
	g.ctx.Raise(g.name, lateness.Warning(g.ctx.Instance().Operator, g.name, g.worst))
}
