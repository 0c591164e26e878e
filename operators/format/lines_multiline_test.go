package format

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

func multiline() Settings {
	s := settings("", "n int", "text string")
	s.RowStart, s.Pattern = `^#`, `(?s)^#(?P<n>\w+) (?P<text>.*)`
	return s
}

func TestLinesContinueTheRowBefore(t *testing.T) {
	const text = "\n#1 failed\nCause: x\n\n\tat y\n \n\n#2 ok\n#3 last\n\tat z"
	for name, saved := range map[string]string{
		"LF": text, "ended": text + "\n\n", "CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "CR": strings.ReplaceAll(text, "\n", "\r"),
		"UTF-16": asUTF16(byteOrderMark+text, false), "joined": strings.ReplaceAll(text, "#", byteOrderMark+"#"),
	} {
		got := decode(t, multiline(), saved)
		wantRows(t, got, `{"n":1,"text":"failed\nCause: x\n\n\tat y"}`, `{"n":2,"text":"ok"}`, `{"n":3,"text":"last\n\tat z"}`)
		if !slices.Equal(got.Lines, []int64{2, 8, 9}) || got.warnings != "" {
			t.Errorf("%s: the rows are at %v, with the warnings %q", name, got.Lines, got.warnings)
		}
	}
	wantRows(t, decode(t, Settings{RowStart: `^\S`}, "a\n b\nc\n"), `{"line":"a\n b"}`, `{"line":"c"}`)
}

func TestBadRowOfSeveralLinesIsAtItsFirst(t *testing.T) {
	const text = "banner\nmore\n#1 a\n#x b\n c\n#2 d\n"
	wantText(t, decode(t, multiline(), text).Failure, `in:1: the line "banner" does not match row_start`)
	got := decode(t, multiline().skipping(), text)
	wantRows(t, got, `{"n":1,"text":"a"}`, `{"n":2,"text":"d"}`)
	if len(got.Skipped) != 2 {
		t.Fatalf("skipped %q", got.Skipped)
	}
	wantText(t, got.Skipped[0], `"raw":"banner\nmore","place":"in:1"`)
	wantText(t, got.Skipped[1], `"raw":"#x b\n c","place":"in:4"`)
}

func TestPatternThatStopsAtTheFirstLine(t *testing.T) {
	s := multiline()
	s.Pattern = `^#(?P<n>\w+) (?P<text>.*)`
	got := decode(t, s, "#1 a\n b\n")
	wantRows(t, got, `{"n":1,"text":"a"}`)
	wantText(t, got.warnings, "(?s)")
	s.Pattern += "$"
	wantText(t, decode(t, s, "#1 a\n b\n").Failure, "in:1", "(?s)")
}

func TestRowStartSettings(t *testing.T) {
	for want, s := range map[string]Settings{
		"RE2": {RowStart: "("}, "remove row_start": {Format: "csv", RowStart: "a"},
		"add row_start": {Format: "lines", RowTimeout: new(time.Second)}, "such as 5s": {RowStart: "a", RowTimeout: new(time.Duration(0))},
	} {
		_, err := s.Compile()
		wantText(t, fmt.Sprint(err), want)
	}
}

func TestLimitIsOnAllOfARowsLines(t *testing.T) {
	line := " " + strings.Repeat("x", 1022) + "\n"
	fits := "#1 " + line[3:] + strings.Repeat(line, maxRowBytes/len(line)-1)
	s := settings("", "n int")
	s.RowStart, s.Pattern = `^#`, `(?s)^#(?P<n>\d+)`
	text := fits + "#2 " + strings.Repeat("y", 1<<20) + "\n" + fits + line + fits[3:] + "#3 " + strings.Repeat("z", maxRowBytes+100) + "\n more\n#4\n"
	got := decodeWhole(t, s.skipping(), text)
	wantRows(t, got, `{"n":1}`, `{"n":2}`, `{"n":4}`)
	if len(got.Skipped) != 2 || got.Lines[2] != 12293 {
		t.Fatalf("skipped %d, and the rows are at %v", len(got.Skipped), got.Lines)
	}
	wantText(t, got.Skipped[0], `"in:4098"`, "longer than 4 MiB")
	wantText(t, got.Skipped[1], `"in:12291"`, "longer than 4 MiB")
}

func TestRowsOfSeveralLinesOnSeveralCores(t *testing.T) {
	f, guessed := compile(t, multiline().skipping()), 0
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		var text strings.Builder
		for row := range 600 {
			fmt.Fprintf(&text, "#%d a\n", row)
			for range random.IntN(4) {
				text.WriteString([]string{" b\n", "\n", "c #1 d\r\n", "e\r"}[random.IntN(4)])
			}
			if random.IntN(100) == 0 {
				text.WriteString([]string{"#x bad\n f\n", strings.Repeat(" long\n", 60)}[random.IntN(2)])
			}
		}
		file := strings.NewReader(text.String())
		one := open(t, f, file, Position{})
		many, err := f.OpenParallel(one.name, file, file.Size(), Position{}, func() int { return 3 })
		if err != nil {
			t.Fatal(err)
		}
		many.spanBytes, many.guessFrom = 100, 100
		got := transcribe(many.Read, many.Position, f)
		if want := transcribe(one.Read, one.Position, f); !reflect.DeepEqual(got, want) || len(got.rows) != 600 {
			t.Fatalf("seed %d: got %d rows and %q; want %d and %q", seed, len(got.rows), got.bad, len(want.rows), want.bad)
		}
		if len(many.idle) > 0 {
			guessed++
		}
	}
	if guessed == 0 {
		t.Error("no span was ever taken")
	}
}

func TestRecordHoldsWholeRows(t *testing.T) {
	f, err := multiline().skipping().CompileRecords()
	if err != nil {
		t.Fatal(err)
	}
	d, _ := f.NewRecordDecoder("in", nil)
	for number, record := range []string{"#1 a\r\n b\n#2 c", " d", "#3 e\n f\n"} {
		if err := d.Add([]byte(record), int64(number)); err != nil {
			t.Fatal(err)
		}
	}
	chunk := d.Take()
	text := &chunk.Rows.Columns[1]
	if got := fmt.Sprintf("%q %q %q %v %s", text.Text(0), text.Text(1), text.Text(2), chunk.Rows.Origin.Lines, chunk.Errors.Columns[1].Text(0)); got != `"a\n b" "c" "e\n f" [0 0 2] in:1` {
		t.Error(got)
	}
}

func TestErrorLogsKeepFurtherLines(t *testing.T) {
	wantRows(t, decode(t, withPreset("apache-error", "client string", "message string"), `[Mon Jan  7 09:43:15 2019] [error] [client ::1] PHP Fatal error
#0 [client x] main()
[Mon Jan 07 09:43:15 2019] [notice] resuming`),
		`{"client":"::1","message":"PHP Fatal error\n#0 [client x] main()"}`, `{"client":null,"message":"resuming"}`)
	wantRows(t, decode(t, withPreset("nginx-error", "client string", "message string"), `2019/01/17 10:43:15 [error] 1#1: *4 sent: "PHP error
#0 main" while reading, client: ::1, server: _, request: "GET / HTTP/1.1", host: "a"
2019/01/17 10:43:15 [error] 1#1: *5 failed, client: ::2, server: _, host: "a"
stray
2019/01/17 10:43:15 [error] 1#1: lua failed
stack traceback:`),
		`{"client":"::1","message":"sent: \"PHP error\n#0 main\" while reading"}`, `{"client":"::2","message":"failed\nstray"}`,
		`{"client":null,"message":"lua failed\nstack traceback:"}`)
}

func TestErrorLogsKeepOtherLogsOutOfMessages(t *testing.T) {
	got := decode(t, withPreset("nginx-error", "message string").skipping(), "2019/01/17 10:43:15 [notice] 1#1: up\n"+commonLine+"\nnginx: [warn] low\n")
	if wantRows(t, got, `{"message":"up"}`); len(got.Skipped) != 2 {
		t.Errorf("skipped %q", got.Skipped)
	}
}
