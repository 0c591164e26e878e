package starter

import (
	"fmt"
	"strings"
	"testing"
)

func TestDecimals(t *testing.T) {
	for _, c := range [][4]string{
		{"price", "19.99", "5.00", `"decimal(18,2)"`}, {"unit_price", "9.5", "12", `"decimal(18,2)"`}, {"fee", "0.125", "0.5", `"decimal(18,4)"`},
		{"amount", "0.00012345", "1.00000000", `"decimal(18,8)"`}, {"total", "1.50", "2.25", `"decimal(18,2)"`}, {"amount", "12345678901234.50", "1", `"decimal(38,2)"`},
		{"Betrag", `"1.234,50"`, `"-2,00"`, `"decimal(18,2)"`}, {"order_id", "12345678901234567890", "7", `"decimal(38,0)"`},
		{"v", "12345678901234567.89", "1.5", `"decimal(38,2)"`},
		{"temp", "21.50", "22.25", "float"}, {"total", "1.5", "2.25", "float"}, {"price", "0.30000000000000004", "1.5", "float"},
		{"v", "0.10000000000000001", "0.10000000000000000555", "float"}, {"price", "1e-3", "2.50", "float"}, {"price", "3", "4", "int"},
		{"id", "012345678901234567890", "7", "string"}, {"id", strings.Repeat("9", 39), "7", "string"},
	} {
		wantJob(t, "in.csv", fmt.Sprintf("ts,%s\n2026-03-01 10:00,%s\n2026-03-01 10:01,%s\n", c[0], c[1], c[2]), " "+c[0]+": "+c[3], "!on_error", "!TO DO")
	}
	wantJob(t, "in.csv", "ts,n,price\n2026-03-01 10:00,1,1.50\n2026-03-01 10:01,2,2.50\n", "avg(price)")
}

func TestDaysThatAreNotTheTimeAreDates(t *testing.T) {
	wantJob(t, "in.csv", "created,due,birth_date,ship_date,updated\n2026-03-01 10:00,2026-04-01,25.12.1990,20260302,2026-03-01 00:00:00\n",
		"created: timestamp", "due: date\n", "birth_date: date\n", `ship_date: "date(%Y%m%d)"`, "updated: timestamp", "!on_error")
	wantJob(t, "in.csv", "day,due\n2026-03-01,2026-04-01\n", "day: timestamp", "due: date\n")
}

func TestNestedJSON(t *testing.T) {
	for _, c := range [][3]string{
		{`["a","b"]`, `[]`, `"list<string>"`}, {`[1,2]`, `[2.5,null,NaN]`, `"list<float>"`}, {`[[1],[2]]`, `null`, `"list<list<int>>"`},
		{`[1,"a"]`, `[{"b":1}]`, `"list<string>"`}, {`[1]`, `"a"`, "string"}, {`[]`, `[]`, `"list<string>"`},
		{`[{"sku":"7","price":1.50}]`, `[{"on":"2026-03-01","ok":true}]`, `"list<struct<sku: string, price: decimal(18,2), on: date, ok: bool>>"`},
		{`{"2026-01":1,"2026-02":2}`, `{"2026-03":3}`, `"map<string, int>"`},
		{`{"/a":{"n":1},"/b":{"n":2}}`, `{"/c":{"m":true}}`, `"map<string, struct<n: int, m: bool>>"`},
		{`[{"a":1,"a":2}]`, `[{"a":1}]`, "string"}, {`["2026-02-30"]`, `[]`, "string"},
	} {
		wantJob(t, "in.json", fmt.Sprintf(`{"ts":1700000000,"v":%s}`+"\n"+`{"ts":1700000001,"v":%s}`, c[0], c[1]), " v: "+c[2], "!on_error")
	}
	var rows strings.Builder
	for i := range 300 {
		fmt.Fprintf(&rows, `{"counts":{"word%d":1},"geo":{"lat":1.5},"ts":%d,"last":"a"}`+"\n", i, 1700000000+7*i)
	}
	wantJob(t, "in.json", rows.String(), `counts: "map<string, int>"`, "geo_lat: {type: float", "last: string", "!left out")
}

func TestFieldCalledLikeAnAttributeIsStillRead(t *testing.T) {
	wantJob(t, "in.json", `{"ts":1700000000,"$path":5}`, `"$path": int`)
}

func TestStackTracesContinueTheirRows(t *testing.T) {
	const java, python = "java.lang.Error: no\n\tat Main.main(Main.java:5)\n", "Traceback (most recent call last):\n  File \"a.py\"\n\nKeyError: 'ERROR'\n"
	const line = "2026-03-01 10:00:00 ERROR failed\n"
	for _, trace := range []string{java, python} {
		wantJob(t, "in.log", strings.Repeat(line, sampleLines+1)+trace+line, "row_start: ", "502 rows", "!untimed", "!on_error")
	}
	wantJob(t, "in.log", "Version two\n"+line+java+line, "row_start: ", "2 rows", "out/in-bad: 1 row")
	wantJob(t, "in.log", "2026/03/01 10:00:00 [error] 1#1: failed\n"+java, "preset: nginx-error", "1 row", "stack trace", "!on_error")
}
