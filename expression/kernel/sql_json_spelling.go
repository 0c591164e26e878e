package kernel

import (
	"encoding/base64"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/jsonpath"
)

func orJSONNull(write sqltype.Speller) sqltype.Speller {
	return func(dst []byte, c *batch.Column, row int) []byte {
		if c.IsNull(row) {
			return append(dst, jsonpath.Null...)
		}
		return write(dst, c, row)
	}
}

// jsonWriterOf spells values as Flink's JSON functions do, which is not as its json format does.
func jsonWriterOf(t sqltype.Type) (write sqltype.Speller, err error) {
	switch {
	case t.IsText():
		write = func(dst []byte, c *batch.Column, row int) []byte {
			return jsonpath.AppendString(dst, view(c.Text(row)))
		}
	case t.IsInteger(), t.Kind == sqltype.Boolean, t.Kind == sqltype.Null:
		write = func(dst []byte, c *batch.Column, row int) []byte { return c.AppendPlain(dst, row) }
	case t.IsNumber():
		write = appendJSONFraction
	case t.IsBytes():
		write = func(dst []byte, c *batch.Column, row int) []byte {
			return append(base64.StdEncoding.AppendEncode(append(dst, '"'), c.Text(row)), '"')
		}
	case t.IsTimestamp():
		end := map[sqltype.Kind]string{sqltype.Timestamp: `"`, sqltype.TimestampLTZ: `Z"`}[t.Kind]
		write = func(dst []byte, c *batch.Column, row int) []byte {
			return append(appendISOTimestamp(append(dst, '"'), c.Ints[row], 0), end...)
		}
	case t.Kind == sqltype.Array:
		write, err = jsonWriterOf(t.Item())
		write = jsonItemsWriter('[', ']', write)
	case t.Kind == sqltype.Multiset:
		return jsonWriterOf(sqltype.MapOf(t.Item(), sqltype.Of(sqltype.Int)))
	case t.Kind == sqltype.Map && t.Item().IsText():
		writeValue, valueErr := jsonWriterOf(t.Value())
		write, err = jsonItemsWriter('{', '}', func(dst []byte, entries *batch.Column, at int) []byte {
			dst = append(jsonpath.AppendString(dst, view(entries.Fields[keyField].Text(at))), ':')
			return writeValue(dst, &entries.Fields[valueField], at)
		}), valueErr
	case t.Kind == sqltype.Row:
		write, err = jsonFieldsWriter(t.Fields)
	default:
		err = fmt.Errorf("a %s cannot be written as JSON, nor can it in Flink; CAST it, or a map's keys, to STRING", t.Name())
	}
	return orJSONNull(write), err
}

func appendJSONFraction(dst []byte, c *batch.Column, row int) []byte {
	var buffer [48]byte
	if c.Type != batch.Float {
		return jsonpath.AppendNumber(dst, view(c.Decimal(row).Append(buffer[:0])))
	}
	x := c.Floats[row]
	if math.IsInf(x, 0) || math.IsNaN(x) {
		return append(sqltype.AppendDouble(append(dst, '"'), x), '"')
	}
	return jsonpath.AppendNumber(dst, view(sqltype.AppendDouble(buffer[:0], x)))
}

func jsonItemsWriter(open, end byte, write sqltype.Speller) sqltype.Speller {
	return func(dst []byte, c *batch.Column, row int) []byte {
		dst = append(dst, open)
		for at := c.Offsets[row]; at < c.Offsets[row+1]; at++ {
			dst = append(write(dst, c.Items, int(at)), ',')
		}
		return jsonpath.End(dst, end)
	}
}

func jsonFieldsWriter(fields []sqltype.Field) (_ sqltype.Speller, err error) {
	writers, order := make([]sqltype.Speller, len(fields)), make([]int, len(fields))
	for i, field := range fields {
		if writers[i], err = jsonWriterOf(field.Type); err != nil {
			return nil, err
		}
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return strings.Compare(fields[a].Name, fields[b].Name) })
	return func(dst []byte, c *batch.Column, row int) []byte {
		dst = append(dst, '{')
		for _, i := range order {
			dst = append(writers[i](append(jsonpath.AppendString(dst, fields[i].Name), ':'), &c.Fields[i], row), ',')
		}
		return jsonpath.End(dst, '}')
	}, nil
}
