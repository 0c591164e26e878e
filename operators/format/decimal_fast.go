package format

import (
	"math/bits"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/decimal"
)

// scaling turns the digits of a number that is written with some count of decimals into
// those of a narrow decimal. It takes digits below the limit.
type scaling struct{ factor, limit uint64 }

// scalings is indexed by the count of decimals. Those that a type cannot hold have the limit 0.
type scalings [8]scaling

func scalingsOf(t batch.Type) *scalings {
	s := new(scalings)
	for decimals := 0; decimals <= min(t.Scale(), len(s)-1); decimals++ {
		missing := t.Scale() - decimals
		s[decimals] = scaling{decimal.Pow10(missing).Low, decimal.Pow10(t.Precision() - missing).Low}
	}
	return s
}

// setShortDecimal carries on from setShortNumber, which has read the digits before text[at].
func (c *column) setShortDecimal(row int, text []byte, at int, sign int64, size uint64, digits int) int {
	var decimals int
	if text[at] == '.' {
		var fraction uint64
		if fraction, decimals = leadingDigits(wordAt(text, at+1)); decimals == 0 || decimals == 8 || digits+decimals > 18 {
			return -1
		}
		size, at = size*powersOfTen[decimals&7]+fraction, at+1+decimals
	}
	by := &c.scalings[decimals&7]
	if size >= by.limit {
		return -1
	}
	c.Ints[row] = sign * int64(size*by.factor)
	return at
}

// fillDecimals reads an optional minus and up to 16 digits and point, or no point unless points is set.
func (b *block) fillDecimals(values []int64, field cells, scalings *scalings, points bool) int {
	text, starts, stride, at := b.text, field.starts, field.stride, 0
	for row := range values {
		from, sign := uint(starts[at]), int64(1)
		if text[from&inBlock] == '-' {
			from, sign = from+1, -1
		}
		length := uint(starts[at+1]) - 1 - from
		var high uint64
		if length-1 >= 8 {
			if high = text.digits(from, length-8); length-1 >= 16 || maskAboveNine(high) != 0 {
				return row
			}
			high, from, length = joinDigits(high)*1e7, from+length-8, 8
		}
		word, by := text.digits(from, length), &scalings[0]
		if mask := maskAboveNine(word); mask == 0 {
			high *= 10
		} else {
			point := uint(bits.TrailingZeros64(mask)) & 56
			if mask&(mask-1) != 0 || byte(word>>point) != '.'^'0' || length == 1 || !points {
				return row
			}
			before := uint64(1)<<point - 1
			word, by = word&before<<8|word&(^before<<8), &scalings[7-point/8]
		}
		size := high + joinDigits(word)
		if size >= by.limit {
			return row
		}
		values[row], at = sign*int64(size*by.factor), at+stride
	}
	return len(values)
}

// fillAtScale is fillDecimals for up to 8 characters with all the decimals of a scale from 1 to 7, as money is written.
func (b *block) fillAtScale(values []int64, field cells, scale int, limit uint64) int {
	text, starts, stride, at := b.text, field.starts, field.stride, 0
	point := uint(7-scale) * 8 & 63
	// Adding bounds sets a byte's high bit unless it is a digit, or the point in its place.
	pointed, bounds, before := uint64('.'^'0')<<point, lowBits*(0x80-10)+uint64(9)<<point, uint64(1)<<point-1
	for row := range values {
		from, sign := uint(starts[at]), int64(1)
		if text[from&inBlock] == '-' {
			from, sign = from+1, -1
		}
		length := uint(starts[at+1]) - 1 - from
		word := text.digits(from, length) ^ pointed
		size := joinDigits(word + word&before*0xff)
		if length-1 >= 8 || (word+bounds|word)&highBits != 0 || size >= limit {
			return row
		}
		values[row], at = sign*int64(size), at+stride
	}
	return len(values)
}
