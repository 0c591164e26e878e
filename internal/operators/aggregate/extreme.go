package aggregate

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
)

// direction is the sign of a comparison that the winner has against the loser.
type direction int

const (
	smallest direction = -1
	largest  direction = 1
)

func bindExtreme(wanted direction) func([]*expression.Program, batch.Schema) (Binding, error) {
	return func(args []*expression.Program, _ batch.Schema) (Binding, error) {
		t := args[0].Type()
		return Binding{Result: t, New: func() Accumulator {
			switch t {
			case batch.String:
				return newWinners(batch.Schema{{Type: t}}, wanted, wanted, func(in *Input) []batch.Column { return in.Args })
			case batch.Float:
				return &extremes[float64]{result: t, wanted: wanted}
			}
			return &extremes[int64]{result: t, wanted: wanted}
		}}, needSingle(args[0])
	}
}

type extreme[N int64 | float64] struct {
	value N
	seen  bool
}

// offer uses the built-in min and max, whose answer for NaN and -0 is the same in any order.
func (e *extreme[N]) offer(value N, wanted direction) {
	switch {
	case !e.seen:
		*e = extreme[N]{value, true}
	case wanted == largest:
		e.value = max(e.value, value)
	default:
		e.value = min(e.value, value)
	}
}

type extremes[N int64 | float64] struct {
	flat[extreme[N]]
	result batch.Type
	wanted direction
}

func (e *extremes[N]) Add(cells []int32, in *Input, rows []int32) error {
	return e.Load(cells, in.Args, rows)
}

func (e *extremes[N]) Combine(cells []int32, from Accumulator, fromCells []int32) {
	others := from.(*extremes[N]).cells
	for i, cell := range fromCells {
		if other := others[cell]; other.seen {
			e.cells[cells[i]].offer(other.value, e.wanted)
		}
	}
}

func (e *extremes[N]) Finish(cells []int32) (batch.Column, error) { return e.Save(cells)[0], nil }

func (e *extremes[N]) Save(cells []int32) []batch.Column {
	return []batch.Column{numbers(e.result, e.cells, cells, func(best *extreme[N]) (N, bool) { return best.value, best.seen })}
}

func (e *extremes[N]) Load(cells []int32, saved []batch.Column, rows []int32) error {
	best, wanted, values, nulls := e.cells, e.wanted, *valuesOf[N](&saved[0]), saved[0].Nulls
	for i, row := range rows {
		if nulls == nil || !nulls[row] {
			best[cells[i]].offer(values[row], wanted)
		}
	}
	return nil
}
