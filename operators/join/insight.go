package join

import (
	"cmp"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/operators/window/shape"
	"github.com/tidemark/tidemark/runtime/inspect"
)

// Awaits counts only rows that may go out unmatched, since pairs never wait.
func (j *intervalJoin) Awaits() int64 {
	awaited := eventtime.End
	for side, in := range j.inputs {
		if waiting := &j.unmatched[side]; in.outer {
			awaited = min(awaited, eventtime.Add(min(waiting.held.Awaits(), waiting.cold.awaits()), j.reach[side].to))
		}
	}
	return eventtime.Add(awaited, j.grace)
}

func (j *intervalJoin) StateBytes() int64 {
	return memory.Of(j.keys, j.sides, j.unmatched, j.newlySettled)
}

func (j *windowJoin) Awaits() int64 { return min(j.visits.Awaits(), j.coldVisits.awaits()) }

// OpenBuckets gives each bucket that is the next for some key in memory, and those known to have cold rows.
func (j *windowJoin) OpenBuckets() (earliest []inspect.Bucket, total int) {
	const mostScanned = 1 << 17
	type bucketOf struct {
		shape *shape.Cached
		end   int64
	}
	next := map[bucketOf]bool{}
	add := func(key []batch.Column, row int, end int64) {
		if own, err := j.assigner.OfKey(key, row); end != never && err == nil {
			next[bucketOf{own, end}] = true
		}
	}
	for key, end := range j.nextEnd[:min(len(j.nextEnd), mostScanned)] {
		add(j.keys.Keys(), key, end)
	}
	if ahead := j.coldVisits.ahead; ahead != nil {
		for row, last := range j.coldVisits.times() {
			add(ahead.Columns, row, last+1)
		}
	}
	earliest = slices.DeleteFunc(slices.Clone(j.spilledBuckets), func(b inspect.Bucket) bool { return b.End <= j.coldVisits.from })
	for b := range next {
		earliest = append(earliest, inspect.Bucket{Start: b.shape.Start(b.end), End: b.end})
	}
	slices.SortFunc(earliest, func(a, b inspect.Bucket) int { return cmp.Or(cmp.Compare(a.End, b.End), cmp.Compare(a.Start, b.Start)) })
	earliest = slices.Compact(earliest)
	return earliest[:min(len(earliest), inspect.MostBuckets)], len(earliest)
}

func (j *windowJoin) StateBytes() int64 {
	return memory.Of(j.keys, j.sides, j.partners, j.coldVisits, j.nextEnd, j.visits, j.carried)
}

func (j *sessionJoin) Awaits() int64 { return min(j.ends.Awaits(), j.coldVisits.awaits()) }

func (j *sessionJoin) StateBytes() int64 {
	return memory.Of(j.keys, j.sides, j.partners, j.coldVisits, j.ends, j.pasts)
}

// Awaits counts only left rows, since a version gives no result by itself.
func (j *temporalJoin) Awaits() int64 { return eventtime.Add(j.waiting[left].Awaits(), j.grace) }

func (j *temporalJoin) StateBytes() int64 { return memory.Of(j.waiting, j.versions.inMemory) }

func (j *regularJoin) StateBytes() int64 { return memory.Of(j.keys, j.sides) }

func (l *lookup) StateBytes() int64 {
	return memory.Of(l.table.keys, l.table.rows, l.table.partitions, l.table.numbers)
}
