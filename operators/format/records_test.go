package format

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
)

func recordFormat(t testing.TB, name string) *Format {
	f, err := Settings{Format: name, OnError: operator.OnError{OnError: "skip"}, Schema: operator.Named[Column]{
		{Name: "id", Value: Column{Type: "string"}}, {Name: "n", Value: Column{Type: "float"}},
	}}.CompileRecords()
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// decodeRecords numbers the records from 10.
func decodeRecords(t testing.TB, f *Format, learned []byte, records ...string) (operator.Chunk, []byte) {
	decoder, err := f.NewRecordDecoder("topic/0", learned)
	if err != nil {
		t.Fatal(err)
	}
	decoder.Expect(2)
	for i, record := range records {
		if err := decoder.Add([]byte(record), int64(10+i)); err != nil {
			t.Fatal(err)
		}
	}
	return decoder.Take(), decoder.Learned(nil)
}

func TestABrokenRecordNeverAffectsTheNext(t *testing.T) {
	f := recordFormat(t, "")
	chunk, _ := decodeRecords(t, f, nil,
		`{"id":"a","n":1}`, `{"id":"b","n":`, `2}`, "{\n \"id\": \"c\",\n \"n\": 3\n}", "{\n \"id\": oops\n}",
		`[{"id":"d"},{"n":5}]`, `[{"id":"e","n":6}`, strings.Repeat("x", maxRowBytes+1), `{"id":"f","n":7}`)
	want := []string{`{"id":"a","n":1}`, `{"id":"c","n":3}`, `{"id":"d","n":null}`, `{"id":null,"n":5}`, `{"id":"e","n":6}`, `{"id":"f","n":7}`}
	if got := harness.Lines(f.Schema(), chunk.Rows); !slices.Equal(got, want) || !slices.Equal(chunk.Rows.Origin.Lines, []int64{10, 13, 15, 15, 16, 18}) {
		t.Errorf("got %v from the records %v", got, chunk.Rows.Origin.Lines)
	}
	var places []string
	for row := range chunk.Errors.Len {
		places = append(places, string(chunk.Errors.Columns[1].Text(row)))
	}
	if got := strings.Join(places, " "); got != "topic/0:11 topic/0:12 topic/0:14 topic/0:16 topic/0:17" {
		t.Errorf("set aside %s", got)
	}
}

func TestCSVRecordsKeepTheirDialectThroughARestore(t *testing.T) {
	f := recordFormat(t, "csv")
	first, learned := decodeRecords(t, f, nil, "ID;n", "a;1,5", `"b;2`, "\"c\nd\";3")
	second, _ := decodeRecords(t, f, learned, "e,f;1,234")
	want := []string{`{"id":"a","n":1.5}`, `{"id":"c\nd","n":3}`, `{"id":"e,f","n":1.234}`}
	if got := harness.Lines(f.Schema(), first.Rows, second.Rows); !slices.Equal(got, want) || first.Errors.Len != 1 {
		t.Errorf("got %v, and set aside %d", got, first.Errors.Len)
	}
}

func FuzzRecords(f *testing.F) {
	for _, seed := range []string{`{"id":"a","n":1}`, "[{\"id\":\n", `"a,1`, "a,1\r\nb,2", "\xef\xbb\xbf"} {
		f.Add(seed)
	}
	good := map[string]string{"json": `{"id":"z","n":9}`, "csv": "z,9"}
	f.Fuzz(func(t *testing.T, record string) {
		for name, row := range good {
			format := recordFormat(t, name)
			chunk, _ := decodeRecords(t, format, nil, row, record, row)
			got := harness.Lines(format.Schema(), chunk.Rows)
			if last := len(got) - 1; got[last] != good["json"] || chunk.Rows.Line(last) != 12 {
				t.Errorf("%s: got %v", name, got)
			}
		}
	})
}

func TestAnExplodedRecordHasBoundedRows(t *testing.T) {
	f, err := exploding("v", "k string").skipping().CompileRecords()
	if err != nil {
		t.Fatal(err)
	}
	record := func(elements int) string {
		return `{"k":"` + strings.Repeat("x", 100_000) + `","v":["` + strings.Repeat("y", 5000) + `"` + strings.Repeat(",0", elements-1) + `]}`
	}
	chunk, _ := decodeRecords(t, f, nil, record(100_000), record(3))
	if chunk.Rows.Len != 3 || chunk.Errors.Len != 1 {
		t.Fatalf("%d rows and %d bad ones", chunk.Rows.Len, chunk.Errors.Len)
	}
	wantText(t, string(chunk.Errors.Columns[2].Text(0)), "over 64 MiB")

	decoder, _ := f.NewRecordDecoder("topic/0", nil)
	if err := decoder.Add([]byte(record(20)), 0); err != nil || !decoder.IsFull() {
		t.Errorf("2 MB of rows do not fill a chunk, or %v", err)
	}
	if decoder.Take(); decoder.IsFull() {
		t.Error("it is still full")
	}
}
