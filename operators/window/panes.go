package window

import (
	"github.com/google/btree"

	"github.com/tidemark/tidemark/eventtime"
)

const treeDegree = 8

// pane holds rows that count toward the same buckets: those whose ends are from
// first to last. A slice's rows share a pane, but one that comes after its first
// buckets have closed goes to a pane with a later first, and so cannot leak into them.
// Keys in different zones share a pane if their buckets end together.
type pane struct {
	*group
	first, last int64
	// [from, to) is the slice with just these buckets, once a row has shown it.
	from, to int64
	// rows lists the current batch's rows that are bound for the pane.
	rows []int32
}

// panes holds the rows of all buckets that have yet to fire, and gives those
// buckets in order: for each, call open and then close.
type panes struct {
	groups *groups
	// waiting panes have yet to reach their first bucket. Only they take rows.
	waiting *btree.BTreeG[*pane]
	// entered panes are part of the bucket that ends at upcoming. There is one for each last.
	entered  *btree.BTreeG[*pane]
	upcoming int64
	// overlap is nil unless it is up to date with entered, from which it derives.
	overlap, spareOverlap *overlap
	probe                 pane
}

func newPanes(groups *groups) *panes {
	return &panes{
		groups:  groups,
		waiting: btree.NewG(treeDegree, func(a, b *pane) bool { return a.first < b.first || a.first == b.first && a.last < b.last }),
		entered: btree.NewG(treeDegree, func(a, b *pane) bool { return a.last < b.last }),
	}
}

// between returns the waiting pane for these buckets.
func (p *panes) between(first, last int64) *pane {
	p.probe.first, p.probe.last = first, last
	found, ok := p.waiting.Get(&p.probe)
	if !ok {
		found = &pane{group: p.groups.take(), first: first, last: last}
		p.waiting.ReplaceOrInsert(found)
	}
	return found
}

// nextEnd returns the end of the first bucket that holds a row, or eventtime.End.
func (p *panes) nextEnd() int64 {
	if p.entered.Len() > 0 {
		return p.upcoming
	}
	if next, ok := p.waiting.Min(); ok {
		return next.first
	}
	return eventtime.End
}

// open returns the bucket that ends at nextEnd.
func (p *panes) open(end int64) view {
	p.upcoming = end
	for next, ok := p.waiting.Min(); ok && next.first <= end; next, ok = p.waiting.Min() {
		p.waiting.DeleteMin()
		p.enter(next)
	}
	if p.entered.Len() == 1 {
		p.overlap, p.spareOverlap = nil, nil
		only, _ := p.entered.Min()
		return p.groups.whole(only.group)
	}
	if p.overlap == nil {
		if p.overlap = p.spareOverlap; p.overlap == nil {
			p.overlap = newOverlap(p.groups)
		}
		p.overlap.build(p.entered, end)
	}
	return p.overlap.bucket(end)
}

func (p *panes) enter(arriving *pane) {
	arriving.from, arriving.to = 0, 0
	if p.overlap != nil {
		p.overlap.enter(arriving)
	}
	if peer, ok := p.entered.Get(arriving); ok {
		p.groups.merge(peer.group, p.groups.whole(arriving.group))
		p.retire(arriving)
	} else {
		p.entered.ReplaceOrInsert(arriving)
	}
}

// close frees what no bucket after this one needs.
func (p *panes) close(end int64) {
	if p.overlap != nil && p.overlap.spent(end) {
		p.overlap, p.spareOverlap = nil, p.overlap
	}
	if oldest, _ := p.entered.Min(); oldest.last <= end {
		p.entered.DeleteMin()
		if p.overlap != nil {
			p.overlap.leave(oldest)
		}
		p.retire(oldest)
	}
	if p.entered.Len() > 0 {
		p.upcoming = p.groups.shape.EndAfter(end)
	}
}

func (p *panes) retire(done *pane) {
	p.groups.recycle(done.group)
	done.group = nil
}
