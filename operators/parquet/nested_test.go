package parquet

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
	"github.com/tidemark/tidemark/runtime/harness"
)

// fieldsOf takes a schema written as the fields of a struct.
func fieldsOf(t *testing.T, text string) batch.Schema {
	parsed, err := batch.ParseType("struct<" + text + ">")
	must(t, err)
	return parsed.Fields()
}

func encoded(t *testing.T, schema batch.Schema, rows *batch.Batch) []byte {
	file, err := NewEncoder(schema, "").AppendFile(nil, rows)
	must(t, err)
	return file
}

// readingV reads the field v as a type.
func readingV(as string) format.Settings {
	return format.Settings{Format: format.Parquet, Schema: operator.Named[format.Column]{{Name: "v", Value: format.Column{Type: as}}}}
}

// readsBack checks a file from each of these rows on.
func readsBack(t *testing.T, file []byte, schema batch.Schema, rows *batch.Batch, skips ...int) {
	t.Helper()
	settings := format.Settings{Format: format.Parquet}
	for _, field := range schema {
		settings.Schema = append(settings.Schema, operator.Entry[format.Column]{Name: field.Name, Value: format.Column{Type: field.Type.String()}})
	}
	for _, skip := range skips {
		got, err := readAll(t, settings, bytes.NewReader(file), len(file), int64(skip))
		if err != nil {
			t.Fatalf("%v after %d rows: %v", schema, skip, err)
		}
		same(t, strings.Join(got, "\n"), strings.Join(harness.Lines(schema, rows)[skip:], "\n"))
	}
}

func TestRandomValuesOfRandomTypesComeBack(t *testing.T) {
	for seed := range uint64(150) {
		random, count := rand.New(rand.NewPCG(seed, 1)), 90
		if seed%50 == 0 {
			count = 2*rowsPerWrite + 1
		}
		schema := harness.RandomSchema(random, 3, 5)
		rows := harness.RandomRows(random, schema, count+3).Slice(3, count+3)
		readsBack(t, encoded(t, schema, rows), schema, rows, 0, random.IntN(count))
	}
}

func TestTheDeepestTypeComesBack(t *testing.T) {
	deep := batch.Int
	for range batch.MaxDepth {
		deep = batch.ListOf(deep)
	}
	schema := batch.Schema{{Name: "v", Type: deep}}
	rows := harness.Rows(schema, "["+strings.Repeat("[", batch.MaxDepth)+"1, null"+strings.Repeat("], []", batch.MaxDepth-1)+"]]", "[[null]]")
	readsBack(t, encoded(t, schema, rows), schema, rows, 0, 1)
}

func TestNestedValuesAreReadAsOtherTypes(t *testing.T) {
	for _, c := range []struct{ stored, value, as, want string }{
		{"list<struct<A_b: int, c: string, d: list<int>>>", `[{"A_b": 1, "d": [2]}, null]`, "list<struct<d: list<float>, ab: string>>", `[{"d":[2],"ab":"1"},null]`},
		{"list<int>", "[2000, null]", "list<timestamp(unix_ms)>", `["1970-01-01T00:00:02Z",null]`},
		{"struct<a: int, b: map<int, int>>", `{"a": 1, "b": {"2": 3}}`, "struct<b: map<timestamp(unix_s), timestamp(unix_ms)>, a: timestamp(unix_us)>",
			`{"b":{"1970-01-01T00:00:02Z":"1970-01-01T00:00:00.003Z"},"a":"1970-01-01T00:00:00.000001Z"}`},
		{"list<string>", `["1,5", "NA"]`, "list<decimal(3,2)>", "[1.50,null]"},
		{"map<string, string>", `{"NA": "NA"}`, "map<string, string>", `{"NA":null}`},
		{"map<int, int>", `{"9": 1, "10": 2}`, "map<string, int>", `{"10":2,"9":1}`},
		{"map<int, int>", `{"9": 1}`, "list<struct<value: int>>", `[{"value":1}]`},
		{"list<struct<value: int, key: int>>", `[{"key": 1, "value": 2}]`, "map<int, int>", `{"1":2}`},
		{"list<string>", `["{\"a\": [1]}"]`, "list<struct<a: list<int>>>", `[{"a":[1]}]`},
		{"string", `"[1, 2]"`, "list<int>", `[1,2]`},
		{"map<string, int>", `{"1": 1, "01": 2}`, "map<int, int>", `a:1: column "v": a map has the key 1 twice`},
		{"list<struct<a: decimal(5,3)>>", `[{"a": 1.005}]`, "list<struct<a: decimal(5,2)>>", `a:1: column "v.item.a": 1.005 has too many digits after the point`},
		{"struct<abc: int>", "{}", "struct<abd: int>", `did you mean "abc"?`},
		{"struct<a: int>", "{}", "list<int>", "give the column the type struct<a: int>"},
		{"list<bool>", "[]", "list<date>", `column "v.item": the field "element" holds bools`},
		{"list<int>", "[]", "map<int, int>", "give the column the type list<int>"},
		{"int", "1", "list<int>", "holds numbers"},
	} {
		schema, settings := fieldsOf(t, "v: "+c.stored), readingV(c.as)
		settings.Nulls, settings.Decimal = []string{"NA"}, "comma"
		if got := fmt.Sprint(read(t, settings, encoded(t, schema, harness.Rows(schema, "["+c.value+"]")))); !strings.Contains(got, c.want) {
			t.Errorf("%s as %s: got %s, want %s", c.stored, c.as, got, c.want)
		}
	}
}

func TestARowWithABadItemIsSetAsideWhole(t *testing.T) {
	schema := fieldsOf(t, "v: list<struct<a: list<string>, b: int>>")
	file := encoded(t, schema, harness.Rows(schema, `[[{"a": ["1"], "b": 1}]]`, `[[{"a": ["2", "x", "3"], "b": 2}, {"a": ["4"], "b": 3}]]`, `[[]]`, `[[{"a": ["5"], "b": 5}]]`))
	settings := readingV("list<struct<a: list<int>, b: int>>")
	settings.OnError.OnError = "skip"
	want := []string{`{"v":[{"a":[1],"b":1}]}`, `{"v":[]}`, `{"v":[{"a":[5],"b":5}]}`, "a:2"}
	for skip := range 2 {
		got, err := readAll(t, settings, bytes.NewReader(file), len(file), int64(skip))
		must(t, err)
		same(t, got, want[skip:])
	}
}

func TestOnlyTheNamedFieldsOfAStructAreRead(t *testing.T) {
	schema, random := fieldsOf(t, "v: list<struct<large: bytes, n: int>>"), rand.NewChaCha8([32]byte{})
	large := make([]byte, 1<<20)
	_, _ = random.Read(large)
	var file bytes.Buffer
	writer := parquet.NewWriter(&file, NewEncoder(schema, "").schema, parquet.SkipPageBounds("v", "list", "element", "large"))
	_, err := writer.WriteRows([]parquet.Row{{parquet.ByteArrayValue(large).Level(0, 4, 0), parquet.Int64Value(1).Level(0, 4, 1)}})
	must(t, err)
	must(t, writer.Close())
	got, err := readAll(t, readingV("list<struct<n: int>>"), &budget{bytes.NewReader(file.Bytes()), 1 << 16}, file.Len(), 0)
	must(t, err)
	same(t, got, []string{`{"v":[{"n":1}]}`})
}

func TestADamagedNestedFileNeverChangesItsRowCount(t *testing.T) {
	schema := fieldsOf(t, "v: map<int, list<struct<a: int, b: string>>>")
	file := encoded(t, schema, harness.RandomRows(rand.New(rand.NewPCG(1, 1)), schema, 5))
	for at := range file {
		damaged := bytes.Clone(file)
		damaged[at] ^= 0x04
		if got, err := read(t, readingV(schema[0].Type.String()), damaged); err == nil && len(got) != 5 || err != nil && !strings.HasPrefix(err.Error(), "a") {
			t.Errorf("with byte %d changed: %v, %v", at, got, err)
		}
	}
}

func TestFieldsHaveTheirOwnTypes(t *testing.T) {
	schema := fieldsOf(t, "a: decimal(20,2), b: date, c: bytes, d: struct<e: map<string, list<struct<f: int>>>, g: string>")
	file := encoded(t, schema, batch.New(schema))
	fields, others, err := Fields("a", bytes.NewReader(file), int64(len(file)))
	must(t, err)
	same(t, fmt.Sprint(fields, others), "{a: decimal(20,2), b: date, c: bytes, d.e: map<string, list<struct<f: int>>>, d.g: string} []")
}

func TestUnsignedFieldsThatOutgrowAnIntAreDecimals(t *testing.T) {
	type row struct {
		Small  uint64   `parquet:"small"`
		Large  uint64   `parquet:"large"`
		Hashes []uint64 `parquet:"hashes,list"`
	}
	var file bytes.Buffer
	must(t, parquet.Write(&file, []row{{math.MaxInt64, 1, nil}, {0, math.MaxInt64 + 1, []uint64{1, math.MaxUint64}}}))
	fields, _, err := Fields("a", bytes.NewReader(file.Bytes()), int64(file.Len()))
	must(t, err)
	same(t, fmt.Sprint(fields), "{small: int, large: decimal(20,0), hashes: list<decimal(20,0)>}")
}
