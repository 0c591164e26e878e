package batch

import (
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/tidemark/tidemark/eventtime"
)

// JSONWriter renders the rows of one schema as JSON objects.
type JSONWriter struct {
	keys [][]byte
}

// NewJSONWriter prepares a writer for batches of this schema.
func NewJSONWriter(schema Schema) JSONWriter {
	keys := make([][]byte, len(schema))
	for i, field := range schema {
		if i > 0 {
			keys[i] = []byte{','}
		}
		keys[i] = append(appendJSONString(keys[i], []byte(field.Name)), ':')
	}
	return JSONWriter{keys}
}

// AppendRow writes one row, with no newline.
func (w JSONWriter) AppendRow(dst []byte, rows *Batch, row int) []byte {
	dst = append(dst, '{')
	for i, key := range w.keys {
		dst = rows.Columns[i].AppendJSON(append(dst, key...), row)
	}
	return append(dst, '}')
}

// AppendJSON writes one value. JSON has no infinities or NaN, so they are
// written as the strings "+Inf", "-Inf" and "NaN".
func (c *Column) AppendJSON(dst []byte, row int) []byte {
	if c.IsNull(row) {
		return append(dst, "null"...)
	}
	switch c.Type {
	case String:
		return appendJSONString(dst, c.Text(row))
	case Int:
		return strconv.AppendInt(dst, c.Ints[row], 10)
	case Float:
		return appendJSONFloat(dst, c.Floats[row])
	case Bool:
		return strconv.AppendBool(dst, c.Ints[row] != 0)
	case Timestamp:
		return append(eventtime.Append(append(dst, '"'), c.Ints[row]), '"')
	}
	items := c.List(row)
	dst = append(dst, '[')
	for i := range items.Len() {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = items.AppendJSON(dst, i)
	}
	return append(dst, ']')
}

func appendJSONFloat(dst []byte, value float64) []byte {
	switch size := math.Abs(value); {
	case math.IsNaN(value) || math.IsInf(value, 0):
		return append(strconv.AppendFloat(append(dst, '"'), value, 'g', -1, 64), '"')
	case size != 0 && (size < 1e-6 || size >= 1e21):
		return strconv.AppendFloat(dst, value, 'e', -1, 64)
	}
	return strconv.AppendFloat(dst, value, 'f', -1, 64)
}

func appendJSONString(dst, text []byte) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	plainFrom := 0
	for i := 0; i < len(text); {
		char, width := rune(text[i]), 1
		if char >= utf8.RuneSelf {
			char, width = utf8.DecodeRune(text[i:])
		}
		broken := char == utf8.RuneError && width == 1
		if char >= ' ' && char != '"' && char != '\\' && !broken {
			i += width
			continue
		}
		dst = append(dst, text[plainFrom:i]...)
		switch {
		case broken:
			dst = append(dst, `\ufffd`...)
		case char == '\n':
			dst = append(dst, `\n`...)
		case char == '\t':
			dst = append(dst, `\t`...)
		case char < ' ':
			dst = append(dst, '\\', 'u', '0', '0', hex[char>>4], hex[char&15])
		default:
			dst = append(dst, '\\', byte(char))
		}
		i++
		plainFrom = i
	}
	return append(append(dst, text[plainFrom:]...), '"')
}
