package held

import (
	"fmt"
	"math"
	"time"

	"github.com/tidemark/tidemark/internal/runtime/batch"
	"github.com/tidemark/tidemark/internal/runtime/eventtime"
	"github.com/tidemark/tidemark/internal/runtime/operator"
)

// LateOutput is the side output for the late rows of an input.
func LateOutput(name string, input operator.Stream, bounded bool) operator.Output {
	return operator.Output{Name: name, Stream: operator.Stream{Schema: input.Schema, Timed: true, Windowed: input.Windowed, Bounded: bounded}}
}

// Gate turns the late rows of one input away to a LateOutput.
type Gate struct {
	ctx    operator.Context
	output int
	name   string
	// worst is the most by which a row has been late, in microseconds.
	worst        int64
	late, onTime []int32
}

// NewGate returns a gate for the output with this position and name.
func NewGate(ctx operator.Context, output int, name string) Gate {
	return Gate{ctx: ctx, output: output, name: name}
}

// Admit returns the rows that are on time, in a slice that it will reuse. A row
// is late if its mark or the watermark is above its deadline.
func (g *Gate) Admit(rows *batch.Batch, deadlines []int64, watermark int64) []int32 {
	g.late, g.onTime = g.late[:0], g.onTime[:0]
	worstRow := -1
	for row, deadline := range deadlines {
		mark := max(rows.Mark(row), watermark)
		if deadline >= mark {
			g.onTime = append(g.onTime, int32(row))
			continue
		}
		g.late = append(g.late, int32(row))
		if by := min(mark, eventtime.Latest) - deadline; by > g.worst {
			g.worst, worstRow = by, row
		}
	}
	if worstRow >= 0 {
		g.ctx.Warn("late", g.advice(rows.Times[worstRow]))
	}
	if len(g.late) > 0 {
		g.ctx.Count(operator.Late, len(g.late))
		g.ctx.Emit(g.output, rows.Take(g.late))
	}
	return g.onTime
}

func (g *Gate) advice(at int64) string {
	output := g.ctx.Instance().Operator + "." + g.name
	millis := (g.worst + 999) / 1000
	if millis > math.MaxInt64/int64(time.Millisecond) {
		return fmt.Sprintf("rows came too late and went to %s, one of them, at %s, by centuries; check the input's times", output, eventtime.Format(at))
	}
	return fmt.Sprintf("rows came too late and went to %s; %s more delay on their watermark would have kept them all (the furthest behind is at %s)",
		output, eventtime.FormatDuration(time.Duration(millis)*time.Millisecond), eventtime.Format(at))
}
