package window

import (
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/runtime/keys"
	"github.com/tidemark/tidemark/runtime/state"
)

// streamedInARow is how many buckets are streamed before paging is tried again.
const streamedInARow = 8

// span is the ends of a pane's first and last bucket.
type span struct{ first, last int64 }

// coldPanes is the panes' rows that have spilled. Those that a bucket needs are paged in, in
// order, as panes that are never saved. If they do not fit, the bucket is streamed instead.
type coldPanes struct {
	// through is the time up to which buckets have been given their panes.
	through int64
	// next is the first end that a row which has not been paged in may owe.
	next   int64
	cursor *state.Cursor
	// streaming counts the buckets still to be streamed, and covering lists the panes of the one at next.
	streaming int
	covering  []span
}

// nextPaneEnd is at or before the end of the first bucket that has a row in a pane.
func (f *fixed) nextPaneEnd() int64 { return min(f.panes.nextEnd(), f.cold.next) }

// preparePanes makes nextPaneEnd exact, if it is not after until, and that bucket ready for fromPanes.
func (f *fixed) preparePanes(until int64) error {
	if err := f.prepareColdPanes(until); err != nil || !f.overlaps() {
		return err
	}
	end := f.panes.nextEnd()
	if end > until || end >= f.cold.next {
		return nil
	}
	f.overlapping = f.panes.cellsToOverlap(end)
	f.grown += f.overlapBytes()
	err := f.streamIfFull()
	if f.overlapping = 0; err != nil {
		return err
	}
	return f.prepareColdPanes(end)
}

// overlapBytes is about what those cells will take there: a key, and a total and a stack for its aggregates.
func (f *fixed) overlapBytes() int { return 2 * f.overlapping * f.cellBytes }

// streamIfFull lets the store spill. If it does, a bucket's panes are taken not to fit.
func (f *fixed) streamIfFull() error {
	before := f.panes
	err := f.grew()
	if f.panes != before {
		f.cold.streaming = streamedInARow
	}
	return err
}

func (f *fixed) prepareColdPanes(until int64) error {
	for c := &f.cold; c.next != eventtime.End && c.next <= min(until, f.panes.nextEnd()); {
		if c.streaming > 0 {
			return f.prepareStream()
		}
		if err := f.pageInPanes(); err != nil {
			return err
		}
		if err := f.streamIfFull(); err != nil {
			return err
		}
	}
	return nil
}

// fromPanes gives use the rows of the bucket at nextPaneEnd, in parts with different keys. It may spill.
func (f *fixed) fromPanes(use func(view) error) error {
	end, panes := f.nextPaneEnd(), f.panes
	if f.cold.through = max(f.cold.through, end); end == f.cold.next {
		return f.stream(end, use)
	}
	err := use(panes.open(end))
	if f.panes == panes {
		panes.close(end)
	}
	return err
}

// firstAlive is at or below the first end of every pane that owes a bucket.
func (f *fixed) firstAlive() int64 {
	if f.overlaps() {
		return eventtime.Add(f.cold.through, -f.shape.Size().Microseconds())
	}
	return eventtime.Add(f.cold.through, 1)
}

// owedAfter returns the first of a pane's buckets that ends after a time, or eventtime.End.
func (f *fixed) owedAfter(ends span, t int64) int64 {
	switch {
	case ends.first > t:
		return ends.first
	case ends.last > t:
		return f.shape.EndAfter(t)
	}
	return eventtime.End
}

// owedBy gives the buckets that each row still owes. After a rescale, some keys may be ahead of others.
func (f *fixed) owedBy(from cellRows) func(row int) span {
	var hashes []uint64
	if f.cold.through <= f.store.Restore.Watermark() {
		hashes = keys.Hash(nil, from.key, len(from.codes))
	}
	return func(row int) span {
		ends, given := span{from.own[0].Ints[row], from.own[1].Ints[row]}, f.cold.through
		if hashes != nil {
			given = max(given, f.store.RestoredWatermark(hashes[row]))
		}
		return span{f.owedAfter(ends, given), ends.last}
	}
}

func (f *fixed) pageInPanes() error {
	c := &f.cold
	if c.cursor == nil {
		c.cursor = f.paneTable.Read(state.Query{Ranges: 1, From: []int64{f.firstAlive()}})
	}
	found, err := c.cursor.Next()
	if found == nil {
		c.next = eventtime.End
		return err
	}
	from := f.split(found.Batch, paneColumns)
	for ends, rows := range stretches(f.groups, found.Len, f.owedBy(from)) {
		if ends.first == eventtime.End {
			continue
		}
		if err := f.load(f.panes.paged(ends).group, from, rows); err != nil {
			return err
		}
	}
	c.next = f.owedAfter(span{from.own[0].Ints[found.Len-1], eventtime.End}, c.through)
	return nil
}
