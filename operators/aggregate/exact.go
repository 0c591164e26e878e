package aggregate

import (
	"fmt"
	"math"
	"math/big"

	"github.com/tidemark/tidemark/batch"
)

// An exact sum is kept as a few floats, its parts, of which each takes what the one
// before it rounds away. What the last cannot hold goes to a big.Float, which only
// terms of very different sizes need. How a sum is split depends on the order of its
// terms; its value does not. A first part that is not finite is the whole sum.

// exactBits holds any sum of products of two floats, times any count.
const exactBits = 4608

func newExact() *big.Float { return new(big.Float).SetPrec(exactBits) }

func isFinite(x float64) bool { return x-x == 0 }

// twoSum is Knuth's: sum+lost is exactly a+b. If anything overflows, lost is not finite.
func twoSum(a, b float64) (sum, lost float64) {
	sum = a + b
	taken := sum - a
	return sum, (a - (sum - taken)) + (b - taken)
}

// addToParts returns what the parts cannot hold, which is finite.
func addToParts(parts []float64, term float64) (left float64) {
	if !isFinite(term) {
		parts[0] += term
		return 0
	}
	for i := 0; i < len(parts) && term != 0 && isFinite(parts[0]); i++ {
		sum, lost := twoSum(parts[i], term)
		if !isFinite(lost) {
			break
		}
		parts[i], term = sum, lost
	}
	if !isFinite(parts[0]) {
		return 0
	}
	return term
}

// overflows holds what each cell's parts cannot.
type overflows struct {
	sparse[*big.Float]
	scratch big.Float
}

func (o *overflows) reset() { o.sparse = nil }

func (o *overflows) add(cell int32, parts []float64, term float64) {
	if left := addToParts(parts, term); left != 0 {
		o.addExact(cell, o.scratch.SetFloat64(left))
	}
}

func (o *overflows) addExact(cell int32, term *big.Float) {
	held := o.at(cell)
	if *held == nil {
		*held = newExact()
	}
	(*held).Add(*held, term)
}

// merge adds a whole sum, whose overflow may be nil.
func (o *overflows) merge(cell int32, parts, others []float64, overflow *big.Float) {
	for _, term := range others {
		o.add(cell, parts, term)
	}
	if overflow != nil {
		o.addExact(cell, overflow)
	}
}

// total sets dst, which has exactBits, to a finite sum.
func (o *overflows) total(dst *big.Float, cell int32, parts []float64) *big.Float {
	dst.SetFloat64(0)
	if overflow := o.get(cell); overflow != nil {
		dst.Set(overflow)
	}
	for _, part := range parts {
		if part != 0 {
			dst.Add(dst, o.scratch.SetFloat64(part))
		}
	}
	return dst
}

// saveSums gives a column for each part, and then the overflow in hexadecimal, or null.
func saveSums[T any](states []T, o *overflows, cells []int32, partsOf func(*T) []float64) []batch.Column {
	var saved []batch.Column
	for i := range partsOf(new(T)) {
		saved = append(saved, field(states, cells, func(state *T) float64 { return partsOf(state)[i] }))
	}
	column := batch.Column{Type: batch.String}
	for _, cell := range cells {
		appendOverflow(&column, o.get(cell))
	}
	return append(saved, column)
}

func appendOverflow(column *batch.Column, overflow *big.Float) {
	if overflow == nil {
		column.AppendNull()
	} else {
		column.AppendString(overflow.Text('p', 0))
	}
}

// load adds one row of the columns that saveSums gave.
func (o *overflows) load(cell int32, parts []float64, saved []batch.Column, row int32) error {
	for i := range parts {
		o.add(cell, parts, saved[i].Floats[row])
	}
	text := &saved[len(parts)]
	if text.IsNull(int(row)) {
		return nil
	}
	overflow, _, err := newExact().Parse(string(text.Text(int(row))), 0)
	if err != nil || overflow.IsInf() {
		return fmt.Errorf("%.40q is not a sum: %w", text.Text(int(row)), errSavedState)
	}
	o.addExact(cell, overflow)
	return nil
}

// quotient rounds total/count once.
func quotient(total *big.Float, count int64) float64 {
	// A quotient this wide is halfway between two floats only if the true one is.
	wide := new(big.Float).SetPrec(total.MinPrec() + 192)
	rounded, _ := wide.Quo(total, new(big.Float).SetInt64(count)).Float64()
	return rounded
}

// quickQuotient rounds (high+low)/count once, where floats can show that they have.
func quickQuotient(high, low float64, count int64) (rounded float64, sure bool) {
	high, low = twoSum(high, low)
	n := float64(count)
	if size := math.Abs(high); !(size < 0x1p900) || count > 1<<52 || low != 0 && math.Abs(low) < 0x1p-900 {
		return 0, false
	}
	if rounded = high / n; low == 0 {
		return rounded, true
	}
	remainder, lost := twoSum(math.FMA(-rounded, n, high), low)
	step := remainder / n
	if lost == 0 && math.FMA(step, n, -remainder) == 0 {
		return rounded + step, true
	}
	// The step has been rounded twice, so the true one lies between these.
	lower, upper := rounded+float64(step*(1-0x1p-50)), rounded+float64(step*(1+0x1p-50))
	return lower, lower == upper
}
