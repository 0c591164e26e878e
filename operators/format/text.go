package format

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"unicode/utf8"
)

// Scanners look at eight bytes at once. A mask has the high bit of a byte set
// if that byte matches, and is exact only up to its first match.
const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

func wordAt(text []byte, at int) uint64 { return binary.LittleEndian.Uint64(text[at : at+8]) }

func maskEqual(word uint64, c byte) uint64 {
	word ^= lowBits * uint64(c)
	return (word - lowBits) &^ word & highBits
}

// maskUnusual matches control characters and all that is not ASCII.
func maskUnusual(word uint64) uint64 { return ((word - lowBits*' ') | word) & highBits }

// firstMatch returns the position of a mask's first match, or 8.
func firstMatch(mask uint64) int { return bits.TrailingZeros64(mask) >> 3 }

func isDigit(c byte) bool   { return c-'0' < 10 }
func isLetter(c byte) bool  { return (c|0x20)-'a' < 26 }
func isLineEnd(c byte) bool { return c == '\n' || c == '\r' }

func leadingLetters(text []byte) []byte {
	n := 0
	for n < len(text) && isLetter(text[n]) {
		n++
	}
	return text[:n]
}

// lineLength returns the length of the first line, without its end.
func lineLength(text []byte) int {
	at := 0
	for ; at+8 <= len(text); at += 8 {
		word := wordAt(text, at)
		if mask := maskEqual(word, '\n') | maskEqual(word, '\r'); mask != 0 {
			return at + firstMatch(mask)
		}
	}
	for at < len(text) && !isLineEnd(text[at]) {
		at++
	}
	return at
}

func trimSpace(text []byte) []byte {
	if n := len(text); n > 0 && text[0]-'!' < 94 && text[n-1]-'!' < 94 {
		return text
	}
	return bytes.TrimSpace(text)
}

// quote shows a value in a message.
func quote(text []byte) string {
	const most = 80
	if utf8.RuneCount(text) > most {
		return fmt.Sprintf("%.*q...", most, text)
	}
	return fmt.Sprintf("%q", text)
}

// startOf returns about the first KiB of a long row, in whole characters.
func startOf(row []byte) []byte {
	end := min(len(row), 1<<10)
	for back := 1; back < utf8.UTFMax && end < len(row) && !utf8.RuneStart(row[end]); back++ {
		end--
	}
	return row[:end]
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
