package format

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"
)

// This file recognises the lines that exports put among the rows.

var (
	// remark matches a database's count of rows, a code fence, what Excel and
	// PowerShell put above a header, and DOS's end of file.
	remark = regexp.MustCompile(`^(\(\d+ rows?( affected)?\)|\d+ rows? (selected\.|in set.*)|` + "```" + `\w*|sep=.|#TYPE [\w.]+|\x1a)$`)
	rule   = regexp.MustCompile(`^[-+|,;:\t ]*--[-+|,;:\t ]*$`)
)

// isLongRule tells a rule from a row whose values are missing, which is written --,--.
func isLongRule(line []byte) bool { return bytes.Contains(line, []byte("---")) && rule.Match(line) }

// isExtra reports whether the record, which may or may not have been stored, is no row.
func (p *csvParser) isExtra(stored bool) (bool, error) {
	first := p.fields[0]
	if stored && !p.allText && !p.lacksTime() && (p.firstTime != nil || !IsTotalLabel(first)) {
		return false, nil
	}
	if line := trimSpace(p.in.unread()[:p.size]); !stored || p.allText && p.width > 1 && startsRule(first) {
		switch {
		case remark.Match(line), p.underHeader && rule.Match(line), p.positions == nil && isLongRule(line):
			return true, nil
		case isLongRule(line):
			return p.endsTable()
		}
	}
	if total, err := p.isTotal(stored); total || err != nil {
		return total, err
	}
	if !stored || p.allText && p.mayStartHeader(first) {
		return p.repeatsHeader(stored)
	}
	return false, nil
}

func startsRule(field []byte) bool { return bytes.HasPrefix(field, []byte("--")) }

func (p *csvParser) mayStartHeader(field []byte) bool {
	return p.width > 1 && slices.ContainsFunc(p.names, func(name string) bool { return name == string(field) })
}

// looksLikeHeader reports whether a record names every column.
func (p *csvParser) looksLikeHeader(r *record) bool {
	wanted := fold(p.columns[0].from)
	if p.names == nil || !slices.ContainsFunc(r.fields, func(field []byte) bool { return fold(string(bytes.TrimLeft(field, `#"`+byteOrderMark))) == wanted }) {
		return false
	}
	names := r.fieldNames()
	names[0] = strings.TrimPrefix(names[0], byteOrderMark)
	_, _, err := findColumns(p.format.fields, names)
	return err == nil
}

// repeatsHeader recognises the header of a file that was joined to another.
func (p *csvParser) repeatsHeader(stored bool) (bool, error) {
	if !p.looksLikeHeader(&p.record) {
		return false, nil
	}
	names := p.fieldNames()
	// Among text, only a line of nothing but the header's names is taken for a header.
	if stored && !slices.Equal(slices.Sorted(slices.Values(names)), slices.Sorted(slices.Values(p.names))) {
		return false, nil
	}
	positions, _, _ := findColumns(p.format.fields, names)
	if first, _, _ := findColumns(p.format.fields, p.names); len(names) != len(p.names) || !slices.Equal(positions, first) {
		// Skipping the line would put the values after it in the wrong columns.
		return false, p.fail(errors.New("this is a second header, with other fields or another order than the first; keep the joined files apart, and list each in paths"))
	}
	if stored {
		p.warn("header", "line %d repeats the header, so it was passed over", p.in.line)
	}
	p.underHeader = true
	return true, nil
}

// cutAtExtra ends a block of nothing but text, which any line would fit, before the first line that may be no row.
func (p *csvParser) cutAtExtra() {
	b := &p.block
	for row := range b.rows {
		if first := b.firstField(row); startsRule(first) || p.mayStartHeader(first) {
			b.rows = row
			return
		}
	}
}

func (b *block) firstField(row int) []byte {
	field := trimSpace(b.text[b.starts[row*b.stride] : b.starts[row*b.stride+1]-1])
	if len(field) > 1 && field[0] == '"' {
		return field[1 : len(field)-1]
	}
	return field
}
