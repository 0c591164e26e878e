package join

import (
	"cmp"
	"slices"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/operators/window/shape"
	"github.com/tidemark/tidemark/runtime/inspect"
)

// Awaits counts only rows that may go out unmatched, since pairs never wait.
func (j *intervalJoin) Awaits() int64 {
	awaited := eventtime.End
	for side, in := range j.inputs {
		if in.outer {
			awaited = min(awaited, j.sides[side].live.Awaits())
		}
	}
	return eventtime.Add(awaited, j.grace)
}

func (j *intervalJoin) StateBytes() int64 { return memory.Of(j.keys, j.sides, j.matched) }

func (j *windowJoin) Awaits() int64 { return j.visits.Awaits() }

// OpenBuckets gives each bucket that is the next for some key.
func (j *windowJoin) OpenBuckets() (earliest []inspect.Bucket, total int) {
	const mostScanned = 1 << 17
	type bucketOf struct {
		shape *shape.Cached
		end   int64
	}
	next := map[bucketOf]bool{}
	for key, end := range j.nextEnd[:min(len(j.nextEnd), mostScanned)] {
		if own, err := j.assigner.OfKey(j.keys.Keys(), key); end != never && err == nil {
			next[bucketOf{own, end}] = true
		}
	}
	for b := range next {
		earliest = append(earliest, inspect.Bucket{Start: b.shape.Start(b.end), End: b.end})
	}
	slices.SortFunc(earliest, func(a, b inspect.Bucket) int { return cmp.Or(cmp.Compare(a.End, b.End), cmp.Compare(a.Start, b.Start)) })
	earliest = slices.Compact(earliest)
	return earliest[:min(len(earliest), inspect.MostBuckets)], len(earliest)
}

func (j *windowJoin) StateBytes() int64 {
	return memory.Of(j.keys, j.sides, j.marks, j.matchedAt, j.nextEnd, j.visits)
}

func (j *sessionJoin) Awaits() int64 { return j.ends.Awaits() }

func (j *sessionJoin) StateBytes() int64 { return memory.Of(j.keys, j.sides, j.matchedAt, j.ends) }

func (l *lookup) StateBytes() int64 { return memory.Of(l.keys, l.table, l.places) }
