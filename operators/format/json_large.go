package format

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// deepestLargeArray bounds how often the window is scanned in search of the array.
const deepestLargeArray = 8

// LargeArrayError is that of an object too long for a row, which can be read by exploding its array.
type LargeArrayError struct{ Path string }

func (e LargeArrayError) Error() string {
	return errOverlong("read its array's elements as the rows, with explode: " + e.Path).Error()
}

// largeObject is one that does not fit the window, so its array is exploded as it passes
// through. Positions stay at the object's start, as they do for a small one.
type largeObject struct {
	start Position
	// head is the object's text as far as the array's opening bracket.
	head []byte
	// previous is the last bracket or comma of the array, or 0 after an element.
	previous byte
	// usesOuter marks the columns that have looked to the outer object for a value.
	usesOuter []bool
}

// findOpenArray returns the keys that lead to the array in which the window ends, and where that starts.
func (p *jsonParser) findOpenArray() (keys []string, at int) {
	s := jsonScanner{text: p.in.buf, bareNulls: p.bareNulls}
	for at = p.in.pos; s.text[at] == '{' && len(keys) < deepestLargeArray; {
		for {
			keyAt := s.space(at + 1)
			if _, at = s.key(keyAt, nil, 0); at < 0 {
				return nil, 0
			}
			at = s.space(at)
			end := s.value(at, nil, 0)
			if end < 0 {
				keys = append(keys, string(escapeInvalid(s.unescape(s.text[keyAt+1:s.string(keyAt)-1]))))
				break
			}
			if at = s.space(end); s.text[at] != ',' {
				return nil, 0
			}
		}
	}
	if s.text[at] != '[' || s.value(s.space(at+1), nil, 0) < 0 {
		return nil, 0
	}
	return keys, at
}

// openLarge starts on the object at the input, if the array that is open is the one to explode.
func (p *jsonParser) openLarge(depth, arrayAt int) bool {
	in := &p.in
	head := bytes.Clone(in.buf[in.pos : arrayAt+1])
	if p.pickAround(head, []byte("]"+strings.Repeat("}", depth))) < 0 || p.checkKeys() != nil || p.weighSpellings(&p.jsonPicker) != nil {
		return false
	}
	deeper, array := p.arrayIn(0)
	if array == nil || array.inString || array.from != len(head)-1 {
		return false
	}
	for i := range p.columns {
		if value := p.picked(i); value.match != absent && !value.inString && value.to > len(head) {
			return false
		}
	}
	p.large = &largeObject{start: p.Position(), head: head, previous: '[', usesOuter: make([]bool, len(p.columns))}
	e := p.explosion
	if e.open = append(e.open, openArray{level: &e.levels[deeper], depth: deeper}); deeper == len(e.levels)-1 {
		p.notePresent(len(p.columns))
	}
	in.advance(len(head))
	return true
}

// pickAround picks from the outer object as if its array were empty.
func (p *jsonParser) pickAround(head, tail []byte) (end int) {
	return p.pick(slices.Concat(head, tail, make([]byte, padding)), 0)
}

func (p *jsonParser) stepLarge() error {
	in, l := &p.in, p.large
	switch c := in.buf[in.pos]; {
	case isJSONSpace(c):
		in.advance(len(in.unread()) - len(bytes.TrimLeft(in.unread(), jsonSpace)))
	case c == ']' && l.previous != ',':
		return p.closeLarge()
	case l.previous != 0:
		return p.readLargeElement()
	case c == ',':
		l.previous = c
		in.advance(1)
	default:
		return p.failLarge()
	}
	return nil
}

func (p *jsonParser) readLargeElement() error {
	in, l, array := &p.in, p.large, p.explosion.open[0]
	end := array.pick(in.buf, in.pos)
	switch {
	case end == in.end || end < 0 && array.faultAt >= in.end:
		return errStarved
	case end < 0:
		return p.failLarge()
	}
	l.previous = 0
	return p.explode(array.depth, end)
}

func (p *jsonParser) noteUseOfOuter() {
	for i, used := range p.large.usesOuter {
		source, _ := p.sourceOf(i)
		p.large.usesOuter[i] = used || p.explosion.outerFirst || source == &p.jsonPicker
	}
}

// closeLarge reads the rest of the object, which must not have held a value for the rows before it.
func (p *jsonParser) closeLarge() error {
	in, l := &p.in, p.large
	headText, headHeld, headValues := p.text, slices.Clone(p.held), slices.Clone(p.values)
	end := p.pickAround(l.head, in.unread())
	switch {
	case end < 0 && p.faultAt >= len(l.head)+len(in.unread()):
		p.text, p.held, p.values = headText, headHeld, headValues
		return errStarved
	case end < 0:
		return p.failLarge()
	case p.checkKeys() != nil:
		return p.fail(p.checkKeys())
	}
	for i, used := range l.usesOuter {
		if used && p.picked(i).match > headValues[p.slots[i]].match {
			return p.fail(fmt.Errorf("column %q: its field comes after the array %q, too late for the rows of an object that is longer than %d MiB; move it before the array, or leave the column out",
				p.columns[i].Name, p.format.explode, maxRowBytes>>20))
		}
	}
	in.advance(end - len(l.head))
	p.large, p.elementsRead, p.explosion.open, p.explosion.passed = nil, 0, nil, 0
	return nil
}

func (p *jsonParser) failLarge() error {
	return p.fail(fmt.Errorf("the JSON is not valid after element %d of %q, within %s; correct it", p.explosion.passed, p.format.explode, quote(p.in.unread())))
}

// overlong explodes an object that is too large for a row, or says how to.
func (p *jsonParser) overlong() error {
	if p.large != nil {
		return p.fail(errOverlong(fmt.Sprintf("shorten what follows element %d of %q", p.explosion.passed, p.format.explode)))
	}
	remedy := "write one object for each row, on its own line or in an array at the top level, as jq -c '.KEY[]' does"
	switch keys, at := p.findOpenArray(); {
	case keys == nil || p.flink != nil:
	case p.explosion == nil:
		return p.rejectBroken(LargeArrayError{strings.Join(keys, ".")})
	case p.openLarge(len(keys), at):
		return nil
	}
	return p.rejectBroken(errOverlong(remedy))
}
