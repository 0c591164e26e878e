package format

import (
	"bytes"
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/operator"
)

// Raw names the format in which each line of a stream, or each record, is one value as it is.
const Raw = "raw"

// rawBytes has the types that raw reads as binary numbers.
var rawBytes = map[sqltype.Kind]int{
	sqltype.Boolean: 1, sqltype.TinyInt: 1, sqltype.SmallInt: 2, sqltype.Int: 4, sqltype.BigInt: 8, sqltype.Float: 4, sqltype.Double: 8,
}

func (r *flinkRules) checkRaw() error {
	if len(r.all) > 1 {
		return operator.At("schema", r.all[1].Name).Errorf("the format raw gives one column, and this is a second; compute it from the first, or use csv or json")
	}
	if only := r.all[0]; !only.kind.mayBeEmpty() && rawBytes[only.sql.Kind] == 0 {
		return operator.At("schema", only.Name).Errorf("the format raw cannot give the type %s; read a STRING, and CAST that", only.sql.Name())
	}
	return nil
}

// rawParser ends a line only at a line feed, and takes an empty one for a row.
type rawParser struct{ *Decoder }

func newRawParser(d *Decoder) rawParser {
	if d.flink.all[0].kind != kindString {
		d.in.charset = nil
		d.in.follow(noMark)
	}
	return rawParser{d}
}

func (p rawParser) step() error {
	in := &p.in
	line, _, whole := bytes.Cut(in.unread(), []byte{'\n'})
	if !whole && !in.ended {
		return errStarved
	}
	size := min(len(line)+1, in.end-in.pos)
	if whole {
		line = bytes.TrimSuffix(line, []byte{'\r'})
	}
	if err := p.addRaw(line); err != nil {
		return err
	}
	in.pos, in.line = in.pos+size, in.line+1
	return nil
}

// addRaw adds a row. Any text is in UTF-8 by now.
func (d *Decoder) addRaw(value []byte) error {
	for i := range d.columns {
		if cause := d.setRaw(&d.columns[i], d.rows, value); cause != nil {
			return d.reject(value, cause)
		}
	}
	d.commit(d.in.line, 1)
	return nil
}

func (v *converter) setRaw(c *column, row int, value []byte) error {
	if c.kind == kindString && !utf8.Valid(value) {
		v.warnOnce("encoding", "column %q: %s is not valid text, and as in Flink is read with U+FFFD for the bytes that are not; if it has another encoding, set 'raw.charset'", c.Name, quote(value))
		value = sqltype.AppendUTF8(nil, value)
	}
	if c.kind.mayBeEmpty() {
		c.setText(row, value)
		return nil
	}
	size := rawBytes[c.sql.Kind]
	if len(value) != size {
		return c.inColumn(fmt.Errorf("%s has %s, and a raw %s has %d; if it is a number in digits, read a STRING and CAST that", quote(value), counted(len(value), "byte"), c.sql.Name(), size))
	}
	var bits uint64
	for i := range value {
		if v.flink.LittleEndian {
			i = size - 1 - i
		}
		bits = bits<<8 | uint64(value[i])
	}
	switch unused := 64 - 8*size; {
	case c.kind == kindBool:
		c.Ints[row] = int64(min(bits, 1))
	case c.kind == kindInt:
		c.Ints[row] = int64(bits<<unused) >> unused
	case c.narrow:
		c.Floats[row] = float64(math.Float32frombits(uint32(bits)))
	default:
		c.Floats[row] = math.Float64frombits(bits)
	}
	return nil
}

func (p rawParser) overlong() error {
	return p.rejectLine(errOverlong("check that the input has line ends"))
}

func (rawParser) finish() error { return nil }

// addRawRecord takes all of a record for one value.
func (r *RecordDecoder) addRawRecord(record []byte, number int64) error {
	d := r.d
	if charset := d.format.charset; charset != nil && d.flink.all[0].kind == kindString {
		record, _ = charset.NewDecoder().Bytes(record) // Bytes that are not valid give U+FFFD.
	}
	r.makeRoom()
	before := d.rows
	d.in.line = number
	err := d.addRaw(record)
	if d.rows > before {
		r.numbers = append(r.numbers, number)
	}
	return err
}
