package aggregate

import (
	"math"
	"math/big"
	"slices"

	"github.com/tidemark/tidemark/batch"
)

// moments holds the exact sums of the values and of their squares. Being exact, they
// lose no digits to a large part that the values have in common.
type moments struct {
	count   int64
	sum     [3]float64
	squares [4]float64
}

type deviations struct {
	flat[moments]
	sums, squares overflows
	spread
	// scale is a decimal's, whose digits are summed as a whole number.
	scale  int
	result batch.Type
}

func (d *deviations) Reset() {
	d.flat.Reset()
	d.sums.reset()
	d.squares.reset()
}

func (d *deviations) Add(cells []int32, in *Input, rows []int32) error {
	values := &in.Args[0]
	for i, row := range rows {
		if values.IsNull(int(row)) {
			continue
		}
		cell, m := cells[i], &d.cells[cells[i]]
		value, exact := digitsAt(values, row)
		switch m.count++; {
		case !isFinite(value):
			m.sum[0] = math.NaN()
		case !exact && values.Type == batch.Int:
			d.addWide(cell, newExact().SetInt64(values.Ints[row]))
		case !exact:
			d.addWide(cell, newExact().SetInt(values.Decimal(int(row)).Unscaled.Big()))
		case math.Abs(value) > 0x1p500 || math.Abs(value) < 0x1p-450 && value != 0:
			d.addWide(cell, newExact().SetFloat64(value))
		default:
			// The conversion keeps the product from being fused with a later addition.
			square := float64(value * value)
			d.sums.add(cell, m.sum[:], value)
			d.squares.add(cell, m.squares[:], square)
			d.squares.add(cell, m.squares[1:], math.FMA(value, value, -square))
		}
	}
	return nil
}

// digitsAt gives a float as it is, and any other number without its point.
func digitsAt(values *batch.Column, row int32) (value float64, exact bool) {
	if values.Type == batch.Float {
		return values.Floats[row], true
	}
	whole, fits := int64(0), true
	if values.Type.Layout() == batch.InWides {
		whole, fits = values.Wides[row].Int64()
	} else {
		whole = values.Ints[row]
	}
	return float64(whole), fits && whole > -1<<53 && whole < 1<<53
}

// addWide takes a value whose square two floats cannot hold.
func (d *deviations) addWide(cell int32, value *big.Float) {
	d.sums.addExact(cell, value)
	d.squares.addExact(cell, value.Mul(value, value))
}

func (d *deviations) Combine(cells []int32, from Accumulator, fromCells []int32) {
	others := from.(*deviations)
	for i, fromCell := range fromCells {
		m, other := &d.cells[cells[i]], &others.cells[fromCell]
		m.count += other.count
		d.sums.merge(cells[i], m.sum[:], other.sum[:], others.sums.get(fromCell))
		d.squares.merge(cells[i], m.squares[:], other.squares[:], others.squares.get(fromCell))
	}
}

// Save gives the count, the sum, and the sum of squares.
func (d *deviations) Save(cells []int32) []batch.Column {
	return slices.Concat(
		[]batch.Column{field(d.cells, cells, func(m *moments) int64 { return m.count })},
		saveSums(d.cells, &d.sums, cells, func(m *moments) []float64 { return m.sum[:] }),
		saveSums(d.cells, &d.squares, cells, func(m *moments) []float64 { return m.squares[:] }),
	)
}

func (d *deviations) Load(cells []int32, saved []batch.Column, rows []int32) error {
	for i, row := range rows {
		m := &d.cells[cells[i]]
		m.count += saved[0].Ints[row]
		if err := d.sums.load(cells[i], m.sum[:], saved[1:], row); err != nil {
			return err
		}
		if err := d.squares.load(cells[i], m.squares[:], saved[2+len(m.sum):], row); err != nil {
			return err
		}
	}
	return nil
}
