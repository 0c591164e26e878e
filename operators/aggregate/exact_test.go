package aggregate

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/tidemark/tidemark/operator"
)

// exactly works out the sum, the mean and the deviation with fractions.
func exactly(values []*big.Rat) map[string]float64 {
	sum, spread, n := new(big.Rat), new(big.Rat), big.NewRat(int64(len(values)), 1)
	for _, value := range values {
		sum.Add(sum, value)
	}
	mean := new(big.Rat).Quo(sum, n)
	for _, value := range values {
		distance := new(big.Rat).Sub(value, mean)
		spread.Add(spread, distance.Mul(distance, distance))
	}
	variance := new(big.Float).SetPrec(400).SetRat(spread.Quo(spread, big.NewRat(int64(len(values)-1), 1)))
	results := map[string]float64{}
	results["sum(x)"], _ = sum.Float64()
	results["avg(x)"], _ = mean.Float64()
	results["stddev(x)"], _ = variance.Sqrt(variance).Float64()
	return results
}

func TestFloatResultsAreExactAndRoundedOnce(t *testing.T) {
	signed := func(r *rand.Rand, size float64) float64 { return math.Copysign(size, r.Float64()-0.5) }
	for name, draw := range map[string]func(*rand.Rand) float64{
		"prices":        func(r *rand.Rand) float64 { return float64(r.IntN(100_000)) / 100 },
		"nearly equal":  func(r *rand.Rand) float64 { return 1e9 + float64(r.IntN(4))/10 },
		"thirty orders": func(r *rand.Rand) float64 { return signed(r, math.Pow(10, 30*r.Float64()-15)) },
		"any exponent":  func(r *rand.Rand) float64 { return signed(r, math.Ldexp(r.Float64(), r.IntN(2098)-1074)) },
		"near overflow": func(r *rand.Rand) float64 { return signed(r, []float64{math.MaxFloat64, 1e308, 1.5}[r.IntN(3)]) },
		"halfway cases": func(r *rand.Rand) float64 {
			return signed(r, math.Ldexp(1, []int{0, -52, -53, -54, -106, -200}[r.IntN(6)]))
		},
		"near underflow": func(r *rand.Rand) float64 { return signed(r, math.Ldexp(r.Float64(), -1000+r.IntN(60))) },
	} {
		for seed := range uint64(150) {
			random := rand.New(rand.NewPCG(seed, 1))
			values, fractions := make([]float64, 2+random.IntN(1+int(seed)/3)), []*big.Rat{}
			for i := range values {
				values[i] = draw(random)
				fractions = append(fractions, new(big.Rat).SetFloat64(values[i]))
			}
			for text, want := range exactly(fractions) {
				if got := must(scattered(text, floats(values...), seed)).Floats[0]; got != want {
					t.Fatalf("%s, seed %d: %s of %v is %v, want %v", name, seed, text, values, got, want)
				}
			}
		}
	}
}

func TestIntsTooWideForAFloatKeepTheirDigits(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 1))
		values, fractions := make([]int64, 2+random.IntN(9)), []*big.Rat{}
		for i := range values {
			values[i] = 1<<(50+seed%13) + random.Int64N(1000)
			fractions = append(fractions, big.NewRat(values[i], 1))
		}
		for _, text := range []string{"avg(x)", "stddev(x)"} {
			if got, want := must(scattered(text, ints(values...), seed)).Floats[0], exactly(fractions)[text]; got != want {
				t.Fatalf("%s of %v is %v, want %v", text, values, got, want)
			}
		}
	}
}

func TestSumsThatPassTheLargestFloatOnTheWay(t *testing.T) {
	expectInAnyOrder(t, floats(1e308, 1e308, -1e308, 1.5, -1e308), map[string]string{"sum(x)": "1.5", "avg(x)": "0.3"})
	expectInAnyOrder(t, floats(1e308, 1e308), map[string]string{"sum(x)": `"+Inf"`, "avg(x)": "1e+308", "stddev(x)": "0"})
	expectInAnyOrder(t, floats(1e308, 1e308, math.Inf(-1)), map[string]string{"sum(x)": `"-Inf"`})
	expectInAnyOrder(t, floats(math.Inf(1), 1, math.Inf(-1)), map[string]string{"sum(x)": `"NaN"`, "avg(x)": `"NaN"`})
	expectInAnyOrder(t, floats(math.Copysign(0, -1), math.Copysign(0, -1)), map[string]string{"sum(x)": "0", "avg(x)": "0", "stddev(x)": "0"})
}

func BenchmarkFloats(b *testing.B) {
	const length, keys = 4096, 64
	values, cells, rows := make([]float64, length), make([]int32, length), make([]int32, length)
	for i := range values {
		values[i], cells[i], rows[i] = float64(rand.IntN(100_000))/100, int32(i%keys), int32(i)
	}
	for _, text := range []operator.Expression{"sum(x)", "avg(x)", "stddev(x)"} {
		call, in := must(Compile(nil, text, schemaOf(floats()))), &Input{}
		call.Evaluate(in, floats(values...))
		state := call.New()
		state.Grow(keys)
		b.Run(string(text)+"/row", func(b *testing.B) {
			for range b.N/length + 1 {
				if err := state.Add(cells, in, rows); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(string(text)+"/result", func(b *testing.B) {
			for range b.N/keys + 1 {
				must(state.Finish(cells[:keys]))
			}
		})
	}
}
