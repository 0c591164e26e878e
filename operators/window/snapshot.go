package window

import (
	"math"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
)

// snapshot gathers state in steps while rows flow. What is about to change is copied first.
type snapshot struct {
	tables  []operator.Table
	writers []*gatherer
}

// snapshotStep is how many cells take about a millisecond to copy.
func (c *core) snapshotStep() int { return 2 * c.results.limit }

// writer returns a gatherer whose batches become tables, all under one name.
func (s *snapshot) writer(table keyedTable, of *spec) *gatherer {
	var key []int
	for i := range of.key {
		key = append(key, i)
	}
	out := &gatherer{limit: math.MaxUint16, send: func(rows *batch.Batch) {
		s.tables = append(s.tables, operator.Table{Name: table.name, Rows: rows, Key: key})
	}}
	s.writers = append(s.writers, out)
	return out
}

func (s *snapshot) takeTables() []operator.Table {
	for _, out := range s.writers {
		out.flush()
	}
	tables := s.tables
	s.tables = nil
	return tables
}

// unsavedSet starts with all numbers below a count.
type unsavedSet struct {
	saved         []uint64
	count, cursor int32
	taken, step   []int32
}

func newUnsavedSet(count int) unsavedSet {
	return unsavedSet{saved: make([]uint64, count/64+1), count: int32(count)}
}

// take removes numbers, and returns those that were in the set, in a list that it will reuse.
func (u *unsavedSet) take(numbers []int32) []int32 {
	u.taken = u.taken[:0]
	for _, n := range numbers {
		if bit := uint64(1) << (n & 63); n < u.count && u.saved[n>>6]&bit == 0 {
			u.saved[n>>6] |= bit
			u.taken = append(u.taken, n)
		}
	}
	return u.taken
}

// next returns the numbers to take in one more step through them all.
func (u *unsavedSet) next(most int) []int32 {
	u.step = u.step[:0]
	for ; u.cursor < u.count && len(u.step) < most; u.cursor++ {
		u.step = append(u.step, u.cursor)
	}
	return u.step
}

func (u *unsavedSet) done() bool { return u.cursor == u.count }
