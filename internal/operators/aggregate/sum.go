package aggregate

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
)

func bindTotal(mean bool) func([]*expression.Program, batch.Schema) (Binding, error) {
	return func(args []*expression.Program, _ batch.Schema) (Binding, error) {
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

// intSum has 128 bits, so whether a total fits does not depend on the order of its terms.
type intSum struct{ count, high, low int64 }

func (s *intSum) add(other intSum) {
	low, carry := bits.Add64(uint64(s.low), uint64(other.low), 0)
	*s = intSum{s.count + other.count, s.high + other.high + int64(carry), int64(low)}
}

func (s *intSum) fits() bool { return s.high == s.low>>63 }

func (s *intSum) wide() *big.Int {
	total := big.NewInt(s.high)
	return total.Lsh(total, 64).Add(total, new(big.Int).SetUint64(uint64(s.low)))
}

func (s *intSum) mean() (float64, bool) {
	total := float64(s.low)
	if !s.fits() {
		total, _ = s.wide().Float64()
	}
	return total / float64(s.count), s.count > 0
}

type intSums struct {
	flat[intSum]
	mean bool
}

func (s *intSums) Add(cells []int32, in *Input, rows []int32) error {
	sums, values, nulls := s.cells, in.Args[0].Ints, in.Args[0].Nulls
	for i, row := range rows {
		if nulls == nil || !nulls[row] {
			sums[cells[i]].add(intSum{1, values[row] >> 63, values[row]})
		}
	}
	return nil
}

func (s *intSums) Combine(cells []int32, from Accumulator, fromCells []int32) {
	others := from.(*intSums).cells
	for i, other := range fromCells {
		s.cells[cells[i]].add(others[other])
	}
}

func (s *intSums) Finish(cells []int32) (batch.Column, error) {
	if s.mean {
		return numbers(batch.Float, s.cells, cells, (*intSum).mean), nil
	}
	for i, cell := range cells {
		if sum := &s.cells[cell]; !sum.fits() {
			return batch.Column{}, &CellError{i, fmt.Errorf("the total %s does not fit in an int; sum floats instead, as in sum(float(x))", sum.wide())}
		}
	}
	return numbers(batch.Int, s.cells, cells, func(sum *intSum) (int64, bool) { return sum.low, sum.count > 0 }), nil
}

func (s *intSums) Save(cells []int32) []batch.Column {
	return []batch.Column{
		field(s.cells, cells, func(sum *intSum) int64 { return sum.count }),
		field(s.cells, cells, func(sum *intSum) int64 { return sum.high }),
		field(s.cells, cells, func(sum *intSum) int64 { return sum.low }),
	}
}

func (s *intSums) Load(cells []int32, saved []batch.Column, rows []int32) error {
	for i, row := range rows {
		s.cells[cells[i]].add(intSum{saved[0].Ints[row], saved[1].Ints[row], saved[2].Ints[row]})
	}
	return nil
}

// floatSum keeps what each addition rounds away (Knuth's two-sum), so the order
// of the terms seldom shows in the total.
type floatSum struct {
	count     int64
	sum, lost float64
}

func (s *floatSum) add(other floatSum) {
	sum := s.sum + other.sum
	taken := sum - s.sum
	*s = floatSum{s.count + other.count, sum, s.lost + other.lost + ((s.sum - (sum - taken)) + (other.sum - taken))}
}

func (s *floatSum) total() float64 {
	if math.IsInf(s.sum, 0) {
		return s.sum
	}
	return s.sum + s.lost
}

type floatSums struct {
	flat[floatSum]
	mean bool
}

func (s *floatSums) Add(cells []int32, in *Input, rows []int32) error {
	values := &in.Args[0]
	for i, row := range rows {
		if !values.IsNull(int(row)) {
			s.cells[cells[i]].add(floatSum{count: 1, sum: values.Floats[row]})
		}
	}
	return nil
}

func (s *floatSums) Combine(cells []int32, from Accumulator, fromCells []int32) {
	others := from.(*floatSums).cells
	for i, other := range fromCells {
		s.cells[cells[i]].add(others[other])
	}
}

func (s *floatSums) Finish(cells []int32) (batch.Column, error) {
	return numbers(batch.Float, s.cells, cells, func(sum *floatSum) (float64, bool) {
		if s.mean {
			return sum.total() / float64(sum.count), sum.count > 0
		}
		return sum.total(), sum.count > 0
	}), nil
}

func (s *floatSums) Save(cells []int32) []batch.Column {
	return []batch.Column{
		field(s.cells, cells, func(sum *floatSum) int64 { return sum.count }),
		field(s.cells, cells, func(sum *floatSum) float64 { return sum.sum }),
		field(s.cells, cells, func(sum *floatSum) float64 { return sum.lost }),
	}
}

func (s *floatSums) Load(cells []int32, saved []batch.Column, rows []int32) error {
	for i, row := range rows {
		s.cells[cells[i]].add(floatSum{saved[0].Ints[row], saved[1].Floats[row], saved[2].Floats[row]})
	}
	return nil
}
