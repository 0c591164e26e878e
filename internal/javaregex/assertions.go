package javaregex

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// assertion is a test of a place in the text.
type assertion uint8

const (
	textStart assertion = iota
	textEnd
	lineStart
	lineEnd
	// lastLineEnd is the end of the text, or the place before a line break that ends it.
	lastLineEnd
	wordEdge
	noWordEdge
)

func (a assertion) holds(text string, at int) bool {
	before, after := text[:at], text[at:]
	withinCRLF := at > 0 && text[at-1] == '\r' && strings.HasPrefix(after, "\n")
	switch a {
	case textStart:
		return at == 0
	case textEnd:
		return after == ""
	case lineStart:
		last, _ := utf8.DecodeLastRuneInString(before)
		return after != "" && (at == 0 || lineEnds.has(last) && !withinCRLF)
	case lineEnd, lastLineEnd:
		next, width := utf8.DecodeRuneInString(after)
		return after == "" || (a == lineEnd || width == len(after) || after == "\r\n") && lineEnds.has(next) && !withinCRLF
	default:
		_, width := utf8.DecodeRuneInString(after)
		return (endsInWord(before) != (width > 0 && endsInWord(text[:at+width]))) == (a == wordEdge)
	}
}

// mostMarks bounds the search for the letter that a mark is on. Unicode's stream-safe text has no more in a row.
const mostMarks = 30

// endsInWord takes the letters and digits of every script, unlike \w.
func endsInWord(text string) bool {
	for marks := range mostMarks + 1 {
		last, width := utf8.DecodeLastRuneInString(text)
		if last < utf8.RuneSelf || !unicode.Is(unicode.Mn, last) {
			return unicode.IsLetter(last) || unicode.IsDigit(last) || last == '_' && marks == 0
		}
		text = text[:len(text)-width]
	}
	return false
}
