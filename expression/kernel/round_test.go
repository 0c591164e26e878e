package kernel

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestRoundGoesByTheNumberAsWritten(t *testing.T) {
	for _, c := range [][3]float64{
		{1.005, 2, 1.01}, {1.255, 2, 1.26}, {2.675, 2, 2.68}, {-8.345, 2, -8.35}, {1.0049999999999997, 2, 1}, {9.995, 2, 10},
		{1250, -2, 1300}, {49, -2, 0}, {50, -2, 100}, {5, -2, 0}, {0.5, 0, 1}, {1.5e-30, 30, 2e-30}, {1e300, 2, 1e300}, {1.25, 1e9, 1.25},
		{math.Inf(-1), 2, math.Inf(-1)}, {123456789012.345, 2, 123456789012.35},
	} {
		if got := roundTo(c[0], c[1]); got != c[2] {
			t.Errorf("round(%v, %v) = %v, want %v", c[0], c[1], got, c[2])
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		value, places := float64(random.Int64N(1<<random.IntN(53))*5)/math.Pow10(random.IntN(10)), random.IntN(9)
		written, _ := new(big.Rat).SetString(strconv.FormatFloat(value, 'f', -1, 64))
		if want, _ := strconv.ParseFloat(written.FloatString(places), 64); roundTo(value, float64(places)) != want {
			t.Fatalf("round(%v, %d) = %v, want %v", value, places, roundTo(value, float64(places)), want)
		}
	}
}
