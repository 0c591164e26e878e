package parquet

import (
	"bytes"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/tidemark/tidemark/batch"
)

// rowsPerWrite is how often the library gets a chance to end a page.
const rowsPerWrite = 1024

var codecs = map[string]compress.Codec{
	"": &parquet.Snappy, "snappy": &parquet.Snappy, "none": &parquet.Uncompressed, "gzip": &parquet.Gzip, "zstd": &parquet.Zstd,
}

// Encoder writes files of one schema. It is safe to share.
type Encoder struct {
	schema *parquet.Schema
	codec  compress.Codec
}

// NewEncoder takes the compression none, gzip, zstd or snappy, which is the default.
func NewEncoder(schema batch.Schema, compression string) Encoder {
	root := orderedGroup{parquet.Group{}, schema}
	for _, field := range schema {
		root.Group[field.Name] = nodeOf(field.Type)
	}
	return Encoder{parquet.NewSchema("row", root), codecs[compression]}
}

// orderedGroup keeps columns in order, where a parquet.Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	order batch.Schema
}

func (g orderedGroup) Fields() []parquet.Field {
	fields := g.Group.Fields()
	slices.SortFunc(fields, func(a, b parquet.Field) int { return g.order.Index(a.Name()) - g.order.Index(b.Name()) })
	return fields
}

func nodeOf(t batch.Type) parquet.Node {
	switch t {
	case batch.String:
		return parquet.Optional(parquet.Encoded(parquet.String(), &parquet.RLEDictionary))
	case batch.Int:
		return parquet.Optional(parquet.Int(64))
	case batch.Float:
		return parquet.Optional(parquet.Leaf(parquet.DoubleType))
	case batch.Bool:
		return parquet.Optional(parquet.Leaf(parquet.BooleanType))
	case batch.Timestamp:
		return parquet.Optional(parquet.Timestamp(parquet.Microsecond))
	}
	return parquet.Optional(parquet.List(nodeOf(t.Item())))
}

// AppendFile writes a whole file that holds the rows in one row group.
func (e Encoder) AppendFile(dst []byte, rows *batch.Batch) ([]byte, error) {
	file := bytes.NewBuffer(dst)
	writer := parquet.NewWriter(file, e.schema, parquet.Compression(e.codec), parquet.DictionaryMaxBytes(1<<20))
	var values []parquet.Value
	for i, column := range writer.ColumnWriters() {
		for from := 0; from < rows.Len; from += rowsPerWrite {
			values = values[:0]
			for row := from; row < min(from+rowsPerWrite, rows.Len); row++ {
				values = appendRow(values, &rows.Columns[i], row, i)
			}
			if _, err := column.WriteRowValues(values); err != nil {
				return nil, err
			}
		}
	}
	err := writer.Close()
	return file.Bytes(), err
}

// Definition levels say how much of a value is there.
const (
	levelNull = iota
	levelPresent
	levelNullItem
	levelItem
)

func appendRow(values []parquet.Value, column *batch.Column, row, index int) []parquet.Value {
	switch {
	case column.IsNull(row):
		return append(values, parquet.NullValue().Level(0, levelNull, index))
	case !column.Type.IsList():
		return append(values, valueOf(column, row).Level(0, levelPresent, index))
	}
	items := column.List(row)
	if items.Len() == 0 {
		return append(values, parquet.NullValue().Level(0, levelPresent, index))
	}
	for i := range items.Len() {
		if repetition := min(i, 1); items.IsNull(i) {
			values = append(values, parquet.NullValue().Level(repetition, levelNullItem, index))
		} else {
			values = append(values, valueOf(&items, i).Level(repetition, levelItem, index))
		}
	}
	return values
}

func valueOf(column *batch.Column, row int) parquet.Value {
	switch column.Type {
	case batch.String:
		return parquet.ByteArrayValue(column.Text(row))
	case batch.Float:
		return parquet.DoubleValue(column.Floats[row])
	case batch.Bool:
		return parquet.BooleanValue(column.Ints[row] != 0)
	}
	return parquet.Int64Value(column.Ints[row])
}
