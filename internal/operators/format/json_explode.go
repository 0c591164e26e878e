package format

import (
	"bytes"
	"fmt"
	"strings"
)

// explosion makes a row of each element of an array. The input stays at the start
// of the outer object until its last element has been read.
type explosion struct {
	element jsonPicker
	// outerFirst is set if the schema names the array to reach into it, so that its other paths mean the outer object.
	outerFirst bool
	// next is where the next element starts, or 0 between objects, and end is where the outer object ends.
	next, end int
	// line is the number of the line at linedTo.
	line    int64
	linedTo int
	// inRecords is set if a chunk cannot end among a record's rows. Then copied, the
	// bytes of outer values that they hold, has a limit.
	inRecords bool
	copied    int
}

const mostCopiedBytes = 64 << 20

// planExplosion returns the paths to find in the outer object: one for each field, then the array's.
func planExplosion(fields []field, array string) (*explosion, []string) {
	e := &explosion{}
	outer, inner := make([]string, len(fields)), make([]string, len(fields))
	for i, field := range fields {
		outer[i], inner[i] = field.from, field.from
		if path, within := strings.CutPrefix(field.from, array+"."); within {
			outer[i], inner[i], e.outerFirst = nowhere, path, true
		} else if field.from == array {
			outer[i], inner[i] = nowhere, wholeRow
		} else if field.from == wholeRow || strings.HasPrefix(field.from, outerPrefix) {
			outer[i], inner[i] = strings.TrimPrefix(field.from, outerPrefix), nowhere
		}
	}
	e.element = newJSONPicker(inner)
	return e, append(outer, array)
}

// openArray starts on the object that has just been picked, which ends at end.
func (p *jsonParser) openArray(end int) error {
	in, e, path := &p.in, p.explosion, p.format.explode
	array, cause := p.picked(len(p.columns)), p.checkRepeats()
	e.end, e.line, e.linedTo = end, in.line, in.pos
	if cause == nil && e.inRecords && array.match != absent && p.text[array.from] == '[' {
		cause = p.checkCopies(array)
	}
	switch {
	case cause != nil:
	case array.match == absent:
		if !p.warned["explode"] {
			p.warn("explode", "the object on line %d has no %q, so it gives no rows; if it should, check the path in explode", in.line, path)
		}
	case p.text[array.from] == '[':
		e.next = p.space(array.from + 1)
		// A position may lie among the elements.
		for done := 0; done < p.elementsRead && p.text[e.next] != ']'; done++ {
			e.passElement(e.element.pick(p.text, e.next))
		}
		if p.text[e.next] != ']' {
			return p.readElement()
		}
	case p.text[array.from] != 'n':
		cause = fmt.Errorf("%q is %s, not an array; correct it, or the path in explode", path, quote(p.text[array.from:array.to]))
	}
	if cause != nil {
		if err := p.reject(in.buf[in.pos:end], cause); err != nil {
			return err
		}
	}
	p.closeArray()
	return nil
}

func (p *jsonParser) readElement() error {
	e := p.explosion
	start, end := e.next, e.element.pick(p.text, e.next)
	if p.multiline {
		passed := p.text[e.linedTo:start]
		e.line += int64(bytes.Count(passed, []byte("\n")) + bytes.Count(passed, []byte("\r")) - bytes.Count(passed, []byte("\r\n")))
		e.linedTo = start
	}
	if err := p.takeElement(e.line, p.text[start:end]); err != nil {
		return err
	}
	p.unconsumedBytes += end - start
	if e.passElement(end); p.text[e.next] == ']' {
		p.closeArray()
	}
	return nil
}

// takeElement makes a row, good or bad, of the element that has just been picked.
func (p *jsonParser) takeElement(line int64, raw []byte) error {
	if cause := p.storeElement(); cause == nil {
		p.commit(line, 1)
	} else if err := p.rejectAt(line, raw, fmt.Errorf("element %d of %q: %w", p.elementsRead+1, p.format.explode, cause)); err != nil {
		return err
	}
	p.elementsRead++
	return nil
}

// checkCopies refuses an array whose rows would hold more copies of the outer values than a record has room for.
func (p *jsonParser) checkCopies(array *jsonValue) error {
	e, each := p.explosion, 0
	for i := range p.columns {
		if outer := p.picked(i); outer.match != absent {
			each += outer.to - outer.from
		}
	}
	// An element takes at least two bytes.
	elements := (array.to - array.from) / 2
	if e.copied+each*elements > mostCopiedBytes {
		elements = 0
		for e.next = p.space(array.from + 1); p.text[e.next] != ']'; elements++ {
			e.passElement(e.element.pick(p.text, e.next))
		}
	}
	if e.copied+each*elements > mostCopiedBytes {
		return fmt.Errorf("the record's rows would repeat over %d MiB of the values around %q; write smaller records, or leave the long column out", mostCopiedBytes>>20, p.format.explode)
	}
	return nil
}

func (e *explosion) passElement(end int) {
	if e.next = e.element.space(end); e.element.text[e.next] == ',' {
		e.next = e.element.space(e.next + 1)
	}
}

func (p *jsonParser) closeArray() {
	p.explosion.next, p.elementsRead = 0, 0
	p.in.advance(p.explosion.end - p.in.pos)
}

func (p *jsonParser) storeElement() error {
	e := p.explosion
	if err := e.element.checkRepeats(); err != nil {
		return err
	}
	for i := range p.columns {
		text, value, outer := e.element.text, e.element.picked(i), p.picked(i)
		switch c := &p.columns[i]; {
		case outer.match == absent:
		case value.match == absent || e.outerFirst:
			text, value = p.text, outer
			e.copied += outer.to - outer.from
			p.unconsumedBytes += outer.to - outer.from
		case !c.warnedShadow:
			c.warnedShadow = true
			p.warn("source of "+c.Name, "column %q: both the elements and the object around them have %q, and the element's is read; choose with from: %s.%[2]s or from: $.%[2]s",
				c.Name, c.from, p.format.explode)
		}
		if err := p.storeValue(i, text, value); err != nil {
			return err
		}
	}
	p.countRows(1)
	return nil
}
