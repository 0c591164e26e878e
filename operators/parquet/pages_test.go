package parquet

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	parquetformat "github.com/parquet-go/parquet-go/format"
)

// page holds a run of nulls, and then a run of the number 7.
type page struct{ nulls, sevens int }

// appendPage gives values that take no bytes no compressed bytes either, as Java's writer does.
func appendPage(t *testing.T, dst []byte, p page, version int, codec compress.Codec) []byte {
	var levels, values []byte
	for level, run := range []int{p.nulls, p.sevens} {
		if run > 0 {
			levels = append(binary.AppendUvarint(levels, uint64(run)<<1), byte(level))
		}
	}
	for range p.sevens {
		values = binary.LittleEndian.AppendUint64(values, 7)
	}
	count, header := int32(p.nulls+p.sevens), parquetformat.PageHeader{Type: parquetformat.DataPageV2}
	if version == 2 {
		header.DataPageHeaderV2.Valid = true
		header.DataPageHeaderV2.V = parquetformat.DataPageHeaderV2{NumValues: count, NumRows: count, NumNulls: int32(p.nulls), DefinitionLevelsByteLength: int32(len(levels))}
	} else {
		header.Type, header.DataPageHeader.Valid = parquetformat.DataPage, true
		header.DataPageHeader.V = parquetformat.DataPageHeader{NumValues: count, DefinitionLevelEncoding: parquetformat.RLE, RepetitionLevelEncoding: parquetformat.RLE}
		if count > 0 {
			levels, values = nil, append(append(binary.LittleEndian.AppendUint32(nil, uint32(len(levels))), levels...), values...)
		}
	}
	header.UncompressedPageSize = int32(len(levels) + len(values))
	var err error
	if len(values) > 0 {
		values, err = codec.Encode(nil, values)
		must(t, err)
	}
	header.CompressedPageSize = int32(len(levels) + len(values))
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), &header)
	must(t, err)
	return append(append(append(dst, encoded...), levels...), values...)
}

// fileOfPages writes an optional column v, in row groups of these pages, under the footer of an ordinary file.
func fileOfPages(t *testing.T, version int, codec compress.Codec, groups [][]page) (file []byte, want []string) {
	ordinary := fileOf(t, parquet.Optional(parquet.Int(64)), nil)
	opened, err := parquet.OpenFile(bytes.NewReader(ordinary), int64(len(ordinary)))
	must(t, err)
	footer := parquetformat.FileMetaData{Version: 2, Schema: opened.Metadata().Schema}
	file = []byte(magic)
	for _, group := range groups {
		chunk := parquetformat.ColumnMetaData{Type: parquetformat.Int64, PathInSchema: []string{"v"}, Codec: codec.CompressionCodec(), DataPageOffset: int64(len(file))}
		for _, p := range group {
			file, chunk.NumValues = appendPage(t, file, p, version, codec), chunk.NumValues+int64(p.nulls+p.sevens)
			want = append(want, strings.Fields(strings.Repeat(`{"v":null} `, p.nulls)+strings.Repeat(`{"v":7} `, p.sevens))...)
		}
		chunk.TotalCompressedSize, footer.NumRows = int64(len(file))-chunk.DataPageOffset, footer.NumRows+chunk.NumValues
		footer.RowGroups = append(footer.RowGroups, parquetformat.RowGroup{NumRows: chunk.NumValues, Columns: []parquetformat.ColumnChunk{{MetaData: chunk}}})
	}
	return withFooter(t, file, &footer), want
}

func TestPagesAndGroupsWithNoValues(t *testing.T) {
	for _, groups := range [][][]page{
		{}, {{}}, {{{}}}, {{{1, 0}}},
		{{}, {{}, {0, 2}, {}, {}, {3, 0}, {1, 2}, {2, 0}, {}}, {{}}, {{2, 0}, {0, 1}}, {}},
	} {
		for _, codec := range []compress.Codec{&parquet.Uncompressed, &parquet.Snappy, &parquet.Gzip, &parquet.Zstd, &parquet.Lz4Raw, &parquet.Brotli} {
			for version := 1; version <= 2; version++ {
				file, want := fileOfPages(t, version, codec, groups)
				for skip := range len(want) + 1 {
					got, err := readAll(t, settingsOf("v int"), bytes.NewReader(file), len(file), int64(skip))
					if err != nil || fmt.Sprint(got) != fmt.Sprint(want[skip:]) {
						t.Errorf("%v in version %d with %v, after %d rows: got %v, %v", groups, version, codec, skip, got, err)
					}
				}
			}
		}
	}
}

func TestLargePagesArePassedOver(t *testing.T) {
	const many = readBytes / 4
	file, want := fileOfPages(t, 2, &parquet.Uncompressed, [][]page{{{0, many}, {many, 0}, {1, many}, {2, 1}}})
	got, err := readAll(t, settingsOf("v int"), bytes.NewReader(file), len(file), int64(len(want)-5))
	must(t, err)
	same(t, got, want[len(want)-5:])
}
