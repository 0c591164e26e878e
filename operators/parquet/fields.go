package parquet

import (
	"io"
	"strings"

	"github.com/parquet-go/parquet-go"
	parquetformat "github.com/parquet-go/parquet-go/format"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operators/format"
)

// Fields lists the fields of a file that a column can hold, each with the type
// that suits it, and the names of the others.
func Fields(name string, content io.ReaderAt, size int64) (fields batch.Schema, others []string, err error) {
	r := &Reader{name: name, source: &watchedReader{ReaderAt: content}}
	defer r.explain(&err)
	file, err := parquet.OpenFile(r.source, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, nil, r.damaged(err)
	}
	for _, leaf := range appendLeaves(nil, file.Root()) {
		field := batch.Field{Name: strings.Join(leaf.Path(), "."), Type: naturalType(leaf.Type())}
		if _, err := conversionOf(leaf.Type(), &target{Field: format.Field{Field: field}}); err != nil || leaf.MaxRepetitionLevel() > 0 {
			others = append(others, field.Name)
		} else {
			fields = append(fields, field)
		}
	}
	return fields, others, nil
}

func naturalType(field parquet.Type) batch.Type {
	if annotation := field.LogicalType(); annotation != nil {
		switch annotation.Value.(type) {
		case *parquetformat.TimestampType, *parquetformat.DateType:
			return batch.Timestamp
		case *parquetformat.DecimalType, *parquetformat.Float16Type:
			return batch.Float
		case *parquetformat.TimeType:
			return batch.String
		}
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
	}
	return batch.String
}
