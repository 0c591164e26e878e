package format

import (
	"bytes"
	"math/bits"
	"unicode"
)

// A block grows while it is read to its end, so that little work is lost when it is not.
const minBlockBytes, maxBlockBytes = 128, 8 << 10

// blockText has a fixed size so that an index masked with inBlock needs no bounds check.
type blockText [padding]byte

const inBlock = maxBlockBytes - 1

func (t *blockText) word(at uint) uint64 { return wordAt(t[:], int(at&inBlock)) }

// block is a stretch of CSV with the places at which its fields start.
type block struct {
	text *blockText
	size int
	// Field f of row r starts at starts[r*stride+f], and ends a byte before the next start.
	starts       []uint16
	stride, rows int
	// tidy is set if the text is ASCII, and has no quotes but those that inner leaves out.
	ascii, tidy bool
	// If quoted is set, field f's cells within their quotes are at inner[innerAt[f]:], unless that is -1.
	quoted  bool
	inner   []uint16
	innerAt []int
}

// findStarts lists 0 and the place after each delimiter and control character.
func (b *block) findStarts(length int, delimiter byte) {
	if b.starts == nil {
		b.starts = make([]uint16, 2*maxBlockBytes)
	}
	text, starts := b.text, (*startList)(b.starts[:cap(b.starts)])
	count, ascii := findMarks(text, length, delimiter, starts)
	for int(starts[count-1]) > length {
		count--
	}
	b.starts, b.ascii, b.quoted = starts[:count], ascii, false
	b.tidy = b.ascii && bytes.IndexByte(text[:length], '"') < 0
}

// findRows counts the leading rows that have all their fields on one line and
// cannot be blank. It reports whether it ran out of text.
func (b *block) findRows(width, most int, delimiter byte) bool {
	text, starts := b.text, b.starts
	stride, lineEnd := width, uint16(1)
	if len(starts) > width && text[starts[width]-1] == '\r' {
		stride, lineEnd = width+1, 2
	}
	rows, available := 0, (len(starts)-1)/stride
	for start, next := uint16(0), stride; rows < min(most, available); rows, next = rows+1, next+stride {
		end, first := starts[next], text[start&inBlock]
		if text[(end-1)&inBlock] != '\n' || lineEnd == 2 && text[(end-2)&inBlock] != '\r' ||
			first == delimiter || first-'#' >= 0x80-'#' && b.mayBeBlank(start, delimiter) {
			break
		}
		start = end
	}
	// The rows' other marks must all be delimiters, which one count can show.
	for rows > 0 && bytes.Count(text[:starts[rows*stride]], []byte{delimiter}) != rows*(width-1) {
		rows /= 2
	}
	b.rows, b.stride = rows, stride
	return rows == available
}

func (b *block) mayBeBlank(start uint16, delimiter byte) bool {
	if second := b.text[start+1]; b.text[start] == '"' && second-'#' < 0x80-'#' && second != delimiter {
		return false
	}
	text := bytes.TrimPrefix(b.text[start:start+5], []byte{'"'})
	return text[0] == '"' || text[0] == delimiter || bytes.HasPrefix(text, []byte(byteOrderMark)) ||
		len(bytes.TrimLeftFunc(text, unicode.IsSpace)) < len(text)
}

// The fill methods store a field of each row for as long as it is in its commonest
// form, and return how many they stored.

func (b *block) fillText(c *column, firstRow, count int, field cells) int {
	text, starts, stride, size := b.text, field.starts, field.stride, uint(c.Offsets[firstRow])
	c.reserveText(int(size) + int(b.starts[b.rows*b.stride]-starts[0]) + shortText)
	offsets, stored, at := c.Offsets[firstRow+1:][:count], c.Bytes, 0
	for row := range offsets {
		from, to := uint(starts[at]), uint(starts[at+1])-1
		length := to - from
		if text[from&inBlock] == ' ' || text[(to-1)&inBlock] == ' ' || length == 0 {
			return row
		}
		if length <= shortText {
			*(*[shortText]byte)(stored[size : size+shortText]) = [shortText]byte(text[from&inBlock:])
		} else {
			copy(stored[size:], text[from:to])
		}
		size, at = size+length, at+stride
		offsets[row] = uint32(size)
	}
	return count
}

// digits returns the 1 to 8 characters at a place as digit values at the end of a word.
func (t *blockText) digits(at, length uint) uint64 {
	return (t.word(at) ^ lowBits*'0') << ((64 - 8*length) & 63)
}

// fillWhole reads up to 16 digits below a limit, and multiplies them by scale.
func (b *block) fillWhole(values []int64, field cells, scale int64, limit uint64) int {
	text, starts, stride, at := b.text, field.starts, field.stride, 0
	for row := range values {
		from := uint(starts[at])
		length := uint(starts[at+1]) - 1 - from
		var value, invalid uint64
		switch {
		case length-1 < 8:
			low := text.digits(from, length)
			value, invalid = joinDigits(low), maskAboveNine(low)
		case length-1 < 16:
			high, low := text.digits(from, length-8), text.digits(from+length-8, 8)
			value, invalid = joinDigits(high)*1e8+joinDigits(low), maskAboveNine(high)|maskAboveNine(low)
		default:
			return row
		}
		if invalid != 0 || value >= limit {
			return row
		}
		values[row], at = int64(value)*scale, at+stride
	}
	return len(values)
}

// floatDivisors is indexed by the count of decimals, plus 8 for a negative number.
var floatDivisors = [16]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, -1, -1e1, -1e2, -1e3, -1e4, -1e5, -1e6, -1e7}

// fillFloats reads an optional minus and up to 8 digits and point, or no point unless points is set.
func (b *block) fillFloats(values []float64, field cells, points bool) int {
	text, starts, stride, at := b.text, field.starts, field.stride, 0
	for row := range values {
		from := uint(starts[at])
		var minus, decimals uint
		if text[from&inBlock] == '-' {
			minus = 1
		}
		length := uint(starts[at+1]) - 1 - from - minus
		if length-1 >= 8 {
			return row
		}
		word := text.digits(from+minus, length)
		if mask := maskAboveNine(word); mask != 0 {
			point := uint(bits.TrailingZeros64(mask)) & 56
			if mask&(mask-1) != 0 || byte(word>>point) != '.'^'0' || length == 1 || !points {
				return row
			}
			before := uint64(1)<<point - 1
			word, decimals = word&before<<8|word&(^before<<8), 7-point/8
		}
		values[row], at = float64(int64(joinDigits(word)))/floatDivisors[(decimals+8*minus)&15], at+stride
	}
	return len(values)
}
