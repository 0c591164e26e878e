package format

import "math/bits"

// startList has room for a place after every byte of a block, and for vector code to overrun.
type startList [2 * maxBlockBytes]uint16

// findMarksByWord writes, from starts[1] on, the place after each delimiter and control
// character, for length bytes rounded up to 64. It counts starts[0] too.
func findMarksByWord(text *blockText, length int, delimiter byte, starts *startList) (count int, ascii bool) {
	const sevenBits, gatherHighBits = ^uint64(highBits), 0x0002040810204081
	delimiters, next := lowBits*uint64(delimiter), uint(1)
	var all uint64
	marksIn := func(word uint64) uint64 {
		all |= word
		low := word & sevenBits
		unmarked := ((low^delimiters)+sevenBits)&(low+lowBits*(0x80-' ')) | word
		return (^unmarked & highBits) * gatherHighBits >> 56
	}
	for at := 0; at < length; at += 64 {
		span := text[at&inBlock:][:64]
		mask := marksIn(wordAt(span, 0)) | marksIn(wordAt(span, 8))<<8 | marksIn(wordAt(span, 16))<<16 | marksIn(wordAt(span, 24))<<24 |
			marksIn(wordAt(span, 32))<<32 | marksIn(wordAt(span, 40))<<40 | marksIn(wordAt(span, 48))<<48 | marksIn(wordAt(span, 56))<<56
		for ; mask != 0; mask &= mask - 1 {
			starts[next%uint(len(starts))] = uint16(at + 1 + bits.TrailingZeros64(mask))
			next++
		}
	}
	return int(next), all&highBits == 0
}
