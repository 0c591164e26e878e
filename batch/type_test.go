package batch_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/runtime/keys"
)

func TestTypesReadAsTheyAreWritten(t *testing.T) {
	price := batch.DecimalOf(12, 2)
	for text, want := range map[string]batch.Type{
		"date": batch.Date, " Decimal( 12 , 2 ) ": price, "decimal(20)": batch.DecimalOf(20, 0), "list<list<bytes>>": batch.ListOf(batch.ListOf(batch.Bytes)),
		"map<string,decimal(12,2)>":           batch.MapOf(batch.String, price),
		`struct<id int, "a, b>": list<date>>`: batch.StructOf(batch.Field{Name: "id", Type: batch.Int}, batch.Field{Name: "a, b>", Type: batch.ListOf(batch.Date)}),
	} {
		if got, err := batch.ParseType(text); got != want || err != nil {
			t.Errorf("%s is %v, %v; want %v", text, got, err, want)
		}
	}
	for text, cause := range map[string]string{
		"": "character 1", "money": `no type "money"`, "int(3)": "no type", "decimal": "how many digits", "decimal(39,2)": "1 to 38", "decimal(2,3)": "no decimal(2,3)",
		"list": "where < should be", "list<int": "where > should be", "list<int>>": "the end", "map<string>": "a comma", "map<list<int>, int>": "key cannot be a list",
		"struct<>": "a field's name", "struct<a: int, a: int>": "twice", strings.Repeat("list<", 100_000): "over 64 deep",
	} {
		if _, err := batch.ParseType(text); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.40s gave %v, want an error with %q", text, err, cause)
		}
	}
}

func TestValuesOfEveryKindAsJSON(t *testing.T) {
	for text, values := range map[string][2]string{
		"decimal(5,2)":                         {"-0.5", "-0.50"},
		"decimal(38,1)":                        {"9999999999999999999999999999999999999.9", "9999999999999999999999999999999999999.9"},
		"date":                                 {`"1969-12-31"`, `"1969-12-31"`},
		"bytes":                                {`"AP8="`, `"AP8="`},
		"map<int, list<bool>>":                 {`{"10": null, "9": [true]}`, `{"9":[true],"10":null}`},
		"struct<a: string, b: struct<c: int>>": {`{"b": {"c": 1}}`, `{"a":null,"b":{"c":1}}`},
	} {
		typ, _ := batch.ParseType(text)
		if got := harness.Rows(batch.Schema{{Type: typ}}, "["+values[0]+"]").Columns[0].AppendJSON(nil, 0); string(got) != values[1] {
			t.Errorf("the %s %s is written as %s", text, values[0], got)
		}
	}
}

func TestAValueThatDoesNotFitLeavesNoTrace(t *testing.T) {
	prices := batch.Column{Type: batch.DecimalOf(4, 2)}
	for _, text := range []string{"100", "0.125"} {
		if value, _ := batch.ParseDecimal(text); prices.AppendDecimal(value) == nil || prices.Len() != 0 {
			t.Errorf("%s fits a %v", text, prices.Type)
		}
	}
	counts := batch.Column{Type: batch.MapOf(batch.String, batch.Int)}
	for _, keys := range [][]string{{"b", "a", "b"}, {"b", "a"}} {
		for i, key := range keys {
			entries := counts.OpenItems()
			entries.OpenFields()[0].AppendString(key)
			entries.Fields[1].AppendInt(int64(i))
			entries.EndStruct()
		}
		if err := counts.EndMap(); (err != nil) != (len(keys) == 3) {
			t.Errorf("the keys %v gave %v", keys, err)
		}
	}
	if got := counts.AppendJSON(nil, 0); counts.Len() != 1 || string(got) != `{"a":1,"b":0}` {
		t.Errorf("%d rows start with %s", counts.Len(), got)
	}
}

func TestRandomValuesSurviveCopiesAndTheWire(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		schema := harness.RandomSchema(r, 3, 4)
		rows := harness.RandomRows(r, schema, 12)
		all, from := harness.Lines(schema, rows), r.IntN(rows.Len)
		built, picked, want := harness.RandomRows(r, schema, 3), []int32{}, []string{}
		for i := range built.Columns {
			built.Columns[i].Truncate(0)
			if again, err := batch.ParseType(" " + schema[i].Type.String()); again != schema[i].Type {
				t.Fatalf("%v reads back as %v, %v", schema[i].Type, again, err)
			}
		}
		built.Len = 0
		for range r.IntN(20) {
			row := r.IntN(rows.Len - from)
			built.AppendRow(rows, from+row)
			picked, want = append(picked, int32(row)), append(want, all[from+row])
		}
		for _, made := range []*batch.Batch{built, rows.Slice(from, rows.Len).Take(picked)} {
			decoded, err := unmarshal(marshal(t, made.Slice(made.Len/2, made.Len)))
			if err != nil || !slices.Equal(harness.Lines(schema, made), want) || !slices.Equal(harness.Lines(schema, decoded), want[made.Len/2:]) {
				t.Fatalf("seed %d, %v: %v\ngot  %v\nwant %v", seed, schema, err, harness.Lines(schema, made), want)
			}
		}
	}
}

func TestRandomValuesAreEqualInEveryWayOrNone(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		schema := harness.RandomSchema(r, 1, int(seed%4))
		rows := harness.RandomRows(r, schema, 20)
		values, again := &rows.Columns[0], batch.New(schema).Columns[0]
		hashes := keys.Hash(nil, rows.Columns, rows.Len)
		ids := keys.NewTable(schema).Insert(nil, rows.Columns, keys.Encode(nil, rows.Columns, rows.Len))
		for i := range rows.Len {
			a := values.AppendJSON(nil, i)
			if rest := again.ReadSortable(values.AppendSortable(nil, i)); len(rest) > 0 || !bytes.Equal(again.AppendJSON(nil, i), a) {
				t.Fatalf("the %v %s reads back as %s", values.Type, a, again.AppendJSON(nil, i))
			}
			for j := range rows.Len {
				b, order := values.AppendJSON(nil, j), batch.Compare(values, i, values, j)
				if equal := bytes.Equal(a, b); equal != (order == 0) || equal != (ids[i] == ids[j]) || equal && hashes[i] != hashes[j] ||
					bytes.Compare(values.AppendSortable(nil, i), values.AppendSortable(nil, j)) != order {
					t.Fatalf("the %v %s and %s compare as %d, with the ids %d and %d", values.Type, a, b, order, ids[i], ids[j])
				}
			}
		}
	}
}
