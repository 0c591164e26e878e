package aggregate

import (
	"math"
	"math/big"
	"slices"

	"github.com/tidemark/tidemark/batch"
)

// migrator is an Accumulator that saved other columns in storage format 1, and fewer.
type migrator interface {
	format1() []batch.Type
	fromFormat1(saved []batch.Column) []batch.Column
}

// Migrate returns saved columns as Load takes them. Those of format 1 are known by
// their number, and any others are returned as they are.
func Migrate(calls []*Call, saved []batch.Column) []batch.Column {
	states, widths, total := NewStates(calls), make([]int, len(calls)), 0
	for i, state := range states {
		widths[i] = len(state.Save(nil))
		if old, changed := state.(migrator); changed {
			widths[i] = len(old.format1())
		}
		total += widths[i]
	}
	if total != len(saved) {
		return saved
	}
	var migrated []batch.Column
	rest := saved
	for i, state := range states {
		own := rest[:widths[i]:widths[i]]
		if old, changed := state.(migrator); changed {
			if !slices.EqualFunc(own, old.format1(), func(column batch.Column, t batch.Type) bool { return column.Type == t }) {
				return saved
			}
			own = old.fromFormat1(own)
		}
		migrated, rest = append(migrated, own...), rest[widths[i]:]
	}
	return migrated
}

func zeros(t batch.Type, rows int) batch.Column {
	if t == batch.Float {
		return batch.Column{Type: t, Floats: make([]float64, rows)}
	}
	return batch.Column{Type: t, Ints: make([]int64, rows)}
}

func nullTexts(rows int) batch.Column {
	return batch.Column{Type: batch.String, Offsets: make([]uint32, rows+1), Nulls: slices.Repeat([]bool{true}, rows)}
}

// A float sum was its count and two parts.
func (*floatSums) format1() []batch.Type { return []batch.Type{batch.Int, batch.Float, batch.Float} }

func (*floatSums) fromFormat1(saved []batch.Column) []batch.Column {
	rows := saved[0].Len()
	low := zeros(batch.Float, rows)
	for row, high := range saved[1].Floats {
		if isFinite(high) {
			low.Floats[row] = saved[2].Floats[row]
		}
	}
	return []batch.Column{saved[0], saved[1], low, zeros(batch.Float, rows), nullTexts(rows)}
}

// A deviation was the count, one of the values, the mean's distance from that, and
// the sum of squared distances from the mean.
func (*deviations) format1() []batch.Type {
	return []batch.Type{batch.Int, batch.Float, batch.Float, batch.Float}
}

func (*deviations) fromFormat1(saved []batch.Column) []batch.Column {
	rows := saved[0].Len()
	first, none := zeros(batch.Float, rows), zeros(batch.Float, rows)
	sums, squares := batch.Column{Type: batch.String}, batch.Column{Type: batch.String}
	for row, count := range saved[0].Ints {
		origin, distance, spread := saved[1].Floats[row], saved[2].Floats[row], saved[3].Floats[row]
		if !isFinite(origin) || !isFinite(distance) || !isFinite(spread) {
			first.Floats[row], origin, distance, spread = math.NaN(), 0, 0, 0
		}
		mean := newExact().Add(big.NewFloat(origin), big.NewFloat(distance))
		sum := newExact().Mul(mean, newExact().SetInt64(count))
		appendOverflow(&sums, sum)
		appendOverflow(&squares, sum.Add(sum.Mul(sum, mean), big.NewFloat(spread)))
	}
	return []batch.Column{saved[0], first, none, none, sums, none, none, none, none, squares}
}

// A winner had no time or position, and still has none.
func (w *winners) format1() []batch.Type {
	types := make([]batch.Type, len(w.kept.Columns))
	for i, column := range w.kept.Columns {
		types[i] = column.Type
	}
	return types
}

func (w *winners) fromFormat1(saved []batch.Column) []batch.Column {
	if !w.byPosition {
		return saved
	}
	rows := saved[0].Len()
	return append(saved, zeros(batch.Timestamp, rows), nullTexts(rows), zeros(batch.Int, rows))
}
