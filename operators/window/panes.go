package window

import (
	"cmp"
	"slices"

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
	span
	// source tells apart the panes that must not be merged.
	source int64
	// [from, to) is the slice with just these buckets, once a row has shown it.
	from, to int64
	// rows lists the current batch's rows that are bound for the pane.
	rows []int32
}

// fromStore is the source of a pane that has been paged in. Saving it would count its rows twice.
const fromStore = eventtime.End

// panes holds the rows of all buckets that have yet to fire, and gives those
// buckets in order: for each, call open and then close.
type panes struct {
	groups *groups
	// table is nil if the panes are not stored.
	table *cellTable
	// keepsApart is set if buckets that have fired find their items by their panes' firsts.
	keepsApart bool
	// waiting panes have yet to reach their first bucket. Only they take rows.
	waiting *btree.BTreeG[*pane]
	// entered panes are part of the bucket that ends at upcoming. There is one for each last and source.
	entered  *btree.BTreeG[*pane]
	upcoming int64
	// overlap is nil unless it is up to date with entered, from which it derives.
	overlap, spareOverlap *overlap
	probe                 pane
}

func newPanes(groups *groups, table *cellTable) *panes {
	byLast := func(a, b *pane) bool { return a.last < b.last || a.last == b.last && a.source < b.source }
	return &panes{
		groups: groups, table: table, keepsApart: table != nil && groups.overlaps() && groups.revised() && table.items.Any(),
		waiting: btree.NewG(treeDegree, func(a, b *pane) bool { return a.first < b.first || a.first == b.first && byLast(a, b) }),
		entered: btree.NewG(treeDegree, byLast),
	}
}

// between returns the waiting pane for these buckets.
func (p *panes) between(first, last int64) *pane {
	var source int64
	if p.keepsApart {
		source = first
	}
	return p.find(span{first, last}, source, p.table)
}

// paged returns the waiting pane for stored rows that owe these buckets.
func (p *panes) paged(ends span) *pane { return p.find(ends, fromStore, nil) }

func (p *panes) find(ends span, source int64, table *cellTable) *pane {
	p.probe.span, p.probe.source = ends, source
	found, ok := p.waiting.Get(&p.probe)
	if !ok {
		found = &pane{group: p.groups.take(), span: ends, source: source}
		found.home = home{table, ends}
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

// cellsToOverlap returns how many cells open will add to an overlap, other than in memory that it has.
func (p *panes) cellsToOverlap(end int64) (cells int) {
	sample, _ := p.entered.Min()
	several := p.entered.Len() > 1
	count := func(one *pane) bool {
		sample = cmp.Or(sample, one)
		cells, several = cells+one.keys.Len(), several || one.last != sample.last || one.source != sample.source
		return true
	}
	if p.overlap == nil && p.spareOverlap == nil {
		p.entered.Ascend(count)
	}
	p.waiting.Ascend(func(one *pane) bool { return one.first <= end && count(one) })
	if !several {
		return 0
	}
	return cells
}

// open returns the bucket that ends at nextEnd.
func (p *panes) open(end int64) view {
	p.upcoming = end
	for next, ok := p.waiting.Min(); ok && next.first <= end; next, ok = p.waiting.Min() {
		p.waiting.DeleteMin()
		p.enter(next)
	}
	if newest, _ := p.entered.Max(); p.entered.Len() == 2 && newest.last == end && !p.keepsApart {
		// No row outlives this bucket, so it does not matter whose pane it is in.
		oldest, _ := p.entered.Min()
		pair := []*pane{oldest, newest}
		slices.SortFunc(pair, func(a, b *pane) int { return cmp.Compare(a.keys.Len(), b.keys.Len()) })
		p.entered.Delete(pair[0])
		p.groups.merge(pair[1].group, p.groups.whole(pair[0].group))
		p.retire(pair[0])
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
	peer, ok := p.entered.Get(arriving)
	if !ok {
		p.entered.ReplaceOrInsert(arriving)
		return
	}
	p.groups.merge(peer.group, p.groups.whole(arriving.group))
	// The peer's rows now stand for any that a checkpoint has of this pane.
	if p.groups.settle(arriving.group); arriving.last > p.upcoming {
		for cells := range slices.Chunk(p.groups.counting.upTo(int(arriving.saved)), p.groups.results.limit) {
			_ = p.table.Delete(arriving.paneRows(cells, nil))
		}
	}
	p.retire(arriving)
}

// close frees what no bucket after this one needs.
func (p *panes) close(end int64) {
	// With no pane left, the next bucket may be an earlier one, which must not inherit this one's keys.
	if newest, _ := p.entered.Max(); p.overlap != nil && (p.overlap.spent(end) || newest.last <= end) {
		p.overlap, p.spareOverlap = nil, p.overlap
	}
	for oldest, ok := p.entered.Min(); ok && oldest.last <= end; oldest, ok = p.entered.Min() {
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
