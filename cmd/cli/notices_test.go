package cli

import (
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/proto/pb"
)

func TestAWarningIsToldOnceForEachKey(t *testing.T) {
	var told strings.Builder
	all, now := notices{}, time.Unix(0, 0)
	for _, warnings := range [][]string{
		{"out: refused", "in: column 1 is odd", "in: column 2 is odd"},
		{"out: refused", "in: column 1 is odd", "in: column 2 is odd"},
		{"out: timed out", "in: column 1 is odd", "in: column 2 is odd"},
		{"out: timed out", "in: column 1 is odd", "in: column 2 is odd"},
	} {
		now = now.Add(settleTime)
		all.tell(&told, &pb.Job{Warnings: warnings, WarningKeys: []string{"a", "b", "c"}}, now)
	}
	if want := "warning: out: refused\nwarning: in: column 1 is odd\nwarning: in: column 2 is odd\n"; told.String() != want {
		t.Errorf("told:\n%s", told.String())
	}
}
