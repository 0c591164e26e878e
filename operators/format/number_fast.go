package format

import "github.com/tidemark/tidemark/eventtime"

var powersOfTen = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

func maskAboveNine(word uint64) uint64 { return ((word + lowBits*(0x80-10)) | word) & highBits }

func maskNotDigit(word uint64) uint64 { return maskAboveNine(word ^ lowBits*'0') }

// joinDigits returns the number whose eight digits are the bytes of a word. Each
// step joins neighbouring groups: into twos, fours, then all eight.
func joinDigits(word uint64) uint64 {
	word = (word * (10<<8 + 1) >> 8) & 0x00ff00ff00ff00ff
	word = (word * (100<<16 + 1) >> 16) & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32
}

// leadingDigits returns the value and count of the digits at the start of a word.
// The value means nothing if there are none.
func leadingDigits(word uint64) (uint64, int) {
	word ^= lowBits * '0'
	n := firstMatch(maskAboveNine(word))
	return joinDigits(word << (-8 * n & 63)), n
}

// setShortNumber stores the number at text[at:] if it is in the commonest form,
// an optional minus and up to 16 digits, with a point among them for a float or a decimal. It
// returns where it stopped, or -1. The text is padded, and the caller must check
// that the field ends there.
func (c *column) setShortNumber(row int, text []byte, at int) int {
	var minus int
	if text[at] == '-' {
		minus = 1
	}
	at += minus
	size, digits := leadingDigits(wordAt(text, at))
	switch digits {
	case 0:
		return -1
	case 8:
		if rest, more := leadingDigits(wordAt(text, at+8)); more > 0 {
			size, digits = size*powersOfTen[more&15]+rest, digits+more
		}
	}
	at += digits
	sign := int64(1 - 2*minus)
	switch c.kind {
	case kindInt:
		if size > uint64(c.greatest) {
			return -1
		}
		c.Ints[row] = sign * int64(size)
	case kindUnix:
		unit := &unitScales[c.unit&3]
		micros := sign * int64(size) * unit.micros
		if size >= unit.limit || micros < eventtime.Earliest {
			return -1
		}
		c.Ints[row] = micros
	case kindFloat:
		var decimals int
		if text[at] == '.' {
			var fraction uint64
			if fraction, decimals = leadingDigits(wordAt(text, at+1)); decimals == 0 {
				return -1
			}
			size, at = size*powersOfTen[decimals&15]+fraction, at+1+decimals
		}
		if digits+decimals > 15 {
			return -1
		}
		// Both operands are exact, so the quotient is rounded correctly.
		c.Floats[row] = float64(int64(size)) / float64(sign*int64(powersOfTen[decimals&15]))
		if c.narrow && narrowAll(c.Floats[row:row+1]) == 0 {
			return -1
		}
	default:
		if c.kind == kindDecimal {
			return c.setShortDecimal(row, text, at, sign, size, digits)
		}
		return -1
	}
	return at
}
