package eventtime

import (
	"math"
	"strings"
	"testing"
	"time"
)

func TestDurationsReadAndPrint(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"0s": 0, "1µs": time.Microsecond, "500ms": 500 * time.Millisecond, "-2s": -2 * time.Second, "1h30m": 90 * time.Minute,
		"1m500ms": 60500 * time.Millisecond, "1d": day, "-1d12h": -36 * time.Hour, "106751d": 106751 * day,
	} {
		if got, err := ParseDuration(text); got != want || err != nil || FormatDuration(want) != text {
			t.Errorf("%s reads as %v, %v, and prints as %s", text, got, err, FormatDuration(want))
		}
	}
	if got, err := ParseDuration(" 1.5d "); got != 36*time.Hour || err != nil {
		t.Errorf("1.5d reads as %v, %v", got, err)
	}
	for _, text := range []string{"", "5", "d", "1d5", "1d-1h", "1h1d", "1d1d", "1e2d", "NaNd", "106752d", "106751d24h", "1ns", "3 s", "1w"} {
		if got, err := ParseDuration(text); err == nil || !strings.Contains(err.Error(), "; ") {
			t.Errorf("%q reads as %v, %v", text, got, err)
		}
	}
}

func TestFloorRoundsDownBefore1970Too(t *testing.T) {
	for at, want := range map[int64]int64{15: 10, 10: 10, 0: 0, -1: -10, -10: -10, -15: -20} {
		if got := Floor(at, 10); got != want {
			t.Errorf("%d rounds to %d", at, got)
		}
	}
}

func TestTheEndsOfTimeDoNotMove(t *testing.T) {
	if Add(None, -1) != math.MinInt64 || Add(End, 1) != math.MaxInt64 || Add(5, -7) != -2 {
		t.Error(Add(None, -1), Add(End, 1), Add(5, -7))
	}
	for at, want := range map[int64]string{
		None: "none", End: "end of input", -1: "1969-12-31T23:59:59.999999Z", 1_500_000: "1970-01-01T00:00:01.5Z",
		Earliest: "0001-01-01T00:00:00Z", Latest: "9999-12-31T23:59:59.999999Z",
	} {
		if got := Format(at); got != want {
			t.Errorf("%d prints as %s", at, got)
		}
	}
}

func TestProgressCombinesInAnyOrder(t *testing.T) {
	finished := Progress{End, Finished}
	for _, c := range []struct{ a, b, combined, slowest Progress }{
		{Progress{3, Active}, Progress{7, Active}, Progress{3, Active}, Progress{3, Active}},
		{Start, Progress{7, Active}, Start, Start},
		{Progress{3, Idle}, Progress{7, Active}, Progress{7, Active}, Progress{3, Active}},
		{Progress{3, Idle}, Progress{7, Idle}, Progress{7, Idle}, Progress{3, Idle}},
		{Progress{3, Idle}, finished, Progress{3, Idle}, Progress{3, Idle}},
		{Progress{3, Idle}, Progress{7, Vacant}, Progress{3, Idle}, Progress{3, Idle}},
		{Progress{3, Vacant}, Progress{7, Active}, Progress{7, Active}, Progress{7, Active}},
		{Progress{7, Vacant}, finished, Progress{None, Vacant}, Progress{None, Vacant}},
		{finished, finished, finished, finished},
	} {
		for _, inputs := range [][]Progress{{c.a, c.b}, {c.b, c.a}} {
			if combined, slowest := Combine(inputs), Slowest(inputs); combined != c.combined || slowest != c.slowest {
				t.Errorf("%v combine to %v, and the slowest is %v", inputs, combined, slowest)
			}
		}
	}
}
