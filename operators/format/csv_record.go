package format

import (
	"bytes"
	"errors"
	"fmt"
)

// maxFields keeps the list of a row's fields smaller than the longest row.
const maxFields = 100_000

const quoteRemedy = `close it, and write a quote inside it as "", or set escape: '\' if those are written \", or quote: none if quotes are plain text`

var (
	errUnclosedQuote = errors.New("a quoted field is never closed; " + quoteRemedy)
	errAfterQuote    = errors.New("a quoted field is not closed where it ends; " + quoteRemedy)
	errTooWide       = fmt.Errorf("the row has more than %d fields; check that the input has line ends", maxFields)
)

// record is one row's fields.
type record struct {
	quoting
	fields [][]byte
	// size is its length without the line end.
	size int
	// opened is where splitAsFlink last met a quote that opens a field.
	opened    int
	unescaped []byte
}

// split reads the record at the start of the text, which is all that is left if ended is set.
func (r *record) split(text []byte, ended bool, delimiter string) error {
	r.fields, r.unescaped = r.fields[:0], r.unescaped[:0]
	for at := 0; ; at += len(delimiter) {
		var field []byte
		if at = skipBlanks(text, at, delimiter); at < len(text) && r.isQuote(text[at]) {
			if field, at = r.quoted(text, at+1, delimiter); at < 0 {
				if ended {
					return errUnclosedQuote
				}
				return errStarved
			}
			at = skipBlanks(text, at, delimiter)
		} else {
			field, at = r.bare(text, at, delimiter)
		}
		r.fields, r.size = append(r.fields, field), at
		switch rest := text[at:]; {
		case !ended && len(rest) < len(delimiter) && lineLength(rest) == len(rest):
			return errStarved
		case len(rest) == 0 || isLineEnd(rest[0]):
			return nil
		case !startsWith(rest, delimiter):
			return errAfterQuote
		case len(r.fields) == maxFields:
			return errTooWide
		}
	}
}

func skipBlanks(text []byte, at int, delimiter string) int {
	for at < len(text) && (text[at] == ' ' || text[at] == '\t') && !startsWith(text[at:], delimiter) {
		at++
	}
	return at
}

// bare reads a field that has no quotes around it.
func (r *record) bare(text []byte, start int, delimiter string) (field []byte, end int) {
	escaped, first, escape := false, delimiter[0], r.escape
	for end = start; end < len(text); end++ {
		c := text[end]
		if c == first && startsWith(text[end:], delimiter) || isLineEnd(c) {
			break
		}
		if c == escape && c != 0 {
			end, escaped = end+r.escapedLength(text[end+1:], delimiter), true
		}
	}
	if field = trimSpace(text[start:end]); !escaped {
		return field, end
	}
	if field[len(field)-1] == escape {
		field = text[start:end]
	}
	return r.unescape(field, delimiter, false), end
}

// quoted reads a field from just after its opening quote. The end is -1 if it is not closed.
func (r *record) quoted(text []byte, start int, delimiter string) (field []byte, end int) {
	plain := r.escape == 0
	for end = start; ; end += 2 {
		if end = r.nextQuote(text, end, delimiter); end < 0 {
			return nil, -1
		}
		if end+1 == len(text) || text[end+1] != r.quote {
			break
		}
		plain = false
	}
	if field = text[start:end]; !plain || bytes.IndexByte(field, '\r') >= 0 {
		field = r.unescape(field, delimiter, true)
	}
	return field, end + 1
}

// nextQuote finds one that is not escaped, or returns -1.
func (r *record) nextQuote(text []byte, at int, delimiter string) int {
	if r.escape == 0 {
		if next := bytes.IndexByte(text[at:], r.quote); next >= 0 {
			return at + next
		}
		return -1
	}
	for ; at < len(text); at++ {
		switch text[at] {
		case r.quote:
			return at
		case r.escape:
			at += r.escapedLength(text[at+1:], delimiter)
		}
	}
	return -1
}

// unescape undoes escapes, and doubled quotes within quotes. Line ends become LF.
func (r *record) unescape(field []byte, delimiter string, inQuotes bool) []byte {
	from := len(r.unescaped)
	for i := 0; i < len(field); i++ {
		if r.isEscape(field[i]) && r.escapedLength(field[i+1:], delimiter) > 0 || inQuotes && field[i] == r.quote {
			i++
		}
		c := field[i]
		if c == '\r' {
			if c = '\n'; startsWith(field[i+1:], "\n") {
				i++
			}
		}
		r.unescaped = append(r.unescaped, c)
	}
	return r.unescaped[from:]
}

// filled counts the fields up to the last one that is not empty.
func (r *record) filled() int {
	n := len(r.fields)
	for n > 0 && len(r.fields[n-1]) == 0 {
		n--
	}
	return n
}
