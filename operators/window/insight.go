package window

import (
	"cmp"
	"slices"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/runtime/inspect"
)

func (f *fixed) Awaits() int64 {
	return min(f.nextPaneEnd(), f.firstPreviewed(), f.empties.next)
}

// OpenBuckets knows only the first of those that have nothing in memory.
func (f *fixed) OpenBuckets() (earliest []inspect.Bucket, total int) {
	firstCold := min(f.cold.next, f.coldPreviewed)
	if f.assigner.ByKey() {
		earliest, total = f.openBucketsByKey()
	} else {
		earliest, total = f.openBucketsInCommon(firstCold)
	}
	for i := range earliest {
		if earliest[i].End >= firstCold {
			earliest[i].Keys = 0
		}
	}
	return earliest, total
}

func (f *fixed) openBucketsInCommon(firstCold int64) (earliest []inspect.Bucket, total int) {
	// A run is the buckets with ends from first to last.
	type run struct {
		first, last int64
		keys        int
	}
	var runs []run
	if firstCold != eventtime.End {
		runs = append(runs, run{firstCold, firstCold, 0})
	}
	f.panes.entered.Ascend(func(p *pane) bool {
		runs = append(runs, run{f.panes.upcoming, p.last, p.keys.Len()})
		return true
	})
	f.panes.waiting.Ascend(func(p *pane) bool {
		runs = append(runs, run{p.first, p.last, p.keys.Len()})
		return true
	})
	f.eachPreviewed(func(b *bucket) bool {
		runs = append(runs, run{b.end, b.end, b.keys.Len()})
		return true
	})
	slices.SortFunc(runs, func(a, b run) int { return cmp.Compare(a.first, b.first) })
	covered, step := eventtime.None, f.shape.Step().Microseconds()
	for _, r := range runs {
		// Where runs overlap, the keys that they share are not known.
		for i := len(earliest) - 1; i >= 0 && earliest[i].End >= r.first; i-- {
			earliest[i].Keys = 0
		}
		if r.last <= covered {
			continue
		}
		if r.first <= covered {
			r.first = f.shape.EndAfter(covered)
		}
		covered, total = r.last, total+int((r.last-r.first+step/2)/step)+1
		for end := r.first; end <= r.last && len(earliest) < inspect.MostBuckets; end = f.shape.EndAfter(end) {
			earliest = append(earliest, inspect.Bucket{Start: f.shape.Start(end), End: end, Keys: r.keys})
		}
	}
	return earliest, total
}

// openBucketsByKey tells apart the buckets that share an end by their starts. In a group
// with too many keys to look at, it goes by the first ones, and leaves the counts unknown.
func (f *fixed) openBucketsByKey() (earliest []inspect.Bucket, total int) {
	var open []inspect.Bucket
	groupCount := f.panes.waiting.Len() + f.buckets.Len()
	note := func(g *group, end int64) bool {
		cells := f.counting.upTo(min(g.keys.Len(), max(mostScanned/groupCount, 1)))
		// A zone that is not known fails the job when its bucket fires.
		starts, _ := f.starts(g.keys.Keys(), cells, end)
		counts := map[int64]int{}
		for _, start := range starts {
			counts[start]++
		}
		for start, count := range counts {
			if len(cells) < g.keys.Len() {
				count = 0
			}
			open = append(open, inspect.Bucket{Start: start, End: end, Keys: count})
		}
		return true
	}
	f.panes.waiting.Ascend(func(p *pane) bool { return note(p.group, p.first) })
	f.eachPreviewed(func(b *bucket) bool { return note(b.group, b.end) })
	slices.SortFunc(open, func(a, b inspect.Bucket) int { return cmp.Or(cmp.Compare(a.End, b.End), cmp.Compare(a.Start, b.Start)) })
	for _, b := range open {
		if last := len(earliest) - 1; last >= 0 && earliest[last].Start == b.Start && earliest[last].End == b.End {
			earliest[last].Keys = 0
		} else {
			earliest = append(earliest, b)
		}
	}
	return earliest[:min(len(earliest), inspect.MostBuckets)], len(earliest)
}

func (f *fixed) StateBytes() int64 {
	var all []*group
	keys := 0
	note := func(g *group) bool {
		all, keys = append(all, g), keys+g.keys.Len()
		return true
	}
	f.panes.entered.Ascend(func(p *pane) bool { return note(p.group) })
	f.panes.waiting.Ascend(func(p *pane) bool { return note(p.group) })
	f.buckets.Ascend(func(b *bucket) bool { return note(b.group) })
	// A sample of many small groups would miss the few large ones.
	var large, usual []*group
	for _, g := range all {
		if g.keys.Len() > 4*keys/len(all) {
			large = append(large, g)
		} else {
			usual = append(usual, g)
		}
	}
	const paneBytes = 80
	tally := memory.Tally{Bytes: int64(paneBytes * len(all))}
	tally.Skip(f.groups)
	if tally.Add(large, usual); keys > 0 {
		f.cellBytes = int(tally.Bytes)/keys + 1
	}
	tally.Add(f.spare, f.retired, f.panes.overlap, f.panes.spareOverlap, f.ids, f.counting)
	return tally.Bytes + int64(f.overlapBytes())
}

// mostScanned bounds the keys or sessions that an inspection looks at. The oldest come first, so it seldom misses a bucket.
const mostScanned = 1 << 17
