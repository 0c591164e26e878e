package format

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/timetext"
)

// checkValues takes pairs of a cell and what it gives: its value, or "!" and a part of the error.
func checkValues(t *testing.T, columnType string, change func(*Settings), pairs ...string) {
	t.Helper()
	s := settings("csv", "v "+columnType)
	if change != nil {
		change(&s)
	}
	for i := 0; i < len(pairs); i += 2 {
		got := decodeWhole(t, s, "v\n\""+pairs[i]+"\"\n")
		if part, bad := strings.CutPrefix(pairs[i+1], "!"); bad {
			if got.Failure == "" || !strings.Contains(got.Failure, part) {
				t.Errorf("%s %q: got %+v, want an error with %q", columnType, pairs[i], got, part)
			}
		} else if len(got.Rows) != 1 || strings.Trim(got.Rows[0][len(`{"v":`):], `"}`) != pairs[i+1] {
			t.Errorf("%s %q: got %+v, want %s", columnType, pairs[i], got, pairs[i+1])
		}
	}
}

func TestNumbers(t *testing.T) {
	checkValues(t, "int", nil, "3.0", "3", "1e3", "1000", "−5", "-5", "1,234,567", "1234567", "1'234", "1234",
		"-9223372036854775808", "-9223372036854775808", "9223372036854775807", "9223372036854775807",
		"9223372036854775808", "!does not fit", "1e999999999999", "!does not fit", "3.5", "!whole", "1,234", "!decimal: point",
		"0x10", "!not a number", "1_000", "!not a number", "1 2", "!not a number", "-", "!not a number")
	checkValues(t, "float", nil, "1.234", "1.234", "1,5", "1.5", "0,123", "0.123", "1.234,5", "1234.5", "1,234.5", "1234.5", "1 234,567", "1234.567", ".5", "0.5",
		"1,2,3", "!not a number", "1.2.3", "!not a number", "1,23.4", "!not a number", "inf", "!not a number", "1e999", "!too large", "5%", "!not a number")
	checkValues(t, "float", func(s *Settings) { s.Decimal = "comma" }, "1,234", "1.234", "1.234", "1234", "1.5", "!decimal setting")
	checkValues(t, "float", func(s *Settings) { s.Decimal = "point" }, "1,234", "1234", "1.234", "1.234", "1,5", "!decimal setting")
	checkValues(t, "bool", nil, "TRUE", "true", "no", "false", "Y", "true", "0", "false", "2", "!not a bool")
	wantText(t, decode(t, readings, "device_id;temp;n\na;1,5;1\nb;1.234;1\n").Failure, "in:3", "decimal: comma")
	wantText(t, decode(t, readings, "device_id;temp;n\na;1;1.000\n").Failure, "in:2", "decimal: comma")
}

func TestPointAmongSemicolonsIsNeverGuessed(t *testing.T) {
	const header = "device_id;temp;n\n"
	for _, rest := range []string{"", "b;2.500;1\n", "b;2,5;1\n", "b;2.5;1\nc;2,5;1\n"} {
		wantText(t, decode(t, readings, header+"a;7;1\na;1.234;1\n"+rest).Failure, "in:3", `"1.234"`, "decimal: comma")
	}
	wantRows(t, decode(t, readings, header+"a;1.234;1\nb;0.125;1\n"), `{"device_id":"a","temp":1.234,"n":1}`, `{"device_id":"b","temp":0.125,"n":1}`)
	if got := decode(t, readings.skipping(), header+"a;1.234;1\nb;2;1\nc;2.500;1\n"); len(got.Rows) != 1 || len(got.Skipped) != 2 {
		t.Errorf("got %+v", got)
	}
	if got := decode(t, readings, header+"a;2.5;1\nb;1.234;1\n"); got.warnings != "" || len(got.Rows) != 2 {
		t.Errorf("a clear decimal point did not settle the next: %+v", got)
	}
}

func TestFloatsAreExact(t *testing.T) {
	f := compile(t, settings("csv", "v float").headerless())
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`-?[0-9]{1,17}(\.[0-9]{1,10})?`).Draw(t, "text")
		want, _ := strconv.ParseFloat(text, 64)
		if chunk, err := f.NewDecoder("in", strings.NewReader(text+"\n")).Read(1); err != nil || chunk.Rows.Columns[0].Floats[0] != want {
			t.Fatalf("got %+v, %v; want %v", chunk.Rows, err, want)
		}
	})
}

func TestUnixTimestamps(t *testing.T) {
	checkValues(t, "timestamp(unix_s)", nil, "1700000000.123456", "2023-11-14T22:13:20.123456Z", "-1.5", "1969-12-31T23:59:58.5Z",
		"1.7e9", "2023-11-14T22:13:20Z", "253402300799", "9999-12-31T23:59:59Z", "253402300800", "!outside the years",
		"1700000000000", "!55840-11-08T22:13:20Z, but as unix_ms", "2023-11-14", "!use the type timestamp")
	checkValues(t, "timestamp(unix_ms)", nil, "1700000000123.5", "2023-11-14T22:13:20.1235Z")
	checkValues(t, "timestamp(unix_ns)", nil, "1700000000123456789", "2023-11-14T22:13:20.123456Z", "-1", "1969-12-31T23:59:59.999999Z")
}

func TestWrongUnitWarns(t *testing.T) {
	millis := settings("csv", "ts timestamp(unix_ms)").headerless()
	wantText(t, decode(t, millis, "1\n1700000000\n").warnings, `column "ts"`, "1700000000 as unix_ms is 1970-01-20", "timestamp(unix_s)")
	wantText(t, decode(t, settings("json", "ts timestamp(unix_s)").skipping(), `{"ts":1700000000000}`).warnings, "55840", "timestamp(unix_ms)")
	if got := decode(t, millis, "0\n1\n-4\n12000\n86400000\n1700000000000\n"); got.warnings != "" {
		t.Errorf("ordinary times warned: %s", got.warnings)
	}
}

// Only the last warning on each topic is kept, so none may share one with another kind.
func TestWarningsHaveTheirOwnTopics(t *testing.T) {
	f := compile(t, settings("csv", "k string", "a timestamp(unix_ms)", "b timestamp(unix_us)"))
	chunk, err := open(t, f, strings.NewReader("Title\nk,a,b\ncafé,1700000000,1700000000\n"), Position{}).Read(10)
	if err != nil || len(chunk.Warnings) != 3 {
		t.Errorf("got %q, %v; want warnings of the title and two units", chunk.Warnings, err)
	}
}

func TestDates(t *testing.T) {
	for _, text := range []string{
		"2019-01-17T21:43:15Z", "2019-01-17 21:43:15", "2019-01-17t21:43:15.0000009z", "2019/1/17 21:43:15 UTC", "20190117T214315Z",
		"2019-01-17T22:43:15+01:00", "2019-01-17 16:13:15 -0530", "2019-01-17 22:43:15+01", "2019-01-17T22:43:15+01:00[Europe/Paris]",
		"2019-01-17 21:43:15 +0000 UTC", "17.01.2019 21:43:15", "17/01/2019 21:43:15", "1/17/2019, 9:43:15 PM", "17/Jan/2019:21:43:15 +0000",
		"Thu, 17 Jan 2019 21:43:15 GMT", "January 17th, 2019 at 9:43:15 p.m.", "17-JAN-2019 21:43:15", "Thu Jan 17 2019 22:43:15 GMT+0100 (CET)",
	} {
		checkValues(t, "timestamp", nil, text, "2019-01-17T21:43:15Z")
	}
	checkValues(t, "timestamp", nil, "2019-01-17", "2019-01-17T00:00:00Z", "2019-01-17 12:05 am", "2019-01-17T00:05:00Z",
		"2019-01-17 09:43:15,25", "2019-01-17T09:43:15.25Z", "2019-01-17T24:00:00", "2019-01-18T00:00:00Z", "03.04.2026", "2026-04-03T00:00:00Z",
		"03/04/2026", "!%d/%m/%Y", "2023-02-29", "!exists", "2019-13-01", "!exists", "2019-01-17 25:00", "!exists", "1700000000", "!needs a unit",
		"17/01/19", "!layout", "2019-01-17 09:43 EST", "!set timezone", "0000-01-01", "!outside", "2019-01-17 09:43 and more", "!layout",
		"2019-01-177", "!layout", "2019-01-17T09:43:15 01:00", "!layout")
}

func TestDatesRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.Int64Range(eventtime.Earliest+86400e6, eventtime.Latest-86400e6).Draw(t, "time")
		zone := time.FixedZone("", 60*rapid.IntRange(-14*60, 14*60).Draw(t, "offset"))
		if got, err := timetext.Parse(time.UnixMicro(want).In(zone).Format(time.RFC3339Nano)); err != nil || got != want {
			t.Fatalf("got %d, %v", got, err)
		}
	})
}

func TestLayoutsAndZones(t *testing.T) {
	berlin := func(s *Settings) { s.Timezone = "Europe/Berlin" }
	checkValues(t, "timestamp", berlin, "2026-07-01 12:00", "2026-07-01T10:00:00Z", "2026-07-01 12:00Z", "2026-07-01T12:00:00Z",
		"2026-03-29 02:30", "2026-03-29T01:30:00Z", "2026-03-29 03:30", "2026-03-29T01:30:00Z",
		"2026-10-25 02:30", "2026-10-25T00:30:00Z", "2026-10-25 02:30 CET", "2026-10-25T01:30:00Z")
	checkValues(t, "timestamp(%d/%m/%Y %H:%M)", berlin, "03/04/2026 12:00", "2026-04-03T10:00:00Z", "02/03/2026 12:30", "2026-03-02T11:30:00Z",
		"30/02/2026 12:00", "!column", "31/04/2026 12:00", "!column", "2026-04-03", "!does not fit the layout")
	checkValues(t, "timestamp(%d/%b/%Y:%H:%M:%S %z)", berlin, "17/May/2015:10:05:03 +0000", "2015-05-17T10:05:03Z", "17/May/2015:10:05:03 -0100", "2015-05-17T11:05:03Z")
	checkValues(t, "timestamp(%F %T.%f %Z)", berlin, "2026-07-01 12:00:00.25 CEST", "2026-07-01T10:00:00.25Z",
		"2026-07-01 12:00:00.0 UTC", "2026-07-01T12:00:00Z", "2026-07-01 12:00:00.0 PST", "!set timezone")
	checkValues(t, "timestamp(%s)", berlin, "1700000000", "2023-11-14T22:13:20Z")

	s := settings("csv", "a timestamp", "b timestamp(%H:%M)")
	berlin(&s)
	wantText(t, decode(t, s, "a,b\n2026-10-25 02:30,10:05\n").warnings, "change of the clocks", "1900")
}
