package format

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
)

const mostCopiedBytes = 64 << 20

var errTwoSources = errors.New("both an element and an object around it have the field")

// sourceOf returns the picker that has a column's value for the current element, if any has. If
// the column's path could mean the fields of two, and they differ, it returns both.
func (p *jsonParser) sourceOf(column int) (source, rival *jsonPicker) {
	e := p.explosion
	for i := len(e.open) - 1; i >= 0; i-- {
		if e.open[i].named[column] {
			return e.open[i].jsonPicker, nil
		}
	}
	source = &p.jsonPicker
	for _, array := range e.open {
		switch outer, inner := source.picked(column), array.picked(column); {
		case inner.match > outer.match:
			source, rival = array.jsonPicker, nil
		case inner.match < outer.match || inner.match == absent || e.outerFirst:
		case !bytes.Equal(source.bytesOf(outer), array.bytesOf(inner)):
			rival = array.jsonPicker
		}
	}
	return source, rival
}

func (p *jsonParser) storeElement() error {
	e := p.explosion
	element := e.open[len(e.open)-1].jsonPicker
	for i := range p.columns {
		source, rival := p.sourceOf(i)
		if c := &p.columns[i]; rival != nil {
			return fmt.Errorf("column %q: %w %q; choose with from: %s.%[3]s or from: %[5]s.%[3]s", c.Name, errTwoSources, c.from, rival.array, cmp.Or(source.array, wholeRow))
		}
		value := source.picked(i)
		if source != element && value.match != absent {
			e.copied += value.to - value.from
			p.unconsumedBytes += value.to - value.from
		}
		if err := p.storeValue(i, source); err != nil {
			return err
		}
	}
	p.countRows(1)
	return nil
}

// checkCopies refuses an object whose rows would hold more copies of the outer values than a record has room for.
func (p *jsonParser) checkCopies() error {
	e := p.explosion
	// An element takes at least two bytes, and a column at most the whole object.
	if size := e.end - p.in.pos; e.copied+size/2*size*len(p.columns) <= mostCopiedBytes || e.copied+p.copiesIn(0, 0) <= mostCopiedBytes {
		return nil
	}
	return fmt.Errorf("the record's rows would repeat over %d MiB of the values around %q; write smaller records, or leave the long column out", mostCopiedBytes>>20, p.format.explode)
}

// copiesIn returns the bytes that the rows of the value just picked at a depth would repeat, if each has this many from further out.
func (p *jsonParser) copiesIn(depth, each int) (copies int) {
	levels := p.explosion.levels
	deeper, array := p.arrayIn(depth)
	if array == nil || levels[depth].bytesOf(array)[0] != '[' {
		return 0
	}
	text := levels[depth].textOf(array)
	for i := range p.columns {
		if value := levels[depth].picked(i); value.match != absent {
			each += value.to - value.from
		}
	}
	elements := jsonScanner{text: text, bareNulls: p.bareNulls}
	for at := elements.space(array.from + 1); text[at] != ']'; at = elements.afterElement(elements.value(at, nil, 0)) {
		if deeper == len(levels)-1 {
			copies += each
		} else {
			levels[deeper].pick(text, at)
			copies += p.copiesIn(deeper, each)
		}
	}
	return copies
}
