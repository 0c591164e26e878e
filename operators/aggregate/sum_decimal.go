package aggregate

import (
	"fmt"
	"math/big"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/advice"
	"github.com/tidemark/tidemark/internal/decimal"
)

// leastMeanScale is how many digits follow the point in a mean of decimals that have fewer.
const leastMeanScale = 6

// decimalTotal turns the sum of a cell's digits into its result.
type decimalTotal struct {
	input, result batch.Type
	mean          bool
}

func bindDecimalTotal(input batch.Type, mean bool) Binding {
	total := decimalTotal{input, batch.DecimalOf(batch.MaxPrecision, input.Scale()), mean}
	if mean {
		total.result = batch.DecimalOf(batch.MaxPrecision, max(input.Scale(), leastMeanScale))
	}
	if input.Layout() == batch.InWides {
		return Binding{Result: total.result, New: func() Accumulator { return &wideSums{decimalTotal: total} }}
	}
	return Binding{Result: total.result, New: func() Accumulator { return &narrowSums{decimalTotal: total} }}
}

// finish takes each cell's count and total, and the multiples of 2^128 that the total lacks.
func (d decimalTotal) finish(cells []int32, totalOf func(cell int32) (count int64, total batch.Int128, wraps int64)) (batch.Column, error) {
	results := batch.Column{Type: d.result, Wides: make([]batch.Int128, 0, len(cells))}
	for i, cell := range cells {
		count, total, wraps := totalOf(cell)
		result, fits := total, wraps == 0 && total.Fits(batch.MaxPrecision)
		switch {
		case count == 0:
			results.AppendNull()
			continue
		case d.mean && fits:
			result, fits = batch.Decimal{Unscaled: total, Scale: d.input.Scale()}.Quo(batch.Decimal{Unscaled: decimal.FromInt64(count)}, d.result.Scale())
		case d.mean:
			result, fits = decimal.Quotient(unwrap(total, wraps), big.NewInt(count), d.result.Scale()-d.input.Scale())
		}
		if !fits {
			exact := new(big.Rat).SetFrac(unwrap(total, wraps), decimal.Pow10(d.input.Scale()).Big())
			return batch.Column{}, &CellError{i, fmt.Errorf("the total %s gives a result that does not fit a %v; %w",
				exact.FloatString(d.input.Scale()), d.result, advice.WidenDecimalSum)}
		}
		results.AppendUnscaled(result)
	}
	return results, nil
}

func unwrap(total batch.Int128, wraps int64) *big.Int {
	whole := big.NewInt(wraps)
	return whole.Lsh(whole, 128).Add(whole, total.Big())
}

// narrowSums adds decimals of up to 18 digits as the ints that they are stored in.
type narrowSums struct {
	intSums
	decimalTotal
}

func (s *narrowSums) Combine(cells []int32, from Accumulator, fromCells []int32) {
	s.intSums.Combine(cells, &from.(*narrowSums).intSums, fromCells)
}

func (s *narrowSums) Finish(cells []int32) (batch.Column, error) {
	return s.finish(cells, func(cell int32) (int64, batch.Int128, int64) {
		sum := s.cells[cell]
		return sum.count, batch.Int128{Low: uint64(sum.total), High: sum.total>>63 + s.wraps.get(cell)}, 0
	})
}

// wideSum keeps 192 bits, so whether a total fits does not depend on the order of its terms.
type wideSum struct {
	count, wraps int64
	total        batch.Int128
}

func (s *wideSum) add(other wideSum) {
	total, fits := s.total.Add(other.total)
	if *s = (wideSum{s.count + other.count, s.wraps + other.wraps, total}); !fits {
		s.wraps += int64(other.total.Sign())
	}
}

type wideSums struct {
	flat[wideSum]
	decimalTotal
}

func (s *wideSums) Add(cells []int32, in *Input, rows []int32) error {
	values := &in.Args[0]
	for i, row := range rows {
		if !values.IsNull(int(row)) {
			s.cells[cells[i]].add(wideSum{count: 1, total: values.Wides[row]})
		}
	}
	return nil
}

func (s *wideSums) Combine(cells []int32, from Accumulator, fromCells []int32) {
	others := from.(*wideSums).cells
	for i, other := range fromCells {
		s.cells[cells[i]].add(others[other])
	}
}

func (s *wideSums) Finish(cells []int32) (batch.Column, error) {
	return s.finish(cells, func(cell int32) (int64, batch.Int128, int64) {
		return s.cells[cell].count, s.cells[cell].total, s.cells[cell].wraps
	})
}

// Save gives the count, the wraps, and the high and the low half of the total.
func (s *wideSums) Save(cells []int32) []batch.Column {
	return []batch.Column{
		field(s.cells, cells, func(sum *wideSum) int64 { return sum.count }),
		field(s.cells, cells, func(sum *wideSum) int64 { return sum.wraps }),
		field(s.cells, cells, func(sum *wideSum) int64 { return sum.total.High }),
		field(s.cells, cells, func(sum *wideSum) int64 { return int64(sum.total.Low) }),
	}
}

func (s *wideSums) Load(cells []int32, saved []batch.Column, rows []int32) error {
	for i, row := range rows {
		s.cells[cells[i]].add(wideSum{saved[0].Ints[row], saved[1].Ints[row], batch.Int128{High: saved[2].Ints[row], Low: uint64(saved[3].Ints[row])}})
	}
	return nil
}
