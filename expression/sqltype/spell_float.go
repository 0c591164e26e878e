package sqltype

import (
	"bytes"
	"math"
	"math/big"
	"strconv"
)

// AppendDouble writes a DOUBLE as Flink does on Java 17: 1.0, 0.001, 1.0E7, NaN or -Infinity.
func AppendDouble(dst []byte, value float64) []byte { return appendReal(dst, value, binary64) }

// AppendFloat is AppendDouble for a FLOAT, which needs fewer digits.
func AppendFloat(dst []byte, value float64) []byte {
	return appendReal(dst, float64(float32(value)), binary32)
}

type floatFormat struct{ bits, significand, leastExponent int }

var binary64, binary32 = floatFormat{64, 53, -1074}, floatFormat{32, 24, -149}

func appendReal(dst []byte, value float64, format floatFormat) []byte {
	if math.IsNaN(value) {
		return append(dst, "NaN"...)
	}
	if math.Signbit(value) {
		dst, value = append(dst, '-'), -value
	}
	switch {
	case math.IsInf(value, 0):
		return append(dst, "Infinity"...)
	case value < 1e7 && value == math.Trunc(value):
		return append(strconv.AppendInt(dst, int64(value), 10), ".0"...)
	case value < 1e7 && value >= 1e-3:
		return strconv.AppendFloat(dst, value, 'f', -1, format.bits)
	}
	var buffer [32]byte
	digits, exponent := format.digits(buffer[:0], value)
	if digits = bytes.TrimRight(digits, "0"); len(digits) == 1 {
		digits = append(digits, '0')
	}
	dst = append(append(dst, digits[0], '.'), digits[1:]...)
	return strconv.AppendInt(append(dst, 'E'), int64(exponent), 10)
}

// digits returns a positive number's digits, and the power of ten of the first. Before version 19,
// Java gives more than the fewest digits for whole numbers, powers of two and a few others.
func (f floatFormat) digits(dst []byte, value float64) (digits []byte, exponent int) {
	fraction, power := math.Frexp(value)
	switch step := power - f.significand; {
	case value < 1<<63 && value == math.Trunc(value):
		whole, unit := uint64(value), uint64(1)
		for ; step > 2 && unit*10 <= 1<<(step-2); unit *= 10 {
			exponent++
		}
		digits = strconv.AppendUint(dst, (whole+unit/2)/unit, 10)
		return digits, exponent + len(digits) - 1
	case value >= 1<<63, fraction == 0.5, step < f.leastExponent:
		return digitsWithin(dst, value, max(step, f.leastExponent), fraction == 0.5)
	}
	return splitExponent(strconv.AppendFloat(dst, value, 'e', -1, f.bits))
}

func splitExponent(text []byte) (digits []byte, exponent int) {
	digits, after, _ := bytes.Cut(text, []byte("e"))
	exponent, _ = strconv.Atoi(string(after))
	if len(digits) > 1 {
		digits = append(digits[:1], digits[2:]...)
	}
	return digits, exponent
}

// digitsWithin returns the fewest digits, but at least two, that lie strictly within half a step
// of 2^step from the value, or within a quarter.
func digitsWithin(dst []byte, value float64, step int, quarter bool) (digits []byte, exponent int) {
	margin := big.NewFloat(0.5)
	if quarter {
		margin.SetFloat64(0.25)
	}
	limit, _ := margin.SetMantExp(margin, step).Rat(nil)
	exact, gap := new(big.Rat).SetFloat64(value), new(big.Rat)
	for places := 1; ; places++ {
		text := strconv.AppendFloat(dst, value, 'e', places, 64)
		gap.SetString(string(text))
		if gap.Abs(gap.Sub(gap, exact)).Cmp(limit) < 0 {
			return splitExponent(text)
		}
	}
}
