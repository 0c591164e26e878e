package format

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/runtime/harness"
)

const syslogTime = "timestamp(%b %e %H:%M:%S)"

func timesIn(zone, columnType string) Settings {
	s := settings("csv", "ts "+columnType).headerless()
	s.Timezone, s.Delimiter = zone, ";"
	return s
}

func (s Settings) from(year int) Settings {
	s.Year = &year
	return s
}

// wantTimes takes pairs of a line and its time in UTC, and reads them from a file and as records, restored after each.
func wantTimes(t *testing.T, s Settings, pairs ...string) {
	t.Helper()
	var lines, want, fromRecords []string
	var learned []byte
	f := compile(t, s)
	for pair := range slices.Chunk(pairs, 2) {
		lines, want = append(lines, pair[0]), append(want, `{"ts":"`+pair[1]+`Z"}`)
		chunk, after := decodeRecords(t, f, learned, pair[0])
		fromRecords, learned = append(fromRecords, harness.Lines(f.Schema(), chunk.Rows)...), after
	}
	wantRows(t, decode(t, s, strings.Join(lines, "\n")), want...)
	wantRows(t, outcome{Rows: fromRecords}, want...)
}

func TestEachRowTakesTheNearestYear(t *testing.T) {
	wantTimes(t, timesIn("Europe/Paris", syslogTime).from(2023),
		"Dec 31 23:59:58", "2023-12-31T22:59:58", "Jan  1 00:00:01", "2023-12-31T23:00:01", "Dec 31 23:59:59", "2023-12-31T22:59:59",
		"Jan  1 01:00:02", "2024-01-01T00:00:02", "Feb 29 08:00:00", "2024-02-29T07:00:00", "Jul  1 12:00:00", "2024-07-01T10:00:00",
		"Oct 27 02:50:00", "2024-10-27T00:50:00", "Oct 27 02:10:00", "2024-10-27T01:10:00", "Jan  2 12:00:00", "2025-01-02T11:00:00")
	wantTimes(t, timesIn("", syslogTime).from(2023), "Dec  1 00:00:00", "2023-12-01T00:00:00", "Feb 29 00:00:00", "2024-02-29T00:00:00")
	wantTimes(t, timesIn("", "timestamp(%m%d %T.%f)").from(2024), "0101 00:00:00.5", "2024-01-01T00:00:00.5", "1231 23:59:59.123456789", "2023-12-31T23:59:59.123456")
	for _, text := range []string{"Feb 29 08:00:00", "Feb 28 08:00:00\nFeb 29 08:00:00"} {
		wantText(t, decode(t, timesIn("", syslogTime).from(2023), text).Failure, "exists in 2023", "set year")
	}
}

func TestTheFirstRowIsNotInTheFuture(t *testing.T) {
	for now, firsts := range map[string]map[string]string{
		"2026-06-15T12:00:00Z": {"Jun 15 11:00:00": "2026", "Jun 15 12:00:30": "2026", "Jun 15 13:00:00": "2025", "Dec 31 23:00:00": "2025", "Feb 29 00:00:00": "2024"},
		"2026-12-31T23:59:50Z": {"Jan  1 00:00:10": "2027", "Jan  2 00:00:00": "2026"},
	} {
		f := compile(t, timesIn("", syslogTime))
		f.now = func() time.Time {
			at, _ := time.Parse(time.RFC3339, now)
			return at
		}
		for first, year := range firsts {
			wantText(t, strings.Join(drain(t, f.NewDecoder("in", strings.NewReader(first)), 1).Rows, ""), `"`+year+"-")
		}
	}
}

func TestARepeatedHourIsPlacedByTheRowsBefore(t *testing.T) {
	for name, clocks := range map[string]string{
		"sparse":       "01:40=23:40 02:00=00:00 02:40=00:40 02:00=01:00 02:40=01:40 03:00=02:00",
		"out of order": "02:58=00:58 02:01=01:01 02:59=00:59 02:02=01:02 02:00=01:00 02:30=01:30 02:55=01:55 02:48=01:48 03:01=02:01 02:59=01:59",
		"equal times":  "01:59=23:59 02:10=00:10 02:10=00:10 02:05=00:05 02:50=00:50 02:10=01:10 02:10=01:10",
		"half hours":   "02:00=00:00 02:30=00:30 02:00=01:00 02:30=01:30",
		"hours":        "00:00=22:00 01:00=23:00 02:00=00:00 02:00=01:00 03:00=02:00",
		"newest first": "03:00=02:00 02:55=01:55 02:45=01:45 02:00=01:00 02:55=00:55",
	} {
		var pairs []string
		for pair := range strings.FieldsSeq(clocks) {
			wall, utc, _ := strings.Cut(pair, "=")
			day := "25"
			if utc > "12" {
				day = "24"
			}
			pairs = append(pairs, "2026-10-25 "+wall+":00", "2026-10-"+day+"T"+utc+":00")
		}
		t.Run(name, func(t *testing.T) {
			wantTimes(t, timesIn("Europe/Paris", "timestamp"), pairs...)
			wantTimes(t, timesIn("Europe/Paris", "timestamp(%F %T)"), pairs...)
		})
	}
}

func TestOnlyGoodRowsPlaceTheNext(t *testing.T) {
	s := settings("csv", "ts timestamp", "n int").skipping()
	s.Timezone = "Europe/Paris"
	got := decode(t, s, "ts,n\n2026-10-25 02:10:00,1\n2026-10-25 05:00:00,x\n,2\n2026-10-25 02:11:00,3\n")
	wantRows(t, got, `{"ts":"2026-10-25T00:10:00Z","n":1}`, `{"ts":null,"n":2}`, `{"ts":"2026-10-25T00:11:00Z","n":3}`)
}

func TestASequelCarriesOnTheYear(t *testing.T) {
	f := compile(t, timesIn("", syslogTime).from(2023))
	first := open(t, f, strings.NewReader("Dec 31 23:59:59\n"), Position{})
	drain(t, first, 10)
	wantRows(t, drain(t, open(t, f, strings.NewReader("Jan  1 00:00:01\n"), first.Position().Sequel()), 10), `{"ts":"2024-01-01T00:00:01Z"}`)
}

func TestSeveralCoresPlaceTimesAsOneDoes(t *testing.T) {
	paris, _ := time.LoadLocation("Europe/Paris")
	start := time.Date(2023, 10, 28, 12, 0, 0, 0, time.UTC)
	for _, step := range []time.Duration{3 * time.Minute, 3 * 24 * time.Hour, 40 * 24 * time.Hour} {
		var text string
		var want []string
		for row := range 600 {
			at := start.Add(time.Duration(row) * step)
			text, want = text+at.In(paris).Format(time.Stamp)+"\n", append(want, fmt.Sprintf(`%d {"ts":"%s"}`, row+1, at.Format(time.RFC3339)))
		}
		f := compile(t, timesIn("Europe/Paris", syslogTime).from(2023))
		many, err := f.OpenParallel("in", strings.NewReader(text), int64(len(text)), Position{}, func() int { return 4 })
		if err != nil {
			t.Fatal(err)
		}
		many.spanBytes, many.guessFrom = 100, 100
		one := open(t, f, strings.NewReader(text), Position{})
		if got := transcribe(many.Read, many.Position, f); !slices.Equal(got.rows, want) || !reflect.DeepEqual(got, transcribe(one.Read, one.Position, f)) {
			t.Errorf("a row every %v gave %v, %q", step, got.rows, got.failure)
		}
	}
}

func TestFractionsInLayouts(t *testing.T) {
	const day = "2026-03-01T10:00:00"
	checkValues(t, "timestamp(%Y%m%d-%H:%M:%S:%L)", nil, "20260301-10:00:00:7", day+".007Z", "20260301-10:00:00:070", day+".07Z",
		"20260301-10:00:00:7000", "!20261125-13:45:56:789", "20260301-10:00:00:", "!layout", "20260230-10:00:00:1", "!exists")
	checkValues(t, "timestamp(%Y%m%d%H%M%S%L)", nil, "20260301100000007", day+".007Z")
	checkValues(t, "timestamp(%Y%m%d%H%M%S%f)", nil, "202603011000001234567", day+".123456Z")
	checkValues(t, "timestamp(%T,%L %d.%m.%Y %z)", nil, "11:00:00,25 01.03.2026 +0100", day+".025Z")
	checkValues(t, "timestamp(%FT%T.%f%z)", nil, day+".1234567+0000", day+".123456Z", day+".5Z", day+".5Z", day+".1234567891Z", "!layout")
	checkValues(t, "timestamp(%s.%L)", nil, "1772359200.5", day+".005Z")
}
