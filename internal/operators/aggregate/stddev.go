package aggregate

import (
	"math"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
)

func bindDeviation(args []*expression.Program, _ batch.Schema) (Binding, error) {
	return Binding{Result: batch.Float, New: func() Accumulator { return &deviations{} }}, needNumber(args[0])
}

// spread sums squared distances from the mean (Chan's update), and measures the
// mean from one of the values. Both keep a large common part from costing digits.
type spread struct {
	count                 int64
	origin, mean, squares float64
}

func (s *spread) add(other spread) {
	if s.count == 0 {
		*s = other
	} else if other.count > 0 {
		distance := (other.origin - s.origin) + (other.mean - s.mean)
		share := float64(other.count) / float64(s.count+other.count)
		s.squares += other.squares + distance*distance*share*float64(s.count)
		s.mean += distance * share
		s.count += other.count
	}
}

type deviations struct{ flat[spread] }

func (d *deviations) Add(cells []int32, in *Input, rows []int32) error {
	values := &in.Args[0]
	for i, row := range rows {
		if !values.IsNull(int(row)) {
			value := floatAt(values, row)
			// The product is NaN for an infinity, wherever in the order that comes.
			d.cells[cells[i]].add(spread{count: 1, origin: value, squares: math.Abs(value) * 0})
		}
	}
	return nil
}

func (d *deviations) Combine(cells []int32, from Accumulator, fromCells []int32) {
	others := from.(*deviations).cells
	for i, other := range fromCells {
		d.cells[cells[i]].add(others[other])
	}
}

func (d *deviations) Finish(cells []int32) (batch.Column, error) {
	return numbers(batch.Float, d.cells, cells, func(s *spread) (float64, bool) {
		return math.Sqrt(s.squares / float64(s.count-1)), s.count > 1
	}), nil
}

func (d *deviations) Save(cells []int32) []batch.Column {
	return []batch.Column{
		field(d.cells, cells, func(s *spread) int64 { return s.count }),
		field(d.cells, cells, func(s *spread) float64 { return s.origin }),
		field(d.cells, cells, func(s *spread) float64 { return s.mean }),
		field(d.cells, cells, func(s *spread) float64 { return s.squares }),
	}
}

func (d *deviations) Load(cells []int32, saved []batch.Column, rows []int32) error {
	for i, row := range rows {
		d.cells[cells[i]].add(spread{saved[0].Ints[row], saved[1].Floats[row], saved[2].Floats[row], saved[3].Floats[row]})
	}
	return nil
}
