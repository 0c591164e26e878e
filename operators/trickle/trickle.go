// Package trickle slows the job of a sink whose rows wait in memory for a checkpoint.
// The barrier is behind those rows, so the sink cannot stop taking them.
package trickle

import (
	"context"
	"time"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/outage"
)

// AmpleBytes is how much a sink may hold before it is slowed.
const AmpleBytes = 64 << 20

const bytesPerSecond = 16 << 20

// Slow pauses a sink that holds more than is ample, for the bytes that it has just added.
// Once its barrier has passed, no checkpoint needs it to take rows, so it pauses more the
// longer it has waited since for that checkpoint to complete.
func Slow(sink operator.Context, heldBytes, addedBytes int, waited time.Duration) error {
	if heldBytes <= AmpleBytes || addedBytes == 0 {
		return nil
	}
	pause := max(time.Duration(addedBytes)*time.Second/bytesPerSecond, waited/16)
	return sink.Await(func(ctx context.Context) error { return outage.Sleep(ctx, pause) })
}
