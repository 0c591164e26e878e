package format

import (
	"bytes"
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
	// required has a bit for each column that a flat line must have.
	required uint64
	presence
}

func newJSONParser(d *Decoder) *jsonParser {
	p := &jsonParser{Decoder: d}
	for _, field := range d.format.fields {
		p.paths = append(p.paths, field.from)
	}
	p.pickers = append(p.pickers, &p.jsonPicker)
	switch {
	case d.flink != nil:
		p.jsonPicker = *newFieldPicker(p.paths, "")
		p.ofStruct = false
	case d.format.explode == "":
		p.jsonPicker = newJSONPicker(p.paths, "")
	default:
		p.explosion, p.paths = planExplosion(d.format.fields, d.format.explode), append(p.paths, d.format.explode)
		levels := p.explosion.levels
		p.jsonPicker, levels[0].jsonPicker = *levels[0].jsonPicker, &p.jsonPicker
		for _, inner := range levels[1:] {
			p.pickers = append(p.pickers, inner.jsonPicker)
		}
	}
	p.present, p.lacking = make([]bool, len(p.paths)), len(p.paths)
	for _, picker := range p.pickers {
		picker.bareNulls, picker.asFlink = d.nullWords, d.flink != nil
	}
	p.flat = len(p.slots) <= 64 && len(p.nulls) == 0 && p.explosion == nil && p.root.self < 0 && !p.nests
	for i, slot := range p.slots {
		p.flat = p.flat && slot == i
		if d.flink != nil && (d.flink.RequireFields || d.columns[i].sql.NotNull) {
			p.required |= 1 << i
		}
	}
	return p
}

func (p *jsonParser) step() error {
	in := &p.in
	switch c := in.buf[in.pos]; {
	case p.flink != nil:
		return p.stepAsFlink()
	case p.isExploding():
		return p.readElement()
	case p.large != nil:
		return p.stepLarge()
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
	case p.skipFiller():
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
		return p.explode(0, end)
	}
	if len(p.others) > 0 {
		if err := p.weighSpellings(&p.jsonPicker); err != nil {
			return p.fail(err)
		}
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
	if err := p.checkKeys(); err != nil {
		return err
	}
	if key := p.wrappedRows(object); key != nil {
		return fmt.Errorf("the object has none of the schema's fields, but an array inside it does; read that array's objects as the rows, with explode: %s", key)
	}
	for i := range p.columns {
		if err := p.storeValue(i, &p.jsonPicker); err != nil {
			return err
		}
	}
	p.countRows(1)
	return nil
}

func (p *jsonParser) storeValue(position int, source *jsonPicker) error {
	c, row, value := &p.columns[position], p.rows, source.picked(position)
	if value.match == absent {
		if c.kind == kindNested {
			return p.setCell(c, row, nil)
		}
		c.setNull(row)
		return nil
	}
	p.notePresent(position)
	text := source.textOf(value)
	if len(p.nulls) == 0 {
		if value.plainString && c.kind == kindString {
			c.setPaddedText(row, text, value.from+1, value.to-1)
			return nil
		}
		if c.setShortNumber(row, text, value.from) == value.to {
			return nil
		}
	}
	return p.setValue(c, row, text, value.from, value.to)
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

func (p *jsonParser) finish() error {
	if p.large != nil {
		return p.fail(errors.New("the JSON is cut off before the object ends; check that the input is complete"))
	}
	if p.inArray && !p.byLine() {
		return p.fail(errors.New("the JSON array is never closed; check that the input is complete"))
	}
	if err := p.misspelling(); err != nil {
		return fmt.Errorf("%s: %w", p.name, err)
	}
	if p.rowsSeen > 0 && p.rowsSeen < rowsBeforeAbsence {
		p.warnOfAbsence()
	}
	return nil
}
