package format

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
)

// explosion makes a row of each element of an array, which may lie within other arrays. The
// input stays at the start of the outer object until its last element has been read.
type explosion struct {
	// levels[n] reads the elements of an array that the path's first n keys lead to, and levels[0] the outer object.
	levels []level
	// outerFirst is set if the schema names the array to reach into it, so that its other paths mean the outer object.
	outerFirst bool
	// open holds the arrays that are being read, the outermost first.
	open []openArray
	// end is where the value at the input ends, and passed counts the object's elements so far, those before a restore too.
	end, passed int
	// line is the number of the line at linedTo, which moves only if multiline is set.
	line      int64
	linedTo   int
	multiline bool
	// copied is the bytes of outer values in a record's rows, which has a limit since a chunk cannot end among them.
	copied int
}

// level has a path for each column, and then one for each deeper level's array.
type level struct {
	*jsonPicker
	// named marks the columns whose path leads through the level's array.
	named []bool
	// indexed is set if the next key is a number, which picks one element.
	indexed bool
}

type openArray struct {
	*level
	depth int
	// next is where the next element starts in source, which is the input unless inString is set.
	next     int
	source   []byte
	inString bool
}

func (a *openArray) isAtEnd() bool { return a.source[a.next] == ']' }

func planExplosion(fields []field, path string) *explosion {
	keys, e := strings.Split(path, "."), &explosion{}
	for depth := range len(keys) + 1 {
		array, paths := strings.Join(keys[:depth], "."), make([]string, len(fields), len(fields)+len(keys))
		l := level{named: make([]bool, len(fields)), indexed: depth < len(keys) && isIndex(keys[depth])}
		for i, field := range fields {
			inside, within := strings.CutPrefix(field.from, array+".")
			isOuter, inElement := field.from == wholeRow || strings.HasPrefix(field.from, outerPrefix), strings.HasPrefix(field.from, path+".")
			switch e.outerFirst = e.outerFirst || inElement; {
			case depth < len(keys) && (inElement || field.from == path), depth > 0 && isOuter:
				paths[i] = nowhere
			case depth > 0 && within:
				paths[i], l.named[i] = inside, true
			case depth > 0 && field.from == array:
				paths[i], l.named[i] = wholeRow, true
			default:
				paths[i] = strings.TrimPrefix(field.from, outerPrefix)
			}
		}
		for deeper := depth + 1; deeper <= len(keys); deeper++ {
			paths = append(paths, strings.Join(keys[depth:deeper], "."))
		}
		picker := newJSONPicker(paths, array)
		l.jsonPicker = &picker
		e.levels = append(e.levels, l)
	}
	return e
}

// arrayIn returns the first array on the path from the value just picked at a depth, or whatever the path ends at, or nil.
func (p *jsonParser) arrayIn(depth int) (deeper int, array *jsonValue) {
	levels := p.explosion.levels
	for deeper = depth + 1; deeper < len(levels); deeper++ {
		array = levels[depth].picked(len(p.columns) + deeper - depth - 1)
		if deeper == len(levels)-1 || !levels[deeper].indexed {
			array = levels[depth].heldArray(array)
		}
		if array.match != absent && (deeper == len(levels)-1 || levels[depth].bytesOf(array)[0] == '[' && !levels[deeper].indexed) {
			return deeper, array
		}
	}
	return 0, nil
}

// explode starts on the value at the input, which has just been picked at a depth and ends at end.
func (p *jsonParser) explode(depth, end int) error {
	in, e := &p.in, p.explosion
	e.end, e.line, e.linedTo, e.multiline = end, in.line, in.pos, e.levels[depth].multiline
	if p.inRecords {
		if cause := p.checkCopies(); cause != nil {
			err := p.reject(in.buf[in.pos:end], cause)
			in.advance(end - in.pos)
			return err
		}
	}
	return p.enter(depth, in.pos, end)
}

// isExploding reports whether an array within the value at the input is being read.
func (p *jsonParser) isExploding() bool {
	return p.explosion != nil && (len(p.explosion.open) > 1 || len(p.explosion.open) == 1 && p.large == nil)
}

func (p *jsonParser) readElement() error {
	e := p.explosion
	array := &e.open[len(e.open)-1]
	text := array.source
	start, end := array.next, array.pick(text, array.next)
	if e.multiline && !array.inString {
		passed := text[e.linedTo:start]
		e.line += int64(bytes.Count(passed, []byte("\n")) + bytes.Count(passed, []byte("\r")) - bytes.Count(passed, []byte("\r\n")))
		e.linedTo = start
	}
	array.next = array.afterElement(end)
	return p.enter(array.depth, start, end)
}

func (s *jsonScanner) afterElement(end int) int {
	if end = s.space(end); s.text[end] == ',' {
		return s.space(end + 1)
	}
	return end
}

// enter opens the array within a value that has just been picked, or else is done with the value.
func (p *jsonParser) enter(depth, start, end int) error {
	e := p.explosion
	picker := e.levels[depth].jsonPicker
	if err := p.weighSpellings(picker); err != nil {
		return p.fail(err)
	}
	cause := picker.checkKeys()
	deeper, array := p.arrayIn(depth)
	if deeper == len(e.levels)-1 && p.lacksArray() {
		p.notePresent(len(p.columns))
		p.rowsSeen = 0
	}
	var text []byte
	if array != nil {
		text = picker.textOf(array)
	}
	switch {
	case cause != nil || array == nil || text[array.from] == 'n':
	case text[array.from] != '[':
		cause = fmt.Errorf("%q is %s, not an array; correct it, or the path in explode", p.format.explode, quote(text[array.from:array.to]))
	default:
		if first := (&jsonScanner{text: text}).space(array.from + 1); text[first] != ']' {
			inString := array.inString || len(e.open) > 0 && e.open[len(e.open)-1].inString
			e.open = append(e.open, openArray{&e.levels[deeper], deeper, first, text, inString})
			return nil
		}
	}
	if p.large != nil {
		p.noteUseOfOuter()
	}
	// A position may lie among the elements.
	if e.passed++; e.passed > p.elementsRead || depth == 0 {
		if err := p.takeValue(depth, picker.text[start:end], array == nil, cause); err != nil {
			return err
		}
		p.elementsRead++
	}
	p.closeArrays()
	return nil
}

// takeValue makes a row, good or bad, of an element, or passes over a value in which there are none.
func (p *jsonParser) takeValue(depth int, raw []byte, lacksArray bool, cause error) error {
	e := p.explosion
	p.unconsumedBytes += len(raw)
	switch {
	case cause != nil:
	case depth == len(e.levels)-1:
		if cause = p.storeElement(); cause == nil {
			p.commit(e.line, 1)
			return nil
		}
		if errors.Is(cause, errTwoSources) {
			return fmt.Errorf("%s: %w", p.place(e.line), cause)
		}
	default:
		if p.passedOver++; lacksArray && !p.warned["explode"] {
			p.warn("explode", "the object on line %d has no %q, so it gives no rows; if it should, check the path in explode", e.line, p.format.explode)
		}
		if p.lacksArray() {
			p.countRows(1)
		}
		return nil
	}
	if depth > 0 {
		cause = fmt.Errorf("element %d of %q: %w", p.elementsRead+1, p.format.explode, cause)
	}
	return p.rejectAt(e.line, raw, cause)
}

// closeArrays leaves those that have no more elements, and moves the input on after the last.
func (p *jsonParser) closeArrays() {
	e := p.explosion
	for p.isExploding() && e.open[len(e.open)-1].isAtEnd() {
		e.open = e.open[:len(e.open)-1]
	}
	if p.isExploding() {
		return
	}
	if p.in.advance(e.end - p.in.pos); p.large == nil {
		e.passed, p.elementsRead = 0, 0
	}
}
