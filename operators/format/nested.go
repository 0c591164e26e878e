package format

import (
	"errors"
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/tidemark/tidemark/batch"
)

// mostNullBytes bounds the memory for one row's nulls. A null struct takes as much as a
// full one, so that a short list of them could otherwise take gigabytes.
const mostNullBytes = 32 << 20

var errTooManyNulls = fmt.Errorf("the nulls and missing fields take over %d MiB; list fewer fields in the struct, or read it as a map", mostNullBytes>>20)

// part reads the JSON at one place within a nested type.
type part struct {
	// column holds one single value on its way, and has the path to the place as its name.
	column
	inner []*part
	// picker finds a struct's fields, and objects counts how often it has.
	picker  *jsonPicker
	objects int
	// nullBytes is the memory that a null takes here.
	nullBytes int
	// padded is the JSON of a cell or a string.
	padded []byte
}

func newPart(f field, path string) *part {
	p := &part{column: newColumn(f)}
	p.Name = path
	if f.kind != kindNested {
		p.start(nil, 1)
	}
	for _, inner := range f.inner {
		p.inner = append(p.inner, newPart(inner, path+"."+inner.Name))
	}
	if f.Type.Kind() == batch.KindMap {
		p.inner[0].isKey = true
	}
	if fields := f.Type.Fields(); fields != nil {
		p.picker = newFieldPicker(fields.Names(), path)
	}
	null := batch.Column{Type: f.Type}
	null.AppendNull()
	p.nullBytes = null.Size()
	return p
}

// partError is a fault within a nested value. Its path is gathered on the way out.
type partError struct {
	path  string
	cause error
}

func (e *partError) Error() string { return e.path + ": " + e.cause.Error() }
func (e *partError) Unwrap() error { return e.cause }

func within(step string, err error) error {
	if inner, ok := errors.AsType[*partError](err); ok {
		return &partError{step + inner.path, inner.cause}
	}
	return &partError{step, err}
}

// inColumn names the column of a fault, and the place within it. It leaves nil as it is.
func (c *column) inColumn(err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*partError](err); ok {
		return fmt.Errorf("column %q, at %[1]s%w", c.Name, inner)
	}
	return fmt.Errorf("column %q: %w", c.Name, err)
}

// appendHeld reads the JSON that a cell or a string holds.
func (v *converter) appendHeld(to *batch.Column, p *part, text []byte) error {
	if text = trimSpace(text); len(text) == 0 || v.meansNull(text) {
		return v.appendNull(to, p)
	}
	p.padded = appendPadded(p.padded[:0], text)
	s := v.scanner(p.padded)
	if text = p.padded[:len(text)]; text[0] == '"' || s.value(0, nil, 0) != len(text) {
		return p.errShape(text)
	}
	return v.appendValue(to, p, p.padded, 0, len(text))
}

func (p *part) errShape(text []byte) error {
	shape := `object, such as {"name": 1}`
	if p.field.Type.IsList() {
		shape = "array, such as [1, 2]"
	}
	if p.sql != nil {
		return fmt.Errorf("%s is not a JSON %s, which the type %s needs; correct it, or change the type", quote(text), shape, p.sql.Name())
	}
	if !utf8.Valid(text) {
		return fmt.Errorf("%s %w", quote(text), ErrNotText)
	}
	return fmt.Errorf("%s is not a JSON %s, which a %s needs; correct it, or change the type", quote(text), shape, p.field.Type.Kind())
}

func (v *converter) appendNull(to *batch.Column, p *part) error {
	if p.sql != nil && p.sql.NotNull {
		return ErrNull
	}
	if v.rowNullBytes += p.nullBytes; v.rowNullBytes > mostNullBytes {
		return errTooManyNulls
	}
	v.nullBytes += p.nullBytes
	to.AppendNull()
	return nil
}

// appendValue reads text[from:end], which is valid JSON with padding somewhere after it.
func (v *converter) appendValue(to *batch.Column, p *part, text []byte, from, end int) error {
	if v.flink != nil {
		return v.appendFlinkValue(to, p, text, from, end)
	}
	return v.appendAnyValue(to, p, text, from, end)
}

func (v *converter) appendAnyValue(to *batch.Column, p *part, text []byte, from, end int) error {
	switch value, kind := text[from:end], p.field.Type.Kind(); {
	case value[0] == 'n':
		return v.appendNull(to, p)
	case p.kind != kindNested:
		return v.appendSingle(to, p, value)
	case value[0] == '"':
		return v.appendHeld(to, p, v.unquote(&p.column, value))
	case v.meansNull(value):
		return v.appendNull(to, p)
	case value[0] == '[' && kind == batch.KindList:
		return v.appendList(to, p, text, from)
	case value[0] == '{' && kind == batch.KindMap:
		return v.appendMap(to, p, text, from, nil)
	case value[0] == '{' && kind == batch.KindStruct:
		return v.appendStruct(to, p, text, from)
	default:
		return p.errShape(value)
	}
}

func (v *converter) appendSingle(to *batch.Column, p *part, value []byte) error {
	p.Nulls = nil
	err := v.setJSON(&p.column, 0, value)
	if err == nil {
		to.AppendFrom(&p.Column, 0)
	}
	return err
}

func (v *converter) appendList(to *batch.Column, p *part, text []byte, from int) error {
	s, items := v.scanner(text), to.OpenItems()
	for at, position := s.space(from+1), 0; text[at] != ']'; position++ {
		end := s.value(at, nil, 0)
		if err := v.appendValue(items, p.inner[0], text, at, end); err != nil {
			return within("["+strconv.Itoa(position)+"]", err)
		}
		at = s.afterElement(end)
	}
	to.EndList()
	return nil
}

// appendMap takes only the entries that start at some places, unless those are nil.
func (v *converter) appendMap(to *batch.Column, p *part, text []byte, from int, only map[int]bool) error {
	s, entries := v.scanner(text), to.OpenItems()
	fields := entries.OpenFields()
	for at := s.space(from + 1); text[at] != '}'; {
		key := text[at:s.string(at)]
		start := s.space(s.space(at+len(key)) + 1)
		end := s.value(start, nil, 0)
		if only != nil && !only[at] {
			at = s.afterElement(end)
			continue
		}
		if err := v.appendSingle(&fields[0], p.inner[0], key); err != nil {
			return fmt.Errorf("the key %w", err)
		}
		if err := v.appendValue(&fields[1], p.inner[1], text, start, end); err != nil {
			return within("["+quote(s.unescape(key[1:len(key)-1]))+"]", err)
		}
		entries.EndStruct()
		at = s.afterElement(end)
	}
	err := to.EndMap()
	if err != nil && v.flink != nil && only == nil {
		return v.appendMap(to, p, text, from, v.lastOfEachKey(text, from))
	}
	return err
}

func (v *converter) appendStruct(to *batch.Column, p *part, text []byte, from int) error {
	picker, fields := p.picker, to.OpenFields()
	picker.bareNulls, picker.asFlink = v.nullWords, v.flink != nil
	picker.pick(text, from)
	p.objects++
	if err := v.weighSpellings(picker); err != nil {
		return err
	}
	if err := picker.checkKeys(); err != nil {
		return err
	}
	for i, inner := range p.inner {
		var err error
		if value := picker.picked(i); value.match == absent && v.flink != nil && v.flink.RequireFields {
			err = errMissingField
		} else if value.match == absent {
			err = v.appendNull(&fields[i], inner)
		} else {
			err = v.appendValue(&fields[i], inner, text, value.from, value.to)
		}
		if err != nil {
			return within("."+inner.from, err)
		}
	}
	to.EndStruct()
	return nil
}
