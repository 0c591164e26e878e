package aggregate

import (
	"errors"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/runtime/harness"
)

func TestDecimalTotalsAreExactOrFail(t *testing.T) {
	overflows := 0
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 0))
		precision := []int{5, 18, 19, 38}[seed%4]
		scale := r.IntN(precision + 1)
		rows := harness.RandomRows(r, batch.Schema{{Type: batch.DecimalOf(precision, scale)}}, 10+r.IntN(30))
		sum, values := new(big.Rat), []*big.Rat{}
		for row := range rows.Len {
			if !rows.Columns[0].IsNull(row) {
				values = append(values, rows.Columns[0].Decimal(row).Rat())
				sum.Add(sum, values[len(values)-1])
			}
		}
		mean := new(big.Rat).Quo(sum, big.NewRat(int64(len(values)), 1))
		for text, written := range map[string]string{"sum(x)": sum.FloatString(scale), "avg(x)": mean.FloatString(max(scale, 6))} {
			got, err := scattered(text, rows, seed)
			want, tooLong := batch.ParseDecimal(written)
			if _, failed := errors.AsType[*CellError](err); failed && tooLong != nil {
				overflows++
			} else if err != nil || got.Decimal(0) != want {
				t.Fatalf("seed %d: %s is %v, %v; want %s", seed, text, got, err, written)
			}
		}
		if got, want := must(scattered("stddev(x)", rows, seed)).Floats[0], exactly(values)["stddev(x)"]; got != want {
			t.Fatalf("seed %d: stddev is %v, want %v", seed, got, want)
		}
	}
	if overflows == 0 {
		t.Error("no total overflowed")
	}
}

func TestAggregatesTakeValuesOfAnyType(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		rows := harness.RandomRows(r, harness.RandomSchema(r, 1, 3), 15)
		values := &rows.Columns[0]
		var present []int
		var written []string
		for row := range rows.Len {
			if rows.Times = append(rows.Times, int64(row)); !values.IsNull(row) {
				present, written = append(present, row), append(written, string(values.AppendJSON(nil, row)))
			}
		}
		slices.SortFunc(present, func(a, b int) int { return batch.Compare(values, a, values, b) })
		highest := string(values.AppendJSON(nil, present[len(present)-1]))
		for text, want := range map[string]string{
			"min(x)": string(values.AppendJSON(nil, present[0])), "max(x)": highest, "max_by(x, x)": highest,
			"first(x)": written[0], "collect(x)": "[" + strings.Join(written, ",") + "]",
			"count_distinct(x)": big.NewInt(int64(len(slices.Compact(slices.Sorted(slices.Values(written)))))).String(),
		} {
			if got := must(scattered(text, rows, seed)); string(got.AppendJSON(nil, 0)) != want {
				t.Fatalf("seed %d: %s of %v is %s, want %s", seed, text, values.Type, got.AppendJSON(nil, 0), want)
			}
		}
	}
}
