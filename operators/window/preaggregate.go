package window

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/aggregate"
)

// These sizes are in batches' worth of rows.
const (
	// mostPartialCells bounds the cells, so that they stay in cache.
	mostPartialCells = 16
	// A pre-aggregator that does not pay rests for this long, and twice as long each time after.
	shortestRest, longestRest = 256, 16384
)

const (
	// leastGain is how many rows a partial row must stand for to be worth its two lookups.
	leastGain = 3
	// usualCellBytes weighs large cells, such as sketches, against ordinary ones.
	usualCellBytes = 128
)

// preAggregator aggregates before the shuffle. It takes only rows that are on time for
// all their buckets, so lateness is still judged, row by row, by the window.
type preAggregator struct {
	*groups
	sorter
	panes     *panes
	batchRows int
	cells     int
	passing   []int32

	// absorbed and released measure the gain. resting counts rows still to pass untouched.
	absorbed, released, resting, nextRest int
}

// preAggregates is false where a window's results show single rows, or when they came.
func (s *spec) preAggregates() bool {
	return s.shape != nil && s.early == 0 && !s.byArrival && !s.emitEmpty && !s.traced && !s.breaksTies()
}

func (s *spec) newPreAggregator(sender operator.Instance) operator.Condenser {
	g := &groups{core: &core{spec: s, arguments: make([]aggregate.Input, len(s.calls))}}
	return &preAggregator{groups: g, sorter: newSorter(s.shape), panes: newPanes(g), batchRows: sender.BatchRows, nextRest: shortestRest}
}

func (a *preAggregator) Absorb(rows *batch.Batch, watermark int64) (*batch.Batch, error) {
	if a.resting > 0 {
		a.resting -= rows.Len
		return rows, nil
	}
	// Small batches mean a trickle, which is no load. A row that fails is the window's to report.
	if fits := rows.Len >= a.batchRows/8 && a.begin(rows) == nil && a.assigner.Assign(rows, a.rowKeys) == nil; !fits {
		return rows, nil
	}
	a.watermark, a.passing = watermark, a.passing[:0]
	for row, t := range rows.Times {
		target, mark := *a.recentAt(t), a.markOf(rows.Marks, row)
		if t < target.from || t >= target.to || mark >= target.first {
			slice := a.assigner.OfRow(row).SliceAt(t)
			if slice.InGap() || mark >= slice.FirstEnd {
				a.passing = append(a.passing, int32(row))
				continue
			}
			target = a.panes.between(slice.FirstEnd, slice.LastEnd)
			a.remember(target, slice, t)
		}
		a.assign(target, row)
	}
	made, err := a.fill(a.groups)
	a.cells, a.absorbed = a.cells+made, a.absorbed+rows.Len-len(a.passing)
	if len(a.passing) == 0 {
		return nil, err
	}
	return rows.Take(a.passing), err
}

func (a *preAggregator) Release(watermark int64) (partials []*batch.Batch) {
	for {
		oldest, ok := a.panes.waiting.Min()
		if !ok || oldest.first > watermark && a.cells <= mostPartialCells*a.batchRows && a.resting <= 0 {
			return partials
		}
		a.panes.waiting.DeleteMin()
		for cells := range slices.Chunk(a.whole(oldest.group).cells, a.batchRows) {
			partial := oldest.group.rows(cells, oldest.first, intColumn(repeat(oldest.last, len(cells))))
			partials, a.released = append(partials, partial), a.released+max(len(cells), partial.Size()/usualCellBytes)
		}
		a.cells -= oldest.keys.Len()
		oldest.from, oldest.to = 0, 0
		a.panes.retire(oldest)
		a.weigh()
	}
}

func (a *preAggregator) weigh() {
	if a.released < mostPartialCells*a.batchRows || a.resting > 0 {
		return
	}
	if a.absorbed >= leastGain*a.released {
		a.nextRest = shortestRest
	} else {
		a.resting, a.nextRest = a.nextRest*a.batchRows, min(2*a.nextRest, longestRest)
	}
	a.absorbed, a.released = 0, 0
	if a.resting > 0 {
		// What is let go now was absorbed in the trial that has just been weighed.
		a.released = -a.cells
	}
}

// Merge takes partial rows, which are all of one pane and in the form of panesTable.
func (f *fixed) Merge(_ int, partial *batch.Batch) error {
	saved, err := panesTable.split(f.spec, partial)
	if err != nil {
		return err
	}
	target, rows := f.panes.between(saved.own[0].Ints[0], saved.own[1].Ints[0]), f.counting.upTo(partial.Len)
	return target.states.Load(f.cellsFor(target.group, saved.key, saved.codes, rows), saved.states, rows)
}
