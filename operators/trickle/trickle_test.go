package trickle

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidemark/tidemark/operator"
)

type sink struct{ operator.Context }

func (sink) Await(work func(context.Context) error) error { return work(context.Background()) }

// heldAfter feeds a sink as fast as it lets itself be, on a fake clock.
func heldAfter(t *testing.T, duration time.Duration, barrierPassed bool) (held int) {
	synctest.Test(t, func(t *testing.T) {
		for start := time.Now(); time.Since(start) < duration; {
			held += 1 << 20
			var waited time.Duration
			if barrierPassed {
				waited = time.Since(start)
			}
			if err := Slow(sink{}, held, 1<<20, waited); err != nil {
				t.Fatal(err)
			}
		}
	})
	return held >> 20
}

func TestWhatASinkHoldsGrowsSlowlyAndHardlyAtAllAfterItsBarrier(t *testing.T) {
	if held := heldAfter(t, 10*time.Second, false); held != 64+160 {
		t.Errorf("it holds %d MiB after ten seconds", held)
	}
	if held := heldAfter(t, 24*time.Hour, true); held > 300 {
		t.Errorf("it holds %d MiB after a checkpoint has been held up for a day", held)
	}
}
