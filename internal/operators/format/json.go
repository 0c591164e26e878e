package format

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// jsonParser reads objects that follow each other, on lines or in arrays.
type jsonParser struct {
	*Decoder
	jsonScanner
	root *jsonObject
	// slots holds each column's position in values.
	slots []int
	// flat is set if the schema suits readFlatLines.
	flat bool
	// present says which columns any row had, among the first rowsSeen.
	present  []bool
	rowsSeen int
	compact  bytes.Buffer
}

// rowsBeforeAbsence is how many rows must lack a field for that to be worth a warning.
const rowsBeforeAbsence = 1000

func newJSONParser(d *Decoder) *jsonParser {
	p := &jsonParser{Decoder: d, present: make([]bool, len(d.columns))}
	p.root, p.slots = planObjects(d.format.fields)
	p.values = make([]jsonValue, len(p.slots))
	p.flat = len(p.slots) <= 64 && len(p.nulls) == 0
	for i, slot := range p.slots {
		p.flat = p.flat && slot == i
	}
	return p
}

func (p *jsonParser) step() error {
	in := &p.in
	switch c := in.buf[in.pos]; {
	case c == '{' && p.flat && p.readFlatLines():
		return nil
	case c == '{':
		return p.readObject()
	case c == ']' && p.inArray:
		p.inArray = false
	case c == '[' && !p.inArray:
		rest := bytes.TrimLeft(in.unread()[1:], jsonSpace)
		if len(rest) == 0 && !in.ended {
			return errStarved
		}
		if len(rest) == 0 || rest[0] != '{' && rest[0] != ']' {
			return p.rejectOther()
		}
		p.inArray = true
	case c == ',' || isJSONSpace(c):
	case in.skipByteOrderMark():
		return nil
	default:
		return p.rejectOther()
	}
	in.advance(1)
	return nil
}

func (p *jsonParser) readObject() error {
	in := &p.in
	p.reset(in.buf)
	end := p.object(in.pos, p.root, 1)
	if end < 0 {
		return p.rejectSyntax()
	}
	if cause := p.store(in.buf[in.pos:end]); cause == nil {
		p.commit(in.line, 1)
	} else if err := p.reject(in.buf[in.pos:end], cause); err != nil {
		return err
	}
	if !p.multiline && in.buf[end] == '\n' {
		in.pos = end + 1
		in.line++
	} else {
		in.advance(end - in.pos)
	}
	return nil
}

func (p *jsonParser) store(object []byte) error {
	if p.repeated != nil {
		return fmt.Errorf("the object has the key %s twice; remove one", quote(p.repeated))
	}
	if p.wrapsRows(object) {
		return errors.New("the object has none of the schema's fields, but an array inside it does; write that array's objects as the rows, as jq -c '.KEY[]' does")
	}
	text, row := p.text, p.rows
	for i, slot := range p.slots {
		c, value := &p.columns[i], &p.values[slot]
		if value.match == absent {
			c.setNull(row)
			continue
		}
		p.present[i] = true
		if len(p.nulls) == 0 {
			if value.plainString && c.kind == kindString {
				c.setPaddedText(row, text, value.from+1, value.to-1)
				continue
			}
			if c.setShortNumber(row, text, value.from) == value.to {
				continue
			}
		}
		if err := p.setValue(c, row, text[value.from:value.to]); err != nil {
			return err
		}
	}
	p.countRows(1)
	return nil
}

var innerRows = regexp.MustCompile(`:\s*\[\s*\{`)

// wrapsRows recognises {"data": [{...}, ...]}, which would otherwise be one row of nulls.
func (p *jsonParser) wrapsRows(object []byte) bool {
	if slices.ContainsFunc(p.values, func(value jsonValue) bool { return value.match != absent }) {
		return false
	}
	at := innerRows.FindIndex(object)
	return at != nil && slices.ContainsFunc(p.format.fields, func(f field) bool {
		key, _, _ := strings.Cut(f.from, ".")
		return bytes.Contains(object[at[1]:], []byte(`"`+key+`"`))
	})
}

func (p *jsonParser) countRows(count int) {
	before := p.rowsSeen
	if p.rowsSeen += count; before < rowsBeforeAbsence && p.rowsSeen >= rowsBeforeAbsence {
		p.warnOfAbsence()
	}
}

func (p *jsonParser) setValue(c *column, row int, value []byte) error {
	switch value[0] {
	case 'n':
		c.setNull(row)
		return nil
	case '"':
		return p.set(c, row, p.unescape(p.repair(value[1:len(value)-1])), false)
	case '{', '[':
		if c.kind != kindString {
			return fmt.Errorf("column %q: %s is not a single value; name the field inside it with from, or make the column a string", c.Name, quote(value))
		}
		p.compact.Reset()
		if err := json.Compact(&p.compact, value); err != nil {
			return fmt.Errorf("column %q: %w; correct the JSON", c.Name, err)
		}
		value = p.compact.Bytes()
	}
	return p.set(c, row, value, true)
}

// rejectOther deals with a row that is not an object.
func (p *jsonParser) rejectOther() error {
	in := &p.in
	if !p.inArray {
		line, _ := in.peekLine()
		return p.rejectLine(fmt.Errorf(`%s is not a JSON object; write each row as {"name": value, ...}, or change format`, quote(line)))
	}
	p.reset(in.buf)
	end := p.value(in.pos, nil, 1)
	switch {
	case end < 0:
		return p.rejectSyntax()
	case end == in.end && !in.ended:
		return errStarved
	}
	raw := in.buf[in.pos:end]
	if err := p.reject(raw, fmt.Errorf(`%s is not a JSON object; write each row as {"name": value, ...}`, quote(raw))); err != nil {
		return err
	}
	in.advance(len(raw))
	return nil
}

func (p *jsonParser) rejectSyntax() error {
	in := &p.in
	if p.faultAt >= in.end && !in.ended {
		return errStarved
	}
	line, _ := in.peekLine()
	before := in.buf[in.pos:min(p.faultAt, in.end)]
	var cause error
	switch {
	case p.tooDeep:
		cause = fmt.Errorf("the JSON is nested more than %d levels deep; flatten it", maxJSONDepth)
	case p.faultAt >= in.end || len(before) >= len(line) && !p.spansLines():
		cause = errors.New("the JSON is cut off before the object ends; complete or remove the row")
	default:
		cause = fmt.Errorf("the JSON is not valid at %s, %s into the row; put keys and text in double quotes, write null for NaN, and leave no comma before a closing bracket",
			quote(p.faultyWord()), counted(len(before), "byte"))
	}
	return p.rejectBroken(cause)
}

// faultyWord returns the word at a fault, or just the character if it is not a letter.
func (p *jsonParser) faultyWord() []byte {
	word := leadingLetters(p.text[p.faultAt:p.in.end])
	return word[:max(1, len(word))]
}

// spansLines reports whether the current row starts as a pretty-printed object does.
func (p *jsonParser) spansLines() bool {
	line, _ := p.in.peekLine()
	rest := bytes.TrimLeft(p.in.unread()[len(line):], jsonSpace)
	return string(trimSpace(line)) == "{" && len(rest) > 0 && rest[0] == '"'
}

// rejectBroken rejects a row whose end is unknown, which can be skipped only if rows are lines.
func (p *jsonParser) rejectBroken(cause error) error {
	if p.inArray || p.spansLines() {
		return p.fail(cause)
	}
	return p.rejectLine(cause)
}

func (p *jsonParser) overlong() error {
	return p.rejectBroken(errOverlong("write one object for each row, on its own line or in an array at the top level"))
}

func (p *jsonParser) finish() error {
	if p.inArray {
		return p.fail(errors.New("the JSON array is never closed; check that the input is complete"))
	}
	if p.rowsSeen > 0 && p.rowsSeen < rowsBeforeAbsence {
		p.warnOfAbsence()
	}
	return nil
}

func (p *jsonParser) warnOfAbsence() {
	for i, present := range p.present {
		if c := &p.columns[i]; !present {
			p.warn("absence of "+c.Name, "the field %q is in none of %s read, so column %q is null; check its spelling, or name the field with from",
				c.from, counted(p.rowsSeen, "row"), c.Name)
		}
	}
}
