package kernel

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/decimal"
)

var errInexact = errors.New("the number has too many digits after the point; give the decimal more, and round it afterwards")

// jsonReader turns JSON into values of any type. One serves all the rows of a call.
type jsonReader struct {
	call     *call
	text     bytes.Buffer
	decoder  *jsontext.Decoder
	unquoted []byte
}

// more reports whether the open array or object goes on. A fault shows in the next read.
func (r *jsonReader) more() bool {
	kind := r.decoder.PeekKind()
	return kind != ']' && kind != '}'
}

// readText gives a string's text, or any other value as compact JSON. It lasts until the next read.
func (r *jsonReader) readText() (string, error) {
	value, err := r.decoder.ReadValue()
	switch {
	case err != nil:
		return "", err
	case value.Kind() == '"':
		r.unquoted, err = jsontext.AppendUnquote(r.unquoted[:0], value)
		return view(r.unquoted), err
	case value.Kind() == '{', value.Kind() == '[':
		value = value.Clone()
		err = value.Compact()
	}
	return view(value), err
}

func (r *jsonReader) appendValue(out *batch.Column) error {
	kind := r.decoder.PeekKind()
	if kind == 'n' {
		out.AppendNull()
		return r.decoder.SkipValue()
	}
	if !out.Type.IsNested() {
		text, err := r.readText()
		switch {
		case err != nil:
			return err
		case out.Type == batch.Bytes && kind != '"':
			return errNotBase64
		case text == "" && out.Type.Layout() != batch.InBytes:
			out.AppendNull()
			return nil
		}
		return appendJSONText(out, text)
	}
	wanted, name := jsontext.Kind('{'), "an object"
	if out.Type.IsList() {
		wanted, name = '[', "an array"
	}
	if _, err := r.decoder.ReadToken(); err != nil {
		return err
	}
	switch {
	case kind != wanted:
		return fmt.Errorf("a %s needs %s; correct the type, or read the value as a string", out.Type.Kind(), name)
	case isStruct(out.Type):
		return r.appendStruct(out)
	}
	return r.appendItems(out)
}

// appendJSONText reads a single value as AppendPlain writes it. It never rounds a decimal.
func appendJSONText(out *batch.Column, text string) error {
	switch out.Type.Kind() {
	case batch.KindString:
		out.AppendString(text)
		return nil
	case batch.KindBytes:
		return appendDecoded(out, text, decodeBase64)
	case batch.KindInt:
		digits, err := decimal.Parse(text, intDigits, 0)
		whole, fits := digits.Int64()
		return appendInt(out, whole, err == nil && fits, errNotInt)
	case batch.KindDecimal:
		if _, err := decimal.Parse(text, out.Type.Precision(), out.Type.Scale()); errors.Is(err, decimal.ErrInexact) {
			return errInexact
		}
	default:
	}
	return appendParsed(out, text)
}

func (r *jsonReader) appendItems(out *batch.Column) error {
	appendOne := r.appendValue
	if isMap(out.Type) {
		appendOne = r.appendEntry
	}
	for r.more() {
		if err := appendOne(out.OpenItems()); err != nil {
			return err
		}
		// Each {} in the text may become a struct with many fields.
		if !r.call.affords(0) {
			return errOverBudget
		}
	}
	if _, err := r.decoder.ReadToken(); err != nil {
		return err
	}
	return endItems(out)
}

func (r *jsonReader) appendEntry(entries *batch.Column) error {
	key, err := r.readText()
	if err == nil {
		err = appendJSONText(&entries.OpenFields()[keyField], key)
	}
	if err == nil {
		err = r.appendValue(&entries.Fields[valueField])
	}
	entries.EndStruct()
	return err
}

func (r *jsonReader) appendStruct(out *batch.Column) error {
	fields, before := out.OpenFields(), out.Len()
	for r.more() {
		name, err := r.readText()
		if err != nil {
			return err
		}
		// The decoder refuses a name that comes twice.
		if position := out.Type.Fields().Index(name); position >= 0 {
			err = r.appendValue(&fields[position])
		} else {
			err = r.decoder.SkipValue()
		}
		if err != nil {
			return err
		}
	}
	for i := range fields {
		if fields[i].Len() == before {
			fields[i].AppendNull()
		}
	}
	out.EndStruct()
	_, err := r.decoder.ReadToken()
	return err
}
