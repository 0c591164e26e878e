package javatime

import (
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func compile(t rapid.TB, text string, dialect Dialect) *Pattern {
	t.Helper()
	p, err := Compile(text, dialect)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func momentOf(t time.Time) Moment {
	_, seconds := t.Zone()
	return Moment{Wall: t.UnixMicro() + int64(seconds)*1e6, Ahead: int64(seconds) * 1e6, Zone: t.Location()}
}

func anyTime(r *rapid.T) time.Time {
	zone := time.FixedZone("", 900*rapid.IntRange(-48, 56).Draw(r, "quarters of an hour"))
	return time.Date(2, 1, 1, 0, 0, rapid.IntRange(0, 9996*365*86400).Draw(r, "seconds"), 1e6*rapid.IntRange(0, 999).Draw(r, "milliseconds"), zone)
}

func TestBothDialectsWriteWhatGoDoes(t *testing.T) {
	const text, layout = "yyyy yy MMMM MMM MM M dd d DDD EEEE EEE HH hh h mm ss.SSS a Z XX XXX", "2006 06 January Jan 01 1 02 2 002 Monday Mon 15 03 3 04 05.000 PM -0700 Z0700 Z07:00"
	rapid.Check(t, func(r *rapid.T) {
		at := anyTime(r)
		for _, dialect := range []Dialect{DateTimeFormatter, SimpleDateFormat} {
			if got := compile(r, text, dialect).Append(nil, momentOf(at)); string(got) != at.Format(layout) {
				r.Fatalf("dialect %d writes %s as %s", dialect, at.Format(layout), got)
			}
		}
	})
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	dates := []string{"yyyyMMdd", "d MMMM yyyy G", "yyyy-DDD", "YYYY w E", "yyyy MMM W EEEE", "EEE d/M/yyyy"}
	clocks := []string{"HHmmssSSS", "h:m:s.SSS a", "K:mm:ss.SSS a", "k:mm:ss.SSS"}
	rapid.Check(t, func(r *rapid.T) {
		m := momentOf(anyTime(r))
		text := rapid.SampledFrom(dates).Draw(r, "date") + " 'at' " + rapid.SampledFrom(clocks).Draw(r, "clock") + rapid.SampledFrom([]string{"Z", "XX", "XXX"}).Draw(r, "zone")
		for _, dialect := range []Dialect{DateTimeFormatter, SimpleDateFormat} {
			p := compile(r, text, dialect)
			written := string(p.Append(nil, m))
			if got, ok := p.Read(written); !ok || got.Wall != m.Wall || got.Ahead != m.Ahead {
				r.Fatalf("dialect %d reads %s as %+v, %v; want %+v", dialect, written, got, ok, m)
			}
		}
	})
}

func TestOffsetsHaveEachOfJavasForms(t *testing.T) {
	p := compile(t, "X x xx xxx XXXX XXXXX ZZZZ ZZZZZ O OOOO z", DateTimeFormatter)
	for seconds, want := range map[int]string{
		0:      "Z +00 +0000 +00:00 Z Z GMT Z GMT GMT GMT+00:00",
		28800:  "+08 +08 +0800 +08:00 +0800 +08:00 GMT+08:00 +08:00 GMT+8 GMT+08:00 GMT+08:00",
		-17762: "-0456 -0456 -0456 -04:56 -045602 -04:56:02 GMT-04:56:02 -04:56:02 GMT-4:56:02 GMT-04:56:02 GMT-04:56",
	} {
		if got := p.Append(nil, momentOf(time.Unix(0, 0).In(time.FixedZone("+??", seconds)))); string(got) != want {
			t.Errorf("an offset of %d s is written %s, want %s", seconds, got, want)
		}
	}
}

func TestABadPatternIsRefusedByName(t *testing.T) {
	for _, c := range []struct {
		text    string
		dialect Dialect
		want    string
	}{
		{"yyyy-MM-ddTHH", DateTimeFormatter, "the letter T"},
		{"h B", DateTimeFormatter, "the letter B"},
		{"yyyy Q", SimpleDateFormat, "the letter Q"},
		{"HHH", DateTimeFormatter, "has HHH"},
		{"zzzz", SimpleDateFormat, "has zzzz"},
		{"ppMMM", DateTimeFormatter, "has a p"},
		{"HH 'h", SimpleDateFormat, "not closed"},
		{"HH]", DateTimeFormatter, "no ["},
		{"#", DateTimeFormatter, "reserves"},
		{strings.Repeat("[", 1001), DateTimeFormatter, "over 1000 bytes"},
	} {
		if _, err := Compile(c.text, c.dialect); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.20s gave %v, want %q", c.text, err, c.want)
		}
	}
}

func TestAnyPatternAndTextGiveATimeInRangeOrNone(t *testing.T) {
	patterns := rapid.SliceOfN(rapid.SampledFrom(strings.Split("y yy yyyyyyyyy Y M MMM d D E e u F w W a H h k m s S n G Q X XXX x Z z O VV p pppppppppppp [ ] ' - :", " ")), 0, 5)
	texts := rapid.SliceOfN(rapid.SampledFrom(strings.Split("0,1,12,24,99,2024,999999999,-,+,:,., ,Z,GMT,PM,BC,May,Sun,é", ",")), 0, 6)
	rapid.Check(t, func(r *rapid.T) {
		p, err := Compile(strings.Join(patterns.Draw(r, "pattern"), ""), Dialect(rapid.IntRange(0, 1).Draw(r, "dialect")))
		if err != nil {
			return
		}
		written := string(p.Append(nil, Moment{Wall: momentOf(anyTime(r)).Wall, Zone: time.UTC}))
		for _, text := range append(rapid.SliceOfN(rapid.Map(texts, func(parts []string) string { return strings.Join(parts, "") }), 10, 10).Draw(r, "texts"), written) {
			if got, ok := p.Read(text); ok {
				if year := time.UnixMicro(got.Wall).UTC().Year(); year < 1 || year > 9999 {
					r.Fatalf("%q is read as in the year %d", text, year)
				}
			}
		}
	})
}
