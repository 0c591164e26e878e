package parquet

import (
	"github.com/parquet-go/parquet-go"

	"github.com/tidemark/tidemark/batch"
)

// levels place a value among the lists and optional fields around it.
type levels struct {
	// repetition is the depth of the list that gains an item, or 0 at the start of a row.
	repetition int
	// definition counts the optional fields and the lists that are there and not empty.
	definition int
}

// shredder takes rows apart into the values of each leaf.
type shredder struct {
	values [][]parquet.Value
	// leaf is the one that gets the next value.
	leaf    int
	valuers []valuer
	// err is why some value could not be stored.
	err error
}

// add takes an optional value, whose own items would be at this depth.
func (s *shredder) add(column *batch.Column, row int, at levels, depth int) {
	if column.IsNull(row) {
		s.addAbsent(column.Type, at)
		return
	}
	switch at.definition++; column.Type.Layout() {
	case batch.InInts, batch.InFloats, batch.InWides, batch.InBytes:
		s.addSingle(column, row, at)
	case batch.InFields:
		for i := range column.Fields {
			s.add(&column.Fields[i], row, at, depth)
		}
	case batch.InItems:
		s.addItems(column, row, at, depth)
	}
}

func (s *shredder) addItems(column *batch.Column, row int, at levels, depth int) {
	first, from, to := s.leaf, int(column.Offsets[row]), int(column.Offsets[row+1])
	if from == to {
		s.addAbsent(column.Type, at)
	}
	for at.definition++; from < to; from, at.repetition = from+1, depth {
		if s.leaf = first; column.Type.IsList() {
			s.add(column.Items, from, at, depth+1)
		} else {
			s.addSingle(&column.Items.Fields[0], from, at)
			s.add(&column.Items.Fields[1], from, at, depth+1)
		}
	}
}

// addAbsent marks a null, or an empty list or map, in each leaf of a type.
func (s *shredder) addAbsent(t batch.Type, at levels) {
	switch t.Layout() {
	case batch.InInts, batch.InFloats, batch.InWides, batch.InBytes:
		s.put(parquet.NullValue(), at)
	case batch.InFields:
		for _, field := range t.Fields() {
			s.addAbsent(field.Type, at)
		}
	case batch.InItems:
		s.addAbsent(t.Item(), at)
	}
}

func (s *shredder) addSingle(column *batch.Column, row int, at levels) {
	value, err := s.valuers[s.leaf](column, row)
	if s.put(value, at); err != nil {
		s.err = err
	}
}

func (s *shredder) put(value parquet.Value, at levels) {
	if s.leaf == len(s.values) {
		s.values = append(s.values, nil)
	}
	s.values[s.leaf] = append(s.values[s.leaf], value.Level(at.repetition, at.definition, s.leaf))
	s.leaf++
}

func valueOf(column *batch.Column, row int) (parquet.Value, error) {
	switch t := column.Type; {
	case t.Layout() == batch.InBytes:
		return parquet.ByteArrayValue(column.Text(row)), nil
	case t.Layout() == batch.InFloats:
		return parquet.DoubleValue(column.Floats[row]), nil
	case t.Layout() == batch.InWides:
		return parquet.FixedLenByteArrayValue(bigEndian(column.Wides[row])), nil
	case t == batch.Bool:
		return parquet.BooleanValue(column.Ints[row] != 0), nil
	case t == batch.Date || t.Kind() == batch.KindDecimal && t.Precision() <= int32Digits:
		return parquet.Int32Value(int32(column.Ints[row])), nil
	}
	return parquet.Int64Value(column.Ints[row]), nil
}
