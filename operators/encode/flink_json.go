package encode

import (
	"math"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
)

func (f *Flink) jsonEncoder(fields []sqltype.Field) Encoder {
	return Encoder{Extension: "jsonl", AppendRow: f.jsonObject(fields).ofBatch}
}

func (f *Flink) jsonObject(fields []sqltype.Field) fieldsWriter {
	keys, spellers, omitNulls := make([][]byte, len(fields)), spellersOf(fields, f.json), f.OmitNulls
	for i, field := range fields {
		keys[i] = append(appendJSONText([]byte{','}, []byte(field.Name)), ':')
	}
	return func(dst []byte, columns []batch.Column, row int) []byte {
		start := len(dst)
		for i, spell := range spellers {
			if column := &columns[i]; !column.IsNull(row) {
				dst = spell(append(dst, keys[i]...), column, row)
			} else if !omitNulls {
				dst = append(append(dst, keys[i]...), "null"...)
			}
		}
		if len(dst) == start {
			return append(dst, "{}"...)
		}
		dst[start] = '{'
		return append(dst, '}')
	}
}

func (f *Flink) json(t sqltype.Type) speller {
	switch t = asMap(t); {
	case t.Kind == sqltype.Row:
		return f.jsonObject(t.Fields).ofStruct
	case t.Kind == sqltype.Array:
		return joinItems("[", ",", "]", orNull("null", f.json(t.Item())))
	case t.Kind == sqltype.Map:
		return joinItems("{", ",", "}", joinFields("", ":", "", f.jsonString(t.Item()), orNull("null", f.json(t.Value()))).ofStruct)
	case t.IsText(), t.IsBytes(), t.IsTime():
		return f.jsonString(t)
	case t.Kind == sqltype.Float, t.Kind == sqltype.Double:
		number, quoted := f.plain(t), f.jsonString(t)
		return func(dst []byte, c *batch.Column, row int) []byte {
			if math.Abs(c.Floats[row]) <= math.MaxFloat64 {
				return number(dst, c, row)
			}
			return quoted(dst, c, row)
		}
	}
	return f.plain(t)
}

func (f *Flink) jsonString(t sqltype.Type) speller {
	if t.IsText() {
		return func(dst []byte, c *batch.Column, row int) []byte { return appendJSONText(dst, c.Text(row)) }
	}
	spell := f.plain(t)
	return func(dst []byte, c *batch.Column, row int) []byte {
		return append(spell(append(dst, '"'), c, row), '"')
	}
}

// appendJSONText differs from batch's in its escapes: they are in upper case, and cover what takes two units of UTF-16.
func appendJSONText(dst, text []byte) []byte {
	dst = append(dst, '"')
	plainFrom := 0
	for i := 0; i < len(text); {
		char, width := rune(text[i]), 1
		if char >= utf8.RuneSelf {
			if char, width = utf8.DecodeRune(text[i:]); width == 2 || width == 3 {
				i += width
				continue
			}
		} else if char >= ' ' && char != '"' && char != '\\' {
			i++
			continue
		}
		dst = appendJSONEscape(append(dst, text[plainFrom:i]...), char)
		i += width
		plainFrom = i
	}
	return append(append(dst, text[plainFrom:]...), '"')
}

func appendJSONEscape(dst []byte, char rune) []byte {
	switch short := strings.IndexRune("\"\\\b\f\n\r\t", char); {
	case short >= 0:
		return append(dst, '\\', `"\bfnrt`[short])
	case char == utf8.RuneError:
		return utf8.AppendRune(dst, char)
	case utf16.RuneLen(char) == 2:
		high, low := utf16.EncodeRune(char)
		return appendJSONEscape(appendJSONEscape(dst, high), low)
	}
	return append(dst, '\\', 'u', upperHex[char>>12], upperHex[char>>8&15], upperHex[char>>4&15], upperHex[char&15])
}

const upperHex = "0123456789ABCDEF"
