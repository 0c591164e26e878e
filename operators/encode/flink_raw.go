package encode

import (
	"bytes"
	"math"

	"golang.org/x/text/encoding"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/charsets"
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
	charset, known := charsets.Find(f.Charset)
	switch {
	case !known:
		return nil, operator.At("flink", "charset").Errorf("%q is not an encoding that can be written; use an IANA name such as UTF-8, UTF-16 or ISO-8859-1", f.Charset)
	case t.IsText() && charset != nil:
		return func(dst []byte, c *batch.Column, row int) []byte { return appendEncoded(dst, c.Text(row), charset) }, nil
	case t.IsText(), t.IsBytes():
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
			bits = uint64(math.Float32bits(float32(javaNaN(c.Floats[row]))))
		case sqltype.Double:
			bits = math.Float64bits(javaNaN(c.Floats[row]))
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

// javaNaN gives every NaN the bits that Java's has.
func javaNaN(value float64) float64 {
	if math.IsNaN(value) {
		return math.Float64frombits(0x7ff8 << 48)
	}
	return value
}

// appendEncoded writes a question mark for a character that the charset lacks, as Java does.
func appendEncoded(dst, text []byte, charset encoding.Encoding) []byte {
	if len(text) == 0 {
		return dst
	}
	encoder := charset.NewEncoder()
	encoded, err := encoder.Bytes(text)
	if err != nil {
		// What is left can be encoded.
		encoded, _ = encoder.Bytes(bytes.Map(func(char rune) rune {
			if _, err := encoder.String(string(char)); err != nil {
				return '?'
			}
			return char
		}, text))
	}
	return append(dst, encoded...)
}
