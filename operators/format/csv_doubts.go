package format

import (
	"bytes"
	"fmt"
	"slices"
)

// This file deals with records that can be read in two ways.

// tryFields reports whether fields would make a good row, and returns what they would teach of the decimal mark.
func (p *csvParser) tryFields(fields [][]byte, positions []int) (_ marksSeen, good bool) {
	trial, converter := newBuilder(p.format.fields), newConverter(p.format)
	converter.marksSeen = p.marksSeen
	trial.start(1)
	for i, position := range positions {
		if position >= len(fields) || converter.setCell(&trial.columns[i], 0, fields[position]) != nil {
			return marksSeen{}, false
		}
	}
	return converter.marksSeen, true
}

// startsWithRowName reports whether the first row has a field in front that the header leaves out, as R writes
// tables. A delimiter in a value gives one field too many as well, so it takes two more signs.
func (p *csvParser) startsWithRowName() bool {
	if !p.underHeader || p.rowNames || p.headerFields != p.width || len(p.fields) != p.width+1 {
		return false
	}
	if _, good := p.tryFields(p.fields[1:], p.positions); !good {
		return false
	}
	_, fitsAsItIs := p.tryFields(p.fields, p.positions)
	name, quoted := p.fields[0], p.quotedHeader && p.isQuote(p.in.unread()[0])
	numbered := string(name) == "1" || quoted && len(name) > 0 && countDigits(name) == len(name)
	if fitsAsItIs {
		return quoted && numbered && p.filled() > p.width
	}
	return quoted || numbered
}

func (p *csvParser) skipRowNames() {
	for i := range p.positions {
		p.positions[i]++
	}
	p.rowNames, p.headerFields = true, p.headerFields+1
	p.bind(p.delimiter, p.width+1)
}

// checkForSwallowedRows notices two stray quotes, which make one field of the rows between them.
func (p *csvParser) checkForSwallowedRows() error {
	text := p.in.unread()[:p.size]
	if len(p.fields) < 2 || lineLength(text) == len(text) || p.format.quoteIsGiven || p.escape != 0 {
		return nil
	}
	lines, line := bytes.FieldsFunc(text, func(r rune) bool { return r == '\r' || r == '\n' }), record{}
	if len(lines) < 2 || slices.ContainsFunc(lines, func(text []byte) bool { return bytes.Count(text, []byte(p.separator)) != len(p.fields)-1 }) {
		return nil
	}
	// Any text fits a string, so only a value of another type shows that a line is a row.
	shown := true
	for _, text := range lines {
		if line.split(text, true, p.separator) != nil {
			return nil //nolint:nilerr // The line is no row.
		}
		if _, good := p.tryFields(line.fields, p.positions); !good {
			return nil
		}
		typed := false
		for i, position := range p.positions {
			typed = typed || p.columns[i].kind != kindString && len(line.fields[position]) > 0
		}
		shown = shown && typed
	}
	doubt := fmt.Errorf(`quotes make one row of the %d lines from line %d, though each looks like a row; set quote: none if they are rows, or quote: '"' if they are one`, len(lines), p.in.line)
	if shown {
		return doubt
	}
	if !p.warned["swallowed"] {
		p.warn("swallowed", "%v", doubt)
	}
	return nil
}

// rejectRecord is reject for a row of CSV, which counts as one however many lines it has.
func (d *Decoder) rejectRecord(raw []byte, cause error) error {
	err := d.reject(raw, cause)
	if err == nil {
		d.warnOfJoinedLines(raw)
	}
	return err
}

// warnOfJoinedLines is for a bad row, in which two stray quotes may hold good ones.
func (d *Decoder) warnOfJoinedLines(raw []byte) {
	if d.inRecords || lineLength(raw) == len(raw) {
		return
	}
	ends := bytes.Count(raw, []byte("\n")) + bytes.Count(raw, []byte("\r")) - bytes.Count(raw, []byte("\r\n"))
	d.warnOnce("joined", "lines %d to %d count as one bad row, since quotes join them; if they are separate rows, remove the stray quotes", d.in.line, d.in.line+int64(ends))
}
