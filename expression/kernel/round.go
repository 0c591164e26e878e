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
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return value
	}
	return math.Copysign(roundDigits(math.Abs(value), places), value)
}

func roundDigits(size float64, places int) float64 {
	text := strconv.AppendFloat(make([]byte, 0, 32), size, 'e', -1, 64)
	written, power, _ := bytes.Cut(text, []byte("e"))
	exponent, _ := strconv.Atoi(string(power))
	if len(written) > 1 {
		written = append(written[:1], written[2:]...)
	}
	kept := exponent + 1 + places
	switch {
	case kept >= len(written):
		return size
	case kept < 0:
		return 0
	}
	var whole int64
	for _, digit := range written[:kept] {
		whole = 10*whole + int64(digit-'0')
	}
	if written[kept] >= '5' {
		whole++
	}
	text = strconv.AppendInt(append(strconv.AppendInt(text[:0], whole, 10), 'e'), int64(-places), 10)
	rounded, _ := strconv.ParseFloat(string(text), 64)
	return rounded
}
