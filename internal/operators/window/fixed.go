package window

import (
	"math/bits"

	"github.com/google/btree"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/operators/window/shape"
	"github.com/tidemark/tidemark/operator"
)

// fixed runs every shape but sessions. This file takes rows in; firing.go gives results.
type fixed struct {
	*groups
	panes *panes
	// Only with revisions is a bucket kept whole: previewed ones have given an early
	// result, and fired ones wait out the allowed lateness.
	previewed, fired *btree.BTreeG[*bucket]
	quiet            quiet
	empty            *group

	// recent finds most rows' panes without a division. It is indexed by the bits
	// of a time above shift, which span a small part of a slice.
	recent [1024]*pane
	shift  uint8
	slice  shape.Slice
	// filling lists the panes that have rows of the current batch.
	filling    []*pane
	spareLists [][]int32
}

func (s *spec) newFixed(ctx operator.Context) (operator.Operator, error) {
	c, err := s.newCore(ctx)
	if err != nil {
		return nil, err
	}
	f := &fixed{groups: &groups{core: c}, previewed: newBuckets(), fired: newBuckets(), quiet: noQuiet}
	f.panes = newPanes(f.groups)
	f.shift = uint8(bits.Len64(uint64(min(s.shape.Step(), s.shape.Size()).Microseconds() / 128)))
	nowhere := &pane{}
	for i := range f.recent {
		f.recent[i] = nowhere
	}
	return f, f.restore()
}

func (f *fixed) Process(_ int, rows *batch.Batch) error {
	if err := f.begin(rows); err != nil {
		return err
	}
	marks := f.marks()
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
		if target.rows == nil {
			f.startFilling(target)
		}
		target.rows = append(target.rows, int32(row))
	}
	for _, target := range f.filling {
		if err := f.add(target.states, f.cellsFor(target.group, f.rowKeys, f.hashes, target.rows), target.rows); err != nil {
			return err
		}
		f.spareLists, target.rows = append(f.spareLists, target.rows[:0]), nil
	}
	f.filling = f.filling[:0]
	f.flush()
	return nil
}

func (f *fixed) recentAt(t int64) **pane {
	return &f.recent[uint64(t>>(f.shift&63))%uint64(len(f.recent))]
}

func (f *fixed) startFilling(target *pane) {
	f.filling = append(f.filling, target)
	if last := len(f.spareLists) - 1; last >= 0 {
		target.rows, f.spareLists = f.spareLists[last], f.spareLists[:last]
	}
}

// place judges a row against its mark and revises the fired buckets that it
// joins. It returns the pane for those that have yet to fire, if there are any.
func (f *fixed) place(row int, mark int64) (*pane, error) {
	t := f.rows.Times[row]
	if t < f.slice.From || t >= f.slice.To {
		f.slice = f.shape.SliceAt(t)
	}
	slice := f.slice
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
		f.late.add(row, mark, last+f.lateness-1)
		if f.trace != nil {
			f.trace.row("late", f.rows, row, "missed "+f.trace.buckets(first, last)+": the watermark had reached "+showTime(mark))
		}
		return nil, nil
	case missesFirst:
		first = f.shape.EndAfter(mark - f.lateness)
	}
	if f.trace != nil {
		f.traceJoin(row, first, mark)
	}
	open := first
	for ; open <= min(last, f.watermark); open = f.shape.EndAfter(open) {
		if err := f.revise(row, open); err != nil {
			return nil, err
		}
	}
	if err := f.reach(t, first); err != nil || open > last {
		return nil, err
	}
	target := f.panes.between(open, last)
	if open == slice.FirstEnd && f.trace == nil {
		target.from, target.to = slice.From, slice.To
		*f.recentAt(t) = target
	}
	return target, nil
}

func (f *fixed) traceJoin(row int, first, mark int64) {
	fate := "joins " + f.trace.buckets(first, f.slice.LastEnd)
	if first > f.slice.FirstEnd {
		fate += ", but not earlier windows: the watermark had reached " + showTime(mark)
	}
	f.trace.row("row", f.rows, row, fate)
}
