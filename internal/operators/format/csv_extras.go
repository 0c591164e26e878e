package format

import (
	"bytes"
	"errors"
	"regexp"
	"slices"

	"github.com/tidemark/tidemark/batch"
)

// This file recognises the lines that exports put among the rows.

var (
	// decoration matches a database's count of rows, a rule under a header, a code
	// fence, what Excel and PowerShell put above a header, and DOS's end of file.
	decoration = regexp.MustCompile(`^(\(\d+ rows?( affected)?\)|\d+ rows? (selected\.|in set.*)|[-+|,;:\t ]*--[-+|,;:\t ]*|` + "```" + `\w*|sep=.|#TYPE [\w.]+|\x1a)$`)
	totalLabel = regexp.MustCompile(`(?i)^((grand |sub-? ?)?(totals?|totale|totaal|sum|summe|gesamt|gesamtergebnis|summa|итого|合计|合計)|.+ total):?$`)
)

// IsTotalLabel reports whether text is what spreadsheets write at the start of a row of totals.
func IsTotalLabel(text []byte) bool {
	if len(text) == 0 || len(text) > 80 || isDigit(text[len(text)-1]) {
		return false
	}
	return totalLabel.Match(text)
}

// skipsExtra reports whether the record, which may or may not have been stored, is no row.
func (p *csvParser) skipsExtra(stored bool) (bool, error) {
	if stored && !p.allText && !p.lacksTime() {
		return false, nil
	}
	first := p.fields[0]
	switch {
	case (!stored || p.allText && p.width > 1 && isRule(first)) && decoration.Match(trimSpace(p.in.unread()[:p.size])):
		return true, nil
	case p.isTotal():
		p.warn("totals", "line %d has the label %s and no time, so it was skipped as a row of totals; if it is a row, give it a time", p.in.line, quote(p.label()))
		return true, nil
	case !stored || p.allText && p.mayStartHeader(first):
		return p.repeatsHeader(stored)
	}
	return false, nil
}

func isRule(field []byte) bool { return bytes.HasPrefix(field, []byte("--")) }

func (p *csvParser) mayStartHeader(field []byte) bool {
	return p.width > 1 && slices.ContainsFunc(p.names, func(name string) bool { return name == string(field) })
}

// lacksTime reports whether the row just stored has a null in the schema's first timestamp.
func (p *csvParser) lacksTime() bool { return p.firstTime != nil && p.firstTime.IsNull(p.rows) }

func (r *record) label() []byte {
	for _, field := range r.fields {
		if len(field) > 0 {
			return field
		}
	}
	return nil
}

// isTotal recognises a labelled row that has nothing in the schema's columns of text and time.
func (p *csvParser) isTotal() bool {
	if p.firstTime == nil || p.positions == nil {
		return false
	}
	label := p.label()
	for i, position := range p.positions {
		if columnType := p.columns[i].field.Type; position < len(p.fields) && (columnType == batch.String || columnType == batch.Timestamp) {
			if field := p.fields[position]; len(field) > 0 && !bytes.Equal(field, label) {
				return false
			}
		}
	}
	return IsTotalLabel(label)
}

// repeatsHeader recognises the header of a file that was joined to another.
func (p *csvParser) repeatsHeader(stored bool) (bool, error) {
	wanted := fold(p.columns[0].from)
	if p.names == nil || !slices.ContainsFunc(p.fields, func(field []byte) bool { return fold(string(toUTF8(bytes.TrimPrefix(field, []byte("#"))))) == wanted }) {
		return false, nil
	}
	names := p.fieldNames()
	positions, _, err := p.findColumns(names)
	// Among text, only a line of nothing but the header's names is taken for a header.
	if err != nil || stored && !slices.Equal(slices.Sorted(slices.Values(names)), slices.Sorted(slices.Values(p.names))) {
		return false, nil //nolint:nilerr // It is no header, so it is a row.
	}
	if len(names) != p.width || !slices.Equal(positions, p.positions) {
		// Skipping the line would put the values after it in the wrong columns.
		return false, p.fail(errors.New("this is a second header, with other fields or another order than the first; keep the joined files apart, and list each in paths"))
	}
	if stored {
		p.warn("header", "line %d repeats the header, so it was skipped", p.in.line)
	}
	return true, nil
}

// cutAtExtra ends a block of nothing but text, which any line would fit, before the first line that may be no row.
func (p *csvParser) cutAtExtra() {
	b := &p.block
	for row := range b.rows {
		if first := b.firstField(row); isRule(first) || p.mayStartHeader(first) {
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

// noteLastRow remembers how the latest row starts, if no missing time could show it to be totals.
func (p *csvParser) noteLastRow(first []byte) {
	if p.firstTime == nil {
		p.lastLabel = append(p.lastLabel[:0], first[:min(len(first), 100)]...)
	}
}

func (p *csvParser) warnOfTotals() {
	if IsTotalLabel(p.lastLabel) {
		p.warn("totals", "the last row starts with %s, and was read like the others; if it holds totals, remove it or filter it out", quote(p.lastLabel))
	}
}
