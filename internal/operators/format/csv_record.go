package format

import (
	"bytes"
	"errors"
	"fmt"
)

// maxFields keeps the list of a row's fields smaller than the longest row.
const maxFields = 100_000

var (
	errUnclosedQuote = errors.New(`a quoted field is never closed; close it, and write a quote inside it as ""`)
	errAfterQuote    = errors.New(`a quoted field is not closed where it ends; close it, and write a quote inside it as ""`)
	errTooWide       = fmt.Errorf("the row has more than %d fields; check that the input has line ends", maxFields)
)

// record is one row's fields.
type record struct {
	fields [][]byte
	// size is its length without the line end.
	size      int
	unescaped []byte
}

// split reads the record at the start of the unread text.
func (r *record) split(in *input, delimiter byte) error {
	text := in.unread()
	r.fields, r.unescaped = r.fields[:0], r.unescaped[:0]
	for at := 0; ; at++ {
		var field []byte
		if at = skipBlanks(text, at, delimiter); at < len(text) && text[at] == '"' {
			var closed bool
			if field, at, closed = r.unquote(text, at+1); !closed {
				if in.ended {
					return errUnclosedQuote
				}
				return errStarved
			}
			at = skipBlanks(text, at, delimiter)
		} else {
			start := at
			for at < len(text) && text[at] != delimiter && !isLineEnd(text[at]) {
				at++
			}
			field = trimSpace(text[start:at])
		}
		r.fields, r.size = append(r.fields, field), at
		switch {
		case at == len(text) && !in.ended:
			return errStarved
		case at == len(text) || isLineEnd(text[at]):
			return nil
		case text[at] != delimiter:
			return errAfterQuote
		case len(r.fields) == maxFields:
			return errTooWide
		}
	}
}

func skipBlanks(text []byte, at int, delimiter byte) int {
	for at < len(text) && (text[at] == ' ' || text[at] == '\t') && text[at] != delimiter {
		at++
	}
	return at
}

// unquote reads a field from just after its opening quote. Its line ends become LF.
func (r *record) unquote(text []byte, start int) (field []byte, end int, closed bool) {
	doubled := false
	for end = start; ; end += 2 {
		next := bytes.IndexByte(text[end:], '"')
		if next < 0 {
			return nil, 0, false
		}
		if end += next; end+1 == len(text) || text[end+1] != '"' {
			break
		}
		doubled = true
	}
	field = text[start:end]
	if !doubled && bytes.IndexByte(field, '\r') < 0 {
		return field, end + 1, true
	}
	from := len(r.unescaped)
	for i := 0; i < len(field); i++ {
		c := field[i]
		if c == '"' || c == '\r' && i+1 < len(field) && field[i+1] == '\n' {
			i++
		}
		if c == '\r' {
			c = '\n'
		}
		r.unescaped = append(r.unescaped, c)
	}
	return r.unescaped[from:], end + 1, true
}

// filled counts the fields up to the last one that is not empty.
func (r *record) filled() int {
	n := len(r.fields)
	for n > 0 && len(r.fields[n-1]) == 0 {
		n--
	}
	return n
}
