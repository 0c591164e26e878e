package timetext

import (
	"fmt"
	"testing"
	"time"
)

func FuzzRepeatedDay(f *testing.F) {
	for _, rest := range []string{
		"", "T09:43:15", " 09:43:15Z", "T00:00:00.5", "T23:59:59.1234567-05:30", "T09:43:15.", "T09:43:15,5", "T09:43:15+01", "T09:43:15Zulu",
		"T24:00:00", "T24:00:01", "T23:59:60", "T09:60:00", " 09:43:15 PM", " 09:43:15pm", "T09:43:150", "T09-43-15", "T09:4x:15", "709:43:15",
	} {
		f.Add("2019-01-17", rest)
	}
	f.Add("17.01.2019", " 09:43:15")
	f.Add("9999-12-31", "T23:59:59-01:00")
	f.Fuzz(func(t *testing.T, date, rest string) {
		utc, last := Clock{Zone: time.UTC}, LastDay{}
		want, wantErr := utc.ParseTime([]byte(date+rest), &LastDay{})
		_, _ = utc.ParseTime([]byte(date), &last)
		if got, err := utc.ParseTime([]byte(date+rest), &last); got != want || fmt.Sprint(err) != fmt.Sprint(wantErr) {
			t.Fatalf("got %d, %v; want %d, %v", got, err, want, wantErr)
		}
	})
}

func TestTheYearsRunFrom1To9999(t *testing.T) {
	first, last := time.Date(1, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro(), time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC).UnixMicro()-1
	for micros, want := range map[int64]bool{first - 1: false, first: true, last: true, last + 1: false} {
		if _, err := InRange(micros); (err == nil) != want {
			t.Errorf("%d: %v", micros, err)
		}
	}
}
