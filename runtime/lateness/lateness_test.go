package lateness

import (
	"math"
	"strings"
	"testing"
)

func TestWarningRoundsTheDelayUp(t *testing.T) {
	for shortfall, want := range map[int64]string{
		1: "; 1ms more delay", 1000: "; 1ms more delay", 7_000_001: "; 7.001s more delay", math.MaxInt64: "centuries",
	} {
		if got := Warning("stats", "late", shortfall); !strings.Contains(got, want) || !strings.Contains(got, "stats.late") {
			t.Errorf("%d: %q lacks %q", shortfall, got, want)
		}
	}
}

func TestGraverKeepsTheLargestDelay(t *testing.T) {
	rising := []string{
		Warning("a", "late", 900_000),
		"late rows are left out of the results; 9s more delay on the watermark would have kept them all, or read them from a.late",
		Warning("a", "late", 61_000_000),
		Warning("a", "late", 3*86_400_000_000),
		Warning("a", "late", math.MaxInt64),
	}
	for i, lesser := range rising {
		for _, greater := range rising[i:] {
			if Graver(lesser, greater) != greater || Graver(greater, lesser) != greater {
				t.Errorf("%q should win over %q", greater, lesser)
			}
		}
	}
	if Graver("", rising[0]) != rising[0] || Graver("waiting", "connected") != "connected" {
		t.Error("other warnings should give way to the newer")
	}
}
