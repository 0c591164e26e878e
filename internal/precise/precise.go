// Package precise has powers and logarithms that are all but always the float nearest to the truth, as Java's
// are. Those of package math are often the next float, so that its Log10(1000) is under 3.
package precise

import "math"

// pair is the sum of a float and a far smaller one, which has about 32 digits.
type pair struct{ high, low float64 }

var (
	ln2       = pair{math.Ln2, math.Ln2 - 0x1.62e42fefa39efp-1}
	log10OfE  = pair{math.Log10E, math.Log10E - 0x1.bcb7b1526e50ep-2}
	rootsOf2  = makeRoots()
	lnOfARoot = pair{ln2.high / steps, ln2.low / steps}
)

// steps is how many roots of two there are between 1 and 2.
const steps = 64

func exactSum(a, b float64) pair {
	sum := a + b
	fromB := sum - a
	return pair{sum, (a - (sum - fromB)) + (b - fromB)}
}

func (a pair) plus(b pair) pair {
	sum := exactSum(a.high, b.high)
	return exactSum(sum.high, sum.low+a.low+b.low)
}

func (a pair) times(b pair) pair {
	product := float64(a.high * b.high)
	return exactSum(product, math.FMA(a.high, b.low, math.FMA(a.low, b.high, math.FMA(a.high, b.high, -product))))
}

func makeRoots() (roots [steps]pair) {
	for i := range roots {
		x, term := lnOfARoot.times(pair{high: float64(i)}), pair{high: 1}
		for n := 1.0; n < 30; n++ {
			roots[i] = roots[i].plus(term)
			term = term.times(x).times(pair{1 / n, math.FMA(-1/n, n, 1) / n})
		}
	}
	return roots
}

// exp gives e^x as a fraction and a power of two.
func exp(x pair) (fraction pair, power int) {
	n := math.Round(x.high / lnOfARoot.high)
	rest := x.plus(lnOfARoot.times(pair{high: -n}))
	r, series := rest.high, 0.0
	for _, factor := range [...]float64{1.0 / 5040, 1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 0.5} {
		series = math.FMA(series, r, factor)
	}
	root := rootsOf2[int(n)&(steps-1)]
	rest = rest.plus(pair{high: float64(r * math.FMA(r, series, rest.low))})
	return root.plus(root.times(rest)), (int(n) - int(n)&(steps-1)) / steps
}

// log corrects math.Log by one step of Newton's method.
func log(x float64) pair {
	mantissa, exponent := math.Frexp(x)
	guess := math.Log(x)
	if exponent < -1000 {
		// math.Log is wrong for the smallest floats on some processors.
		guess = math.Log(mantissa) + float64(exponent)*math.Ln2
	}
	inverse, power := exp(pair{high: -guess})
	return pair{high: guess}.plus(inverse.times(pair{high: math.Ldexp(mantissa, exponent+power)}).plus(pair{high: -1}))
}

// farthest is beyond the logarithm of any float.
const farthest = 800

func isOrdinary(x float64) bool { return x > 0 && x <= math.MaxFloat64 }

func rounded(fraction pair, power int) float64 { return math.Ldexp(fraction.high, power) }

// Exp returns e^x.
func Exp(x float64) float64 {
	if math.Abs(x) < farthest {
		return rounded(exp(pair{high: x}))
	}
	return math.Exp(x)
}

// Log returns the natural logarithm.
func Log(x float64) float64 {
	if isOrdinary(x) {
		return log(x).high
	}
	return math.Log(x)
}

// Log10 returns the logarithm to base 10.
func Log10(x float64) float64 {
	if isOrdinary(x) {
		return log(x).times(log10OfE).high
	}
	return math.Log(x)
}

// Pow returns x^y, with the special cases of math.Pow.
func Pow(x, y float64) float64 {
	switch {
	case y == 2:
		return x * x
	case !isOrdinary(math.Abs(x)) || x < 0 && y != math.Trunc(y):
		return math.Pow(x, y)
	}
	power := log(math.Abs(x)).times(pair{high: y})
	switch {
	case !(math.Abs(power.high) < farthest):
		return math.Pow(x, y)
	case x < 0 && math.Abs(math.Mod(y, 2)) == 1:
		return -rounded(exp(power))
	}
	return rounded(exp(power))
}
