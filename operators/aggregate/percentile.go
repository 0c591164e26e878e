package aggregate

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
)

var errTooFrequent = errors.New("the frequencies add up to more than an int holds; divide them all by one number")

// percentiles has fractions from 0 to 1. Unless they are a list, there is just one.
type percentiles struct {
	fractions []float64
	isList    bool
}

func bindPercentile(args []*expression.Program, _ batch.Schema) (Binding, error) {
	wanted, ok := readPercentiles(args[1])
	if !ok {
		return Binding{}, errors.New("needs a fixed number from 0 to 1 after its value, or a list of those; write 0.5 for the median")
	}
	weighted := len(args) > 2
	if weighted && args[2].Type() != batch.Int {
		return Binding{}, fmt.Errorf("needs an int as a frequency, but %s has the type %s; round it with int()", args[2], args[2].Type())
	}
	kind, result := setOf(args[0].Type()), batch.Float
	if wanted.isList {
		result = batch.ListOf(result)
	}
	return Binding{Result: result, New: func() Accumulator {
		return &frequencies{set: newBags(kind), weighted: weighted, summarize: wanted.summarize}
	}}, needNumber(args[0])
}

func readPercentiles(arg *expression.Program) (p percentiles, ok bool) {
	if len(arg.Reads()) > 0 {
		return p, false
	}
	values, _ := arg.Eval(&batch.Batch{Len: 1})
	if p.isList = values.Type.IsList(); p.isList && !values.IsNull(0) {
		values = values.Items.Slice(int(values.Offsets[0]), int(values.Offsets[1]))
	}
	for row := range values.Len() {
		if !isNumber(values.Type) || values.IsNull(row) {
			return p, false
		}
		p.fractions = append(p.fractions, floatAt(&values, int32(row)))
	}
	return p, len(p.fractions) > 0 && slices.Min(p.fractions) >= 0 && slices.Max(p.fractions) <= 1
}

func (p percentiles) summarize(values, counts batch.Column, offsets []uint32) (batch.Column, error) {
	results, ends := batch.Column{Type: batch.Float}, make([]uint32, len(offsets))
	for cell := range len(offsets) - 1 {
		// Each count becomes the place of its value's last copy, counting from 1.
		places := counts.Ints[offsets[cell]:offsets[cell+1]]
		var total int64
		for i, count := range places {
			if count >= math.MaxInt64-total {
				return batch.Column{}, &CellError{cell, errTooFrequent}
			}
			total += count
			places[i] = total
		}
		for i := 0; i < len(p.fractions) && total > 0; i++ {
			results.AppendFloat(interpolate(float64(p.fractions[i]*float64(total-1))+1, func(place float64) float64 {
				at, _ := slices.BinarySearchFunc(places, place, func(last int64, place float64) int { return cmp.Compare(float64(last), place) })
				return floatAt(&values, int32(offsets[cell])+int32(min(at, len(places)-1)))
			}))
		}
		if ends[cell+1] = uint32(results.Len()); total == 0 && !p.isList {
			results.AppendNull()
		}
	}
	if p.isList {
		return listsOf(results, ends), nil
	}
	return results, nil
}

// interpolate rounds where Flink does. The conversions keep products from being fused with their sum.
func interpolate(place float64, valueAt func(place float64) float64) float64 {
	below, above := math.Floor(place), math.Ceil(place)
	low, high := valueAt(below), valueAt(above)
	if below == above || low == high {
		return low
	}
	return float64((above-place)*low) + float64((place-below)*high)
}
