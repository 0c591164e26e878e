package harness

import (
	"slices"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
)

// Moment is a checkpoint, and all that the harness had recorded by then.
type Moment struct {
	Tables    []operator.Table
	outputs   [][]*batch.Batch
	sent      eventtime.Progress
	counts    [operator.Counters]int
	watermark int64
	now       time.Time
}

// Moment takes the tables of a snapshot that has just been made, or nil before the first row.
func (h *Harness) Moment(tables []operator.Table) Moment {
	return Moment{tables, slices.Clone(h.Outputs), h.Sent, h.Counts, h.watermark, h.now}
}

// Rewind is TryRestore after a crash. It drops the output since a moment, and sets the clocks back to it.
func (h *Harness) Rewind(to Moment) error {
	// Work beside a real operator ends with its process, so it never overlaps the next attempt's.
	for _, result := range h.beside {
		<-result
	}
	h.Outputs, h.Sent, h.Counts, h.watermark, h.now = slices.Clone(to.outputs), to.sent, to.counts, to.watermark, to.now
	return h.TryRestore(to.Tables)
}

// WakeAt sets the wall clock, and wakes the operator once.
func (h *Harness) WakeAt(now time.Time) error {
	h.now, h.wake = now, time.Time{}
	return h.Operator.(operator.Waker).Wake(now)
}
