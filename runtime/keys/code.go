package keys

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/tidemark/tidemark/batch"
)

// Code stands for a key in a Table. Equal keys have equal codes. A single number or
// short string fits whole, so that its code settles the match; other keys leave a hash.
// Codes are never stored, unlike the values of Hash.
type Code struct{ low, high uint64 }

const (
	codeBytes = 16
	// The top byte holds a whole string's length, or else one of the marks.
	markShift = 56
	// hashed marks a code that only narrows the search, and unused one that no key has.
	hashed, unused = 0x80 << markShift, 0xff << markShift
)

func (c Code) settles() bool { return c.high < hashed }

// textMasks keeps the first n bytes of a code.
var textMasks = func() (masks [codeBytes]Code) {
	for n := range masks {
		masks[n] = Code{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// seed keeps an input from being made to crowd one place in a table. No result depends on it.
var seed = Code{rand.Uint64(), rand.Uint64()}

// scatter returns the bits that place a code in a table. One round leaves keys that
// count upward in clumps under some seeds.
func (c Code) scatter() uint32 {
	high, low := bits.Mul64(c.low^seed.low, c.high^seed.high)
	high, low = bits.Mul64(high^low, 0x9e3779b97f4a7c15)
	return uint32(high ^ low)
}

// Encode returns the code of each of the first rows of key, reusing dst's memory.
func Encode(dst []Code, key []batch.Column, rows int) []Code {
	dst = slices.Grow(dst[:0], rows)[:rows]
	if rows == 0 {
		return dst
	}
	if len(key) != 1 {
		encodeByHash(dst, key)
		return dst
	}
	switch column := &key[0]; column.Type.Layout() {
	case batch.InBytes:
		encodeText(dst, column)
	case batch.InFloats:
		for row, value := range column.Floats[:rows] {
			dst[row] = Code{low: canonicalBits(value)}
		}
	case batch.InInts:
		for row, value := range column.Ints[:rows] {
			dst[row] = Code{low: uint64(value)}
		}
	case batch.InWides, batch.InItems, batch.InFields:
		encodeByHash(dst, key)
	}
	for row, null := range key[0].Nulls[:min(rows, len(key[0].Nulls))] {
		if null {
			dst[row] = Code{high: codeBytes << markShift}
		}
	}
	return dst
}

func encodeByHash(dst []Code, key []batch.Column) {
	for row := range dst {
		dst[row] = Code{high: hashed}
	}
	for i := range key {
		for row := range dst {
			dst[row].low = chain(dst[row].low, hashValue(&key[i], row))
		}
	}
}

func encodeText(dst []Code, column *batch.Column) {
	text, from := column.Bytes, uint(column.Offsets[0])
	for row, end := range column.Offsets[1:][:len(dst)] {
		if length := uint(end) - from; length < codeBytes && from+codeBytes <= uint(len(text)) {
			dst[row] = shortCode((*[codeBytes]byte)(text[from:from+codeBytes]), length)
		} else {
			dst[row] = textCode(text[from:end])
		}
		from = uint(end)
	}
}

func shortCode(text *[codeBytes]byte, length uint) Code {
	mask := &textMasks[length%codeBytes]
	return Code{binary.LittleEndian.Uint64(text[:8]) & mask.low, binary.LittleEndian.Uint64(text[8:])&mask.high | uint64(length)<<markShift}
}

func textCode(text []byte) Code {
	if len(text) >= codeBytes {
		return Code{xxh3.Hash(text), hashed}
	}
	var padded [codeBytes]byte
	return shortCode(&padded, uint(copy(padded[:], text)))
}
