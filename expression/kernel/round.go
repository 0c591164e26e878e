package kernel

import (
	"bytes"
	"math"
	"strconv"
)

// roundTo rounds a number as it is written, in its shortest form, with halves away from
// zero. So 1.005 gives 1.01, though the nearest float to it is a little below.
func roundTo(value, digits float64) float64 {
	if math.IsNaN(digits) {
		return digits
	}
	places := int(max(min(digits, 400), -400))
	if places >= 0 && places <= 22 {
		// The scale is exact, and at this size the product is off by far less than the margin.
		scale := math.Pow10(places)
		scaled := float64(value * scale)
		if rounded := math.Round(scaled); math.Abs(scaled) < 1e12 && math.Abs(scaled-rounded) < 0.499 {
			return rounded / scale
		}
	}
	return roundDigits(value, places, '5')
}

// truncateTo is roundTo, but always toward zero.
func truncateTo(value, digits float64) float64 {
	if digits == 0 {
		return math.Trunc(value)
	}
	return roundDigits(value, int(max(min(digits, 400), -400)), '9'+1)
}

// roundDigits goes away from zero if the first digit that it drops is at least upFrom.
func roundDigits(value float64, places int, upFrom byte) float64 {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return value
	}
	text := strconv.AppendFloat(make([]byte, 0, 32), math.Abs(value), 'e', -1, 64)
	written, power, _ := bytes.Cut(text, []byte("e"))
	exponent, _ := strconv.Atoi(string(power))
	if len(written) > 1 {
		written = append(written[:1], written[2:]...)
	}
	kept := exponent + 1 + places
	switch {
	case kept >= len(written):
		return value
	case kept < 0:
		return math.Copysign(0, value)
	}
	var whole int64
	for _, digit := range written[:kept] {
		whole = 10*whole + int64(digit-'0')
	}
	if written[kept] >= upFrom {
		whole++
	}
	text = strconv.AppendInt(append(strconv.AppendInt(text[:0], whole, 10), 'e'), int64(-places), 10)
	rounded, _ := strconv.ParseFloat(string(text), 64)
	return math.Copysign(rounded, value)
}
