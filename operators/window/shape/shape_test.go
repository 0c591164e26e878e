package shape

import (
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tidemark/tidemark/eventtime"
)

func tumbling(t interface{ Fatal(...any) }, size, zone string, offset time.Duration) Shape {
	settings := Settings{Tumbling: &Tumbling{Timezone: zone, Offset: offset}}
	if err := settings.Tumbling.Size.UnmarshalText([]byte(size)); err != nil {
		t.Fatal(err)
	}
	shape, err := settings.Shape()
	if err != nil {
		t.Fatal(err)
	}
	return shape
}

func TestCalendarWindows(t *testing.T) {
	for _, c := range []struct {
		size, zone     string
		offset         time.Duration
		at, start, end string
	}{
		{"1d", "Europe/Berlin", 0, "2026-10-25T12:00:00+01:00", "2026-10-25T00:00:00+02:00", "2026-10-26T00:00:00+01:00"},
		{"1d", "Europe/Berlin", 6 * time.Hour, "2026-03-29T05:59:00+02:00", "2026-03-28T06:00:00+01:00", "2026-03-29T06:00:00+02:00"},
		{"1d", "Europe/Berlin", 150 * time.Minute, "2026-10-25T02:10:00+01:00", "2026-10-25T02:30:00+02:00", "2026-10-26T02:30:00+01:00"},
		{"1d", "Europe/Berlin", 0, "2040-12-31T12:00:00+01:00", "2040-12-31T00:00:00+01:00", "2041-01-01T00:00:00+01:00"},
		{"1h", "Europe/Berlin", 0, "2026-10-25T02:30:00+02:00", "2026-10-25T02:00:00+02:00", "2026-10-25T02:00:00+01:00"},
		{"1h", "Europe/Berlin", 0, "2026-10-25T02:30:00+01:00", "2026-10-25T02:00:00+01:00", "2026-10-25T03:00:00+01:00"},
		{"6h", "Europe/Berlin", 0, "2026-03-29T04:00:00+02:00", "2026-03-29T00:00:00+01:00", "2026-03-29T06:00:00+02:00"},
		{"1h", "Asia/Kolkata", 0, "2026-01-01T10:10:00+05:30", "2026-01-01T10:00:00+05:30", "2026-01-01T11:00:00+05:30"},
		// Midnight is skipped, then shown twice, and then a whole day is skipped.
		{"1d", "America/Sao_Paulo", 0, "2018-11-04T12:00:00-02:00", "2018-11-04T01:00:00-02:00", "2018-11-05T00:00:00-02:00"},
		{"1d", "America/Havana", 0, "2023-11-05T00:30:00-05:00", "2023-11-05T00:00:00-04:00", "2023-11-06T00:00:00-05:00"},
		{"1d", "Pacific/Apia", 0, "2011-12-29T12:00:00-10:00", "2011-12-29T00:00:00-10:00", "2011-12-31T00:00:00+14:00"},
		{"1w", "", 0, "2026-03-29T23:00:00Z", "2026-03-23T00:00:00Z", "2026-03-30T00:00:00Z"},
		{"1w", "America/New_York", 0, "2026-03-08T12:00:00-04:00", "2026-03-02T00:00:00-05:00", "2026-03-09T00:00:00-04:00"},
		{"1mo", "", 0, "1968-02-29T12:00:00Z", "1968-02-01T00:00:00Z", "1968-03-01T00:00:00Z"},
		{"3mo", "Europe/Berlin", 0, "2026-03-31T23:59:00+02:00", "2026-01-01T00:00:00+01:00", "2026-04-01T00:00:00+02:00"},
		{"1y", "Asia/Tokyo", 0, "2026-01-01T00:00:00+09:00", "2026-01-01T00:00:00+09:00", "2027-01-01T00:00:00+09:00"},
	} {
		micros := func(text string) int64 {
			parsed, err := time.Parse(time.RFC3339, text)
			if err != nil {
				t.Fatal(err)
			}
			return parsed.UnixMicro()
		}
		if got := tumbling(t, c.size, c.zone, c.offset).SliceAt(micros(c.at)); got.From != micros(c.start) || got.To != micros(c.end) {
			t.Errorf("%+v: got [%s, %s)", c, eventtime.Format(got.From), eventtime.Format(got.To))
		}
	}
}

func TestCalendarWindowsTileTimeAroundClockChanges(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"Europe/Berlin", "America/Havana", "America/Sao_Paulo", "Australia/Lord_Howe", "America/St_Johns", "Pacific/Apia"}).Draw(t, "zone")
		size := rapid.SampledFrom([]string{"7m", "30m", "1h", "2h", "5h", "1d", "2d", "1w", "1mo"}).Draw(t, "size")
		shape := tumbling(t, size, name, time.Duration(rapid.IntRange(-6, 6).Draw(t, "offset"))*30*time.Minute)
		change, _ := time.Date(rapid.IntRange(1940, 2060).Draw(t, "year"), time.Month(rapid.IntRange(1, 12).Draw(t, "month")), 1, 0, 0, 0, 0, shape.(calendar).zone).ZoneBounds()
		for minutes := -200; minutes <= 200; minutes += 10 {
			at := change.Add(time.Duration(minutes) * time.Minute).UnixMicro()
			slice := shape.SliceAt(at)
			if at < slice.From || at >= slice.To || shape.SliceAt(slice.From) != slice || shape.SliceAt(slice.To-1) != slice || shape.EndAfter(slice.From-1) != slice.From {
				t.Fatalf("%s is in [%s, %s), but its neighbours disagree", eventtime.Format(at), eventtime.Format(slice.From), eventtime.Format(slice.To))
			}
		}
	})
}

func TestSlidingSlicesListTheirBuckets(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size, slide, offset := rapid.Int64Range(1, 12).Draw(t, "size"), rapid.Int64Range(1, 12).Draw(t, "slide"), rapid.Int64Range(-15, 15).Draw(t, "offset")
		shape, err := Settings{Sliding: &Sliding{duration(size), duration(slide), duration(offset)}}.Shape()
		if err != nil {
			t.Fatal(err)
		}
		at := rapid.Int64Range(-30, 30).Draw(t, "time")
		slice := shape.SliceAt(at)
		var got []int64
		for end := slice.FirstEnd; end <= slice.LastEnd; end = shape.EndAfter(end) {
			got = append(got, shape.Start(end))
		}
		for _, inside := range []int64{slice.From, at, slice.To - 1} {
			var want []int64
			for start := offset - 100*slide; start <= inside; start += slide {
				if inside < start+size {
					want = append(want, start)
				}
			}
			if !slices.Equal(got, want) || slice.InGap() != (want == nil) {
				t.Fatalf("%d is in the buckets that start at %v, want %v", inside, got, want)
			}
		}
	})
}

func TestAbsurdSettingsAreRefused(t *testing.T) {
	hour := Size{Duration: time.Hour}
	for want, settings := range map[string]Settings{
		"no window shape":                {},
		"tumbling and sliding are both":  {Tumbling: &Tumbling{Size: hour}, Sliding: &Sliding{}},
		"tumbling size is not above":     {Tumbling: &Tumbling{}},
		"sliding slide is not above":     {Sliding: &Sliding{Size: time.Hour, Slide: -time.Second}},
		"1000000 slices":                 {Sliding: &Sliding{Size: 1000 * time.Second, Slide: time.Millisecond}},
		"choose a step that divides":     {Cumulating: &Cumulating{Size: time.Hour, Step: 7 * time.Minute}},
		`"Europe/Berlim" is not a time`:  {Tumbling: &Tumbling{Size: hour, Timezone: "Europe/Berlim"}},
		`"Local" is not a time zone; us`: {Tumbling: &Tumbling{Size: hour, Timezone: "Local"}},
	} {
		if _, err := settings.Shape(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	for _, text := range []string{"", "5", "0w", "1.5mo", "-1y", "999y", "month"} {
		if err := new(Size).UnmarshalText([]byte(text)); err == nil {
			t.Errorf("the size %q was accepted", text)
		}
	}
}
