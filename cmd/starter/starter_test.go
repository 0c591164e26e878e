package starter

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operators/builtin"
	"github.com/tidemark/tidemark/operators/parquet"
)

var registry = builtin.Registry()

func draftFor(t testing.TB, name, content string) (*Job, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return draftBoth(t, Request{Path: name, Dir: dir, Registry: registry}, content)
}

// wantJob checks that the job has each part, or lacks it if it starts with "!".
func wantJob(t *testing.T, name, content string, parts ...string) *Job {
	t.Helper()
	job, err := draftFor(t, name, content)
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range parts {
		if part, unwanted := strings.CutPrefix(part, "!"); strings.Contains(job.Text, part) == unwanted {
			t.Errorf("%q should be there: %v\n%s", part, !unwanted, job.Text)
		}
	}
	return job
}

func TestTables(t *testing.T) {
	for name, c := range map[string][]string{
		"plain": {"id,ts,temp\na,1700000005,1.5\nb,1700000002,2\na,1700000100,3\n",
			"ts: timestamp(unix_s)", "temp: float", "time: ts", "delay: 5s", "key: [id]", "tumbling: 1m", "avg(temp)", "!on_error"},
		"units": {"updated_at,event_time,phone\n1700000000000000000,1700000000000,2025550100\n",
			"updated_at: timestamp(unix_ns)", "event_time: timestamp(unix_ms)", "phone: int", "time: event_time", "delay: 0s"},
		"codes": {"zip,tel,big,version,ip,ok,land,at\n01234,+4915112345,12345678901234567890,1.10,192.168.100.200,TRUE,NO,2026-01-01\n",
			"zip: string", "tel: string", `big: "decimal(38,0)"`, "version: string", "ip: string", "ok: bool", "land: string"},
		"German Excel": {"Bericht;;\n;;\nZeit;Menge;Ort\n17.01.2026 09:00;1.234,5;Köln\n18.01.2026 10:00;2,5;Bonn\nSumme;1.237;\n",
			`delimiter: ";"`, "decimal: comma", "date_order: dmy", "Zeit: timestamp", "Menge: float", "2 rows", "!on_error"},
		"thousands": {"at,n,v\n2026-01-01,\"1,234\",2.5\n", "decimal: point", "n: int", "!TO DO"},
		"no header": {"a\t1700000000\t1,5\nb\t1700000001\t2,5\n", "header: false", "delimiter: tab", "column_2: timestamp(unix_s)", "column_3: float", "only because"},
		"R": {"\"\",\"t\",\"v\",\"land\"\n\"1\",1,NA,\"NA\"\n\"2\",2,3,\"DE\"\n",
			"nulls: [NA]", "v: int", "t: timestamp(unix_s)", "do not show their unit", "Field 1 has no name", "text column land"},
		"years as names":   {"day,2025,2026\n2026-01-01,1,2\n2026-01-02,3,4\n", `column_2025: {type: int, from: "2025"}`},
		"date and time":    {"Date,Time,v\n1/17/2026,9:00 PM,1\n1/17/2026,8:59 PM,2\n", "date_order: mdy", `date(Date.Format("%F ") + Time)`, "delay: 1m"},
		"compact date":     {"date,v\n20260117,1\n", `"timestamp(%Y%m%d)"`},
		"day counts":       {"time,v\n46095.4,1\n", "count of days", "time: float"},
		"zone names":       {"ts\n2026-01-01 10:00 PST\n", "ts: string", "America/New_York"},
		"no time":          {"name,city\nann,Rome\nbo,Rome\n", "time: ingestion", "city: string"},
		"comments":         {"# made today, by a script\nid,ts\n1,2026-01-01\n2,2026-01-02\n", "ts: timestamp", "2 rows", "!on_error"},
		"commented header": {"# id,ts\n1,2026-01-01\n2,2026-01-02\n", "ts: timestamp", "2 rows", "!header: false"},
		"one column":       {"ts\n2026-01-01 10:00\n", "ts: timestamp", "!header"},
		"bad times":        {"ts,v\n2026-01-01,1\nsoon,2\n,3\n2026-01-02,4\n2026-01-03,5\n", "ts: timestamp", "out/in-bad: 1 row that", "out/in-untimed: 1 row with no time", "input: rows.errors", "input: without_time"},
		"odd names": {"in,a b,a_b,${X},x,x,\"q\"\"\",count\n1,2,3,4,5,6,7,8\n",
			`in_: {type: int, from: in}`, `a_b_2: {type: int, from: "a b"}`, "a_b: int", `from: "$${X}"`, `from: 'q"'`, `called "x"`},
	} {
		t.Run(name, func(t *testing.T) { wantJob(t, "in.csv", c[0], c[1:]...) })
	}
}

func TestTypesHoldForTheWholeFile(t *testing.T) {
	rows := strings.Repeat("2026-01-01,1,1,1,\n", 3*batchRows)
	wantJob(t, "in.csv", "ts,a,b,c,d\n"+rows+"2026-01-01,1.5,007,lots,4\n", "a: float", "b: string", "d: int",
		fmt.Sprintf(`c: string  # would be a number but for "lots" on line %d`, 3*batchRows+2))
	wantJob(t, "in.csv", "ts\n"+strings.Repeat("03/04/2026\n", 3*batchRows)+"03/14/2026\n", "\n    date_order: mdy")
}

func TestWhatIsAmbiguousIsAsked(t *testing.T) {
	// Only with the month first are these out of order.
	job := wantJob(t, "in.csv", "day,n\n02/03/2026,\"1,234\"\n01/04/2026,5\n", "# date_order: dmy", "# date_order: mdy", "# decimal: point",
		"!\n    date_order", "!\n    decimal", "n: float", "delay: 30d")
	if len(job.Questions) != 2 {
		t.Errorf("asked %q", job.Questions)
	}
}

func TestJSON(t *testing.T) {
	for name, c := range map[string][]string{
		"nested": {`{"at":"2026-01-01T00:00:00Z","m":null,"tags":[{"a":1}]}` + "\n" + `{"at":"2026-01-02T00:00:00Z","m":{"n":"5","id":"007"},"v":NaN}` + "\n" + `{"at":"2026-01-02T00:00:00Z","v":1.5}`,
			"m_n: {type: int, from: m.n}", "m_id: {type: string", "v: float", `nulls: ["NaN"]`, "add explode: tags", "! m: ", "!on_error"},
		"wrapped": {"{\n \"count\": 2,\n \"data\": [\n  {\"ts\": 1700000000000, \"count\": 1},\n  {\"ts\": 1700000001000}\n ]\n}",
			"\n    explode: data", "ts: {type: timestamp(unix_ms), from: data.ts}", "data_count: {type: int, from: data.count}", "2 rows"},
		"readings": {strings.Repeat(`{"device":"a","readings":[{"ts":"2026-01-01 10:00"}]}`+"\n", 2), "\n    explode: readings", "device: string", "time: ts"},
		"one long object": {`{"type":"all","features":[` + strings.Repeat(`{"at":{"ts":1700000000},"pad":"`+strings.Repeat("x", 1<<20)+`"},`, 5) + `{"at":{"ts":1700000001}}]}`,
			"\n    explode: features", "from: features.at.ts", "6 rows", "!on_error"},
		"one long line": {"[" + strings.Repeat(`{"ts":1700000000,"pad":"`+strings.Repeat("x", 1<<20)+`"},`, 5) + `{"ts":1700000001}]`, "format: json", "6 rows"},
	} {
		t.Run(name, func(t *testing.T) { wantJob(t, "in.txt", c[0], c[1:]...) })
	}
}

func TestLogs(t *testing.T) {
	for line, want := range map[string]string{
		`::1 - - [17/Jan/2019:09:43:15 +0000] "GET / HTTP/1.1" 200 5`: "preset: apache\n",
		`[Thu Jan 17 09:43:15 2019] [error] no, really`:               "preset: apache-error",
		`2019/01/17 09:43:15 [warn] 1#1: low`:                         "preset: nginx-error",
		"2019-01-17 09:43:15,250 ERROR failed\n  at main\n  at init":  "level: string",
		`Jan  7 09:43:15 web cron[12]: done, ok`:                      "%b %e %H:%M:%S",
		`just words`:                                                  "line: string",
	} {
		wantJob(t, "in.log", strings.Repeat(line+"\n", 3), want, "format: lines")
	}
}

func TestParquetKeepsItsTypes(t *testing.T) {
	schema := batch.Schema{{Name: "code", Type: batch.String}, {Name: "seen", Type: batch.Timestamp}, {Name: "v", Type: batch.Float}, {Name: "sent_at", Type: batch.Int}}
	rows := batch.New(schema)
	rows.Len = 1
	rows.Columns[0].AppendString("12")
	rows.Columns[1].AppendInt(1700000000e6)
	rows.Columns[2].AppendFloat(2)
	rows.Columns[3].AppendInt(1700000000e3)
	file, err := parquet.NewEncoder(schema, "").AppendFile(nil, rows)
	if err != nil {
		t.Fatal(err)
	}
	wantJob(t, "in.data", string(file), "format: parquet", "code: string", "seen: timestamp\n", "v: float", "sent_at: timestamp(unix_ms)")
}

func TestFoldersAndGlobs(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{
		"in/0.csv": "", "in/a.csv": "ts,v\n2026-01-01,1\n", "in/more/b.csv": "v,ts\n1.5,2026-01-02\n2,2026-01-03\n", "notes.md": "# Notes\nSee in.\n",
	} {
		path := filepath.Join(dir, "data", name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	for _, path := range []string{"data/in", "data/**/*.csv"} {
		job, err := Draft(t.Context(), Request{Path: path, Dir: dir, Registry: registry})
		if err != nil || !strings.Contains(job.Summary, "3 rows") || !strings.Contains(job.Text, "v: float") {
			t.Errorf("%s gave %+v, %v", path, job, err)
		}
	}
	if _, err := Draft(t.Context(), Request{Path: "data", Dir: dir, Registry: registry}); err == nil || !strings.Contains(err.Error(), "quoted glob") {
		t.Errorf("a folder of unlike files gave %v", err)
	}
}

func TestWhatCannotBeDraftedIsExplained(t *testing.T) {
	for content, want := range map[string]string{
		"": "no rows", "a,b\n": "no rows", "[]": "no rows", "[[1,2],[3,4]]": "JSON arrays", "PK\x03\x04abc": "workbook", `{"a":{"0":1,"1":2}}`: "orient", `{"a":oops}`: "in.csv:1",
	} {
		if _, err := draftFor(t, "in.csv", content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", content, err, want)
		}
	}
}

// Any name, written as a scalar, must lead back to its field.
func FuzzScalar(f *testing.F) {
	for _, seed := range []string{"${HOME}", "$${a}", "${", `a\b${x:-y}`, "a: b #c", `'"\`, "*x", "null", "~", "0x1", "a\tb\nc", "\x01\u2028\ufffd\U000f0000", "é,]}", "<<", "- a", "$$${"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || text == "" || len(text) > 100 || strings.Contains(text, "${") && slices.Max([]rune(text)) >= 0xf0000 {
			return
		}
		var p page
		p.comment(0, "%s", text)
		p.line("operators:")
		p.source(source{path: "in", format: "json", nulls: []string{text}}, []column{{name: "c", typeName: "string", comment: text}})
		p.line("      %s: {type: int, from: %s}", scalar("x"+text), scalar(text))
		p.line("  - {id: out, type: discard-sink, input: rows}")
		g, err := (&input{Request: Request{Dir: "/", Registry: registry}}).compile(p.String())
		if err != nil || g.Nodes[0].Plan.Outputs[0].Schema[1].Name != "x"+text {
			t.Fatalf("%v\n%s", err, p.String())
		}
	})
}

// Whatever the file holds, the outcome is a valid job or a complaint about the file.
func FuzzDraft(f *testing.F) {
	for _, seed := range []string{"a,b\n1,2\n", ",,\n,,\n", "sep=\"\na\"b\n", "\"a\nb\";é\n1;2", `{"":1,"$":2,"$.a":{"b":[{}]}}`, `{"a":[{},1]}`, "ts\n0001-01-01\n9999-12-31\n0001-01-01"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		if _, err := draftFor(t, "in.csv", content); err != nil && strings.Contains(err.Error(), "job.yaml") {
			t.Fatal(err)
		}
	})
}
