package format

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/encode"
	"github.com/tidemark/tidemark/runtime/harness"
)

func TestBadTypes(t *testing.T) {
	for text, want := range map[string]string{
		"decimal(12":               "YAML cuts a value at a comma",
		"map<string":               "YAML cuts a value at a comma",
		"decimal":                  "how many digits",
		"decimal(39,2)":            "give 1 to 38 digits",
		"list<flot>":               `did you mean "float"?`,
		"date(%H:%M)":              "no month or year",
		"list<timestamp(%b %e)>":   "needs a year",
		"struct<a: timestamp(ms)>": "neither a unit nor a layout",
	} {
		s := settings("csv", "a "+text)
		_, err := s.Compile()
		wantText(t, fmt.Sprint(err), want)
	}
}

// wantValue checks that the only row has this JSON in v or, if it starts with !, fails with it.
func wantValue(t *testing.T, got outcome, want string) {
	t.Helper()
	if fault, fails := strings.CutPrefix(want, "!"); fails {
		wantText(t, got.Failure, "in:", fault)
	} else {
		wantRows(t, got, `{"v":`+want+`}`)
	}
}

func TestCellsOfEachType(t *testing.T) {
	for _, c := range [][3]string{
		{"decimal(12,2)", "0.1", "0.10"},
		{"decimal(12,2)", "-9999999999.99", "-9999999999.99"},
		{"decimal(12,2)", "1.2500", "1.25"},
		{"decimal(12,2)", "1.25e3", "1250.00"},
		{"decimal(12,2)", "1.234,5", "1234.50"},
		{"decimal(12,2)", "1'234", "1234.00"},
		{"decimal(12,3)", "1,234", "!set decimal: point or decimal: comma"},
		{"decimal(12,2)", "0.125", `!after the point for a decimal(12,2), and is never rounded; correct it, or use "decimal(13,3)"`},
		{"decimal(12,2)", "10000000000", `!before the point for a decimal(12,2), and is never rounded; correct it, or use "decimal(13,2)"`},
		{"decimal(12,2)", "1e99", "!at most 38 digits"},
		{"decimal(12,2)", "$4.50", "!currency"},
		{"decimal(20,0)", "1.54772E+12", "!spreadsheet"},
		{"decimal(38,10)", "1234567890123456789012345678.0123456789", "1234567890123456789012345678.0123456789"},
		{"date", "2026-03-01", `"2026-03-01"`},
		{"date", "20260301", `"2026-03-01"`},
		{"date", "17.01.1919 00:00", `"1919-01-17"`},
		{"date", "2026-03-01T00:00:00+09:00", `"2026-03-01"`},
		{"date", "2026-03-01T00:00:01", "!make the column a timestamp"},
		{"date", "03/04/2026", `!date_order: mdy, or give the column a layout, such as "date(`},
		{"date", "46095", "!count of days"},
		{"date", "2026-02-30", "!exists"},
		{"date", "soon", "!date(%d/%m/%Y)"},
		{"date(%d/%m/%y %z)", "03/04/26 -0800", `"2026-04-03"`},
		{"date(unix_ms)", "1772323200000", `"2026-03-01"`},
		{"date(unix_ms)", "1772319600000", `"2026-03-01"`},
		{"date(unix_s)", "1772323201", "!time of day"},
		{"bytes", "+/8=", `"+/8="`},
		{"bytes", "'+/8=", `"+/8="`},
		{"bytes", "-_8", `"+/8="`},
		{"bytes", "a b", "!not base64"},
		{"list<int>", "[1, null]", "[1,null]"},
		{"list<int>", "{1,2}", "!is not a JSON array"},
		{"list<int>", "[1] 2", "!is not a JSON array"},
		{"map<int, bool>", `{"10": true, "9": false}`, `{"9":false,"10":true}`},
	} {
		t.Run(c[0]+" "+c[1], func(t *testing.T) {
			s := settings("csv", "v "+c[0])
			s.Timezone = "Europe/Berlin"
			wantValue(t, decode(t, s, "v,n\n\""+strings.ReplaceAll(c[1], `"`, `""`)+"\",1\n"), c[2])
			s.Format, s.Pattern = "lines", "(?P<v>.*)"
			wantValue(t, decode(t, s, c[1]+"\n"), c[2])
			s.Format, s.Pattern = "json", ""
			wantValue(t, decode(t, s, fmt.Sprintf(`{"v":%q}`, c[1])), c[2])
		})
	}
}

func TestNestedJSON(t *testing.T) {
	const items = "list<struct<sku: string, price: decimal(5,2)>>"
	for _, c := range [][3]string{
		{"decimal(20,2)", "900719925474099300.01", "900719925474099300.01"},
		{"bytes", "1234", "!not base64"},
		{items, `[{"price":"1.5","x":[],"sku":7}, null, {}]`, `[{"sku":"7","price":1.50},null,{"sku":null,"price":null}]`},
		{items, `[{"SKU":"a","price":""}]`, `[{"sku":"a","price":null}]`},
		{items, `["{\"sku\":\"a\"}"]`, `[{"sku":"a","price":null}]`},
		{items, `[{},{"price":1.005}]`, `!column "v", at v[1].price: "1.005" has too many digits`},
		{items, `[{"sku":"a","sku":"b"}]`, `!at v[0]: the object has the key "sku" twice`},
		{items, `{"sku":"a"}`, "!is not a JSON array"},
		{items, `[{"prise":1}]`, `!no object at v.item has the field "price", but some have "prise"`},
		{`struct<"a.b": int>`, `{"a":{"b":1},"a.b":2}`, `{"a.b":2}`},
		{"struct<at: timestamp(unix_s), on: list<date(%d/%m/%Y)>>", `{"on":["02/01/2026"],"at":60}`, `{"at":"1970-01-01T00:01:00Z","on":["2026-01-02"]}`},
		{"map<string, list<int>>", `{"b":[1],"a\n":[],"":null}`, `{"":null,"a\n":[],"b":[1]}`},
		{"map<string, list<int>>", `{"b":[1,"x"]}`, `!at v["b"][1]: "x" is not a number`},
		{"map<int, int>", `{"1":1,"1.0":2}`, "!the key 1 twice"},
		{"map<int, int>", `{"":1}`, `!the key "" is not a number`},
	} {
		t.Run(c[0]+" "+c[1], func(t *testing.T) {
			wantValue(t, decode(t, settings("json", "v "+c[0]), `{"v":`+c[1]+"}\n"), c[2])
		})
	}
}

func TestABadNestedValueLeavesNothingBehind(t *testing.T) {
	s := settings("json", "m map<string, list<int>>", "n int").skipping()
	s.Nulls = []string{"NA", "NaN"}
	got := decode(t, s, `{"m":{"a":[1,2],"b":[3,"x"]}}
		{"m":{"NA":[4,"NA",NaN]}}
		{"m":{"d":[5]},"n":"x"}
		{"m":"NA"}
		{"m":{"e":[6]},"n":"x"}`)
	wantRows(t, got, `{"m":{"NA":[4,null,null]},"n":null}`, `{"m":null,"n":null}`)
}

func TestAStructsSpellingsAreKeptAsAColumnsAre(t *testing.T) {
	for format, text := range map[string]string{"json": "{\"v\":%s}\n{\"v\":%s}\n", "lines": "%s\n%s\n"} {
		s := settings(format, "v struct<q: int>").skipping()
		wantRows(t, decode(t, s, fmt.Sprintf(text, `{"q":1}`, `{"Q":2}`)), `{"v":{"q":1}}`, `{"v":{"q":null}}`)
		wantText(t, decode(t, s, fmt.Sprintf(text, `{"Q":1}`, `{"q":2,"Q":3}`)).Failure, "in:2", "list both in the struct")
		wantText(t, decodeWhole(t, s, fmt.Sprintf(text, `{"z":1}`, `{}`)).warnings, `no object at v has the field "q"`)
	}
}

func TestDatesWithNoYearRunOn(t *testing.T) {
	s := settings("csv", "v date(%b %e)")
	s.Year = new(2025)
	wantRows(t, decode(t, s, "v\nDec 31\nJan 1\n"), `{"v":"2025-12-31"}`, `{"v":"2026-01-01"}`)
}

func TestTotalsOfMoneyAreNoRow(t *testing.T) {
	for _, money := range []string{"decimal(12,2)", "decimal(30,2)"} {
		s := settings("csv", "k string", "v "+money)
		wantRows(t, decode(t, s, "k;v\na;1,10\nb;2,2\nTotal;3,30\n"), `{"k":"a","v":1.10}`, `{"k":"b","v":2.20}`)
		wantRows(t, decode(t, s, "k,v\na,1.10\nTotal,5\n"), `{"k":"a","v":1.10}`, `{"k":"Total","v":5.00}`)
	}
	wantRows(t, decode(t, settings("csv", "d date", "v int"), "d,v\n2026-03-01,1\nTotal,1\n"), `{"d":"2026-03-01","v":1}`)
}

func TestDecimalsFastPathsAgreeWithTheGeneralOne(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	digits := func(most int) string { return fmt.Sprintf("%019d", r.Int64())[19-r.IntN(most+1):] }
	for range 40 {
		precision := 1 + r.IntN(20)
		scale := r.IntN(min(precision, 9) + 1)
		column := "v " + batch.DecimalOf(precision, scale).String()
		csv, json := "n,v\n", ""
		for range 150 {
			value := []string{"", "-"}[r.IntN(2)] + digits(precision-1) + []string{"", "." + digits(3), "." + digits(9)}[r.IntN(3)]
			if r.IntN(2) == 0 {
				value = []string{"", "-"}[r.IntN(2)] + digits(5) + string("......,/'&-"[r.IntN(11)]) + fmt.Sprint(int64(1e18) + r.Int64N(1e18))[1:1+scale]
			} else if r.IntN(10) == 0 {
				value = oddValues[r.IntN(len(oddValues))]
			}
			csv, json = csv+"1,"+value+"\n", json+`{"v":`+value+"}\n"
		}
		for format, text := range map[string]string{"csv": csv, "json": json} {
			s := settings(format, column).skipping()
			if diff := cmp.Diff(decodeSlowly(t, s, text), decodeWhole(t, s, text), sameOutcome); diff != "" {
				t.Fatalf("%s in %s (-general +fast):\n%s", column, format, diff)
			}
		}
	}
}

func TestAnEmptyCSVFieldIsNullInQuotesOrNot(t *testing.T) {
	s := settings("csv", "s string", "b bytes", "n int")
	wantRows(t, decode(t, s, "s,b,n\n\"\",,1\n,\"\",2\n"), `{"s":null,"b":null,"n":1}`, `{"s":null,"b":null,"n":2}`)
}

func TestRandomValuesReadBackAsTheyWereWritten(t *testing.T) {
	for seed := range uint64(80) {
		r := rand.New(rand.NewPCG(seed, 0))
		schema := harness.RandomSchema(r, 1+r.IntN(4), 3)
		rows := harness.RandomRows(r, schema, 12)
		// A CSV row of nothing but nulls is taken for a spreadsheet's empty one.
		schema, rows.Columns = append(schema, batch.Field{Name: "n", Type: batch.Int}), append(rows.Columns, batch.Column{Type: batch.Int, Ints: make([]int64, rows.Len)})
		for _, format := range []string{"json", "csv"} {
			if format == "csv" {
				harness.DropEmptyText(rows)
			}
			want := harness.Lines(schema, rows)
			s := Settings{Format: format}
			for _, field := range schema {
				s.Schema = append(s.Schema, operator.Entry[Column]{Name: field.Name, Value: Column{Type: field.Type.String()}})
			}
			encoder, err := encode.Settings{Format: format, EscapeFormulas: true}.Encoder(schema)
			if err != nil {
				t.Fatal(err)
			}
			text := string(encoder.Header) + string(encoder.AppendLines(nil, rows))
			wantRows(t, decode(t, s, text), want...)
			wantRows(t, outcome{Rows: asRecords(t, s, encoder, rows)}, want...)
			if t.Failed() {
				t.Fatalf("seed %d, %v:\n%s", seed, schema, text)
			}
		}
	}
}

func asRecords(t *testing.T, s Settings, encoder encode.Encoder, rows *batch.Batch) []string {
	t.Helper()
	f, err := s.CompileRecords()
	if err != nil {
		t.Fatal(err)
	}
	records, err := f.NewRecordDecoder("in", nil)
	for row := 0; row < rows.Len && err == nil; row++ {
		err = records.Add(encoder.AppendRow(nil, rows, row), int64(row))
	}
	if err != nil {
		t.Fatal(err)
	}
	return harness.Lines(f.Schema(), records.Take().Rows)
}

func TestWideStructsOfNullsTakeBoundedMemory(t *testing.T) {
	fields := make([]string, 1000)
	for i := range fields {
		fields[i] = fmt.Sprintf("f%d: int", i)
	}
	wide := "struct<" + strings.Join(fields, ", ") + ">"
	for _, c := range [][2]string{{wide, `{"v":null}`}, {wide, `{"x":1}`}, {"list<" + wide + ">", `{"v":[{},null]}`}} {
		chunk, err := open(t, compile(t, settings("json", "v "+c[0])), strings.NewReader(strings.Repeat(c[1]+"\n", 5000)), Position{}).Read(4096)
		if err != nil || chunk.Rows.Size() > 2*maxBatchBytes {
			t.Fatalf("%s: %v, or a batch that is too large", c[1], err)
		}
	}
	got := decodeWhole(t, settings("json", "v list<"+wide+">"), `{"v":[`+strings.Repeat("{},", 1e6)+"{}]}\n")
	wantText(t, got.Failure, "in:1", "take over 32 MiB")
}
