package profile

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operators/lateness"
)

// losses counts, for the rows of one assigner that reach one operator, the delay that each needs.
type losses struct {
	id, kind string
	rule     *lateness.Rule
	// rows leaves out those that come only if they are late elsewhere.
	rows int64
	// some has the delays below which a row is late, and all those below which it misses
	// any of its buckets. They are the same unless buckets overlap.
	some, all *histogram

	late []int32
}

func newLosses(id, kind string, rule *lateness.Rule, pinned []Span) *losses {
	l := &losses{id: id, kind: kind, rule: rule, some: newHistogram(pinned)}
	if l.all = l.some; rule.Shape != nil && rule.Shape.Size() > rule.Shape.Step() {
		l.all = newHistogram(pinned)
	}
	return l
}

// count takes the rows that its rule has begun, which are here only while they are late under each rule in
// missed. It returns those that are late with no delay, in a slice that it will reuse.
func (l *losses) count(rows *batch.Batch, missed []*lateness.Rule) []int32 {
	if len(missed) == 0 {
		l.rows += int64(rows.Len)
	}
	l.late = l.late[:0]
	for row, mark := range rows.Marks {
		if mark == eventtime.None {
			continue
		}
		at := rows.Times[row]
		all, some := l.rule.Deadlines(row, at)
		for _, rule := range missed {
			kept := rule.DeadlineAt(at)
			all, some = max(all, kept), max(some, kept)
		}
		if mark > some {
			l.some.add(Span(mark - some))
			l.late = append(l.late, int32(row))
		}
		if mark > all && l.all != l.some {
			l.all.add(Span(mark - all))
		}
	}
	return l.late
}
