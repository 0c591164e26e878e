package outage

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/tidemark/tidemark/operator"
)

const firstPause, longestPause = 100 * time.Millisecond, 5 * time.Second

// Backoff returns how long to wait after this many tries in a row have met an outage.
// Its jitter keeps instances from all coming back at once.
func Backoff(failures int) time.Duration {
	pause := min(firstPause<<min(failures, 10), longestPause)
	return pause/2 + rand.N(pause/2)
}

// Sleep waits, unless ctx is cancelled first.
func Sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Await repeats work beside the actor while it fails with a Transient error, and
// shows that error after the prefix meanwhile. The work must have a deadline of its own.
func Await(instance operator.Context, prefix string, work func(context.Context) error) error {
	err := instance.Await(work)
	for failures := 0; operator.IsTransient(err); failures++ {
		report(instance, prefix+err.Error())
		err = instance.Await(func(ctx context.Context) error {
			if err := Sleep(ctx, Backoff(failures)); err != nil {
				return err
			}
			return work(ctx)
		})
		if !operator.IsTransient(err) {
			instance.Warn(topic, "")
		}
	}
	return err
}
