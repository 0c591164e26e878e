package window

import (
	"cmp"
	"slices"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/runtime/inspect"
)

// unfired visits the oldest resident sessions that have yet to fire, and the earliest that have just been spilled.
func (s *sessions) unfired(visit func(start, end int64)) {
	for _, b := range s.outlook {
		if b.End >= s.watermark {
			visit(b.Start, b.End)
		}
	}
	for number, left := 0, mostScanned; number < len(s.Nodes) && left > 0; number++ {
		if one := &s.Nodes[number]; one.Alive() && one.End >= s.watermark {
			visit(one.Start, one.End)
			left--
		}
	}
}

func (s *sessions) Awaits() int64 {
	awaited := eventtime.End
	s.unfired(func(_, end int64) { awaited = min(awaited, end+1) })
	return awaited
}

// OpenBuckets counts each piece that is still in the store as a session.
func (s *sessions) OpenBuckets() (earliest []inspect.Bucket, total int) {
	s.unfired(func(start, end int64) {
		if total++; len(earliest) == inspect.MostBuckets && end >= earliest[len(earliest)-1].End {
			return
		}
		at, _ := slices.BinarySearchFunc(earliest, end, func(b inspect.Bucket, end int64) int { return cmp.Compare(b.End, end) })
		earliest = slices.Insert(earliest[:min(len(earliest), inspect.MostBuckets-1)], at, inspect.Bucket{Start: start, End: end, Keys: 1})
	})
	if total >= mostScanned {
		total = s.Len()
	}
	if s.horizon != eventtime.End {
		total += max(int(s.index.SpilledRows())-len(s.taken)-len(s.outlook), 0)
	}
	return earliest, total
}

func (s *sessions) StateBytes() int64 { return memory.Of(s.resident, s.counting, s.retired) }
