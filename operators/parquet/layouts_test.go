package parquet

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	parquetformat "github.com/parquet-go/parquet-go/format"
)

// elementsOf takes a schema's fields in order, each as "REPETITION NAME", for an int64, or "REPETITION NAME CHILDREN [MARK]".
func elementsOf(text string) []parquetformat.SchemaElement {
	repetitions := map[string]parquetformat.FieldRepetitionType{"required": parquetformat.Required, "optional": parquetformat.Optional, "repeated": parquetformat.Repeated}
	marks := map[string]deprecated.ConvertedType{"LIST": deprecated.List, "MAP": deprecated.Map, "MAP_KEY_VALUE": deprecated.MapKeyValue}
	var elements []parquetformat.SchemaElement
	for field := range strings.SplitSeq("required row 1, "+text, ",") {
		words := append(strings.Fields(field), "", "")
		e := parquetformat.SchemaElement{Name: words[1]}
		e.RepetitionType.V, e.RepetitionType.Valid = repetitions[words[0]]
		e.ConvertedType.V, e.ConvertedType.Valid = marks[words[3]]
		if e.Type.V, e.Type.Valid = parquetformat.Int64, words[2] == ""; !e.Type.Valid {
			e.NumChildren.V, e.NumChildren.Valid = int32(words[2][0]-'0'), true
		}
		elements = append(elements, e)
	}
	return elements
}

// run is a count of values with the same levels. Those that are there are numbered from 1 in their leaf.
type run struct{ repetition, definition, count int }

// runsOf takes each value's two levels as two digits.
func runsOf(text string) (runs []run) {
	for word := range strings.FieldsSeq(text) {
		runs = append(runs, run{int(word[0] - '0'), int(word[1] - '0'), 1})
	}
	return runs
}

func withFooter(t *testing.T, file []byte, footer *parquetformat.FileMetaData) []byte {
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), footer)
	must(t, err)
	return append(binary.LittleEndian.AppendUint32(append(file, encoded...), uint32(len(encoded))), magic...)
}

// fileOfRuns gives each run a page of version 1, and each row one of version 2.
func fileOfRuns(t *testing.T, schema string, version, rows int, leaves ...[]run) []byte {
	footer := &parquetformat.FileMetaData{Version: 2, Schema: elementsOf(schema)}
	empty := withFooter(t, []byte(magic), footer)
	opened, err := parquet.OpenFile(bytes.NewReader(empty), int64(len(empty)))
	must(t, err)
	file, group := []byte(magic), parquetformat.RowGroup{NumRows: int64(rows)}
	for i, path := range opened.Schema().Columns() {
		column := opened.Root()
		for _, name := range path {
			column = column.Column(name)
		}
		chunk := parquetformat.ColumnMetaData{Type: parquetformat.Int64, PathInSchema: path, Codec: parquetformat.Snappy, DataPageOffset: int64(len(file))}
		var number uint64
		for runs := leaves[i]; len(runs) > 0; {
			end := 1
			for version == 2 && end < len(runs) && runs[end].repetition > 0 {
				end++
			}
			file, runs = appendRuns(t, file, column, version, runs[:end], &number, &chunk.NumValues), runs[end:]
		}
		chunk.TotalCompressedSize = int64(len(file)) - chunk.DataPageOffset
		group.Columns = append(group.Columns, parquetformat.ColumnChunk{MetaData: chunk})
	}
	footer.NumRows, footer.RowGroups = int64(rows), []parquetformat.RowGroup{group}
	return withFooter(t, file, footer)
}

// appendRuns writes one page. It gives values that take no bytes no compressed bytes either.
func appendRuns(t *testing.T, file []byte, column *parquet.Column, version int, runs []run, number *uint64, total *int64) []byte {
	var levels [2][]byte
	var values []byte
	var count int32
	for _, r := range runs {
		for i, pair := range [2][2]int{{r.repetition, column.MaxRepetitionLevel()}, {r.definition, column.MaxDefinitionLevel()}} {
			if pair[1] > 0 {
				levels[i] = append(binary.AppendUvarint(levels[i], uint64(r.count)<<1), byte(pair[0]))
			}
		}
		for i := 0; i < r.count && r.definition == column.MaxDefinitionLevel(); i++ {
			*number++
			values = binary.LittleEndian.AppendUint64(values, *number)
		}
		count += int32(r.count)
	}
	*total += int64(count)
	header, plain := parquetformat.PageHeader{Type: parquetformat.DataPageV2}, slices.Concat(levels[0], levels[1])
	if version == 2 {
		header.DataPageHeaderV2.Valid = true
		header.DataPageHeaderV2.V = parquetformat.DataPageHeaderV2{
			NumValues: count, NumRows: 1, NumNulls: count - int32(len(values)/8), RepetitionLevelsByteLength: int32(len(levels[0])), DefinitionLevelsByteLength: int32(len(levels[1])),
		}
	} else {
		header.Type, header.DataPageHeader.Valid, plain = parquetformat.DataPage, true, nil
		header.DataPageHeader.V = parquetformat.DataPageHeader{NumValues: count, DefinitionLevelEncoding: parquetformat.RLE, RepetitionLevelEncoding: parquetformat.RLE}
		for _, part := range slices.Backward(levels[:]) {
			if len(part) > 0 {
				values = slices.Concat(binary.LittleEndian.AppendUint32(nil, uint32(len(part))), part, values)
			}
		}
	}
	header.UncompressedPageSize = int32(len(plain) + len(values))
	var err error
	if len(values) > 0 {
		values, err = parquet.Snappy.Encode(nil, values)
		must(t, err)
	}
	header.CompressedPageSize = int32(len(plain) + len(values))
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), &header)
	must(t, err)
	return slices.Concat(file, encoded, plain, values)
}

func TestEveryLayoutOfListsAndMaps(t *testing.T) {
	for _, c := range []struct{ schema, as, levels, want string }{
		{"repeated v", "list<int>", "01 11 00 01", "[1,2] [] [3]"},
		{"repeated v 2, required a, repeated b", "list<struct<a: int, b: list<int>>>", "01 11 00 | 02 22 11 00", `[{"a":1,"b":[1,2]},{"a":2,"b":[]}] []`},
		{"optional v 1 LIST, repeated element", "list<int>", "00 01 02 12", "null [] [1,2]"},
		{"required v 1 LIST, repeated list 1, required element", "list<int>", "00 01 11", "[] [1,2]"},
		{"optional v 1 LIST, repeated bag 1, optional array_element", "list<int>", "02 13 01 00 02", "[null,1] [] null [null]"},
		{"optional v 1 LIST, repeated element 2, required a, optional b", "list<struct<a: int, b: int>>", "02 12 00 | 02 13 00", `[{"a":1,"b":null},{"a":2,"b":1}] null`},
		{"optional v 1 LIST, repeated array 1, required a", "list<struct<a: int>>", "02 01", `[{"a":1}] []`},
		{"optional v 1 LIST, repeated v_tuple 1, required a", "list<struct<a: int>>", "02 01", `[{"a":1}] []`},
		{"optional v 1 LIST, repeated array 1 LIST, repeated array", "list<list<int>>", "03 23 12 13 01", "[[1,2],[],[3]] []"},
		{"required v 1 MAP, repeated map 2 MAP_KEY_VALUE, required k, required val", "map<int, int>", "01 11 00 | 01 11 00", `{"1":1,"2":2} {}`},
		{"optional v 1 MAP_KEY_VALUE, repeated map 2, optional key, optional value", "map<int, int>", "03 13 00 | 02 13 00", `{"1":null,"2":1} null`},
		{"optional v 1 MAP, repeated key_value 1, required key", "list<int>", "02 12", "[1,2]"},
		{"required v 2, required a, optional b 1, required c", "struct<a: int, b: struct<c: int>>", "00 00 | 00 01", `{"a":1,"b":null} {"a":2,"b":{"c":1}}`},
	} {
		var leaves [][]run
		for leaf := range strings.SplitSeq(c.levels, "|") {
			leaves = append(leaves, runsOf(leaf))
		}
		want := strings.Fields(c.want)
		for i := range want {
			want[i] = `{"v":` + want[i] + "}"
		}
		for version := 1; version <= 2; version++ {
			file := fileOfRuns(t, c.schema, version, len(want), leaves...)
			for skip := range want {
				if got, err := readAll(t, readingV(c.as), bytes.NewReader(file), len(file), int64(skip)); err != nil || !slices.Equal(got, want[skip:]) {
					t.Errorf("%s in version %d, after %d rows: got %v, %v", c.schema, version, skip, got, err)
				}
			}
			if fields, _, err := Fields("a", bytes.NewReader(file), int64(len(file))); err != nil || len(fields) == 1 && fields[0].Type.String() != c.as {
				t.Errorf("%s has the fields %v, %v", c.schema, fields, err)
			}
		}
	}
}

func TestLeavesThatDisagreeAreDamage(t *testing.T) {
	for _, levels := range [][2]string{{"01 11 01", "01 01 11"}, {"01 01", "01 01 11"}, {"00 01", "01 01"}, {"01 01", "00 01"}, {"01", "01"}, {"11 01", "11 01"}} {
		file := fileOfRuns(t, "repeated v 2, required a, required b", 1, 2, runsOf(levels[0]), runsOf(levels[1]))
		if got, err := read(t, readingV("list<struct<a: int, b: int>>"), file); !strings.Contains(fmt.Sprint(err), "damaged") {
			t.Errorf("%q: got %v, %v", levels, got, err)
		}
	}
}

func TestAListPastTheLimitIsSetAside(t *testing.T) {
	file := fileOfRuns(t, "required v 1 LIST, repeated list 1, optional element", 2, 2, []run{{0, 1, 1}, {1, 1, maxNestedBytes / 8}, {0, 2, 1}})
	settings := readingV("list<int>")
	settings.OnError.OnError = "skip"
	got, err := read(t, settings, file)
	must(t, err)
	same(t, got, []string{`{"v":[1]}`, "a:1"})
}
