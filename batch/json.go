package batch

import (
	"encoding/base64"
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
	return w.appendObject(dst, rows.Columns, row)
}

func (w JSONWriter) appendObject(dst []byte, columns []Column, row int) []byte {
	dst = append(dst, '{')
	for i, key := range w.keys {
		dst = columns[i].AppendJSON(append(dst, key...), row)
	}
	return append(dst, '}')
}

// AppendJSON writes one value. JSON has no infinities or NaN, so they are written as the
// strings "+Inf", "-Inf" and "NaN". Bytes are in base64, and a map's keys are as AppendPlain writes them.
func (c *Column) AppendJSON(dst []byte, row int) []byte {
	if c.IsNull(row) {
		return append(dst, "null"...)
	}
	switch c.Type.Kind() {
	case KindString:
		dst = appendJSONString(dst, c.Text(row))
	case KindInt:
		dst = strconv.AppendInt(dst, c.Ints[row], 10)
	case KindFloat:
		dst = appendJSONFloat(dst, c.Floats[row])
	case KindBool:
		dst = strconv.AppendBool(dst, c.Ints[row] != 0)
	case KindTimestamp:
		dst = append(eventtime.Append(append(dst, '"'), c.Ints[row]), '"')
	case KindDate:
		dst = append(eventtime.AppendDate(append(dst, '"'), c.Ints[row]), '"')
	case KindBytes:
		dst = append(base64.StdEncoding.AppendEncode(append(dst, '"'), c.Text(row)), '"')
	case KindDecimal:
		dst = c.Decimal(row).Append(dst)
	case KindList:
		dst = append(c.appendItems(append(dst, '['), row, (*Column).AppendJSON), ']')
	case KindMap:
		dst = append(c.appendItems(append(dst, '{'), row, appendEntry), '}')
	case KindStruct:
		dst = c.Type.described().writer.appendObject(dst, c.Fields, row)
	}
	return dst
}

// AppendPlain writes a value that is not null as a CSV cell holds it: as AppendJSON
// does, but with no quotes or escapes around a single value.
func (c *Column) AppendPlain(dst []byte, row int) []byte {
	if c.Type == String {
		return append(dst, c.Text(row)...)
	}
	start := len(dst)
	if dst = c.AppendJSON(dst, row); dst[start] == '"' {
		dst = append(dst[:start], dst[start+1:len(dst)-1]...)
	}
	return dst
}

func (c *Column) appendItems(dst []byte, row int, write func(*Column, []byte, int) []byte) []byte {
	for item := c.Offsets[row]; item < c.Offsets[row+1]; item++ {
		if item > c.Offsets[row] {
			dst = append(dst, ',')
		}
		dst = write(c.Items, dst, int(item))
	}
	return dst
}

func appendEntry(entries *Column, dst []byte, entry int) []byte {
	if keys := &entries.Fields[0]; keys.Type == String {
		dst = appendJSONString(dst, keys.Text(entry))
	} else {
		dst = append(keys.AppendPlain(append(dst, '"'), entry), '"')
	}
	return entries.Fields[1].AppendJSON(append(dst, ':'), entry)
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
