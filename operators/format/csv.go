package format

import (
	"cmp"
	"errors"
	"fmt"
)

type csvParser struct {
	*Decoder
	record
	// separator is the delimiter at which the record was split, which may be on trial.
	separator string
	// positions holds each column's field, and is nil until the rows start.
	positions []int
	// byField holds each field's column, or nil. It is nil if the fast path cannot be used.
	byField []*column
	names   []string
	search  headerSearch
	block   block
	// headerFields counts the header's fields, empty ones at its end too.
	headerFields int
	quotedHeader bool
	// firstTime is the schema's first timestamp or date, or nil.
	firstTime *column
	allText   bool
	// numericNull is set if one of the nulls could pass for a number.
	numericNull bool
	lastLabel   []byte
}

func newCSVParser(d *Decoder) *csvParser {
	p := &csvParser{Decoder: d, record: record{quoting: d.format.quoting}, allText: true}
	for i := range d.columns {
		c := &d.columns[i]
		if p.allText = p.allText && c.kind == kindString; p.firstTime == nil && c.isTime() {
			p.firstTime = c
		}
	}
	for _, null := range d.nulls {
		_, isNumber := splitNumber([]byte(null))
		p.numericNull = p.numericNull || isNumber
	}
	return p
}

func (p *csvParser) step() error {
	if p.byField != nil && !p.nests && p.readBlock() || p.skipFiller() {
		return nil
	}
	if p.positions == nil {
		return p.begin()
	}
	return p.readRow(p.delimiter)
}

func (p *csvParser) splitNext(delimiter string) error {
	p.separator = delimiter
	return p.split(p.in.unread(), p.in.ended, delimiter)
}

func (p *csvParser) readRow(delimiter string) error {
	switch err := p.splitNext(delimiter); {
	case errors.Is(err, errStarved):
		return err
	case err != nil:
		return p.rejectLine(err)
	case p.filled() > 0:
		if err := p.takeRecord(); err != nil {
			return err
		}
	case len(trimSpace(p.in.unread()[:p.size])) > 0 || len(p.fields) > 1:
		p.passedOver++
	}
	p.in.advanceLine(p.size)
	return nil
}

func (p *csvParser) takeRecord() error {
	if p.startsWithRowName() {
		p.skipRowNames()
	}
	cause := p.store()
	if cause != nil && p.commaLikely && p.awaitsPoint() && !p.soughtPoint && errors.Is(cause, errAmbiguous) {
		p.abandon(1)
		if err := p.seekPoint(); err != nil {
			return err
		}
		cause = p.store()
	}
	switch extra, err := p.isExtra(cause == nil); {
	case err != nil:
		p.abandon(1)
		return err
	case extra:
		p.abandon(1)
		p.passedOver++
		return nil
	case cause == nil:
		cause = p.checkForSwallowedRows()
	}
	if cause != nil {
		return p.rejectRecord(p.in.unread()[:p.size], cause)
	}
	if p.format.header && len(p.fields) > p.headerFields && !p.warned["surplus"] {
		p.warn("surplus", "line %d has more delimiters than the header, with nothing after them; check that no value in it holds a %q outside quotes", p.in.line, p.delimiter)
	}
	p.noteLastRow(p.fields[0])
	p.commit(p.in.line, 1)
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
		if whose, width = "the header", p.width; p.rowNames {
			whose = "the first row"
		}
	case count == len(p.columns) || p.width == 0 && count > width:
		return nil
	case width == len(p.columns):
		whose = "the schema"
	}
	switch {
	case count < width:
		return fmt.Errorf("the row has %s but %s has %d; give every field, even if empty, and check the delimiter", counted(count, "field"), whose, width)
	case p.filled() > width:
		return fmt.Errorf("the row has %d fields but %s has %d; put quotes around a value that holds a %q", p.filled(), whose, width, p.separator)
	}
	return nil
}

func (p *csvParser) overlong() error {
	cause := errOverlong("check for a quote that is never closed")
	if p.format.header && p.positions == nil {
		return cmp.Or(p.refuseBinary(p.in.unread()), p.fail(cause))
	}
	return p.rejectLine(cause)
}

func (p *csvParser) finish() error {
	p.warnOfTotals()
	return p.search.failure
}
