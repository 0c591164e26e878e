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
	jsonPicker
	// explosion is nil unless each element of an array is a row.
	explosion *explosion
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
	var paths []string
	for _, field := range d.format.fields {
		paths = append(paths, field.from)
	}
	bareNulls := slices.DeleteFunc([]string{"NaN", "Infinity", "-Infinity"}, func(word string) bool { return !slices.Contains(p.nulls, word) })
	if d.format.explode != "" {
		p.explosion, paths = planExplosion(d.format.fields, d.format.explode)
		p.explosion.element.bareNulls = bareNulls
	}
	p.jsonPicker = newJSONPicker(paths)
	p.bareNulls = bareNulls
	p.flat = len(p.slots) <= 64 && len(p.nulls) == 0 && p.explosion == nil && p.root.self < 0
	for i, slot := range p.slots {
		p.flat = p.flat && slot == i
	}
	return p
}

func (p *jsonParser) step() error {
	in := &p.in
	switch c := in.buf[in.pos]; {
	case p.large != nil:
		return p.stepLarge()
	case c == '{' && p.flat && p.readFlatLines():
		return nil
	case p.explosion != nil && p.explosion.next > 0:
		return p.readElement()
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
	end := p.pick(in.buf, in.pos)
	if end < 0 {
		return p.rejectSyntax()
	}
	if p.explosion != nil {
		return p.openArray(end)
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
	if err := p.checkRepeats(); err != nil {
		return err
	}
	if key := p.wrappedRows(object); key != nil {
		return fmt.Errorf("the object has none of the schema's fields, but an array inside it does; read that array's objects as the rows, with explode: %s", key)
	}
	for i := range p.columns {
		if err := p.storeValue(i, p.text, p.picked(i)); err != nil {
			return err
		}
	}
	p.countRows(1)
	return nil
}

func (p *jsonParser) storeValue(position int, text []byte, value *jsonValue) error {
	c, row := &p.columns[position], p.rows
	if value.match == absent {
		c.setNull(row)
		return nil
	}
	p.present[position] = true
	if len(p.nulls) == 0 {
		if value.plainString && c.kind == kindString {
			c.setPaddedText(row, text, value.from+1, value.to-1)
			return nil
		}
		if c.setShortNumber(row, text, value.from) == value.to {
			return nil
		}
	}
	return p.setValue(c, row, text[value.from:value.to])
}

var innerRows = regexp.MustCompile(`"([^"]{0,80})"\s*:\s*\[\s*\{`)

// wrappedRows returns the key in {"data": [{...}, ...]}, which would otherwise be one row of nulls.
func (p *jsonParser) wrappedRows(object []byte) []byte {
	if slices.ContainsFunc(p.values, func(value jsonValue) bool { return value.match != absent }) {
		return nil
	}
	at := innerRows.FindSubmatchIndex(object)
	wraps := at != nil && slices.ContainsFunc(p.format.fields, func(f field) bool {
		key, _, _ := strings.Cut(f.from, ".")
		return bytes.Contains(object[at[1]:], []byte(`"`+key+`"`))
	})
	if !wraps {
		return nil
	}
	return object[at[2]:at[3]]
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
		// Only a bare null, which stays as it is, can be in the way.
		if json.Compact(&p.compact, value) == nil {
			value = p.compact.Bytes()
		}
	}
	return p.set(c, row, value, true)
}

func (p *jsonParser) finish() error {
	if p.large != nil {
		return p.fail(errors.New("the JSON is cut off before the object ends; check that the input is complete"))
	}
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
