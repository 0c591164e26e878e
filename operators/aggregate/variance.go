package aggregate

import (
	"fmt"
	"math"
	"math/big"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/internal/decimal"
)

// spread says what is made of a cell's moments.
type spread struct {
	// A sample's variance is divided by one less than the count.
	population bool
	// root gives the standard deviation. A rounded variance is a decimal.
	root, rounded bool
}

func (s spread) bind(args []*expression.Program, _ batch.Schema) (Binding, error) {
	t, scale, result := args[0].Type(), 0, batch.Float
	if t.Kind() == batch.KindDecimal {
		scale = t.Scale()
	}
	switch {
	case !s.rounded:
	case t == batch.Float:
		return Binding{}, fmt.Errorf("needs an int or a decimal, but %s is a float; use var or var_pop", args[0])
	case t == batch.Int:
		result = batch.DecimalOf(batch.MaxPrecision, 0)
	default:
		result = batch.DecimalOf(batch.MaxPrecision, leastMeanScale)
	}
	return Binding{Result: result, New: func() Accumulator { return &deviations{spread: s, scale: scale, result: result} }}, needNumber(args[0])
}

// divisor is not above 0 if there are too few values.
func (s spread) divisor(m *moments) int64 {
	if s.population {
		return m.count
	}
	return m.count - 1
}

func (d *deviations) Finish(cells []int32) (batch.Column, error) {
	if d.rounded {
		return d.finishRounded(cells)
	}
	results := numbers(batch.Float, d.cells, cells, func(m *moments) (float64, bool) { return math.NaN(), d.divisor(m) > 0 })
	sum, squares, scaled, excess := newExact(), newExact(), newExact(), newExact()
	variance, squaredUnit := new(big.Float).SetPrec(128), newExact().SetInt(decimal.Pow10(d.scale).Big())
	squaredUnit.Mul(squaredUnit, squaredUnit)
	for i, cell := range cells {
		m := &d.cells[cell]
		if results.IsNull(i) || !isFinite(m.sum[0]) {
			continue
		}
		// The variance is (n·Σx² − (Σx)²) / (n·divisor).
		d.sums.total(sum, cell, m.sum[:])
		d.squares.total(squares, cell, m.squares[:])
		scaled.Mul(squares, excess.SetInt64(m.count))
		excess.Sub(scaled, squares.Mul(sum, sum))
		scaled.Mul(sum.SetInt64(m.count), squares.SetInt64(d.divisor(m)))
		if variance.Quo(excess, sum.Mul(scaled, squaredUnit)); d.root {
			results.Floats[i] = squareRoot(variance, scaled)
		} else {
			results.Floats[i], _ = variance.Float64()
		}
	}
	return results, nil
}

// squareRoot takes one step of Newton's from the float's root, which is several times
// quicker than big.Float's own. It overwrites both arguments.
func squareRoot(x, scratch *big.Float) float64 {
	if x.Sign() <= 0 {
		return 0
	}
	half := x.MantExp(nil) / 2
	high, _ := x.SetMantExp(x, -2*half).Float64()
	low, _ := x.Sub(x, scratch.SetFloat64(high)).Float64()
	root := math.Sqrt(high)
	return math.Ldexp(root+(math.FMA(-root, root, high)+low)/(2*root), half)
}

// finishRounded works out (Σx² − (Σx)²/n) / divisor as Flink does: each step is truncated for ints, and rounded for decimals.
func (d *deviations) finishRounded(cells []int32) (batch.Column, error) {
	results, exact := batch.Column{Type: d.result}, newExact()
	unit, squaredUnit := decimal.Pow10(d.result.Scale()).Big(), decimal.Pow10(d.scale).Big()
	squaredUnit.Mul(squaredUnit, squaredUnit)
	divide := func(n, by *big.Int) *big.Int {
		if d.result.Scale() > 0 {
			n.Add(n, new(big.Int).Rsh(by, 1))
		}
		return n.Quo(n, by)
	}
	for i, cell := range cells {
		m := &d.cells[cell]
		if d.divisor(m) <= 0 {
			results.AppendNull()
			continue
		}
		sum, _ := d.sums.total(exact, cell, m.sum[:]).Int(nil)
		squares, _ := d.squares.total(exact, cell, m.squares[:]).Int(nil)
		squaredSum := divide(sum.Mul(sum.Mul(sum, sum), unit), squaredUnit)
		excess := squares.Sub(divide(squares.Mul(squares, unit), squaredUnit), divide(squaredSum, big.NewInt(m.count)))
		if excess.Sign() < 0 {
			excess.SetInt64(0)
		}
		variance, fits := decimal.FromBig(divide(excess, big.NewInt(d.divisor(m))))
		if !fits || !variance.Fits(batch.MaxPrecision) {
			return batch.Column{}, &CellError{i, fmt.Errorf("the variance does not fit a %v; take that of floats instead", d.result)}
		}
		results.AppendUnscaled(variance)
	}
	return results, nil
}
