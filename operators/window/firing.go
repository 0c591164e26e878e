package window

import (
	"slices"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operators/aggregate"
)

// Advance passes the watermark on as it is: an open window's last microsecond is never below it.
func (f *fixed) Advance(watermark int64) (int64, error) {
	f.raiseWatermark(watermark)
	emptiesUntil, err := f.emptiesUntil(watermark)
	if err != nil {
		return 0, err
	}
	for {
		end := f.firstPreviewed()
		if f.empties.next <= emptiesUntil {
			end = min(end, f.empties.next)
		}
		if err := f.preparePanes(min(end, watermark)); err != nil {
			return 0, err
		}
		if end = min(end, f.nextPaneEnd()); end == eventtime.End || end > watermark {
			break
		}
		if err := f.fire(end); err != nil {
			return 0, err
		}
		if end == f.empties.next {
			f.empties.next = f.shape.EndAfter(end)
		}
		if f.pass(end); f.coldPreviewed <= end {
			if err := f.findColdPreviewed(1); err != nil {
				return 0, err
			}
		}
	}
	f.pass(watermark)
	f.flush()
	return watermark, f.grew()
}

// pass notes that all buckets up to a time have fired, and frees what has expired.
func (f *fixed) pass(t int64) {
	f.firedUntil = max(f.firedUntil, t)
	f.cold.through = f.firedUntil
	expired := min(t, eventtime.Add(f.watermark, -f.lateness))
	for first, ok := f.buckets.Min(); ok && first.end <= expired; first, ok = f.buckets.Min() {
		f.buckets.DeleteMin()
		f.recycle(first.group)
	}
	f.paneTable.DropBefore(eventtime.Add(t, 1))
	f.bucketTable.DropBefore(eventtime.Add(expired, 1))
	f.results.items.DropBefore(eventtime.Add(expired, 1))
}

func (f *fixed) fire(end int64) (err error) {
	use := func(rows view) error { return f.fold(rows, end, onTime) }
	if f.early == 0 && end+f.lateness <= f.watermark {
		use = func(rows view) error { return f.emit(view{rows.group, inOrder(rows)}, end, onTime) }
	}
	if f.nextPaneEnd() == end {
		err = f.fromPanes(use)
	} else if f.emitEmpty {
		err = use(f.emptyWindow())
	}
	if err != nil || f.early == 0 {
		return err
	}
	return f.firePreviewed(end)
}

// Wake gives early results. It moves all rows from the panes into whole buckets,
// so what the panes hold next time is just what has changed.
func (f *fixed) Wake(time.Time) error {
	f.waking = false
	for {
		if err := f.preparePanes(eventtime.End); err != nil {
			return err
		}
		end := f.nextPaneEnd()
		if end == eventtime.End {
			break
		}
		if err := f.fromPanes(func(rows view) error { return f.fold(rows, end, early) }); err != nil {
			return err
		}
	}
	f.paneTable.Clear()
	f.cold.through, f.cold.cursor = f.firedUntil, nil
	f.flush()
	return nil
}

// inOrder puts a view's cells in the order of their keys, unless they are many.
func inOrder(rows view) []int32 {
	key, ordered := rows.keys.Keys(), rows.cells
	if 1 < len(ordered) && len(ordered) <= mostSorted {
		ordered = slices.Clone(ordered)
		slices.SortFunc(ordered, func(a, b int32) int { return batch.CompareRows(key, int(a), key, int(b)) })
	}
	return ordered
}

func (f *fixed) emitRevisions(whole *bucket, cells []int32, why firing) error {
	f.list(whole.group)
	if f.willChange(whole.group, cells); why != onTime {
		if err := f.pageInItems(whole, cells); err != nil {
			return err
		}
	}
	err := f.emit(view{whole.group, cells}, whole.end, why)
	for _, cell := range cells {
		whole.revisions[cell]++
		whole.fired[cell] = why != early
	}
	return err
}

// emit gives some results of one window. Cells that are not a bucket's give their first revision.
func (f *fixed) emit(rows view, end int64, why firing) error {
	key := rows.keys.Keys()
	locate := func(cells []int32) aggregate.Source { return f.itemsOf(key, cells, end) }
	for cells := range slices.Chunk(rows.cells, f.cellsAtOnce()) {
		starts, err := f.starts(key, cells, end)
		if err != nil {
			return err
		}
		d := due{firing: why, keys: key, keyRows: cells, states: rows.states, cells: cells, locate: locate, starts: starts, ends: repeat(end, len(cells))}
		if f.revised() {
			d.revisions = make([]int64, len(cells))
			for i := 0; i < len(cells) && len(rows.revisions) > 0; i++ {
				d.revisions[i] = rows.revisions[cells[i]]
			}
		}
		if err := f.results.emit(d); err != nil {
			return err
		}
	}
	return nil
}

// starts returns the start of each key's bucket that has this end.
func (f *fixed) starts(key []batch.Column, cells []int32, end int64) ([]int64, error) {
	if !f.assigner.ByKey() {
		return repeat(f.shape.Start(end), len(cells)), nil
	}
	starts := make([]int64, len(cells))
	for i, cell := range cells {
		own, err := f.assigner.OfKey(key, int(cell))
		if err != nil {
			return nil, err
		}
		starts[i] = own.Start(end)
	}
	return starts, nil
}
