package profile

import (
	"maps"
	"slices"
)

const (
	// mostBounds limits a histogram's memory. All coarse bounds together are fewer.
	mostBounds = 1 << 17
	// coarseLimit leaves a coarse bound four significant digits.
	coarseLimit = 10_000
)

// histogram counts positive spans, each under the next bound at or above it, so
// the number above any bound is exact. Bounds are the pinned spans and whole
// milliseconds, or, once it is coarse, those with four significant digits.
// What it holds does not depend on the order in which spans were added.
type histogram struct {
	counts map[Span]int64
	pinned []Span
	coarse bool
}

// newHistogram takes pinned spans in order.
func newHistogram(pinned []Span) *histogram {
	return &histogram{counts: map[Span]int64{}, pinned: pinned}
}

func (h *histogram) add(span Span) {
	if h.counts[h.bound(span)]++; len(h.counts) > mostBounds {
		h.coarsen()
	}
}

func (h *histogram) bound(span Span) Span {
	unit := millisecond
	for h.coarse && span > coarseLimit*unit {
		unit *= 10
	}
	bound := span.ceil(unit)
	if i, _ := slices.BinarySearch(h.pinned, span); i < len(h.pinned) {
		return min(bound, h.pinned[i])
	}
	return bound
}

func (h *histogram) coarsen() {
	if h.coarse {
		return
	}
	fine := h.counts
	h.counts, h.coarse = map[Span]int64{}, true
	for span, count := range fine {
		h.counts[h.bound(span)] += count
	}
}

func (h *histogram) above(bound Span) (total int64) {
	for span, count := range h.counts {
		if span > bound {
			total += count
		}
	}
	return total
}

// leaving returns the least bound that has at most this many spans above it.
func (h *histogram) leaving(spare int64) Span {
	for _, span := range slices.Backward(slices.Sorted(maps.Keys(h.counts))) {
		if spare -= h.counts[span]; spare < 0 {
			return span
		}
	}
	return 0
}
