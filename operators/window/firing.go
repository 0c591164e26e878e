package window

import (
	"slices"
	"time"

	"github.com/google/btree"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operators/held"
)

// bucket is one window that has given results and may give more.
type bucket struct {
	*group
	end int64
	// revisions holds the next revision of each cell.
	revisions []int64
}

func newBuckets() *btree.BTreeG[*bucket] {
	return btree.NewG(treeDegree, func(a, b *bucket) bool { return a.end < b.end })
}

func (f *fixed) bucketIn(buckets *btree.BTreeG[*bucket], end int64) *bucket {
	wanted := &bucket{end: end}
	if found, ok := buckets.Get(wanted); ok {
		return found
	}
	wanted.group = f.take()
	buckets.ReplaceOrInsert(wanted)
	return wanted
}

func firstEnd(buckets *btree.BTreeG[*bucket]) int64 {
	if first, ok := buckets.Min(); ok {
		return first.end
	}
	return eventtime.End
}

// Advance passes the watermark on as it is: an open window's last microsecond is never below it.
func (f *fixed) Advance(watermark int64) (int64, error) {
	f.raiseWatermark(watermark)
	emptiesUntil, err := f.emptiesUntil(watermark)
	if err != nil {
		return 0, err
	}
	for {
		end := min(f.panes.nextEnd(), firstEnd(f.previewed))
		if f.empties.next <= emptiesUntil {
			end = min(end, f.empties.next)
		}
		if end == eventtime.End || end > watermark {
			break
		}
		if err := f.fire(end); err != nil {
			return 0, err
		}
		if end == f.empties.next {
			f.empties.next = f.shape.EndAfter(end)
		}
		f.dropExpired()
	}
	f.dropExpired()
	f.flush()
	return watermark, nil
}

func (f *fixed) dropExpired() {
	for f.fired.Len() > 0 && firstEnd(f.fired)+f.lateness <= f.watermark {
		expired, _ := f.fired.DeleteMin()
		f.recycle(expired.group)
	}
}

func (f *fixed) fire(end int64) error {
	var rows view
	if f.panes.nextEnd() == end {
		rows = f.panes.open(end)
		defer f.panes.close(end)
	} else if f.emitEmpty {
		rows = f.emptyWindow()
	}
	if !f.revised() {
		return f.emit(rows, end, nil, onTime)
	}
	whole := f.bucketIn(f.previewed, end)
	f.previewed.Delete(whole)
	if rows.group != nil {
		f.merge(whole.group, rows)
	}
	if err := f.emitRevision(whole, f.whole(whole.group).cells, onTime); err != nil {
		return err
	}
	// After a rescale, other keys of this bucket may have fired on another instance.
	if others, ok := f.fired.ReplaceOrInsert(whole); ok {
		f.merge(whole.group, f.whole(others.group))
		whole.revisions = append(whole.revisions, others.revisions...)
	}
	return nil
}

// Wake gives early results. It moves all rows from the panes into whole buckets,
// so what the panes hold next time is just what has changed.
func (f *fixed) Wake(time.Time) error {
	f.waking = false
	for end := f.panes.nextEnd(); end != eventtime.End; end = f.panes.nextEnd() {
		whole := f.bucketIn(f.previewed, end)
		if err := f.emitRevision(whole, f.merge(whole.group, f.panes.open(end)), early); err != nil {
			return err
		}
		f.panes.close(end)
	}
	f.flush()
	return nil
}

// revise adds a row of the current batch to a bucket that has fired.
func (f *fixed) revise(row int, end int64) error {
	whole, rows := f.bucketIn(f.fired, end), []int32{int32(row)}
	cells := f.cellsFor(whole.group, f.rowKeys, f.codes, rows)
	if err := f.add(whole.states, cells, rows); err != nil {
		return err
	}
	return f.emitRevision(whole, cells, late)
}

func (f *fixed) emitRevision(whole *bucket, cells []int32, why firing) error {
	whole.revisions = held.Extend(whole.revisions, whole.keys.Len(), 0)
	return f.emit(view{whole.group, cells}, whole.end, whole.revisions, why)
}

// emit gives the results of one window, and counts them in revisions unless that is nil.
func (f *fixed) emit(rows view, end int64, revisions []int64, why firing) error {
	key, ordered := rows.keys.Keys(), rows.cells
	if 1 < len(ordered) && len(ordered) <= mostSorted {
		ordered = slices.Clone(ordered)
		slices.SortFunc(ordered, func(a, b int32) int { return batch.CompareRows(key, int(a), key, int(b)) })
	}
	for cells := range slices.Chunk(ordered, f.results.limit) {
		starts, err := f.starts(key, cells, end)
		if err != nil {
			return err
		}
		d := due{firing: why, keys: key, keyRows: cells, states: rows.states, cells: cells, starts: starts, ends: repeat(end, len(cells))}
		if revisions != nil {
			for _, cell := range cells {
				d.revisions = append(d.revisions, revisions[cell])
				revisions[cell]++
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
