package parquet

import (
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"
	parquetformat "github.com/parquet-go/parquet-go/format"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operators/format"
)

// Fields lists the fields of a file that a column can hold, each with the type that suits it,
// and the names of the others. A group outside any list is given as its fields, by their dotted paths.
func Fields(name string, content io.ReaderAt, size int64) (fields batch.Schema, others []string, err error) {
	r := &Reader{name: name, source: &watchedReader{ReaderAt: content}}
	defer r.explain(&err)
	file, err := parquet.OpenFile(r.source, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, nil, r.damaged(err)
	}
	names, shapes := shapeOf(file).paths()
	for i, s := range shapes {
		if s.form == group {
			continue
		}
		if t, held := s.naturalType(file.Metadata().RowGroups); held && t.Depth() <= batch.MaxDepth {
			fields = append(fields, batch.Field{Name: names[i], Type: t})
		} else {
			others = append(others, names[i])
		}
	}
	return fields, others, nil
}

func (s *shape) naturalType(groups []parquetformat.RowGroup) (_ batch.Type, held bool) {
	if s.form == single {
		field := batch.Field{Name: "value", Type: naturalType(s.column.Type())}
		if outgrowsInt(s.column, groups) {
			field.Type = batch.DecimalOf(uint64Digits, 0)
		}
		_, err := conversionOf(s.column.Type(), &target{Field: format.Field{Field: field}})
		return field.Type, err == nil
	}
	var parts batch.Schema
	for _, part := range s.parts {
		t, held := part.naturalType(groups)
		if !held || slices.Contains(parts.Names(), part.name) {
			return 0, false
		}
		parts = append(parts, batch.Field{Name: part.name, Type: t})
	}
	switch {
	case len(parts) == 0:
		return 0, false
	case s.form == group:
		return batch.StructOf(parts...), true
	}
	if entry := parts[0].Type.Fields(); s.form == mapping && !entry[0].Type.IsNested() {
		return batch.MapOf(entry[0].Type, entry[1].Type), true
	}
	return batch.ListOf(parts[0].Type), true
}

const uint64Digits = 20

// outgrowsInt reports whether a column is of unsigned 64-bit values that its statistics do not show to fit an int.
func outgrowsInt(column *parquet.Column, groups []parquetformat.RowGroup) bool {
	logical, isInt := logicalType(column.Type()).(*parquetformat.IntType)
	if !isInt || logical.IsSigned || column.Type().Kind() != parquet.Int64 {
		return false
	}
	return slices.ContainsFunc(groups, func(group parquetformat.RowGroup) bool {
		greatest := group.Columns[column.Index()].MetaData.Statistics.MaxValue
		return len(greatest) != 8 || binary.LittleEndian.Uint64(greatest) > math.MaxInt64
	})
}

func naturalType(field parquet.Type) batch.Type {
	switch logical := logicalType(field).(type) {
	case *parquetformat.TimestampType:
		return batch.Timestamp
	case *parquetformat.DateType:
		return batch.Date
	case *parquetformat.DecimalType:
		if logical.Precision < max(1, logical.Scale) || logical.Precision > batch.MaxPrecision || logical.Scale < 0 {
			return batch.String
		}
		return batch.DecimalOf(int(logical.Precision), int(logical.Scale))
	case *parquetformat.Float16Type:
		return batch.Float
	case *parquetformat.TimeType, *parquetformat.StringType, *parquetformat.EnumType, *parquetformat.JsonType, *parquetformat.UUIDType, *parquetformat.NullType:
		return batch.String
	}
	switch field.Kind() {
	case parquet.Boolean:
		return batch.Bool
	case parquet.Int32, parquet.Int64:
		return batch.Int
	case parquet.Int96:
		return batch.Timestamp
	case parquet.Float, parquet.Double:
		return batch.Float
	default:
		return batch.Bytes
	}
}
