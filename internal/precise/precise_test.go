package precise

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"
)

func bigExp(x float64) *big.Float {
	sum, term := new(big.Float).SetPrec(256), new(big.Float).SetPrec(256).SetInt64(1)
	for n := 1.0; n < 120; n++ {
		sum.Add(sum, term)
		term.Quo(term.Mul(term, big.NewFloat(x)), big.NewFloat(n))
	}
	return sum
}

func TestResultsAreTheNearestFloats(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		x, n := 20*random.Float64()-10, random.IntN(40)
		if want, _ := bigExp(x).Float64(); Exp(x) != want {
			t.Errorf("Exp(%v) is %v, want %v", x, Exp(x), want)
		}
		power := new(big.Float).SetPrec(4096).SetInt64(1)
		for range n {
			power.Mul(power, big.NewFloat(x))
		}
		if want, _ := power.Float64(); Pow(x, float64(n)) != want {
			t.Errorf("Pow(%v, %d) is %v, want %v", x, n, Pow(x, float64(n)), want)
		}
		miss := func(log float64) *big.Float {
			gap := bigExp(log)
			return gap.Abs(gap.Sub(gap, big.NewFloat(math.Abs(x))))
		}
		if log := Log(math.Abs(x)); miss(log).Cmp(miss(math.Nextafter(log, 99))) > 0 || miss(log).Cmp(miss(math.Nextafter(log, -99))) > 0 {
			t.Errorf("a neighbour of %v is nearer to Log(%v)", log, math.Abs(x))
		}
	}
}

func TestPowersOfTenAreExact(t *testing.T) {
	for n := -300; n <= 300; n++ {
		// 10^23 is halfway between two floats.
		if power, _ := strconv.ParseFloat("1e"+strconv.Itoa(n), 64); Log10(power) != float64(n) || Pow(10, float64(n)) != power && n != 23 {
			t.Errorf("Log10(%v) is %v, and Pow(10, %d) is %v", power, Log10(power), n, Pow(10, float64(n)))
		}
	}
}

func TestSpecialCasesAreThoseOfPackageMath(t *testing.T) {
	values := []float64{0, math.Copysign(0, -1), 1, -1, 3, -3, 0.5, -0.5, 1e308, -1e308, 5e-300, 799, -799, math.Inf(1), math.Inf(-1), math.NaN()}
	check := func(name string, x, y, got, want float64) {
		if math.Float64bits(got) != math.Float64bits(want) && !(math.IsNaN(got) && math.IsNaN(want)) && !(math.Abs(got/want-1) < 1e-12) {
			t.Errorf("%s of %v and %v is %v, want %v", name, x, y, got, want)
		}
	}
	for _, x := range values {
		check("Exp", x, 0, Exp(x), math.Exp(x))
		check("Log", x, 0, Log(x), math.Log(x))
		for _, y := range values {
			check("Pow", x, y, Pow(x, y), math.Pow(x, y))
		}
	}
}
