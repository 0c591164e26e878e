package codec

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/proto/pb"
)

func encodeColumn(c *batch.Column) *pb.Column {
	encoded := &pb.Column{}
	if c.Len() == 0 {
		return encoded
	}
	if c.Nulls != nil {
		encoded.Nulls = make([]byte, len(c.Nulls))
		for i, null := range c.Nulls {
			if null {
				encoded.Nulls[i] = 1
			}
		}
	}
	switch c.Type.Layout() {
	case batch.InInts:
		encoded.Values = packNumbers(c.Ints)
	case batch.InFloats:
		encoded.Values = packNumbers(c.Floats)
	case batch.InWides:
		encoded.Values = packNumbers(c.Wides)
	case batch.InBytes:
		encoded.Offsets, encoded.Values = packOffsets(c.Offsets), c.Bytes[c.Offsets[0]:c.Offsets[c.Len()]]
	case batch.InItems:
		encoded.Offsets, encoded.Items = packOffsets(c.Offsets), encodeColumn(new(c.Items.Slice(int(c.Offsets[0]), int(c.Offsets[c.Len()]))))
	case batch.InFields:
		for i := range c.Fields {
			encoded.Fields = append(encoded.Fields, encodeColumn(&c.Fields[i]))
		}
	}
	return encoded
}

// packOffsets counts from 0.
func packOffsets(offsets []uint32) []byte {
	if first := offsets[0]; first != 0 {
		offsets = slices.Clone(offsets)
		for i := range offsets {
			offsets[i] -= first
		}
	}
	return packNumbers(offsets)
}

var format1Types = map[uint32]batch.Type{1: batch.String, 2: batch.Int, 3: batch.Float, 4: batch.Bool, 5: batch.Timestamp}

func decodeType(encoded *pb.Column) (t batch.Type, known bool) {
	const listFlag = 0x80
	number := encoded.GetTypeNumber()
	if number == 0 {
		t, err := batch.ParseType(string(encoded.GetType()))
		return t, err == nil
	}
	if t, known = format1Types[number&^listFlag]; known && number&listFlag != 0 {
		t = batch.ListOf(t)
	}
	return t, known
}

func decodeColumn(t batch.Type, encoded *pb.Column) (c batch.Column, fits bool) {
	c.Type, fits = t, true
	switch t.Layout() {
	case batch.InInts:
		c.Ints = unpackNumbers[int64](encoded.GetValues())
	case batch.InFloats:
		c.Floats = unpackNumbers[float64](encoded.GetValues())
	case batch.InWides:
		c.Wides = unpackNumbers[batch.Int128](encoded.GetValues())
	case batch.InBytes:
		c.Bytes = encoded.GetValues()
		c.Offsets, fits = unpackOffsets(encoded, len(c.Bytes))
	case batch.InItems:
		items, itemsFit := decodeColumn(t.Item(), encoded.GetItems())
		c.Offsets, fits = unpackOffsets(encoded, items.Len())
		c.Items, fits = &items, fits && itemsFit
	case batch.InFields:
		c.Fields, fits = decodeFields(t.Fields(), encoded.GetFields())
	}
	if nulls := encoded.GetNulls(); len(nulls) > 0 {
		c.Nulls = make([]bool, len(nulls))
		for i, null := range nulls {
			c.Nulls[i] = null != 0
		}
	}
	return c, fits && (c.Nulls == nil || len(c.Nulls) == c.Len())
}

func unpackOffsets(encoded *pb.Column, end int) (offsets []uint32, fit bool) {
	if offsets = unpackNumbers[uint32](encoded.GetOffsets()); len(offsets) < 2 {
		return nil, end == 0
	}
	return offsets, slices.IsSorted(offsets) && int(offsets[len(offsets)-1]) == end
}

func decodeFields(schema batch.Schema, encoded []*pb.Column) (fields []batch.Column, fit bool) {
	if len(encoded) != len(schema) {
		return nil, len(encoded) == 0
	}
	fields = make([]batch.Column, len(schema))
	for i, field := range schema {
		if fields[i], fit = decodeColumn(field.Type, encoded[i]); !fit || fields[i].Len() != fields[0].Len() {
			return nil, false
		}
	}
	return fields, true
}
