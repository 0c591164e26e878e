package format1

import (
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/batch"
)

func functionOf(call string) string {
	name, _, _ := strings.Cut(call, "(")
	return name
}

// stateWidth is how many columns an aggregate saved.
func stateWidth(call string, input batch.Schema) int {
	switch functionOf(call) {
	case "count_distinct":
		return 2
	case "sum", "avg":
		return 3
	case "stddev", "collect":
		return 4
	case "first", "last", "min_by", "max_by":
		return len(input) + 2
	default:
		return 1
	}
}

// upgradeState turns an aggregate's saved columns into those that its accumulator loads.
// serials reserves numbers for collected values.
func upgradeState(call string, saved []batch.Column, before, now batch.Schema, serials func(int) int64) []batch.Column {
	switch functionOf(call) {
	case "count_distinct":
		return upgradeBag(saved, nil)
	case "collect":
		return upgradeBag(saved, serials)
	case "sum", "avg":
		if saved[1].Type == batch.Float {
			return upgradeFloatSum(saved)
		}
	case "stddev":
		return upgradeDeviation(saved)
	case "first", "last", "min_by", "max_by":
		return upgradeWinner(saved, before, now)
	}
	return saved
}

// A bag was a list for each column of its items, and then one of their counts.
func upgradeBag(saved []batch.Column, serials func(int) int64) []batch.Column {
	items, counts := saved[:len(saved)-1], &saved[len(saved)-1]
	bags, serial := batch.Column{Type: batch.Bytes}, batch.Column{Type: batch.Int, Ints: []int64{0}}
	var text []byte
	for row := range counts.Len() {
		text = text[:0]
		for at, count := range counts.List(row).Ints {
			if serials == nil {
				count = 1
			}
			for range count {
				for i := range items {
					text = items[i].Items.AppendSortable(text, int(items[i].Offsets[row])+at)
				}
				if serials != nil {
					serial.Ints[0] = serials(1)
					text = serial.AppendSortable(text, 0)
				}
			}
		}
		bags.AppendText(text)
	}
	return []batch.Column{bags}
}

func zeroFloats(rows int) batch.Column {
	return batch.Column{Type: batch.Float, Floats: make([]float64, rows)}
}

func allNull(t batch.Type, rows int) batch.Column {
	column := batch.Column{Type: t}
	for range rows {
		column.AppendNull()
	}
	return column
}

func isFinite(value float64) bool { return !math.IsNaN(value) && !math.IsInf(value, 0) }

// A float sum was its count and two parts.
func upgradeFloatSum(saved []batch.Column) []batch.Column {
	rows := saved[0].Len()
	low := zeroFloats(rows)
	for row, high := range saved[1].Floats {
		if isFinite(high) {
			low.Floats[row] = saved[2].Floats[row]
		}
	}
	return []batch.Column{saved[0], saved[1], low, zeroFloats(rows), allNull(batch.String, rows)}
}

// A deviation was the count, one of the values, the mean's distance from that, and
// the sum of squared distances from the mean.
func upgradeDeviation(saved []batch.Column) []batch.Column {
	exact := func() *big.Float { return new(big.Float).SetPrec(big.MaxPrec) }
	rows := saved[0].Len()
	first, none := zeroFloats(rows), zeroFloats(rows)
	sums, squares := batch.Column{Type: batch.String}, batch.Column{Type: batch.String}
	for row, count := range saved[0].Ints {
		origin, distance, spread := saved[1].Floats[row], saved[2].Floats[row], saved[3].Floats[row]
		if !isFinite(origin) || !isFinite(distance) || !isFinite(spread) {
			first.Floats[row], origin, distance, spread = math.NaN(), 0, 0, 0
		}
		mean := exact().Add(big.NewFloat(origin), big.NewFloat(distance))
		sum := exact().Mul(mean, exact().SetInt64(count))
		sums.AppendString(sum.Text('p', 0))
		squares.AppendString(sum.Add(sum.Mul(sum, mean), big.NewFloat(spread)).Text('p', 0))
	}
	return []batch.Column{saved[0], first, none, none, sums, none, none, none, none, squares}
}

// A winner was its rank, the input's columns and its value. It had no time or position, and still has none.
func upgradeWinner(saved []batch.Column, before, now batch.Schema) []batch.Column {
	rows, upgraded := saved[0].Len(), []batch.Column{saved[0]}
	for _, field := range now {
		if at := slices.Index(before, field); at >= 0 {
			upgraded = append(upgraded, saved[1+at])
		} else {
			upgraded = append(upgraded, allNull(field.Type, rows))
		}
	}
	return append(upgraded, saved[len(saved)-1], allNull(batch.Timestamp, rows), allNull(batch.String, rows), allNull(batch.Int, rows))
}
