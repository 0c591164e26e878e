package format

import (
	"encoding/csv"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

var readings = settings("csv", "device_id string", "temp float", "n int")

func TestUntidyCSVReadsAsClean(t *testing.T) {
	const clean = "device_id,temp,n\ncafé,35.8,7\nb,-2,1000\n"
	for name, text := range map[string]string{
		"clean":           clean,
		"BOM":             "\ufeff" + clean,
		"UTF-16LE":        asUTF16("\ufeff"+strings.ReplaceAll(clean, "\n", "\r\n"), false),
		"UTF-16BE":        asUTF16("\ufeff"+clean, true),
		"NULs":            strings.Repeat("\x00", 3000) + clean,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(clean, "\n", "\r"),
		"no last newline": strings.TrimSpace(clean),
		"tabs":            strings.ReplaceAll(clean, ",", "\t"),
		"pipes":           strings.ReplaceAll(clean, ",", "|"),
		"sep line":        "sep=:\n" + strings.ReplaceAll(clean, ",", ":"),
		"decimal commas":  "device_id;temp;n\ncafé;35,8;7\nb;-2,000;1 000\n",
		"quoted":          `"device_id","temp","n"` + "\n" + `"café","35,8","7"` + "\n" + `"b","-2","1000"`,
		"blank rows":      "\n,,\ndevice_id,temp,n\n\ncafé,35.8,7\n,,,\n  \nb,-2,1000\n\n",
		"title":           "Readings, March\nfrom: \"lab\" 2\n\n" + clean,
		"header spelling": " Device ID ,TEMP,N\ncafé,35.8,7\nb,-2,1000\n",
		"spaces":          "device_id, temp, n\n café , 35.8 , 7\n \"b\" ,-2, 1000 \n",
		"trailing":        strings.ReplaceAll(clean, "\n", ",\n"),
		"other fields":    ",n,x,temp,device_id,x\n0,7.0,\"a,\nb\",3.58e1,café,\n1,+1000,5\" pipe,-2.,b,z\n",
		"joined files":    "\ufeffdevice_id,temp,n\ncafé,35.8,7\n\ufeffdevice_id,temp,n\nb,-2,1000\n",
	} {
		t.Run(name, func(t *testing.T) {
			wantRows(t, decode(t, readings, text), `{"device_id":"café","temp":35.8,"n":7}`, `{"device_id":"b","temp":-2,"n":1000}`)
		})
	}
}

func TestCSVWithoutRows(t *testing.T) {
	for _, text := range []string{"", "\n\n", "\ufeff", "device_id,temp,n", "device_id,temp,n\r\n"} {
		wantRows(t, decode(t, readings, text))
	}
}

func TestBadCSVIsExplained(t *testing.T) {
	const start = "device_id,temp,n\na,1,1\n"
	for text, want := range map[string][]string{
		start + "b,warm,2\n":         {"in:3", `column "temp"`, `"warm"`, "nulls", "on_error: skip"},
		start + "b,NaN,2\n":          {"in:3", `"NaN"`},
		start + "b,1\n":              {"in:3", "2 fields but the header has 3"},
		start + "b,1,5,2\n":          {"in:3", "4 fields but the header has 3"},
		start + "\"b,1,2\nc,1,2\n":   {"in:3", "never closed"},
		start + "\"b,1,2\n\"c\",1,2": {"in:3", "not closed"},
		start + "b,\"1,234\",2\n":    {"in:3", "decimal: comma"},
	} {
		got := decode(t, readings, text)
		wantText(t, got.Failure, want...)
		if len(got.Rows) != 1 {
			t.Errorf("%q gave %v before failing, want the one good row", text, got.Rows)
		}
	}
}

func TestBadHeaderFailsEvenWhenSkipping(t *testing.T) {
	for text, want := range map[string]string{
		"device_id,tmp,n\na,1,1\n":                            `in:1: the header has no field "temp"; did you mean "tmp"?`,
		"Title\ndevice_id;tmp;n\n":                            `in:2: the header has no field "temp"`,
		"device_id,temp,n,temp\n":                             `"temp" twice`,
		"device_id,Temp,n,TEMP\n":                             `"temp" twice`,
		strings.Repeat("a,1,1\n", 100) + "device_id,temp,n\n": "header: false",
		`{"device_id":"a","temp":1,"n":1}`:                    "in:1: the line is JSON",
		"\x1f\x8b\x08\x00":                                    "gzip",
		"\x7fELF\x02\x01\x01\x00\x00\x00":                     "binary",
	} {
		wantText(t, decodeWhole(t, readings.skipping(), text).Failure, want)
	}
}

func TestSkippedRowsAndPhysicalLines(t *testing.T) {
	got := decode(t, readings.skipping(), "device_id,temp,n\r\n\"a\r\n\"\"x\"\"\",1,\r\n\r\n,,x\r\n\"open,1,1\r\nb,2,2\r\nc,,3")
	wantRows(t, got, `{"device_id":"a\n\"x\"","temp":1,"n":null}`, `{"device_id":"b","temp":2,"n":2}`, `{"device_id":"c","temp":null,"n":3}`)
	if !slices.Equal(got.Lines, []int64{2, 7, 8}) || len(got.Skipped) != 2 {
		t.Fatalf("lines %v, skipped %v", got.Lines, got.Skipped)
	}
	wantText(t, got.Skipped[0], `"raw":",,x"`, `"place":"in:5"`)
	wantText(t, got.Skipped[1], `"place":"in:6"`)
}

func TestHeaderlessCSV(t *testing.T) {
	s := settings("csv", "k string", "v float").headerless()
	for _, text := range []string{"a,1.5\nb,2\n", "a;1,5\nb;2\n", "a\t1.5\nb\t2", "a,1.5,\nb,2,\n", "a,1.5,x\nb,2,y\n"} {
		wantRows(t, decode(t, s, text), `{"k":"a","v":1.5}`, `{"k":"b","v":2}`)
	}
	wantRows(t, decode(t, s.skipping(), "x;y;z\na,1.5\n"), `{"k":"a","v":1.5}`)
	wantText(t, decode(t, s, "a,1,5\n").warnings, "only the first 2")
	wantText(t, decode(t, s, "a,1\nb,1,5\n").Failure, "in:2", "3 fields but the schema has 2")
	wantText(t, decode(t, s, "k,v\na,1\n").Failure, "remove header: false")
	wantText(t, decode(t, settings("csv", "a string", "b string").headerless(), "a|b,c\n").Failure, "more than one delimiter")
}

func TestNullsAndSharedFields(t *testing.T) {
	s := settings("csv", "k string", "v int")
	s.Nulls = []string{"NA", "-999"}
	wantRows(t, decode(t, s, "k,v\nNA,1\na,-999\nb,NA\n"), `{"k":null,"v":1}`, `{"k":"a","v":null}`, `{"k":"b","v":null}`)
	wantRows(t, decode(t, settings("csv", "v int", "text string from v"), "v\n007\n"), `{"v":7,"text":"007"}`)
}

// Whatever encoding/csv reads as three tidy fields a row must be read the same.
func FuzzCSV(f *testing.F) {
	for _, seed := range []string{"d,e,f\n", "a,b,c\n", "---,-,-\nc,b,a\n", "\"d\",e,\"f\"\n\"g\",h,\"\"\n", "\"a\"\"\",\"b\nc\",\r\nd,é,😀", "a,\"b\n", "a,b\n,,\n1,2,3,4\r"} {
		f.Add(seed)
	}
	s := settings("csv", "a string", "b string", "c string").skipping()
	f.Fuzz(func(t *testing.T, body string) {
		got := decode(t, s, "a,b,c\n"+body)
		decode(t, readings.headerless().skipping(), "a,1,1\n"+body)
		reader := csv.NewReader(strings.NewReader(body))
		reader.FieldsPerRecord = 3
		records, err := reader.ReadAll()
		if err != nil || !utf8.ValidString(body) || strings.ContainsAny(strings.ReplaceAll(body, "\r\n", ""), "\r\ufeff\x00") {
			return
		}
		var want, rows [][]string
		for _, record := range records {
			if slices.ContainsFunc(record, func(field string) bool { return field != strings.TrimSpace(field) }) {
				return
			}
			if startsRule([]byte(record[0])) || slices.Equal(slices.Sorted(slices.Values(record)), []string{"a", "b", "c"}) {
				return // A rule or a second header is no row.
			}
			if strings.Join(record, "") != "" {
				want = append(want, record)
			}
		}
		for _, line := range got.Rows {
			var row struct{ A, B, C string }
			if err := json.Unmarshal([]byte(line), &row); err != nil {
				t.Fatal(err)
			}
			rows = append(rows, []string{row.A, row.B, row.C})
		}
		if diff := cmp.Diff(want, rows); diff != "" || len(got.Skipped) > 0 {
			t.Fatalf("skipped %v\n%s", got.Skipped, diff)
		}
	})
}

func TestStrayQuotesDoNotSwallowRows(t *testing.T) {
	s, rows := settings("csv", "n int", "note string"), strings.Repeat("1\tx\n", 500)
	const stray = "2\t\"tall\n3\tx\n4\t5\"\n"
	wantText(t, decodeWhole(t, s, "n\tnote\n"+rows+stray+rows).Failure, "in:502", "3 lines", "quote: none")
	for _, text := range []string{"n,note\n1,\"two\nlines\"\n", "n,note\n1,\"Dear Ann,\"\n", "n,note\n1,\"hello\nwell, goodbye\"\n"} {
		if got := decode(t, s, text); got.warnings != "" || len(got.Rows) != 1 {
			t.Errorf("%q gave %+v", text, got)
		}
	}
	wantText(t, decode(t, settings("csv", "n string", "note string"), "n\tnote\n"+stray).warnings, "3 lines from line 2")
	s.Quote = `"`
	wantRows(t, decode(t, s, "n\tnote\n"+stray), `{"n":2,"note":"tall\n3\tx\n4\t5"}`)
	s.Quote = "none"
	wantRows(t, decode(t, s, "n\tnote\n"+stray), `{"n":2,"note":"\"tall"}`, `{"n":3,"note":"x"}`, `{"n":4,"note":"5\""}`)
}
