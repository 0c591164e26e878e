package encode

import (
	"math"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/operator"
)

var rawWidths = map[sqltype.Kind]int{
	sqltype.Boolean: 1, sqltype.TinyInt: 1, sqltype.SmallInt: 2, sqltype.Int: 4, sqltype.BigInt: 8, sqltype.Float: 4, sqltype.Double: 8,
}

func (f *Flink) rawEncoder(fields []sqltype.Field) (Encoder, error) {
	if len(fields) != 1 {
		return Encoder{}, operator.At("format").Errorf("the raw format writes one column, and there are %d; keep one, or write JSON or CSV", len(fields))
	}
	spell, err := f.raw(fields[0])
	return Encoder{Extension: "txt", raw: &fields[0].Name, AppendRow: joinFields("", "", "", orNull("", spell)).ofBatch}, err
}

func (f *Flink) raw(field sqltype.Field) (speller, error) {
	t := field.Type
	if t.IsText() || t.IsBytes() {
		return func(dst []byte, c *batch.Column, row int) []byte { return append(dst, c.Text(row)...) }, nil
	}
	width := rawWidths[t.Kind]
	if width == 0 {
		return nil, operator.At("format").Errorf("the raw format cannot write %q, whose type is %s; make it text, bytes, a boolean, an integer or a float", field.Name, t.Name())
	}
	return func(dst []byte, c *batch.Column, row int) []byte {
		var bits uint64
		switch t.Kind {
		case sqltype.Float:
			bits = uint64(math.Float32bits(float32(c.Floats[row])))
		case sqltype.Double:
			bits = math.Float64bits(c.Floats[row])
		default:
			bits = uint64(c.Ints[row])
		}
		for i := range width {
			if !f.LittleEndian {
				i = width - 1 - i
			}
			dst = append(dst, byte(bits>>(8*i)))
		}
		return dst
	}, nil
}
