package parquet

import (
	"io"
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
		if t, held := s.naturalType(); held && t.Depth() <= batch.MaxDepth {
			fields = append(fields, batch.Field{Name: names[i], Type: t})
		} else {
			others = append(others, names[i])
		}
	}
	return fields, others, nil
}

func (s *shape) naturalType() (_ batch.Type, held bool) {
	if s.form == single {
		field := batch.Field{Name: "value", Type: naturalType(s.column.Type())}
		_, err := conversionOf(s.column.Type(), &target{Field: format.Field{Field: field}})
		return field.Type, err == nil
	}
	var parts batch.Schema
	for _, part := range s.parts {
		t, held := part.naturalType()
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
