package window

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/aggregate"
)

// These sizes are in batches' worth of rows.
const (
	// mostCondensed bounds the cells, so that they stay in cache.
	mostCondensed = 16
	// A condenser that does not pay rests for this long, and twice as long each time after.
	shortestRest, longestRest = 256, 16384
)

const (
	// leastGain is how many rows a partial row must stand for to be worth its two lookups.
	leastGain = 3
	// usualCellBytes weighs large cells, such as sketches, against ordinary ones.
	usualCellBytes = 128
)

// condenser aggregates before the shuffle. It takes only rows that are on time for
// all their buckets, so lateness is still judged, row by row, by the window.
type condenser struct {
	*groups
	sorter
	panes     *panes
	batchRows int
	cells     int
	passing   []int32

	// absorbed and released measure the gain. resting counts rows still to pass untouched.
	absorbed, released, resting, nextRest int
}

// condenses is false where a window's results show single rows, or when they came.
func (s *spec) condenses() bool {
	return s.shape != nil && s.early == 0 && !s.byArrival && !s.emitEmpty && !s.traced && !s.breaksTies()
}

func (s *spec) newCondenser(sender operator.Instance) operator.Condenser {
	g := &groups{core: &core{spec: s, arguments: make([]aggregate.Input, len(s.calls))}}
	return &condenser{groups: g, sorter: newSorter(s.shape), panes: newPanes(g), batchRows: sender.BatchRows, nextRest: shortestRest}
}

func (c *condenser) Absorb(rows *batch.Batch, watermark int64) (*batch.Batch, error) {
	if c.resting > 0 {
		c.resting -= rows.Len
		return rows, nil
	}
	// Small batches mean a trickle, which is no load. A row that fails is the window's to report.
	if fits := rows.Len >= c.batchRows/8 && c.begin(rows) == nil && c.assigner.Assign(rows, c.rowKeys) == nil; !fits {
		return rows, nil
	}
	c.watermark, c.passing = watermark, c.passing[:0]
	for row, t := range rows.Times {
		target, mark := *c.recentAt(t), c.markOf(rows.Marks, row)
		if t < target.from || t >= target.to || mark >= target.first {
			slice := c.assigner.OfRow(row).SliceAt(t)
			if slice.InGap() || mark >= slice.FirstEnd {
				c.passing = append(c.passing, int32(row))
				continue
			}
			target = c.panes.between(slice.FirstEnd, slice.LastEnd)
			c.remember(target, slice, t)
		}
		c.assign(target, row)
	}
	made, err := c.fill(c.groups)
	c.cells, c.absorbed = c.cells+made, c.absorbed+rows.Len-len(c.passing)
	if len(c.passing) == 0 {
		return nil, err
	}
	return rows.Take(c.passing), err
}

func (c *condenser) Release(watermark int64) (partials []*batch.Batch) {
	for {
		oldest, ok := c.panes.waiting.Min()
		if !ok || oldest.first > watermark && c.cells <= mostCondensed*c.batchRows && c.resting <= 0 {
			return partials
		}
		c.panes.waiting.DeleteMin()
		for cells := range slices.Chunk(c.whole(oldest.group).cells, c.batchRows) {
			partial := oldest.group.rows(cells, oldest.first, intColumn(repeat(oldest.last, len(cells))))
			partials, c.released = append(partials, partial), c.released+max(len(cells), partial.Size()/usualCellBytes)
		}
		c.cells -= oldest.keys.Len()
		oldest.from, oldest.to = 0, 0
		c.panes.retire(oldest)
		c.weigh()
	}
}

func (c *condenser) weigh() {
	if c.released < mostCondensed*c.batchRows || c.resting > 0 {
		return
	}
	if c.absorbed >= leastGain*c.released {
		c.nextRest = shortestRest
	} else {
		c.resting, c.nextRest = c.nextRest*c.batchRows, min(2*c.nextRest, longestRest)
	}
	c.absorbed, c.released = 0, 0
	if c.resting > 0 {
		// What is let go now was absorbed in the trial that has just been weighed.
		c.released = -c.cells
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
