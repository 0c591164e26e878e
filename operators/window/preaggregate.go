package window

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/memory"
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
	// mostPartialBytes is shared by an operator's senders. It bounds cells that grow, such as sets.
	mostPartialBytes = 64 << 20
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
	// unmeasured is the size of the rows absorbed since the panes were last found to be within mostBytes.
	mostBytes, unmeasured int64

	// absorbed and released measure the gain. resting counts rows still to pass untouched.
	absorbed, released, resting, nextRest int
}

// preAggregates is false where a window's results show single rows, or when they came.
func (s *spec) preAggregates() bool {
	return s.shape != nil && s.early == 0 && !s.byArrival && !s.emitEmpty && !s.traced && !s.breaksTies()
}

func (s *spec) newPreAggregator(sender operator.Instance) operator.Condenser {
	g := newGroups(&core{spec: s, arguments: make([]aggregate.Input, len(s.calls))})
	return &preAggregator{
		groups: g, sorter: newSorter(s.shape), panes: newPanes(g, nil), batchRows: sender.BatchRows, nextRest: shortestRest,
		mostBytes: mostPartialBytes / int64(max(sender.Parallelism, 4)),
	}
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
	a.unmeasured += int64(rows.Size())
	if len(a.passing) == 0 {
		return nil, err
	}
	return rows.Take(a.passing), err
}

func (a *preAggregator) Release(watermark int64) (partials []*batch.Batch) {
	crowded := a.crowded()
	for {
		oldest, ok := a.panes.waiting.Min()
		if !ok || oldest.first > watermark && !crowded && a.cells <= mostPartialCells*a.batchRows && a.resting <= 0 {
			return partials
		}
		a.panes.waiting.DeleteMin()
		for cells := range slices.Chunk(a.whole(oldest.group).cells, a.batchRows) {
			partial := &batch.Batch{Len: len(cells), Columns: slices.Concat(takeRows(oldest.keys.Keys(), cells), oldest.endColumns(len(cells)), oldest.states.Save(cells))}
			partials, a.released = append(partials, partial), a.released+max(len(cells), partial.Size()/usualCellBytes)
		}
		a.cells -= oldest.keys.Len()
		oldest.from, oldest.to = 0, 0
		if a.panes.retire(oldest); crowded {
			a.spare = nil
		}
		a.weigh()
	}
}

func (a *preAggregator) crowded() bool {
	if a.unmeasured < a.mostBytes/8 {
		return false
	}
	all := slices.Clone(a.spare)
	a.panes.waiting.Ascend(func(p *pane) bool {
		all = append(all, p.group)
		return true
	})
	a.unmeasured = 0
	return memory.Of(all) > a.mostBytes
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

// Merge takes partial rows from a preAggregator. They start with the key, by which they are routed.
func (f *fixed) Merge(_ int, partial *batch.Batch) error {
	key, rest := partial.Columns[:len(f.key)], partial.Columns[len(f.key):]
	return f.addToPanes(f.takeIn(rest[:len(paneColumns)], key, partial.Len, partial.Size(), func(into aggregate.States, cells, rows []int32) error {
		return into.Load(cells, rest[len(paneColumns):], rows)
	}))
}
