package profile

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestHistogramStaysSmallAndExactAtItsBounds(t *testing.T) {
	random, pinned := rand.New(rand.NewPCG(1, 1)), []Span{1500, 123_456_789, 365 * day}
	for _, size := range []int{1000, 2 * mostBounds} {
		spans := make([]Span, size)
		forward, backward := newHistogram(pinned), newHistogram(pinned)
		for i := range spans {
			spans[i] = 1 + Span(random.Int64N(1<<(10+random.IntN(48))))
			forward.add(spans[i])
		}
		for _, span := range slices.Backward(spans) {
			backward.add(span)
		}
		if len(forward.counts) > mostBounds || forward.coarse != (size > mostBounds) || !maps.Equal(forward.counts, backward.counts) {
			t.Fatalf("%d spans: %d bounds one way, and %d the other", size, len(forward.counts), len(backward.counts))
		}
		slices.Sort(spans)
		bounds := slices.Clone(pinned)
		for _, spare := range []int{0, 1, size / 100, size / 2} {
			least, got := spans[size-1-spare], forward.leaving(int64(spare))
			if got < least || got >= least+millisecond && (!forward.coarse || got > least+least/1000) {
				t.Errorf("%d spans: %s leaves %d above it, but got %s", size, least, spare, got)
			}
			bounds = append(bounds, got)
		}
		for _, bound := range bounds {
			if within, _ := slices.BinarySearch(spans, bound+1); forward.above(bound) != int64(size-within) {
				t.Errorf("%d spans: %d are above %s, but got %d", size, size-within, bound, forward.above(bound))
			}
		}
	}
}

func TestShares(t *testing.T) {
	for text, spare := range map[string]int64{"99.9%": 1, "99.9": 1, "0.999": 1, "100%": 0, "1": 0, "1%": 990, "99.91%": 0} {
		if share, err := ParseShare(text); err != nil || share.spare(1000) != spare {
			t.Errorf("%s should spare %d rows of 1,000: got %v, %v", text, spare, share, err)
		}
	}
	for _, text := range []string{"", "%", "0", "-1%", "100.1%", "most", "1/2", "1e999999999"} {
		if _, err := ParseShare(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
