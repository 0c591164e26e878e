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
	return Encoder{parquet.NewSchema("row", groupOf(schema)), codecs[compression]}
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

func groupOf(fields batch.Schema) parquet.Node {
	group := orderedGroup{parquet.Group{}, fields}
	for _, field := range fields {
		group.Group[field.Name] = parquet.Optional(nodeOf(field.Type))
	}
	return group
}

// The most digits that Parquet allows in each integer, and the size of a decimal with more.
const int32Digits, int64Digits, wideBytes = 9, 18, 16

func nodeOf(t batch.Type) (node parquet.Node) {
	switch t.Kind() {
	case batch.KindString:
		node = parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
	case batch.KindInt:
		node = parquet.Int(64)
	case batch.KindFloat:
		node = parquet.Leaf(parquet.DoubleType)
	case batch.KindBool:
		node = parquet.Leaf(parquet.BooleanType)
	case batch.KindTimestamp:
		node = parquet.Timestamp(parquet.Microsecond)
	case batch.KindDate:
		node = parquet.Date()
	case batch.KindBytes:
		node = parquet.Encoded(parquet.Leaf(parquet.ByteArrayType), &parquet.Plain)
	case batch.KindDecimal:
		stored := parquet.FixedLenByteArrayType(wideBytes)
		if t.Precision() <= int32Digits {
			stored = parquet.Int32Type
		} else if t.Precision() <= int64Digits {
			stored = parquet.Int64Type
		}
		node = parquet.Decimal(t.Scale(), t.Precision(), stored)
	case batch.KindList:
		node = parquet.List(parquet.Optional(nodeOf(t.Item())))
	case batch.KindMap:
		node = parquet.Map(nodeOf(t.Key()), parquet.Optional(nodeOf(t.Value())))
	case batch.KindStruct:
		node = groupOf(t.Fields())
	}
	return node
}

// AppendFile writes a whole file that holds the rows in one row group.
func (e Encoder) AppendFile(dst []byte, rows *batch.Batch) ([]byte, error) {
	file := bytes.NewBuffer(dst)
	writer := parquet.NewWriter(file, e.schema, parquet.Compression(e.codec), parquet.DictionaryMaxBytes(1<<20))
	var s shredder
	for i := range rows.Columns {
		column, first := &rows.Columns[i], s.leaf
		for from := 0; from < rows.Len; from += rowsPerWrite {
			for row := from; row < min(from+rowsPerWrite, rows.Len); row++ {
				s.leaf = first
				s.add(column, row, levels{}, 1)
			}
			for leaf := first; leaf < s.leaf; leaf++ {
				if _, err := writer.ColumnWriters()[leaf].WriteRowValues(s.values[leaf]); err != nil {
					return nil, err
				}
				s.values[leaf] = s.values[leaf][:0]
			}
		}
		clear(s.values)
	}
	err := writer.Close()
	return file.Bytes(), err
}
