// Package shape holds the windows whose bounds do not depend on other rows: their
// settings, and the buckets that a time belongs to. One key's buckets never
// share an end, so a key and an end name a bucket.
package shape

import (
	"fmt"
	"time"

	"github.com/tidemark/tidemark/eventtime"
)

// Shape is a series of buckets. It takes times, not eventtime.None or End.
type Shape interface {
	// SliceAt returns the slice that holds t.
	SliceAt(t int64) Slice
	// EndAfter returns the first end of a bucket that is above t.
	EndAfter(t int64) int64
	// Start returns the start of the bucket with this end.
	Start(end int64) int64
	// Size is the length of the longest bucket, and Step the distance between two
	// ends. Both are nominal where a calendar is involved.
	Size() time.Duration
	Step() time.Duration
	// String is canonical, and checkpoints store it.
	String() string
}

// Slice is a stretch of time, [From, To), all of which is in the same buckets:
// those whose ends are from FirstEnd to LastEnd.
type Slice struct {
	From, To          int64
	FirstEnd, LastEnd int64
}

func (s Slice) holds(t int64) bool { return s.From <= t && t < s.To }

// InGap reports whether the slice lies between buckets and belongs to none.
func (s Slice) InGap() bool { return s.FirstEnd > s.LastEnd }

// Reach returns the operator.Holding.Reach of a shape: the last microsecond of a time's last bucket, for any key.
func Reach(s Shape) func(t int64) int64 {
	var slack int64
	if ByKey(s) {
		const furthestZone = 16 * time.Hour
		slack = furthestZone.Microseconds()
	}
	return func(t int64) int64 { return s.SliceAt(t+slack).LastEnd - 1 + slack }
}

// sliding is also a tumbling window, whose slide is its size.
type sliding struct{ size, slide, offset int64 }

func (s sliding) SliceAt(t int64) Slice {
	first, lastStart := s.EndAfter(t), floor(t, s.slide, s.offset)
	return Slice{From: max(first-s.slide, lastStart), To: min(first, lastStart+s.slide), FirstEnd: first, LastEnd: lastStart + s.size}
}

func (s sliding) EndAfter(t int64) int64 { return floor(t, s.slide, s.offset+s.size) + s.slide }
func (s sliding) Start(end int64) int64  { return end - s.size }
func (s sliding) Size() time.Duration    { return duration(s.size) }
func (s sliding) Step() time.Duration    { return duration(s.slide) }

func (s sliding) String() string {
	if s.size == s.slide {
		return fmt.Sprintf("tumbling %s, offset %s", format(s.size), format(s.offset))
	}
	return fmt.Sprintf("sliding %s by %s, offset %s", format(s.size), format(s.slide), format(s.offset))
}

type cumulating struct{ size, step, offset int64 }

func (c cumulating) SliceAt(t int64) Slice {
	first := c.EndAfter(t)
	return Slice{From: first - c.step, To: first, FirstEnd: first, LastEnd: c.Start(first) + c.size}
}

func (c cumulating) EndAfter(t int64) int64 { return floor(t, c.step, c.offset) + c.step }
func (c cumulating) Start(end int64) int64  { return floor(end-1, c.size, c.offset) }
func (c cumulating) Size() time.Duration    { return duration(c.size) }
func (c cumulating) Step() time.Duration    { return duration(c.step) }

func (c cumulating) String() string {
	return fmt.Sprintf("cumulating %s by %s, offset %s", format(c.size), format(c.step), format(c.offset))
}

// floor rounds t down to offset plus a multiple of step.
func floor(t, step, offset int64) int64 { return eventtime.Floor(t-offset, step) + offset }

func duration(micros int64) time.Duration { return time.Duration(micros) * time.Microsecond }

func format(micros int64) string { return eventtime.FormatDuration(duration(micros)) }
