package format

import (
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/internal/timetext"
)

// Whatever strconv reads as a finite decimal number must be read the same.
func FuzzNumber(f *testing.F) {
	for _, seed := range append([]string{"9223372036854775807", "-9223372036854775809", "1e-400", "4.9e-324", "1.5E+12", "1 234,5"}, oddValues...) {
		f.Add(seed)
	}
	s := settings("csv", "i int", "f float")
	s.Decimal = "point"
	compiled := compile(f, s)
	f.Fuzz(func(t *testing.T, text string) {
		cells := compiled.NewCells()
		whole, err := cells.Parse(0, []byte(text))
		if want, wantErr := strconv.ParseInt(text, 10, 64); wantErr == nil && (err != nil || whole.Ints[0] != want) {
			t.Fatalf("got %d, %v; want %d", whole.Ints[0], err, want)
		}
		float, err := cells.Parse(1, []byte(text))
		want, wantErr := strconv.ParseFloat(text, 64)
		if wantErr == nil && !math.IsNaN(want) && !math.IsInf(want, 0) && !strings.ContainsAny(text, "xX_") && (err != nil || float.Floats[0] != want) {
			t.Fatalf("got %v, %v; want %v", float.Floats[0], err, want)
		}
	})
}

// A time that package time writes in one of its layouts must be read back.
func FuzzTimestamp(f *testing.F) {
	for _, seed := range []string{"2019-01-17T09:43:15.1234567+05:30", "Mon Jan  7 09:43:15 2019", "Thu, 17 Jan 2019 09:43:15 -0700", "2019-01-17", "Jan 1 1:", "1.1.11 1.11."} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, order := range []string{"dmy", "mdy", "ymd"} {
			_, _ = (&timetext.Clock{Zone: time.UTC, Order: order}).ParseTime([]byte(text), &timetext.LastDay{}) // It must not panic.
		}
		got, err := timetext.Parse(text)
		for _, layout := range []string{time.RFC3339Nano, time.DateTime, time.DateOnly, time.RFC1123Z, time.ANSIC, time.RubyDate, "02/Jan/2006:15:04:05 -0700"} {
			want, wantErr := time.Parse(layout, text)
			if _, offset := want.Zone(); wantErr != nil || want.Year() < 2 || want.Year() > 9998 || max(offset, -offset) >= 24*3600 {
				continue
			}
			if err == nil && got != want.UnixMicro() || err != nil && want.Format(layout) == text {
				t.Fatalf("got %d, %v; want %v", got, err, want)
			}
		}
	})
}

func FuzzPosition(f *testing.F) {
	f.Add(Position{Offset: 300, line: 7, mark: noMark, dialect: dialect{delimiter: ",", width: 3}}.Append(nil))
	f.Add(Position{line: 1, dialect: dialect{inArray: true, elementsRead: 200}}.Append(nil))
	f.Fuzz(func(t *testing.T, stored []byte) {
		if first, err := ParsePosition(stored); err == nil {
			if again, err := ParsePosition(first.Append(nil)); err != nil || again != first {
				t.Fatalf("%+v came back as %+v, %v", first, again, err)
			}
		}
	})
}
