package aggregate

import (
	"math"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/internal/prefetch"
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
			if t.Layout() != batch.InInts && t.Layout() != batch.InFloats {
				return newWinners(batch.Schema{{Type: t}}, contest{wanted: wanted, onTie: wanted, candidates: func(in *Input) *batch.Batch {
					return &batch.Batch{Columns: in.Args}
				}})
			}
			if wanted == smallest {
				return &extremes{result: t, flip: math.MaxUint64}
			}
			return &extremes{result: t}
		}}, nil
	}
}

const signBit = 1 << 63

// extremes keeps the highest rank that each cell was offered. Ranks are in the order of
// the values, or its reverse, so that one comparison with no branch serves every case.
// -0 is below 0, and NaN beats all, whatever the order in which they come.
type extremes struct {
	flat[uint64]
	// offeredZero tells an int's rank of 0 from an empty cell. No float has that rank.
	offeredZero sparse[bool]
	result      batch.Type
	flip        uint64
}

func (e *extremes) Reset() { e.cells, e.offeredZero = e.cells[:0], nil }

func (e *extremes) Add(cells []int32, in *Input, rows []int32) error {
	return e.Load(cells, in.Args, rows)
}

func (e *extremes) Combine(cells []int32, from Accumulator, fromCells []int32) {
	others := from.(*extremes)
	for i, other := range fromCells {
		e.cells[cells[i]] = max(e.cells[cells[i]], others.cells[other])
		if others.offeredZero.get(other) {
			*e.offeredZero.at(cells[i]) = true
		}
	}
}

func (e *extremes) Finish(cells []int32) (batch.Column, error) { return e.Save(cells)[0], nil }

func (e *extremes) Save(cells []int32) []batch.Column {
	if e.result == batch.Float {
		return []batch.Column{numbers(e.result, e.cells, cells, func(rank *uint64) (float64, bool) {
			if *rank == math.MaxUint64 {
				return math.NaN(), true
			}
			ordered := *rank ^ e.flip
			return math.Float64frombits(ordered ^ (uint64(int64(^ordered)>>63) | signBit)), *rank != 0
		})}
	}
	best := numbers(e.result, e.cells, cells, func(rank *uint64) (int64, bool) { return int64(*rank ^ e.flip ^ signBit), *rank != 0 })
	if e.offeredZero != nil {
		for i := range best.Nulls {
			best.Nulls[i] = best.Nulls[i] && !e.offeredZero.get(cells[i])
		}
		if !slices.Contains(best.Nulls, true) {
			best.Nulls = nil
		}
	}
	return []batch.Column{best}
}

func (e *extremes) Load(cells []int32, saved []batch.Column, rows []int32) error {
	prefetch.Elements(e.cells, cells)
	if e.result == batch.Float {
		e.offerFloats(cells, &saved[0], rows)
	} else {
		e.offerInts(cells, &saved[0], rows)
	}
	return nil
}

func (e *extremes) offerFloats(cells []int32, column *batch.Column, rows []int32) {
	best, flip, values, nulls := e.cells, e.flip, column.Floats, column.Nulls
	for i, cell := range cells[:len(rows)] {
		if row := rows[i]; nulls == nil || !nulls[row] {
			raw := math.Float64bits(values[row])
			rank := raw ^ (uint64(int64(raw)>>63) | signBit) ^ flip
			if math.IsNaN(values[row]) {
				rank = math.MaxUint64
			}
			best[cell] = max(best[cell], rank)
		}
	}
}

func (e *extremes) offerInts(cells []int32, column *batch.Column, rows []int32) {
	best, flip, values, nulls := e.cells, e.flip^signBit, column.Ints, column.Nulls
	for i, cell := range cells[:len(rows)] {
		if row := rows[i]; nulls == nil || !nulls[row] {
			rank := uint64(values[row]) ^ flip
			if best[cell] = max(best[cell], rank); rank == 0 {
				*e.offeredZero.at(cell) = true
			}
		}
	}
}
