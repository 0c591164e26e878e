package window

import (
	"fmt"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/runtime/keys"
)

// mostEmpty bounds a run of empty windows, which one bad clock could make endless.
const mostEmpty = 10_000_000

// emptyWindows is the stretch of windows that give a result under emit_empty, with or without rows.
type emptyWindows struct {
	// first is the end of its first window, and next of the first that has yet to fire.
	first, next int64
	// latest is the highest time or watermark seen.
	latest int64
}

var noEmptyWindows = emptyWindows{first: eventtime.End, next: eventtime.End, latest: eventtime.None}

// Reach takes in the times of rows that never got here, as when a filter dropped them.
func (f *fixed) Reach(extent eventtime.Extent) error {
	// Only after idleness can the watermark have passed a row that was on time.
	first := max(extent.First, min(f.watermark, eventtime.Latest))
	return f.reach(extent.Last, f.shape.SliceAt(first).FirstEnd)
}

// reach stretches the empty windows to take in a row, which joins the window ending at first.
func (f *fixed) reach(t, first int64) error {
	if !f.emitEmpty {
		return nil
	}
	e := &f.empties
	e.latest = max(e.latest, t)
	if first >= e.first {
		return nil
	}
	// Had the row come sooner, the windows between it and the old first would have fired.
	end := first
	for ; end < e.first && end <= f.watermark; end = f.shape.EndAfter(end) {
		if err := f.fireEmptyLate(end); err != nil {
			return err
		}
	}
	if end < e.first {
		e.next = end
	}
	e.first = first
	return nil
}

func (f *fixed) fireEmptyLate(end int64) error {
	empty := f.emptyWindow()
	if _, err := f.pageInCells(nil, empty.keys.Codes(), empty.cells, func(int) int64 { return end }); err != nil || f.bucketAt(end).keys.Len() > 0 {
		return err
	}
	return f.fold(empty, end, late)
}

// emptiesUntil returns the last end at which a window fires even if it is empty.
func (f *fixed) emptiesUntil(watermark int64) (int64, error) {
	e := &f.empties
	if !f.emitEmpty || watermark < eventtime.Earliest || watermark == eventtime.End && e.first == eventtime.End {
		return eventtime.None, nil
	}
	until := min(watermark, eventtime.Latest)
	if watermark == eventtime.End {
		until = f.shape.SliceAt(e.latest).LastEnd
	} else {
		e.latest = max(e.latest, until)
	}
	if e.first == eventtime.End {
		e.first = f.shape.EndAfter(until)
		e.next = e.first
	}
	if count := (until - e.next) / f.shape.Step().Microseconds(); count > mostEmpty {
		return 0, fmt.Errorf("event time leaps from %s to %s, which with emit_empty is %d windows; if a row's clock is wrong, set max_jump on the watermark, and otherwise use longer windows",
			eventtime.Format(e.next), eventtime.Format(until), count)
	}
	return until, nil
}

// emptyWindow returns the one cell of a window that has no key and no rows.
func (f *fixed) emptyWindow() view {
	if f.empty == nil {
		f.empty = f.take()
		f.cellsFor(f.empty, nil, keys.Encode(nil, nil, 1), []int32{0})
	}
	return f.whole(f.empty)
}
