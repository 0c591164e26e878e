// Package decimal does exact arithmetic on numbers of up to 38 digits. A number is a
// 128-bit integer and a scale, which says how many of its digits follow the point.
package decimal

import (
	"cmp"
	"math/big"
	"math/bits"
)

// MaxDigits is the most that a number may have, before and after its point together.
const MaxDigits = 38

// Int128 is a signed integer in two's complement.
type Int128 struct {
	Low  uint64
	High int64
}

// FromInt64 widens an integer.
func FromInt64(n int64) Int128 { return Int128{uint64(n), n >> 63} }

// Int64 narrows an integer, if it fits.
func (a Int128) Int64() (n int64, fits bool) { return int64(a.Low), a.High == int64(a.Low)>>63 }

// Sign returns -1, 0 or 1.
func (a Int128) Sign() int { return a.Compare(Int128{}) }

// Compare orders two integers.
func (a Int128) Compare(b Int128) int {
	if a.High != b.High {
		return cmp.Compare(a.High, b.High)
	}
	return cmp.Compare(a.Low, b.Low)
}

// Neg returns -a.
func (a Int128) Neg() Int128 {
	low, borrow := bits.Sub64(0, a.Low, 0)
	return Int128{low, -a.High - int64(borrow)}
}

// Abs returns a without its sign.
func (a Int128) Abs() Int128 {
	if a.High < 0 {
		return a.Neg()
	}
	return a
}

// Add returns a+b, which has wrapped around unless it fits.
func (a Int128) Add(b Int128) (sum Int128, fits bool) {
	low, carry := bits.Add64(a.Low, b.Low, 0)
	high := a.High + b.High + int64(carry)
	return Int128{low, high}, (a.High^high)&(b.High^high) >= 0
}

// Mul returns a×b, if it fits.
func (a Int128) Mul(b Int128) (product Int128, fits bool) {
	x, y := a.Abs(), b.Abs()
	if x.High != 0 {
		x, y = y, x
	}
	carry, low := bits.Mul64(x.Low, y.Low)
	over, high := bits.Mul64(x.Low, uint64(y.High))
	high, last := bits.Add64(high, carry, 0)
	if product = (Int128{low, int64(high)}); a.High^b.High < 0 {
		product = product.Neg()
	}
	return product, x.High == 0 && over == 0 && last == 0 && int64(high) >= 0
}

// divide takes an integer that is not negative.
func (a Int128) divide(by uint64) (quotient Int128, remainder uint64) {
	low, remainder := bits.Div64(uint64(a.High)%by, a.Low, by)
	return Int128{low, int64(uint64(a.High) / by)}, remainder
}

var powersOfTen = func() (powers [MaxDigits + 1]Int128) {
	powers[0] = FromInt64(1)
	for n := 1; n < len(powers); n++ {
		powers[n], _ = powers[n-1].Mul(FromInt64(10))
	}
	return powers
}()

// Pow10 returns ten to a power from 0 to MaxDigits.
func Pow10(n int) Int128 { return powersOfTen[n] }

// Fits reports whether the integer has at most this many digits.
func (a Int128) Fits(digits int) bool {
	size := a.Abs()
	return size.High >= 0 && size.Compare(powersOfTen[digits]) < 0
}

// Big returns the integer in new memory.
func (a Int128) Big() *big.Int {
	n := big.NewInt(a.High)
	return n.Lsh(n, 64).Add(n, new(big.Int).SetUint64(a.Low))
}

// FromBig narrows an integer, if it has at most MaxDigits.
func FromBig(n *big.Int) (narrowed Int128, fits bool) {
	if n.BitLen() > 127 {
		return Int128{}, false
	}
	size := new(big.Int).Abs(n)
	narrowed.Low = new(big.Int).And(size, lowBits).Uint64()
	if narrowed.High = size.Rsh(size, 64).Int64(); n.Sign() < 0 {
		narrowed = narrowed.Neg()
	}
	return narrowed, narrowed.Fits(MaxDigits)
}

var lowBits = new(big.Int).SetUint64(1<<64 - 1)
