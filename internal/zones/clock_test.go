package zones

import (
	"math"
	"testing"
	"time"
)

func TestClockAgreesWithASearch(t *testing.T) {
	const step = int64(30 * time.Minute / time.Microsecond)
	for _, c := range []struct{ zone, date string }{
		{"Europe/Berlin", "2025-03-30"}, {"Europe/Berlin", "2025-10-26"}, {"America/New_York", "2040-11-04"}, {"Europe/Berlin", "2040-12-31"},
		{"Australia/Lord_Howe", "2025-04-06"}, {"Pacific/Apia", "2011-12-30"}, {"Pacific/Kwajalein", "1969-09-30"}, {"UTC", "1970-01-01"},
	} {
		zone, err := Load(c.zone)
		date, dateErr := time.Parse(time.DateOnly, c.date)
		if err != nil || dateErr != nil {
			t.Fatal(err, dateErr)
		}
		// All these changes fall on a step, so the instants on either side of each are enough.
		var instants, readings []int64
		for at := date.UnixMicro() - 3*day; at < date.UnixMicro()+3*day; at += step {
			for _, instant := range []int64{at - 1, at} {
				_, seconds := time.UnixMicro(instant).In(zone).Zone()
				instants, readings = append(instants, instant), append(readings, instant+int64(seconds)*1e6)
			}
		}
		clock := NewClock(zone)
		for i := len(instants) / 4; i < len(instants)*3/4; i++ {
			at, lowest, highest, last := instants[i], int64(math.MaxInt64), int64(math.MinInt64), int64(0)
			for j, reading := range readings {
				if j >= i {
					lowest = min(lowest, reading)
				}
				if j <= i {
					highest = max(highest, reading)
				}
				if reading <= at {
					last = instants[j]
				}
			}
			got, want := [...]int64{clock.Reading(at), clock.LowestFrom(at), clock.HighestUntil(at), clock.LastShowing(at)}, [...]int64{readings[i], lowest, highest, last}
			if got != want {
				t.Fatalf("%s at %v: got %v, want %v", c.zone, time.UnixMicro(at).UTC(), got, want)
			}
		}
	}
}
