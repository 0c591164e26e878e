package window

import (
	"github.com/google/btree"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
)

// fixed runs every shape but sessions. This file takes rows in; firing.go gives results.
type fixed struct {
	*groups
	paneTable, bucketTable *cellTable
	panes                  *panes
	cold                   coldPanes
	// Only with revisions is a bucket kept whole. Those that end after firedUntil are previewed, and
	// the others wait out the allowed lateness. coldPreviewed is the first that has spilled.
	buckets                   *btree.BTreeG[*bucket]
	firedUntil, coldPreviewed int64
	revising                  []revision
	empties                   emptyWindows
	empty                     *group
	// cellBytes is the mean size of a cell when last measured, and rowBytes what a row of the current batch may add to one.
	cellBytes, rowBytes int
	// overlapping counts cells that an overlap is about to copy, so that they are charged for beforehand.
	overlapping int

	sorter
}

func (s *spec) newFixed(ctx operator.Context) (operator.Operator, error) {
	f := &fixed{
		groups: newGroups(s.newCore(ctx)), cold: coldPanes{next: eventtime.End}, buckets: newBuckets(), coldPreviewed: eventtime.End,
		empties: noEmptyWindows, cellBytes: usualCellBytes, sorter: newSorter(s.shape),
	}
	f.openTables()
	f.panes = newPanes(f.groups, f.paneTable)
	f.store.Attach(f)
	return f, f.restore()
}

func (f *fixed) Process(_ int, rows *batch.Batch) error {
	if err := f.begin(rows); err != nil {
		return err
	}
	if err := f.assigner.Assign(rows, f.rowKeys); err != nil {
		return err
	}
	const callBytes = 16
	marks := f.marks()
	f.rowBytes = rows.Size()/max(rows.Len, 1) + callBytes*len(f.calls)
	for row, t := range rows.Times {
		target := *f.recentAt(t)
		if t < target.from || t >= target.to || f.markOf(marks, row) >= target.first {
			var err error
			if target, err = f.place(row, f.markOf(marks, row)); err != nil {
				return err
			} else if target == nil {
				continue
			}
		}
		f.assign(target, row)
	}
	if _, err := f.fill(f.groups); err != nil {
		return err
	}
	if err := f.reviseAll(); err != nil {
		return err
	}
	f.flush()
	f.grown += rows.Len * f.rowBytes
	return f.grew()
}

// place judges a row against its mark and revises the fired buckets that it
// joins. It returns the pane for those that have yet to fire, if there are any.
func (f *fixed) place(row int, mark int64) (*pane, error) {
	t, own := f.rows.Times[row], f.assigner.OfRow(row)
	slice := own.SliceAt(t)
	first, last := slice.FirstEnd, slice.LastEnd
	missesFirst := first+f.lateness <= mark
	switch {
	case slice.InGap():
		f.ctx.Count(operator.Unassigned, 1)
		if f.trace != nil {
			f.trace.row("row", f.rows, row, "is between windows")
		}
		if missesFirst {
			return nil, nil
		}
		return nil, f.reach(t, first)
	case last+f.lateness <= mark:
		f.late.Refuse(row, mark, last+f.lateness-1)
		if f.trace != nil {
			f.trace.row("late", f.rows, row, "missed "+showBuckets(own, first, last)+": the watermark had reached "+showTime(mark))
		}
		return nil, nil
	case missesFirst:
		first = own.EndAfter(mark - f.lateness)
	}
	if f.trace != nil {
		f.traceJoin(row, first, mark)
	}
	open := first
	for ; open <= min(last, f.watermark); open = own.EndAfter(open) {
		if err := f.revise(row, open); err != nil {
			return nil, err
		}
	}
	if err := f.reach(t, first); err != nil || open > last {
		return nil, err
	}
	target := f.panes.between(open, last)
	if open == slice.FirstEnd && f.trace == nil {
		f.remember(target, slice, t)
	}
	return target, nil
}

func (f *fixed) traceJoin(row int, first, mark int64) {
	own := f.assigner.OfRow(row)
	slice := own.SliceAt(f.rows.Times[row])
	fate := "joins " + showBuckets(own, first, slice.LastEnd)
	if first > slice.FirstEnd {
		fate += ", but not earlier windows: the watermark had reached " + showTime(mark)
	}
	f.trace.row("row", f.rows, row, fate)
}
