package decimal

import (
	"math/big"
)

// Decimal is the number Unscaled × 10^-Scale. Its scale is from 0 to MaxDigits.
//
// A method that takes a scale returns the exact result at that scale, with halves rounded
// away from zero, and reports whether that has at most MaxDigits.
type Decimal struct {
	Unscaled Int128
	Scale    int
}

// largestStep is the highest power of ten that 64 bits hold.
const largestStep = 19

// Rescale gives the number with another scale. A negative one rounds to tens, hundreds and so on.
func (a Decimal) Rescale(scale int) (unscaled Int128, fits bool) {
	switch dropped := a.Scale - scale; {
	case dropped <= 0 && dropped >= -MaxDigits:
		unscaled, fits = a.Unscaled.Mul(powersOfTen[-dropped])
		return unscaled, fits && unscaled.Fits(MaxDigits)
	case dropped > 0 && dropped <= largestStep:
		unscaled = roundedQuotient(a.Unscaled, powersOfTen[dropped].Low)
		return unscaled, unscaled.Fits(MaxDigits)
	}
	return Quotient(a.Unscaled.Big(), big.NewInt(1), scale-a.Scale)
}

// Truncate drops the digits beyond a scale from 0 to its own, and reports whether all were zeros.
func (a Decimal) Truncate(scale int) (unscaled Int128, exact bool) {
	unscaled, exact = a.Unscaled.Abs(), true
	for dropped := a.Scale - scale; dropped > 0; dropped -= largestStep {
		var remainder uint64
		unscaled, remainder = unscaled.divide(powersOfTen[min(dropped, largestStep)].Low)
		exact = exact && remainder == 0
	}
	if a.Unscaled.High < 0 {
		unscaled = unscaled.Neg()
	}
	return unscaled, exact
}

func roundedQuotient(dividend Int128, divisor uint64) Int128 {
	quotient, remainder := dividend.Abs().divide(divisor)
	if remainder >= divisor-remainder {
		quotient, _ = quotient.Add(FromInt64(1))
	}
	if dividend.High < 0 {
		return quotient.Neg()
	}
	return quotient
}

// Quotient returns dividend/divisor × 10^shift, rounded as a Decimal's methods do.
func Quotient(dividend, divisor *big.Int, shift int) (unscaled Int128, fits bool) {
	if shift >= 0 {
		dividend = shifted(dividend, shift)
	} else {
		divisor = shifted(divisor, -shift)
	}
	quotient, remainder := new(big.Int).QuoRem(dividend, divisor, new(big.Int))
	if remainder.Lsh(remainder, 1).CmpAbs(divisor) >= 0 {
		quotient.Add(quotient, big.NewInt(int64(dividend.Sign()*divisor.Sign())))
	}
	return FromBig(quotient)
}

func shifted(n *big.Int, digits int) *big.Int {
	power := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(digits)), nil)
	return power.Mul(power, n)
}

// align gives both numbers at the higher of their scales, if 128 bits hold them.
func align(a, b Decimal) (x, y Int128, scale int, fit bool) {
	if a.Scale == b.Scale {
		return a.Unscaled, b.Unscaled, a.Scale, true
	}
	scale = max(a.Scale, b.Scale)
	x, xFits := a.Unscaled.Mul(powersOfTen[scale-a.Scale])
	y, yFits := b.Unscaled.Mul(powersOfTen[scale-b.Scale])
	return x, y, scale, xFits && yFits
}

func (a Decimal) bigAt(scale int) *big.Int { return shifted(a.Unscaled.Big(), scale-a.Scale) }

// Compare orders two numbers, whatever their scales.
func (a Decimal) Compare(b Decimal) int {
	x, y, scale, fit := align(a, b)
	if fit {
		return x.Compare(y)
	}
	return a.bigAt(scale).Cmp(b.bigAt(scale))
}

// Neg returns -a.
func (a Decimal) Neg() Decimal { return Decimal{a.Unscaled.Neg(), a.Scale} }

// Add gives a+b.
func (a Decimal) Add(b Decimal, scale int) (unscaled Int128, fits bool) {
	x, y, common, fit := align(a, b)
	if sum, fits := x.Add(y); fit && fits {
		return Decimal{sum, common}.Rescale(scale)
	}
	sum := a.bigAt(common)
	return Quotient(sum.Add(sum, b.bigAt(common)), big.NewInt(1), scale-common)
}

// Mul gives a×b.
func (a Decimal) Mul(b Decimal, scale int) (unscaled Int128, fits bool) {
	if product, fits := a.Unscaled.Mul(b.Unscaled); fits {
		return Decimal{product, a.Scale + b.Scale}.Rescale(scale)
	}
	product := a.Unscaled.Big()
	return Quotient(product.Mul(product, b.Unscaled.Big()), big.NewInt(1), scale-a.Scale-b.Scale)
}

// Quo gives a/b, for a b that is not zero.
func (a Decimal) Quo(b Decimal, scale int) (unscaled Int128, fits bool) {
	shift := scale - a.Scale + b.Scale
	if divisor := b.Unscaled.Abs(); divisor.High == 0 && shift >= 0 && shift <= MaxDigits {
		if dividend, fits := a.Unscaled.Mul(powersOfTen[shift]); fits {
			if unscaled = roundedQuotient(dividend, divisor.Low); b.Unscaled.High < 0 {
				unscaled = unscaled.Neg()
			}
			return unscaled, unscaled.Fits(MaxDigits)
		}
	}
	return Quotient(a.Unscaled.Big(), b.Unscaled.Big(), shift)
}

// Rem gives the remainder of a/b, with a's sign, for a b that is not zero.
func (a Decimal) Rem(b Decimal, scale int) (unscaled Int128, fits bool) {
	x, y, common, fit := align(a, b)
	if divisor := y.Abs(); fit && divisor.High == 0 {
		_, left := x.Abs().divide(divisor.Low)
		if remainder := (Int128{Low: left}); x.High < 0 {
			return Decimal{remainder.Neg(), common}.Rescale(scale)
		}
		return Decimal{Int128{Low: left}, common}.Rescale(scale)
	}
	remainder := a.bigAt(common)
	return Quotient(remainder.Rem(remainder, b.bigAt(common)), big.NewInt(1), scale-common)
}

// Rat returns the number as a fraction.
func (a Decimal) Rat() *big.Rat {
	return new(big.Rat).SetFrac(a.Unscaled.Big(), powersOfTen[a.Scale].Big())
}

// Float64 returns the nearest float.
func (a Decimal) Float64() float64 {
	// Both sides of this division are exact.
	if n, fits := a.Unscaled.Int64(); fits && n > -1<<53 && n < 1<<53 && a.Scale <= largestStep {
		return float64(n) / float64(powersOfTen[a.Scale].Low)
	}
	nearest, _ := a.Rat().Float64()
	return nearest
}
