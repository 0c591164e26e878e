package aggregate

import (
	"errors"
	"slices"

	"github.com/tidemark/tidemark/batch"
)

var errSavedState = errors.New("the saved state does not fit the aggregates; start the job without it")

// States holds an accumulator for each of several aggregates, with the same cells in all, and then one of its own.
type States []Accumulator

// NewStates returns accumulators with no cells.
func NewStates(calls []*Call) States {
	states := make(States, len(calls), len(calls)+1)
	for i, call := range calls {
		states[i] = call.New()
	}
	return append(states, &ages{})
}

// Grow adds empty cells until there are this many.
func (s States) Grow(cells int) {
	for _, state := range s {
		state.Grow(cells)
	}
}

// Reset drops all cells.
func (s States) Reset() {
	for _, state := range s {
		state.Reset()
	}
}

// Combine is Accumulator.Combine for each aggregate.
func (s States) Combine(cells []int32, from States, fromCells []int32) {
	for i, state := range s {
		state.Combine(cells, from[i], fromCells)
	}
}

// Move is Combine into empty cells that take the others' place, and so know which of their items have been stored.
func (s States) Move(cells []int32, from States, fromCells []int32) {
	for i, state := range s {
		if b, isBag := state.(*bags); isBag {
			b.move(cells, from[i].(*bags), fromCells)
		} else {
			state.Combine(cells, from[i], fromCells)
		}
	}
}

// Save returns the saved columns of each aggregate in turn, for cells that have never been in the store.
func (s States) Save(cells []int32) []batch.Column {
	var saved []batch.Column
	for _, state := range s {
		saved = append(saved, state.Save(cells)...)
	}
	return saved
}

// Load combines rows that Save returned into cells.
func (s States) Load(cells []int32, saved []batch.Column, rows []int32) error {
	for _, state := range s {
		want := state.Save(nil)
		if len(saved) < len(want) || !slices.EqualFunc(want, saved[:len(want)], func(a, b batch.Column) bool { return a.Type == b.Type }) {
			return errSavedState
		}
		if err := state.Load(cells, saved[:len(want)], rows); err != nil {
			return err
		}
		saved = saved[len(want):]
	}
	if len(saved) > 0 {
		return errSavedState
	}
	return nil
}

// flat keeps one T for each cell, whose zero value is the empty state.
type flat[T any] struct{ cells []T }

func (f *flat[T]) Reset() { f.cells = f.cells[:0] }

func (f *flat[T]) Grow(cells int) {
	had := len(f.cells)
	switch {
	case cells > cap(f.cells):
		grown := make([]T, cells, max(cells, 2*had))
		copy(grown, f.cells)
		f.cells = grown
	case cells > had:
		f.cells = f.cells[:cells]
		clear(f.cells[had:])
	}
}

// sparse keeps a T for each cell, and takes no memory while all are zero.
type sparse[T any] []T

func (s sparse[T]) get(cell int32) (value T) {
	if int(cell) < len(s) {
		value = s[cell]
	}
	return value
}

func (s *sparse[T]) at(cell int32) *T {
	if missing := int(cell) + 1 - len(*s); missing > 0 {
		*s = append(*s, make([]T, missing)...)
	}
	return &(*s)[cell]
}

// numbers builds a column from one number for each cell, which is null unless present.
func numbers[T any, N int64 | float64](t batch.Type, states []T, cells []int32, read func(*T) (value N, present bool)) batch.Column {
	column, values := batch.Column{Type: t}, make([]N, len(cells))
	for i, cell := range cells {
		var present bool
		if values[i], present = read(&states[cell]); !present {
			if column.Nulls == nil {
				column.Nulls = make([]bool, len(cells))
			}
			column.Nulls[i] = true
		}
	}
	*valuesOf[N](&column) = values
	return column
}

// field builds a column from a part of each cell's state.
func field[T any, N int64 | float64](states []T, cells []int32, read func(*T) N) batch.Column {
	column, values := batch.Column{Type: batch.Int}, make([]N, len(cells))
	for i, cell := range cells {
		values[i] = read(&states[cell])
	}
	if *valuesOf[N](&column) = values; column.Floats != nil {
		column.Type = batch.Float
	}
	return column
}

func valuesOf[N int64 | float64](column *batch.Column) *[]N {
	if ints, ok := any(&column.Ints).(*[]N); ok {
		return ints
	}
	return any(&column.Floats).(*[]N)
}

// floatAt returns the nearest float to a number of any type.
func floatAt(column *batch.Column, row int32) float64 {
	switch column.Type {
	case batch.Float:
		return column.Floats[row]
	case batch.Int:
		return float64(column.Ints[row])
	default:
		return column.Decimal(int(row)).Float64()
	}
}
