package format

import (
	"io"
	"runtime"
	"strings"
	"testing"
)

func TestWhatProgramsExportReadsAsClean(t *testing.T) {
	s := settings("csv", "id string", "ts timestamp", "v float")
	s.Nulls = []string{"NA", `\N`}
	const a, b = "a,2019-01-17 21:43:15,1.5\n", "b,2019-01-18,\n"
	for name, text := range map[string]string{
		"Excel with totals":   "id,ts,v\n" + a + "a Total,,1.5\n" + b + "Grand Total,,1.5\n",
		"totals under a date": "ts,id,v\n2019-01-17 21:43:15,a,1.5\n2019-01-18,b,\nTotal:,,1.5\n",
		"German Excel":        "sep=;\r\nid;ts;v\r\na;17.01.2019 21:43:15;1,5\r\nb;18.01.2019;\r\nSumme;;1,5\r\n\x1a",
		"Numbers":             "Table 1\nid,ts,v\na,\"Jan 17, 2019 at 9:43:15\u202fPM\",1.5\nb,\"Jan 18, 2019\",\n,,\n",
		"PowerShell":          asUTF16("\ufeff#TYPE Selected.System.Object\r\n\"Id\",\"Ts\",\"V\"\r\n\"a\",\"1/17/2019 9:43:15 PM\",\"1.5\"\r\n\"b\",\"1/18/2019 12:00:00 AM\",\r\n", false),
		"pandas":              ",id,ts,v\n0,a,2019-01-17 21:43:15+00:00,1.5\n1,b,2019-01-18 00:00:00+00:00,\n",
		"R":                   "\"\",\"id\",\"ts\",\"v\"\n\"1\",\"a\",2019-01-17 21:43:15,1.5\n\"2\",\"b\",2019-01-18,NA\n",
		"psql":                " id | ts | v\n----+----+---\n a | 2019-01-17 21:43:15+00 | 1.5\n b | 2019-01-18 01:00:00+01 |\n(2 rows)\n\n",
		"sqlcmd":              "id,ts,v\n--,--,---\n" + a + b + "\n(2 rows affected)\n",
		"MySQL":               "id\tts\tv\na\t2019-01-17 21:43:15\t1.5\nb\t2019-01-18\t\\N\n",
		"Oracle":              "ID,TS,V\na,17-JAN-2019 09.43.15.000000000 PM,1.5\nb,18-JAN-2019,\n\n2 rows selected.\n",
		"joined":              "id,ts,v\n" + a + "sep=,\nID,TS,V\n" + b,
		"fenced":              "```csv\nid,ts,v\n" + a + b + "```\n",
	} {
		t.Run(name, func(t *testing.T) {
			got := decode(t, s, text)
			wantRows(t, got, `{"id":"a","ts":"2019-01-17T21:43:15Z","v":1.5}`, `{"id":"b","ts":"2019-01-18T00:00:00Z","v":null}`)
			if strings.Contains(name, "totals") {
				wantText(t, got.warnings, "row of totals")
			}
		})
	}
}

func TestOnlyTotalsAreTakenForTotals(t *testing.T) {
	got := decode(t, settings("csv", "firm string", "ts timestamp", "city string"), "firm,ts,city\nTotal,2019-01-17,\nTotal,,Paris\nShell,,\n")
	if len(got.Rows) != 3 || got.warnings != "" {
		t.Errorf("got %+v", got)
	}
}

func TestJoinedFiles(t *testing.T) {
	text := settings("csv", "k string", "v string").skipping()
	got := decode(t, text, "k,v\na,1\n\"k\",\"v\"\nk,2\n")
	wantRows(t, got, `{"k":"a","v":"1"}`, `{"k":"k","v":"2"}`)
	wantText(t, got.warnings, "line 3 repeats the header")
	for _, s := range []Settings{text, settings("csv", "k int", "v int").skipping()} {
		wantText(t, decode(t, s, "k,v\n1,2\nv,k\n3,4\n").Failure, "in:3", "second header")
	}
}

func TestDoubtfulValuesAreNeverSilent(t *testing.T) {
	wantText(t, decode(t, readings, "device_id\ttemp\tn\na\t1.234\t1\nb\t2,5\t1\n").Failure, "in:3", "earlier number")
	wantText(t, decode(t, readings, "device_id\ttemp\tn\na\t1\t2.000\n").Failure, "in:2", "decimal: comma")
	wantText(t, decode(t, readings, "device_id,temp,n\na,35,8,\n").warnings, "line 2 has more delimiters")
	wantText(t, decode(t, settings("csv", "ts timestamp(unix_ms)"), "ts\n1.54772E+12\n").Failure, "in:2", "last digits are lost")
	checkValues(t, "int", nil, "1,23457E+11", "!shortens", "1.2345678901E+15", "!shortens", "1E+12", "!shortens", "1.547720000001E+12", "1547720000001", "1e+12", "1000000000000")
	wantRows(t, decode(t, settings("json", "n int"), `{"n":1.5E+12}`), `{"n":1500000000000}`)
	checkValues(t, "float", nil, "(2.25)", "!number format", "2.25-", "!number format", "$1,200.50", "!number format", "3,5 €", "!number format")
	checkValues(t, "timestamp", nil, "46095.4", "!count of days", "03/04/2026", "!date_order: dmy", "1/17/19 9:43", "!two digits", "Jan 17 09:43:15", "!layout")
	checkValues(t, "timestamp(%d/%m/%Y)", nil, "17/01/19", "!%y")
}

func TestDateOrder(t *testing.T) {
	in := func(order string) func(*Settings) { return func(s *Settings) { s.DateOrder = order } }
	checkValues(t, "timestamp", in("dmy"), "03/04/2026", "2026-04-03T00:00:00Z", "3-4-26 9:05", "2026-04-03T09:05:00Z", "17-JAN-69", "1969-01-17T00:00:00Z",
		"2026-03-04", "2026-03-04T00:00:00Z", "1/17/2019", "!date_order")
	checkValues(t, "timestamp", in("mdy"), "03/04/2026", "2026-03-04T00:00:00Z", "03.04.26 1:05 PM", "2026-03-04T13:05:00Z", "17/01/2019", "!date_order")
	checkValues(t, "timestamp", in("ymd"), "26/03/04", "2026-03-04T00:00:00Z", "03/04/2026", "!in the order that date_order gives")
	checkValues(t, "timestamp", nil, "Thu Jan 17 21:43:15 UTC 2019", "2019-01-17T21:43:15Z", "Thu Jan 17 22:43:15 +0100 2019", "2019-01-17T21:43:15Z",
		"/Date(1547761395000+0100)/", "2019-01-17T21:43:15Z")
}

func TestAnEndlessRowIsRefusedInBoundedMemory(t *testing.T) {
	for _, c := range []struct {
		s                   Settings
		start, repeat, want string
	}{
		{readings, "", "x", "4 MiB"},
		{readings, "device_id,temp,n\n", ",", "100000 fields"},
		{readings, "device_id,temp,n\n\"", "\n", "4 MiB"},
		{events, `{"id":`, "[", "200 levels"},
		{events, `[{"id":"`, "x", "4 MiB"},
		{events, `{"v":[`, "1,", "4 MiB"},
		{exploding("v", "v int"), `{"w":[`, "1,", "4 MiB"},
		{exploding("v", "v int"), `{"v":[1,[`, "1,", "4 MiB"},
		{withPreset("nginx"), "", "x", "4 MiB"},
	} {
		filler, read := strings.Repeat(c.repeat, 32<<10), 0
		endless := readerFunc(func(into []byte) (int, error) {
			n := copy(into, filler[read%len(c.repeat):])
			read += n
			return n, nil
		})
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		got := drain(t, compile(t, c.s).NewDecoder("in", io.MultiReader(strings.NewReader(c.start), endless)), 100)
		runtime.ReadMemStats(&after)
		wantText(t, got.Failure, c.want)
		if used := after.TotalAlloc - before.TotalAlloc; read > maxRowBytes+bufferBytes || used > 10*maxRowBytes {
			t.Errorf("%q: read %d bytes and allocated %d", c.start, read, used)
		}
	}
}
