package kernel

import (
	"bytes"
	"math"
	"slices"
	"strconv"
)

func (f *printfField) appendWhole(dst []byte, n int64, bits uint) []byte {
	var buffer [24]byte
	if f.conversion == 'd' {
		return f.appendSigned(dst, n < 0, bytes.TrimPrefix(strconv.AppendInt(buffer[:0], n, 10), []byte("-")))
	}
	base, prefix := 16, "0x"
	if f.conversion == 'o' {
		base, prefix = 8, "0"
	}
	if !f.has('#') {
		prefix = ""
	}
	dst, digits := append(dst, prefix...), strconv.AppendUint(buffer[:0], uint64(n)<<(64-bits)>>(64-bits), base)
	if f.has('0') {
		dst = insertRepeated(dst, len(dst), '0', f.width-len(prefix)-len(digits))
	}
	return append(dst, digits...)
}

// appendSigned lays out a number that has no sign yet.
func (f *printfField) appendSigned(dst []byte, negative bool, number []byte) []byte {
	start, after := len(dst), ""
	switch {
	case negative && f.has('('):
		dst, after = append(dst, '('), ")"
	case negative:
		dst = append(dst, '-')
	case f.has('+'):
		dst = append(dst, '+')
	case f.has(' '):
		dst = append(dst, ' ')
	}
	first, whole := len(dst), len(number)-len(bytes.TrimLeft(number, "0123456789"))
	for i, b := range number {
		if i > 0 && i < whole && (whole-i)%3 == 0 && f.has(',') {
			dst = append(dst, ',')
		}
		dst = append(dst, b)
	}
	if dst = append(dst, after...); f.has('0') && whole > 0 {
		dst = insertRepeated(dst, first, '0', f.width-(len(dst)-start))
	}
	return dst
}

func (f *printfField) appendReal(dst []byte, x float64) []byte {
	switch {
	case math.IsNaN(x):
		return append(dst, "NaN"...)
	case math.IsInf(x, 0):
		return f.appendSigned(dst, x < 0, []byte("Infinity"))
	}
	var buffers [2][40]byte
	digits, point := shortestDigits(buffers[0][:0], math.Abs(x))
	places, scientific, exponent := f.precision, f.conversion == 'e', 0
	if places < 0 {
		places = 6
	}
	switch f.conversion {
	case 'f':
		digits, point = keepDigits(digits, point, point+places)
	case 'e':
		digits, point = keepDigits(digits, point, 1+places)
	default:
		places = max(places, 1)
		digits, point = keepDigits(digits, point, places)
		if scientific = point < -3 || point > places; scientific {
			places--
		} else {
			places -= point
		}
	}
	if scientific {
		exponent, point = point-1, 1
	}
	number := buffers[1][:0]
	for i := min(point-1, 0); i < point+places; i++ {
		if i < 0 || i >= len(digits) {
			number = append(number, '0')
		} else {
			number = append(number, digits[i])
		}
		if i == point-1 && (places > 0 || f.has('#')) {
			number = append(number, '.')
		}
	}
	if scientific {
		sign := byte('+')
		if exponent < 0 {
			sign, exponent = '-', -exponent
		}
		number = strconv.AppendInt(insertRepeated(append(number, 'e', sign), len(number)+2, '0', int(bit(exponent < 10))), int64(exponent), 10)
	}
	return f.appendSigned(dst, math.Signbit(x), number)
}

// shortestDigits also returns how many of them come before the point.
func shortestDigits(dst []byte, x float64) (digits []byte, point int) {
	digits, exponent, _ := bytes.Cut(strconv.AppendFloat(dst, x, 'e', -1, 64), []byte("e"))
	point, _ = strconv.Atoi(string(exponent))
	return slices.DeleteFunc(digits, func(b byte) bool { return b == '.' }), point + 1
}

// keepDigits rounds halves up. Java rounds the digits that it would print, so 0.15 becomes 0.2.
func keepDigits(digits []byte, point, kept int) ([]byte, int) {
	switch {
	case kept >= len(digits):
		return digits, point
	case kept < 0 || digits[kept] < '5':
		return digits[:max(kept, 0)], point
	}
	if rest := bytes.TrimRight(digits[:kept], "9"); len(rest) > 0 {
		rest[len(rest)-1]++
		return rest, point
	}
	return append(digits[:0], '1'), point + 1
}
