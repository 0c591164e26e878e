package parquet

import (
	"bytes"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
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
	// valuers has an entry for each leaf.
	valuers []valuer
}

// valuer gives a single value that is not null as its leaf stores it.
type valuer func(column *batch.Column, row int) (parquet.Value, error)

// NewEncoder takes the compression none, gzip, zstd or snappy, which is the default.
func NewEncoder(schema batch.Schema, compression string) Encoder {
	fields := make([]sqltype.Field, len(schema))
	for i, field := range schema {
		fields[i] = sqltype.Field{Name: field.Name, Type: sqltype.OfColumn(field.Type, sqltype.TimestampLTZ)}
	}
	return newEncoder("row", fields, compression, ownLeaf)
}

func newEncoder(name string, fields []sqltype.Field, compression string, leafOf func(sqltype.Type) (parquet.Node, valuer)) Encoder {
	b := schemaBuilder{leafOf: leafOf}
	schema := parquet.NewSchema(name, b.nodeOf(sqltype.RowOf(fields...)))
	return Encoder{schema, codecs[compression], b.valuers}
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

type schemaBuilder struct {
	leafOf  func(sqltype.Type) (parquet.Node, valuer)
	valuers []valuer
}

func (b *schemaBuilder) nodeOf(t sqltype.Type) parquet.Node {
	switch t.Kind {
	case sqltype.Array:
		return parquet.List(parquet.Optional(b.nodeOf(t.Item())))
	case sqltype.Map:
		return parquet.Map(b.nodeOf(t.Item()), parquet.Optional(b.nodeOf(t.Value())))
	case sqltype.Multiset:
		return b.nodeOf(sqltype.MapOf(t.Item(), sqltype.Of(sqltype.Int)))
	case sqltype.Row:
		group := orderedGroup{parquet.Group{}, sqltype.Schema(t.Fields)}
		for _, field := range t.Fields {
			group.Group[field.Name] = parquet.Optional(b.nodeOf(field.Type))
		}
		return group
	default:
		node, value := b.leafOf(t)
		b.valuers = append(b.valuers, value)
		return node
	}
}

// The most digits that Parquet allows in each integer, and the size of a decimal with more.
const int32Digits, int64Digits, wideBytes = 9, 18, 16

// ownLeaf goes by the column's type alone.
func ownLeaf(single sqltype.Type) (node parquet.Node, _ valuer) {
	t := single.Column()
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
	case batch.KindList, batch.KindMap, batch.KindStruct:
	}
	return node, valueOf
}

// AppendFile writes a whole file that holds the rows in one row group.
func (e Encoder) AppendFile(dst []byte, rows *batch.Batch) ([]byte, error) {
	file := bytes.NewBuffer(dst)
	writer := parquet.NewWriter(file, e.schema, parquet.Compression(e.codec), parquet.DictionaryMaxBytes(1<<20))
	s := shredder{valuers: e.valuers}
	for i := range rows.Columns {
		column, first := &rows.Columns[i], s.leaf
		for from := 0; from < rows.Len; from += rowsPerWrite {
			for row := from; row < min(from+rowsPerWrite, rows.Len); row++ {
				s.leaf = first
				s.add(column, row, levels{}, 1)
			}
			if s.err != nil {
				return nil, s.err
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
