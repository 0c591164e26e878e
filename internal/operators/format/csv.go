package format

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

var (
	errUnclosedQuote = errors.New(`a quoted field is never closed; close it, and write a quote inside it as ""`)
	errAfterQuote    = errors.New(`a quoted field is not closed where it ends; close it, and write a quote inside it as ""`)
)

type csvParser struct {
	*Decoder
	record
	// positions holds each column's field, and is nil until the rows start.
	positions []int
	// byField holds each field's column, or nil. It is nil if the fast path cannot be used.
	byField []*column
	names   []string
	search  headerSearch
	block   block
}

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

func (p *csvParser) step() error {
	if p.byField != nil && p.readBlock() || p.in.skipByteOrderMark() {
		return nil
	}
	if p.positions == nil {
		return p.begin()
	}
	return p.readRow(p.delimiter)
}

func (p *csvParser) readRow(delimiter byte) error {
	switch err := p.split(&p.in, delimiter); {
	case errors.Is(err, errStarved):
		return err
	case err != nil:
		return p.rejectLine(err)
	}
	if p.filled() > 0 {
		if cause := p.store(); cause == nil {
			p.commit(p.in.line, 1)
		} else if p.repeatsHeader() {
			p.abandon(1)
		} else if err := p.reject(p.in.unread()[:p.size], cause); err != nil {
			return err
		}
	}
	p.in.advanceLine(p.size)
	return nil
}

func (p *csvParser) store() error {
	if err := p.checkWidth(); err != nil {
		return err
	}
	for i := range p.columns {
		c, position := &p.columns[i], i
		if p.format.header {
			position = p.positions[i]
		}
		if err := p.setCell(c, p.rows, p.fields[position]); err != nil {
			if !p.format.header && fold(string(p.fields[position])) == fold(c.Name) {
				return fmt.Errorf("column %q holds its own name, so this line is a header; remove header: false", c.Name)
			}
			return err
		}
	}
	return nil
}

func (p *csvParser) checkWidth() error {
	count, width := len(p.fields), max(p.width, len(p.columns))
	whose := "the first row"
	switch {
	case p.format.header:
		whose, width = "the header", p.width
	case count == len(p.columns) || p.width == 0 && count > width:
		return nil
	case width == len(p.columns):
		whose = "the schema"
	}
	switch {
	case count < width:
		return fmt.Errorf("the row has %s but %s has %d; give every field, even if empty, and check the delimiter", counted(count, "field"), whose, width)
	case p.filled() > width:
		return fmt.Errorf("the row has %d fields but %s has %d; put quotes around a value that holds a %q", p.filled(), whose, width, p.delimiter)
	}
	return nil
}

// repeatsHeader recognises the header of a file that was joined to another.
func (p *csvParser) repeatsHeader() bool {
	return slices.EqualFunc(p.fields[:p.filled()], p.names, func(field []byte, name string) bool { return string(toUTF8(field)) == name })
}

func (p *csvParser) overlong() error {
	cause := errOverlong("check for a quote that is never closed")
	if p.format.header && p.positions == nil {
		return p.fail(cause)
	}
	return p.rejectLine(cause)
}

func (p *csvParser) finish() error { return p.search.failure }
