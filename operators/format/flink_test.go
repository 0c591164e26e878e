package format

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tidemark/tidemark/runtime/harness"
)

// What Flink itself reads is held to its rows in e2e/sqlsuite. These tests are of what it fails on, or gets wrong.

func asFlink(format string, columns ...string) Settings {
	s := settings(format, columns...)
	s.Flink = &Flink{}
	return s
}

func TestFlinksFormatsReadWhatHasOneMeaning(t *testing.T) {
	pair, row := asFlink("csv", "id INT", "user_name STRING"), `{"id":1,"user_name":"a"}`
	for _, text := range []string{
		"1,a", "id,user_name\n1,a\n", "ID, User Name\r\n1,a\r\n", "\"user_name\",note,id\na,x,1\n", "\n\n1,a\n\n \n", "1.0,a,,\n", "1,a\n,\n",
		"id,user_name\n1,a\nid,user_name\n", asUTF16("\ufeffid,user_name\r\n1,a\r\n", false),
	} {
		wantRows(t, decode(t, pair, text), row)
	}
	for _, text := range []string{"[\n {\n  \"id\": 1,\n  \"user_name\": \"a\"\n }\n]\n", "{\"id\": \"1.0\",\n\"user_name\": \"a\"}"} {
		wantRows(t, decode(t, asFlink("json", "id INT", "user_name STRING"), text), row)
	}
	times := asFlink("csv", "wall TIMESTAMP(9)", "instant TIMESTAMP_LTZ(3)", "day DATE", "at TIME", "n DOUBLE")
	times.Timezone = "Asia/Tokyo"
	wantRows(t, decode(t, times, "2026-01-02T03:04:05.123456000,2026-01-02 09:00,2 Jan 2026,1:02 PM,\n2026-01-02T03:04:05+09:00,2026-01-02T01:00:00+01:00,,,\n"),
		`{"wall":"2026-01-02T03:04:05.123456Z","instant":"2026-01-02T00:00:00Z","day":"2026-01-02","at":46920000000,"n":null}`,
		`{"wall":"2026-01-02T03:04:05Z","instant":"2026-01-02T00:00:00Z","day":null,"at":null,"n":null}`)
	wantRows(t, decode(t, asFlink("csv", "m MAP<STRING, ARRAY<TINYINT>>"), `"{""a"":[1]}"`), `{"m":{"a":[1]}}`)
	wantRows(t, decode(t, asFlink(Raw, "line STRING"), "\ufeffa\nb\xff\n"), `{"line":"a"}`, "{\"line\":\"b\ufffd\"}")
}

func TestFlinksFormatsNameTheCauseInSQL(t *testing.T) {
	for _, test := range []struct{ format, columns, text, want string }{
		{"csv", "n TINYINT", "1\n128\n", `in:2: column "n": "128" does not fit the type TINYINT`},
		{"csv", "n DECIMAL(3, 1)", "99.95\n", "does not fit the type DECIMAL(3, 1)"},
		{"csv", "n FLOAT", "1e39\n", "does not fit the type FLOAT"},
		{"csv", "n DOUBLE", "\"1,5\"\n", "cannot be read as DOUBLE"},
		{"csv", "n BIGINT", "1.54772E+12\n", "cannot be read as BIGINT"},
		{"csv", "n INT", "NULL\n", "'csv.null-literal'"},
		{"csv", "n INT NOT NULL|s STRING", "1,a\n,b\n", `in:2: column "n": there is no value, and the type is NOT NULL`},
		{"csv", "t TIMESTAMP(9)", "2026-01-02 03:04:05.0000001\n", "below a microsecond"},
		{"csv", "t TIMESTAMP(3)", "2026-01-02 03:04:05+01:00\n", "make the column a TIMESTAMP_LTZ"},
		{"csv", "t TIMESTAMP(3)", "01/02/2026 03:04\n", "which is written as 2026-01-31 09:30:00.250"},
		{"csv", "a INT|b INT", "1;2\n", "'csv.field-delimiter' = ';'"},
		{"csv", "a INT|b INT", "Report\na,b\n", "remove any title"},
		{"csv", "a INT|b INT", "a,c\n1,2\n", "if this line is a header"},
		{"csv", "a INT|b INT", "a,b\n1,2\nb,a\n", "in another order"},
		{"csv", "a INT|b INT", "1,2,3\n", "3 fields where 2 are expected"},
		{"csv", "s STRING", "caf\xe9\n", "is not valid UTF-8"},
		{"csv", "r ROW<x INT, y INT>", "1\n", "the ROW has 2"},
		{"json", "t TIMESTAMP(3)", `{"t":1700000000000}`, "TO_TIMESTAMP_LTZ"},
		{"json", "n INT NOT NULL|m INT", "{\"m\":1,\"n\":1}\n{\"m\":1,\"n\":1}\n{\"m\":1}\n", `in:3: column "n": there is no value`},
		{"json", "r ROW<l ARRAY<SMALLINT NOT NULL>>", `{"r":{"l":[1,null]}}`, "at r.l[1]: there is no value"},
		{"json", "l ARRAY<SMALLINT>", `{"l":[40000]}`, "does not fit the type SMALLINT"},
		{"json", "n DOUBLE", `{"n":NaN}`, `write NaN as "NaN"`},
	} {
		got := decode(t, asFlink(test.format, strings.Split(test.columns, "|")...), test.text)
		wantText(t, got.Failure, test.want, "'"+test.format+".ignore-parse-errors' = 'true'")
	}
	wantText(t, decode(t, asFlink(Raw, "n INT"), "12\n").Failure, "a raw INT has 4")
}

func TestWhatIsIgnoredIsAccountedFor(t *testing.T) {
	got := decode(t, asFlink("csv", "id INT NOT NULL", "n INT").skipping(), "1,x\ny,2\n3\n4,4,4\n5,5\n")
	wantRows(t, got, `{"id":1,"n":null}`, `{"id":3,"n":null}`, `{"id":5,"n":5}`)
	if got.Nulled != 2 || len(got.Skipped) != 4 {
		t.Fatalf("%d nulled of %q", got.Nulled, got.Skipped)
	}
	wantText(t, got.Skipped[0], `"raw":"1,x"`, `"place":"in:1"`, "the row was kept")

	got = decode(t, asFlink("json", "n INT"), `{"n":1} {"n":2}`)
	wantRows(t, got, `{"n":1}`)
	wantText(t, strings.Join(got.Skipped, ""), "follows a whole row")
	wantText(t, decode(t, asFlink("json", "n INT"), `{"N":1}`).warnings, "in the same case")
	wantText(t, decode(t, asFlink("csv", "b BOOLEAN"), "yes\n").warnings, "is read as FALSE")
}

func TestAStrayQuoteSpoilsOnlyItsLine(t *testing.T) {
	for _, s := range []Settings{asFlink("csv", "id INT", "s STRING").skipping(), settings("csv", "id int", "s string").skipping()} {
		for _, rest := range []string{"3,b\n4,c\n", "3,b\r\n4,c", "3,b\n4,\"c\"\n"} {
			got := decode(t, s, "id,s\n1,a\n2,\"open\n"+rest)
			wantRows(t, got, `{"id":1,"s":"a"}`, `{"id":3,"s":"b"}`, `{"id":4,"s":"c"}`)
			if len(got.Skipped) != 1 {
				t.Fatalf("%q: skipped %q", rest, got.Skipped)
			}
			wantText(t, got.Skipped[0], `"raw":"2,\"open"`, `"place":"in:3"`)
		}
		wantText(t, decode(t, s, "id,s\n1,a\n2,\"open\n3,b\r\n4,5\",x,y\n").warnings, "lines 3 to 5 count as one bad row")
	}
	s := asFlink("csv", "a STRING", "b STRING").skipping()
	wantRows(t, decode(t, s, "\"two\nlines\",\"open\nx,y\n"), `{"a":"x","b":"y"}`)
	wantText(t, decode(t, s, "\"open,1\nx,y\nz,5\"\n").warnings, "lines 1 to 3")
}

func TestAHeaderInAnotherOrderIsWarnedOf(t *testing.T) {
	s := asFlink("csv", "a INT", "b INT")
	for text, want := range map[string]int{"b,a\n2,1\nb,a\n": 1, "a,x,b\n1,0,2\n": 1, "a,b,x\n1,2,0\n": 0, "A,B\n1,2\n": 0, "1,2\n": 0} {
		got := decode(t, s, text)
		if wantRows(t, got, `{"a":1,"b":2}`); strings.Count(got.warnings, "read by name") != want {
			t.Errorf("%q gave the warnings %q", text, got.warnings)
		}
	}
}

func TestARecordGivesOnlyItsFirstRow(t *testing.T) {
	for format, records := range map[string][]string{"csv": {"1\n2", "n", "3"}, "json": {"{\"n\":1}\n{\"n\":2}", "[]", "{\n\"n\": 3\n}"}} {
		f, err := asFlink(format, "n INT").CompileRecords()
		if err != nil {
			t.Fatal(err)
		}
		d, _ := f.NewRecordDecoder("in", nil)
		for i, record := range records {
			if err := d.Add([]byte(record), int64(i)); err != nil {
				t.Fatal(err)
			}
		}
		chunk := d.Take()
		if diff := cmp.Diff([]string{`{"n":1}`, `{"n":3}`}, harness.Lines(f.Schema(), chunk.Rows)); diff != "" || chunk.Errors.Len != 1 || chunk.PassedOver != 1 {
			t.Errorf("%s: %+v\n%s", format, chunk, diff)
		}
	}
}

func TestOtherColumnsCanBeReadAfterAPosition(t *testing.T) {
	const text = "b,a\n1,2\n3,4\n"
	before, after := asFlink("csv", "a INT", "b INT"), asFlink("csv", "a INT", "b INT")
	before.Flink.Unread, after.Flink.Unread = []string{"a"}, []string{"b"}
	var got outcome
	d := open(t, compile(t, before), strings.NewReader(text), Position{})
	got.readOnce(t, d, 1)
	got.readOnce(t, open(t, compile(t, after), strings.NewReader(text), d.Position()), 9)
	wantRows(t, got, `{"b":1}`, `{"a":4}`)
}

func TestFlinksRulesAreTheSameOnEveryPath(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	pick := func(usual string, odd ...string) string {
		if random.IntN(12) > 0 {
			return usual
		}
		return odd[random.IntN(len(odd))]
	}
	for round := range 16 {
		format := []string{"csv", "json"}[round%2]
		s := asFlink(format, "s STRING", "n TINYINT NOT NULL", "f FLOAT", "m DECIMAL(4, 1)", "u STRING").skipping()
		s.Flink = &Flink{Unread: []string{"u"}, Comments: round%3 == 0, Null: []*string{nil, new(""), new("1"), new("N")}[round/2%4]}
		var text strings.Builder
		for range 25 {
			number := func() string {
				return pick(strconv.Itoa(random.IntN(130)), "-128", "1", "1.25", "16777217", "1e2", `"7"`, `""`, "null", "0.1", "", " 3", "N")
			}
			word := func() string {
				return pick(`"a"`, "b", "", "#", " c ", `"d,e"`, `"f""g"`, "\"h\ni\"", `"é"`, `"j"k`, "\"\t\"", "N")
			}
			fields := []string{word(), number(), number(), number(), word()}
			if format == "json" {
				for i, key := range []string{"s", "n", "f", "m", "u"} {
					fields[i] = `"` + pick(key, "S", "n", "x") + `":` + fields[i]
				}
				fields[0], fields[4] = pick("{", "[{", " {")+fields[0], fields[4]+pick("}", "", "},", "}]", "} {}")
			}
			text.WriteString(strings.Join(fields, pick(",", ",,", ";")) + pick("\n", "\r\n", "\n\n", ",\n"))
		}
		if got := decode(t, s, text.String()); got.Failure != "" || len(got.Rows) == 0 {
			t.Fatalf("%d rows and %q from %q", len(got.Rows), got.Failure, text.String())
		}
	}
}
