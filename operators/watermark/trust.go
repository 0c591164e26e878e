package watermark

import (
	"time"

	"github.com/tidemark/tidemark/eventtime"
)

// doubtedLeap, plus the delay, is how far a row may move its partition on its own word.
const doubtedLeap = 24 * time.Hour

// trust is that distance, in microseconds. Its methods are the rule by which rows are doubted.
type trust int64

func trustAt(delay int64) trust { return trust(doubtedLeap.Microseconds() + delay) }

// doubts reports whether a row is too far ahead to be believed alone.
func (t trust) doubts(at, highest int64, now func() time.Time) bool {
	return at-int64(t) > baseline(highest, now)
}

// refutes reports whether the row after a doubted one shows that to have a wrong clock.
func (t trust) refutes(next, doubted int64) bool { return next < doubted-int64(t) }

// baseline is the partition's highest time, or before its first row, the wall clock's.
func baseline(highest int64, now func() time.Time) int64 {
	if highest == eventtime.None {
		return now().UnixMicro()
	}
	return highest
}
