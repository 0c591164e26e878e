package aggregate

import (
	"fmt"
	"math/big"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/internal/advice"
	"github.com/tidemark/tidemark/internal/prefetch"
)

func bindTotal(mean bool) func([]*expression.Program, batch.Schema) (Binding, error) {
	return func(args []*expression.Program, _ batch.Schema) (Binding, error) {
		if args[0].Type().Kind() == batch.KindDecimal {
			return bindDecimalTotal(args[0].Type(), mean), nil
		}
		binding := Binding{Result: batch.Float, New: func() Accumulator { return &floatSums{mean: mean} }}
		if args[0].Type() == batch.Int {
			binding.New = func() Accumulator { return &intSums{mean: mean} }
			if !mean {
				binding.Result = batch.Int
			}
		}
		return binding, needNumber(args[0])
	}
}

func bindTruncatedMean(args []*expression.Program, _ batch.Schema) (Binding, error) {
	if args[0].Type() != batch.Int {
		return Binding{}, fmt.Errorf("needs an int, but %s has the type %s; use avg", args[0], args[0].Type())
	}
	return Binding{Result: batch.Int, New: func() Accumulator { return &intSums{mean: true, truncated: true} }}, nil
}

type intSum struct{ count, total int64 }

// intSums keeps 128 bits, so whether a total fits does not depend on the order of its terms.
type intSums struct {
	flat[intSum]
	// wraps counts the multiples of 2^64 that a cell's total lacks. Apart, it takes no cache while none do.
	wraps           sparse[int64]
	mean, truncated bool
}

func (s *intSums) Reset() { s.cells, s.wraps = s.cells[:0], nil }

// add reports whether the total wrapped.
func (s *intSum) add(count, term int64) bool {
	total := s.total + term
	wrapped := (s.total^total)&(term^total) < 0
	s.count, s.total = s.count+count, total
	return wrapped
}

func (s *intSums) noteWrap(cell int32, term int64) { *s.wraps.at(cell) += term>>63 | 1 }

func (s *intSums) merge(cell int32, other intSum, wraps int64) {
	if s.cells[cell].add(other.count, other.total) {
		s.noteWrap(cell, other.total)
	}
	if wraps != 0 {
		*s.wraps.at(cell) += wraps
	}
}

func (s *intSums) wide(cell int32) *big.Int {
	total := big.NewInt(s.wraps.get(cell))
	return total.Lsh(total, 64).Add(total, big.NewInt(s.cells[cell].total))
}

func (s *intSums) Add(cells []int32, in *Input, rows []int32) error {
	sums, values, nulls := s.cells, in.Args[0].Ints, in.Args[0].Nulls
	prefetch.Elements(sums, cells)
	for i, row := range rows {
		if (nulls == nil || !nulls[row]) && sums[cells[i]].add(1, values[row]) {
			s.noteWrap(cells[i], values[row])
		}
	}
	return nil
}

func (s *intSums) Combine(cells []int32, from Accumulator, fromCells []int32) {
	others := from.(*intSums)
	for i, other := range fromCells {
		s.merge(cells[i], others.cells[other], others.wraps.get(other))
	}
}

func (s *intSums) Finish(cells []int32) (batch.Column, error) {
	if s.truncated {
		return s.truncatedMeans(cells), nil
	}
	if s.mean {
		return s.means(cells), nil
	}
	for i, cell := range cells {
		if s.wraps.get(cell) != 0 {
			return batch.Column{}, &CellError{i, fmt.Errorf("the total %s does not fit in an int; %w", s.wide(cell), advice.WidenSum)}
		}
	}
	return numbers(batch.Int, s.cells, cells, func(sum *intSum) (int64, bool) { return sum.total, sum.count > 0 }), nil
}

func (s *intSums) means(cells []int32) batch.Column {
	means := numbers(batch.Float, s.cells, cells, func(sum *intSum) (float64, bool) { return float64(sum.total) / float64(sum.count), sum.count > 0 })
	for i, cell := range cells {
		// A float would round such a total before the division does.
		if sum := s.cells[cell]; sum.total > 1<<53 || sum.total < -1<<53 || s.wraps.get(cell) != 0 {
			means.Floats[i] = quotient(new(big.Float).SetInt(s.wide(cell)), sum.count)
		}
	}
	return means
}

func (s *intSums) truncatedMeans(cells []int32) batch.Column {
	means := numbers(batch.Int, s.cells, cells, func(sum *intSum) (int64, bool) { return sum.total / max(sum.count, 1), sum.count > 0 })
	for i, cell := range cells {
		if s.wraps.get(cell) != 0 {
			means.Ints[i] = new(big.Int).Quo(s.wide(cell), big.NewInt(s.cells[cell].count)).Int64()
		}
	}
	return means
}

// Save gives the count, then the high and the low half of the total in two's complement.
func (s *intSums) Save(cells []int32) []batch.Column {
	high := field(s.cells, cells, func(sum *intSum) int64 { return sum.total >> 63 })
	for i, cell := range cells {
		high.Ints[i] += s.wraps.get(cell)
	}
	return []batch.Column{
		field(s.cells, cells, func(sum *intSum) int64 { return sum.count }),
		high,
		field(s.cells, cells, func(sum *intSum) int64 { return sum.total }),
	}
}

func (s *intSums) Load(cells []int32, saved []batch.Column, rows []int32) error {
	counts, high, low := saved[0].Ints, saved[1].Ints, saved[2].Ints
	for i, row := range rows {
		s.merge(cells[i], intSum{counts[row], low[row]}, high[row]-low[row]>>63)
	}
	return nil
}
