package join

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/lateness"
)

// gates turns away the rows that a join on event time has no use for.
type gates struct {
	// watermark is behind the inputs' by the grace.
	watermark int64
	bySide    [2]gate
}

type gate struct {
	lateness.Gate
	input
	ctx operator.Context
}

func newGates(ctx operator.Context, inputs [2]input, grace int64) gates {
	g := gates{watermark: eventtime.None}
	for side, in := range inputs {
		g.bySide[side] = gate{lateness.NewGate(ctx, mainOutput+1+side, in.lateName(), grace), in, ctx}
	}
	return g
}

func (g *gates) LateRule() lateness.Rule { return g.bySide[left].Rule() }

// admit returns the rows that are on time and could be part of a result.
func (g *gates) admit(side int, rows *batch.Batch, deadlines []int64) []int32 {
	own := &g.bySide[side]
	onTime := own.Admit(rows, deadlines, g.watermark)
	if own.outer {
		return onTime
	}
	key := rows.Pick(own.key)
	// A row with no deadline is in no window, and has been counted as that.
	return filter(own.ctx, onTime, func(row int32) bool { return deadlines[row] != never && hasNull(key, row) })
}

// filter takes some rows out of a list, and counts them.
func filter(ctx operator.Context, rows []int32, useless func(row int32) bool) []int32 {
	kept := slices.DeleteFunc(rows, useless)
	if dropped := len(rows) - len(kept); dropped > 0 {
		ctx.Count(operator.Filtered, dropped)
	}
	return kept
}

func (g *gates) gateTables() []operator.Table {
	return []operator.Table{g.bySide[left].Table(), g.bySide[right].Table()}
}
