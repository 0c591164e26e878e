package aggregate

import (
	"math"

	"github.com/tidemark/tidemark/batch"
)

type floatSum struct {
	count int64
	parts [3]float64
}

// floatSums keeps exact sums, and rounds each result once.
type floatSums struct {
	flat[floatSum]
	overflows overflows
	mean      bool
}

func (s *floatSums) Reset() {
	s.flat.Reset()
	s.overflows.reset()
}

// addQuickly adds a term if the first two parts can hold the result, as they mostly can.
func (s *floatSum) addQuickly(term float64) bool {
	high, carry := twoSum(s.parts[0], term)
	low, lost := twoSum(s.parts[1], carry)
	if lost == 0 {
		s.parts[0], s.parts[1] = high, low
	}
	return lost == 0
}

func (s *floatSums) Add(cells []int32, in *Input, rows []int32) error {
	values, nulls := in.Args[0].Floats, in.Args[0].Nulls
	for i, row := range rows {
		if nulls != nil && nulls[row] {
			continue
		}
		sum := &s.cells[cells[i]]
		if sum.count++; !sum.addQuickly(values[row]) {
			s.overflows.add(cells[i], sum.parts[:], values[row])
		}
	}
	return nil
}

func (s *floatSums) Combine(cells []int32, from Accumulator, fromCells []int32) {
	others := from.(*floatSums)
	for i, fromCell := range fromCells {
		sum, other := &s.cells[cells[i]], &others.cells[fromCell]
		sum.count += other.count
		terms := other.parts[:]
		for len(terms) > 0 && sum.addQuickly(terms[0]) {
			terms = terms[1:]
		}
		if overflow := others.overflows.get(fromCell); len(terms) > 0 || overflow != nil {
			s.overflows.merge(cells[i], sum.parts[:], terms, overflow)
		}
	}
}

func (s *floatSums) Finish(cells []int32) (batch.Column, error) {
	results := numbers(batch.Float, s.cells, cells, func(sum *floatSum) (float64, bool) { return 0, sum.count > 0 })
	for i, cell := range cells {
		if !results.IsNull(i) {
			results.Floats[i] = s.result(cell)
		}
	}
	return results, nil
}

func (s *floatSums) result(cell int32) float64 {
	sum := &s.cells[cell]
	high, low := sum.parts[0], sum.parts[1]
	switch inTwoParts := sum.parts[2] == 0 && s.overflows.get(cell) == nil; {
	case math.IsNaN(high):
		return math.NaN()
	case math.IsInf(high, 0):
		return high
	case inTwoParts && !s.mean:
		return high + low
	case inTwoParts:
		if mean, sure := quickQuotient(high, low, sum.count); sure {
			return mean
		}
	}
	total := s.overflows.total(newExact(), cell, sum.parts[:])
	if s.mean {
		return quotient(total, sum.count)
	}
	rounded, _ := total.Float64()
	return rounded
}

// Save gives the count, and then the sum.
func (s *floatSums) Save(cells []int32) []batch.Column {
	counts := field(s.cells, cells, func(sum *floatSum) int64 { return sum.count })
	return append([]batch.Column{counts}, saveSums(s.cells, &s.overflows, cells, func(sum *floatSum) []float64 { return sum.parts[:] })...)
}

func (s *floatSums) Load(cells []int32, saved []batch.Column, rows []int32) error {
	for i, row := range rows {
		sum := &s.cells[cells[i]]
		sum.count += saved[0].Ints[row]
		if err := s.overflows.load(cells[i], sum.parts[:], saved[1:], row); err != nil {
			return err
		}
	}
	return nil
}
