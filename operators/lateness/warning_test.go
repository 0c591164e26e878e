package lateness

import (
	"math"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/internal/advice"
)

func TestWarningRoundsTheDelayUp(t *testing.T) {
	for shortfall, want := range map[int64]string{
		1: "; 1ms more delay", 1000: "; 1ms more delay", 7_000_001: "; 7.001s more delay", math.MaxInt64: "centuries",
	} {
		if got := warning(advice.Subject{ID: "stats"}, "late", shortfall); !strings.Contains(got.Message, want) || !strings.Contains(got.Message, "stats.late") || got.Shortfall != shortfall {
			t.Errorf("%d: %+v lacks %q", shortfall, got, want)
		}
	}
}
