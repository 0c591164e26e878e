package format

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/tidemark/tidemark/operator"
)

func TestSettingsAreChecked(t *testing.T) {
	with := func(change func(*Settings)) Settings {
		s := settings("csv", "a int")
		change(&s)
		return s
	}
	for want, s := range map[string]Settings{
		`schema.a: "flot" is not a type; did you mean "float"?`: settings("csv", "a flot"),
		`schema.a: "ms" is neither`:                             settings("csv", "a timestamp(ms)"),
		"schema.a: the layout cannot be read":                   settings("csv", "a timestamp(%Q)"),
		"schema.a: with header: false":                          settings("csv", "a int from b").headerless(),
		"schema: the schema has no columns":                     settings("json"),
		"format: the format is not given":                       settings("", "a int"),
		"pattern: lines with several columns":                   settings("lines", "a int", "b int"),
		"pattern: csv takes no pattern":                         with(func(s *Settings) { s.Pattern = "x" }),
		`schema.a: the pattern has no group "a"`:                with(func(s *Settings) { s.Format, s.Pattern = "", "(?P<b>x)" }),
		"delimiter: ":                                           with(func(s *Settings) { s.Delimiter = "ab" }),
		"holds the quote":                                       with(func(s *Settings) { s.Delimiter = `;"` }),
		"quote: ":                                               with(func(s *Settings) { s.Quote = "''" }),
		"escape: ":                                              with(func(s *Settings) { s.Escape = "x" }),
		"encoding: ":                                            with(func(s *Settings) { s.Encoding = "iso-2022-kr" }),
		"year: ":                                                with(func(s *Settings) { s.Year = new(26) }),
		"timezone: ":                                            with(func(s *Settings) { s.Timezone = "Local" }),
	} {
		_, err := s.Compile("a.csv", "b.json")
		blamed, ok := errors.AsType[*operator.SettingError](err)
		if !ok {
			t.Fatalf("want %q, got %v", want, err)
		}
		wantText(t, strings.Join(blamed.Path, ".")+": "+err.Error(), want)
	}
	inferred := settings("", "a int")
	if f, err := inferred.Compile("*.JSONL", "b.json.gz"); err != nil || f.name != "json" {
		t.Errorf("the extensions did not give the format: %v", err)
	}
}

func TestLines(t *testing.T) {
	s := settings("lines", "k string", "n int from count").skipping()
	s.Pattern = `^(?P<k>\pL+)(?: (?P<count>\d+))?$`
	got := decode(t, s, "a 1\r\n\r\n???\r\ncafé \r\n")
	wantRows(t, got, `{"k":"a","n":1}`, `{"k":"café","n":null}`)
	wantText(t, strings.Join(got.Skipped, ""), "in:3", "does not match")
	s.Pattern = `(?P<count>\d) (?P<k>.*)`
	wantRows(t, decode(t, s, "1  a b \t\n"), `{"k":" a b","n":1}`)
	wantRows(t, decode(t, settings("lines"), "a, b\n"), `{"line":"a, b"}`)
}

func TestTrickleIsNotHeldBack(t *testing.T) {
	pair := settings("csv", "k string", "v int")
	for text, s := range map[string]Settings{
		"a,1\n":                          pair.headerless(),
		"a;1\r":                          pair.headerless(),
		"k,v\na,1\nb,":                   pair,
		asUTF16("\ufeffa,1\n", false):    pair.headerless(),
		`{"k":"a","v":1}`:                settings("json", "k string", "v int"),
		`[{"k":"a","v":1},{"k":"b","v":`: settings("json", "k string", "v int"),
		"a\n":                            settings("lines"),
	} {
		silence := readerFunc(func([]byte) (int, error) {
			t.Errorf("%q: waited for more input", text)
			return 0, io.EOF
		})
		chunk, err := compile(t, s).NewDecoder("in", io.MultiReader(strings.NewReader(text), silence)).Read(100)
		if err != nil || chunk.Rows == nil || chunk.Rows.Len != 1 {
			t.Errorf("%q gave %+v, %v", text, chunk, err)
		}
	}
	wrongHeader := io.MultiReader(strings.NewReader("a,1\n"), iotest.ErrReader(errors.New("waited")))
	wantText(t, drain(t, compile(t, pair).NewDecoder("in", wrongHeader), 1).Failure, "header: false")
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(into []byte) (int, error) { return f(into) }

func TestOverlongRows(t *testing.T) {
	long := strings.Repeat("x", maxRowBytes+1000)
	for _, c := range []struct {
		s    Settings
		text string
	}{
		{settings("csv", "k string"), "k\na\n\"" + long + "\nb\n"},
		{settings("csv", "k string").headerless(), "\na\n" + long + "\nb\n"},
		{settings("json", "k string"), "\n{\"k\":\"a\"}\n{\"k\":\"" + long + "\"}\n{\"k\":\"b\"}"},
		{settings("lines", "k string"), asUTF16("\ufeff\na\n"+long+"\nb\n", false)},
	} {
		wantText(t, decodeWhole(t, c.s, c.text).Failure, "in:3", "longer than 4 MiB")
		got := decodeWhole(t, c.s.skipping(), c.text)
		wantRows(t, got, `{"k":"a"}`, `{"k":"b"}`)
		if !slices.Equal(got.Lines, []int64{2, 4}) || len(got.Skipped) != 1 {
			t.Errorf("lines %v, %d skipped", got.Lines, len(got.Skipped))
		}
	}
}

func TestLargeInputKeepsEveryRowInBoundedBatches(t *testing.T) {
	const rows = 3000
	var text strings.Builder
	value := func(row int) string { return strings.Repeat("y", row%1500) + fmt.Sprint(row) }
	for row := range rows {
		fmt.Fprintf(&text, "%s,%d\r\n", value(row), row)
	}
	for _, encoded := range []string{text.String(), asUTF16("\ufeff"+text.String(), true)} {
		d := open(t, compile(t, settings("csv", "k string", "v int").headerless()), strings.NewReader(encoded), Position{})
		var chunks []operator.Chunk
		for len(chunks) == 0 || !chunks[len(chunks)-1].Ended {
			chunk, err := d.Read(rows)
			if err != nil {
				t.Fatal(err)
			}
			chunks = append(chunks, chunk)
		}
		next := 0
		for _, chunk := range chunks {
			for row := 0; chunk.Rows != nil && row < chunk.Rows.Len; row, next = row+1, next+1 {
				if b := chunk.Rows; string(b.Columns[0].Text(row)) != value(next) || b.Line(row) != int64(next+1) || b.Size() > maxBatchBytes+2*bufferBytes {
					t.Fatalf("row %d is wrong, or its batch of %d bytes too large", next, b.Size())
				}
			}
		}
		if next != rows || d.Position().Offset != int64(len(encoded)) {
			t.Errorf("read %d rows and %d of %d bytes", next, d.Position().Offset, len(encoded))
		}
	}
}

func BenchmarkDecode(b *testing.B) {
	const rows = 200_000
	for _, c := range []struct{ name, format, time, layout string }{
		{"csv", "csv", "timestamp(unix_ms)", "sensor_%d,u%d,17000000%05d,%.1f,%d\n"},
		{"quoted", "csv", "timestamp(unix_ms)", `"sensor_%d","u%d","17000000%05d","%.1f","%d"` + "\n"},
		{"iso", "csv", "timestamp", "sensor_%d,u%d,2026-01-17T09:43:15.%05dZ,%.1f,%d\n"},
		{"json", "json", "timestamp(unix_ms)", `{"id":"sensor_%d","user":"u%d","ts":17000000%05d,"temp":%.1f,"qty":%d}` + "\n"},
	} {
		b.Run(c.name, func(b *testing.B) {
			var text []byte
			random := rand.New(rand.NewPCG(1, 2))
			for range rows {
				text = fmt.Appendf(text, c.layout, random.IntN(1e4), random.IntN(1e6), random.IntN(1e5), random.Float64()*60-10, random.IntN(1000))
			}
			f := compile(b, settings(c.format, "id string", "user string", "ts "+c.time, "temp float", "qty int").headerless())
			b.ReportAllocs()
			for b.Loop() {
				d := open(b, f, bytes.NewReader(text), Position{})
				for ended := false; !ended; {
					chunk, err := d.Read(4096)
					if err != nil {
						b.Fatal(err)
					}
					ended = chunk.Ended
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
		})
	}
}
