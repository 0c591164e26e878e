package format

import (
	"errors"
	"math"
	"strconv"
)

// decimalNumber is a number's text in parts.
type decimalNumber struct {
	negative          bool
	integer, fraction []byte
	exponent          int
}

func splitNumber(text []byte) (number decimalNumber, ok bool) {
	text, number.negative = cutSign(text)
	n := countDigits(text)
	number.integer, text = text[:n], text[n:]
	if len(text) > 0 && text[0] == '.' {
		n = 1 + countDigits(text[1:])
		number.fraction, text = text[1:n], text[n:]
	}
	if len(text) > 0 && text[0]|0x20 == 'e' {
		digits, negative := cutSign(text[1:])
		if len(digits) == 0 || countDigits(digits) != len(digits) {
			return number, false
		}
		for _, c := range digits {
			number.exponent = min(number.exponent*10+int(c-'0'), 4*maxRowBytes)
		}
		if text = nil; negative {
			number.exponent = -number.exponent
		}
	}
	return number, len(text) == 0 && len(number.integer)+len(number.fraction) > 0
}

// floor returns the number times ten to the power of shift, rounded down.
func (d decimalNumber) floor(shift int) (value int64, exact, fits bool) {
	const most = 1 << 63
	var size uint64
	exact = true
	places := len(d.integer) + d.exponent + shift
	for _, part := range [2][]byte{d.integer, d.fraction} {
		for _, c := range part {
			switch {
			case places <= 0:
				exact = exact && c == '0'
			case size > most/10:
				return 0, false, false
			default:
				size = size*10 + uint64(c-'0')
				places--
			}
		}
	}
	for ; places > 0 && size > 0; places-- {
		if size > most/10 {
			return 0, false, false
		}
		size *= 10
	}
	if !d.negative {
		return int64(size), exact, size < most
	}
	if !exact {
		size++
	}
	return -int64(size), exact, size <= most
}

func parseInt(text []byte) (int64, error) {
	number, ok := splitNumber(text)
	if !ok {
		return 0, errNotNumber
	}
	value, exact, fits := number.floor(0)
	switch {
	case !fits:
		return 0, errIntRange
	case !exact:
		return 0, errFraction
	}
	return value, nil
}

func parseFloat(text []byte) (float64, error) {
	// ParseFloat alone would take NaN, Inf and hexadecimal.
	if _, ok := splitNumber(text); !ok {
		return 0, errNotNumber
	}
	value, err := strconv.ParseFloat(string(text), 64)
	if err != nil || math.IsInf(value, 0) {
		return 0, errors.New("is too large for a float; correct it, or make the column a string")
	}
	return value, nil
}
