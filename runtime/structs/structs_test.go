package structs

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/runtime/scalar"
)

// goTypeOf returns a Go type that holds every value of a column but null.
func goTypeOf(t batch.Type) reflect.Type {
	switch t.Kind() {
	case batch.KindList:
		return reflect.SliceOf(nullable(t.Item()))
	case batch.KindMap:
		if t.Key() == batch.Bytes {
			return reflect.MapOf(goTypeOf(batch.String), nullable(t.Value()))
		}
		return reflect.MapOf(goTypeOf(t.Key()), nullable(t.Value()))
	case batch.KindStruct:
		var fields []reflect.StructField
		for i, f := range t.Fields() {
			tag := reflect.StructTag(fmt.Sprintf("column:%q columntype:%q", f.Name, f.Type))
			fields = append(fields, reflect.StructField{Name: fmt.Sprint("F", i), Type: nullable(f.Type), Tag: tag})
		}
		return reflect.StructOf(fields)
	default:
		return reflect.TypeOf(map[batch.Kind]any{
			batch.KindString: "", batch.KindInt: int64(0), batch.KindFloat: 0.0, batch.KindBool: false, batch.KindTimestamp: time.Time{},
			batch.KindDate: scalar.Date(0), batch.KindBytes: []byte{}, batch.KindDecimal: scalar.Decimal{},
		}[t.Kind()])
	}
}

func nullable(t batch.Type) reflect.Type {
	plain := goTypeOf(t)
	if isNullable(reflect.Zero(plain)) {
		return plain
	}
	return reflect.PointerTo(plain)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRandomValuesSurviveGoAndACheckpoint(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		schema := harness.RandomSchema(r, 3, 3)
		rows, goType := harness.RandomRows(r, schema, 12).Slice(2, 12), goTypeOf(batch.StructOf(schema...))
		writer, err := OfRow(goType)
		must(t, err)
		reader, err := writer.ByName(schema)
		must(t, err)
		must(t, checkStorable(goType, "", map[reflect.Type]bool{}))
		written := batch.New(writer.Schema)
		for row := range rows.Len {
			value, restored := reflect.New(goType).Interface(), reflect.New(goType).Interface()
			must(t, reader.Read(value, rows.Columns, row))
			// Save cannot be given a type that is made at run time.
			saved, err := encoder.Marshal(disguisedCopy(reflect.ValueOf(value)).Interface())
			must(t, err)
			must(t, decoder.Unmarshal(saved, restored))
			must(t, writer.Append(written, restored))
		}
		if got, want := harness.Lines(writer.Schema, written), harness.Lines(schema, rows); !slices.Equal(writer.Schema, schema) || !slices.Equal(got, want) {
			t.Fatalf("seed %d, %v:\n got %s\nwant %s", seed, schema, got, want)
		}
	}
}

func readAs[T any](columnType, value string) string {
	parsed, _ := batch.ParseType(columnType)
	schema := batch.Schema{{Name: "c", Type: parsed}}
	var read T
	layout, err := OfValue(reflect.TypeFor[T](), "")
	if err == nil {
		layout, err = layout.InOrder(schema)
	}
	if err == nil {
		err = layout.Read(&read, harness.Rows(schema, "["+value+"]").Columns, 0)
	}
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint(read)
}

func TestWhatReadsIntoWhat(t *testing.T) {
	type line struct{ UnitPrice scalar.Decimal }
	type tree struct{ Children map[string][]*tree }
	type chain []chain
	type mistagged struct {
		N float64 `columntype:"decimal(9,2)"`
	}
	for _, c := range [][2]string{
		{readAs[scalar.Decimal]("decimal(38,38)", "0.5"), "0.5"},
		{readAs[scalar.Decimal]("int", "-7"), "-7"},
		{readAs[batch.Decimal]("decimal(5,2)", "1.5"), "1.50"},
		{readAs[[]byte]("bytes", `"AQI="`), "[1 2]"},
		{readAs[[]byte]("list<int>", "[1, 2]"), "[1 2]"},
		{readAs[[][]float64]("list<list<int>>", "[[1], null]"), "[[1] []]"},
		{readAs[[]line]("list<struct<sku: string, unitPrice: decimal(4,1)>>", `[{"unitPrice": 2.5}]`), "[{2.5}]"},
		{readAs[float64]("decimal(5,2)", "1"), `float64 takes the type float, but "c" has the type decimal(5,2)`},
		{readAs[[]scalar.Decimal]("list<float>", "[]"), `takes the type list<decimal>, but "c" has the type list<float>`},
		{readAs[line]("struct<unit_prize: int>", "null"), `within "c", structs.line.UnitPrice needs a column "unit_price", which the input does not have; did you mean "unit_prize"?`},
		{readAs[[]line]("list<struct<unit_price: int>>", `[{"unit_price": 1}, {}]`), `"c" has an item at [1] that is a struct in which "unit_price" is null, which structs.line.UnitPrice cannot hold`},
		{readAs[map[string]int]("map<string, int>", `{"k": null}`), `"c" has a value at ["k"] that is null, which a map[string]int cannot hold`},
		{readAs[map[float64]int]("map<int, int>", `{"9007199254740992": 1, "9007199254740993": 2}`), "has keys that are equal as a float64"},
		{readAs[tree]("int", "1"), "structs.tree contains itself"},
		{readAs[chain]("int", "1"), "structs.chain contains itself"},
		{readAs[map[line]int]("int", "1"), "a map's key cannot be a structs.line"},
		{readAs[map[string]struct{}]("int", "1"), "struct {} has no fields"},
		{readAs[[]any]("int", "1"), "no column holds a interface {}"},
		{readAs[mistagged]("int", "1"), "it is declared as decimal(9,2), but a float64 is written as float"},
	} {
		if !strings.Contains(c[0], c[1]) {
			t.Errorf("got %s\nwant %s", c[0], c[1])
		}
	}
}

func TestARowThatDoesNotFitAddsNothing(t *testing.T) {
	type line struct {
		Day    scalar.Date
		Prices map[string]scalar.Decimal `columntype:"map<string, decimal(4,2)>"`
	}
	type order struct {
		Counts []byte
		Lines  []*line
	}
	layout, err := OfRow(reflect.TypeFor[order]())
	must(t, err)
	priced := func(digits int64, places int) *line {
		return &line{Prices: map[string]scalar.Decimal{"tea": scalar.NewDecimal(digits, places)}}
	}
	rows := batch.New(layout.Schema)
	for cause, bad := range map[string]*line{
		"order.Lines has an item at [2] that is a struct in which structs.line.Prices has a value at [tea] that is 1.005, which does not fit a decimal(4,2)": priced(1005, 3),
		"is 100, which does not fit":             priced(100, 0),
		"0000001, which does not fit":            priced(1, 50),
		"a date must lie in the years 1 to 9999": {Day: 20260301},
	} {
		if err := layout.Append(rows, &order{[]byte{9}, []*line{nil, priced(1, 0), bad}}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %s", err, cause)
		}
		must(t, layout.Append(rows, &order{[]byte{1, 2}, []*line{priced(15, 1)}}))
	}
	want := slices.Repeat([]string{`{"counts":[1,2],"lines":[{"day":"1970-01-01","prices":{"tea":1.50}}]}`}, 4)
	if got := harness.Lines(layout.Schema, rows); !slices.Equal(got, want) {
		t.Errorf("got %s", got)
	}
}

func TestAPointerToTheZeroTimeIsStored(t *testing.T) {
	type inner struct{ Times map[string][]*time.Time }
	type state struct {
		inner
		Next *state
	}
	original := &state{Next: &state{inner: inner{map[string][]*time.Time{"k": {nil, {}}}}}}
	saved, err := Save(original)
	must(t, err)
	loaded, err := Load[*state](saved)
	must(t, err)
	for _, s := range []*state{original, loaded} {
		if times := s.Next.Times["k"]; times[0] != nil || times[1] == nil || !times[1].IsZero() {
			t.Errorf("got %v", times)
		}
	}
}
