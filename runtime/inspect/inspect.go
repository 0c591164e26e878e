// Package inspect has what built-in operators show of themselves beyond
// operator.Waiter and operator.Sizer, and under the same rules.
package inspect

import (
	"time"

	"github.com/tidemark/tidemark/batch"
)

// MostBuckets is how many open buckets are shown.
const MostBuckets = 50

// Bucket is a window that has not fired. Keys is 0 if it is not known.
type Bucket struct {
	Start, End int64
	Keys       int
}

// Windower is an operator that has buckets.
type Windower interface {
	// OpenBuckets returns at most MostBuckets, and how many there are.
	OpenBuckets() (earliest []Bucket, total int)
}

// Timekeeper is an assigner that shows its partitions' event time.
type Timekeeper interface {
	Clocks() Clocks
}

// Clocks is what an assigner knows.
type Clocks struct {
	// Delay is in microseconds.
	Delay int64
	// When is a punctuated assigner's condition. Custom is set for an added strategy.
	When   string
	Custom bool
	// Partitions holds those that have not ended.
	Partitions []Clock
}

// Clock is one partition's event time.
type Clock struct {
	Partition          batch.Partition
	Watermark, Highest int64
	// Moving is set if it follows the wall clock, and Doubting while its latest row is too far ahead to move it.
	Idle, Moving, Doubting bool
	// LastRow is when one last reached the assigner in this attempt, or zero.
	LastRow time.Time
}

// WaitError says which service an operator is waiting for.
type WaitError struct {
	Service string
	// Cause is nil if the service does not answer.
	Cause error
}

func (e WaitError) Error() string {
	if e.Cause == nil {
		return "waiting for " + e.Service + ", which does not answer"
	}
	return "waiting for " + e.Service + ": " + e.Cause.Error()
}

func (e WaitError) Unwrap() error { return e.Cause }
