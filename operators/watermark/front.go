package watermark

import (
	"time"

	"github.com/tidemark/tidemark/eventtime"
)

// Front follows the highest time that a watermark operator believes of one
// partition, for the tools that predict what it will do.
type Front struct {
	// Highest and Doubted are eventtime.None while there is no such row.
	Highest, Doubted int64
	trust            trust
	now              func() time.Time
}

// NewFront returns the front of a partition with no rows yet. The delay is in microseconds.
func NewFront(delay int64, now time.Time) Front {
	return Front{Highest: eventtime.None, Doubted: eventtime.None, trust: trustAt(delay), now: func() time.Time { return now }}
}

// Take moves on by one row, and reports whether that showed the row before it to have a wrong clock.
func (f *Front) Take(at int64) (refuted bool) {
	if refuted = f.Doubted != eventtime.None && f.trust.refutes(at, f.Doubted); !refuted {
		f.Highest = max(f.Highest, f.Doubted)
	}
	if f.Doubted = eventtime.None; f.trust.doubts(at, f.Highest, f.now) {
		f.Doubted = at
	} else {
		f.Highest = max(f.Highest, at)
	}
	return refuted
}

// Leap returns how far a time is ahead of the partition, or before its first row, of the wall clock.
func (f *Front) Leap(at int64) int64 { return at - baseline(f.Highest, f.now) }

// DelayToTrust returns the least delay at which a leap is believed by itself.
func DelayToTrust(leap int64) int64 { return leap - doubtedLeap.Microseconds() }
