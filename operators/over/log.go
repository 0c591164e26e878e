package over

import (
	"math/bits"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/prefetch"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/runtime/state"
)

// log keeps a queue of numbered rows for each key. Those that were there at the last spill are read from
// its table whenever they are needed, and never brought back, so a queue may be of any length.
type log struct {
	name  string
	heads *heads
	table *state.Table
	// timed is set if rows expire by their times. Otherwise they are deleted once they have left their queues.
	timed bool
	// rows has those in memory, and only grows until it is replaced. resident counts the ones that are still in a queue.
	rows     *batch.Batch
	columns  batch.Schema
	resident int
	// queues stops at the last key that has had a row. slots has each one's ring of positions in rows.
	queues []queue
	slots  []int32
	all    ascending
	picked []int32
}

const leastRing = 2

// queue has the rows from from up to end. Those from inMemory on are in its ring.
type queue struct {
	from, inMemory, end int64
	// The table has been given those from savedFrom up to savedEnd.
	savedFrom, savedEnd int64
	// ringSize is 0 or a power of two.
	ring, ringSize int32
}

func (q *queue) slot(number int64) int32 { return q.ring + int32(number)&(q.ringSize-1) }

// openLog makes a table of a key's columns, a row's number, its time if it is timed, and then its own columns.
func openLog(h *heads, name string, columns batch.Schema, timed bool) *log {
	spec := h.keyedSpec(name)
	spec.After, spec.Schema = []int{len(spec.Schema)}, append(spec.Schema, intFields("number")...)
	if timed {
		spec.Expiry, spec.Schema = "time", append(spec.Schema, batch.Field{Name: "time", Type: batch.Timestamp})
	}
	spec.Schema = append(spec.Schema, columns...)
	return &log{name: name, heads: h, table: h.store.Open(spec), timed: timed, rows: batch.New(columns), columns: columns}
}

func (l *log) peek(id int32) queue {
	if int(id) < len(l.queues) {
		return l.queues[id]
	}
	return queue{}
}

func (l *log) queue(id int32) *queue {
	l.queues = grown(l.queues, int(id)+1)
	return &l.queues[id]
}

// hold copies rows, which must then all be queued, and returns the position of the first.
func (l *log) hold(count int, columns []batch.Column, times []int64) int32 {
	if !l.timed {
		times = nil
	}
	held.Append(l.rows, &batch.Batch{Columns: columns, Times: times}, l.all.upTo(count))
	return int32(l.rows.Len - count)
}

// enqueue adds some of the rows that were held from a position on.
func (l *log) enqueue(q *queue, position int32, rows []int32) {
	if needed := q.end - q.inMemory + int64(len(rows)); needed > int64(q.ringSize) {
		old := *q
		l.makeRing(q, needed)
		for number := q.inMemory; number < q.end; number++ {
			l.slots[q.slot(number)] = l.slots[old.slot(number)]
		}
	}
	for _, row := range rows {
		l.slots[q.slot(q.end)] = position + row
		q.end++
	}
	l.resident += len(rows)
}

func (l *log) makeRing(q *queue, rows int64) {
	q.ring, q.ringSize = int32(len(l.slots)), 1<<bits.Len64(uint64(max(rows, leastRing)-1))
	l.slots = grown(l.slots, len(l.slots)+int(q.ringSize))
}

// addStep adds a step's rows under their own numbers.
func (l *log) addStep(s *step, columns []batch.Column) {
	position := l.hold(len(s.times), columns, s.times)
	l.queues, l.picked = grown(l.queues, l.heads.Len()), l.picked[:0]
	prefetch.Elements(l.queues, s.keys)
	for _, id := range s.keys {
		if q := &l.queues[id]; q.ringSize > 0 {
			l.picked = append(l.picked, q.slot(q.end))
		}
	}
	prefetch.Elements(l.slots, l.picked)
	for i := range s.runs {
		r := &s.runs[i]
		q := &l.queues[r.id]
		if first := r.firstNumber; q.end != first {
			*q = queue{from: first, inMemory: first, end: first, savedFrom: first, savedEnd: first}
		}
		l.enqueue(q, position, s.rowsOf(r))
	}
}

// trim drops a key's rows before a number.
func (l *log) trim(id int32, number int64) {
	if int(id) >= len(l.queues) {
		return
	}
	q := &l.queues[id]
	if q.from = min(max(q.from, number), q.end); q.from > q.inMemory {
		l.resident -= int(q.from - q.inMemory)
		q.inMemory = q.from
	}
}

func (l *log) empty(id int32) { l.trim(id, l.peek(id).end) }

// tidy frees the rows that have left their queues, once they are most.
func (l *log) tidy() {
	if !held.Sparse(l.rows.Len, l.resident, len(l.queues)/2+min(l.heads.store.Instance.BatchRows, 256)) {
		return
	}
	kept, slots := make([]int32, 0, l.resident), l.slots
	l.slots = nil
	for id := range l.queues {
		q := &l.queues[id]
		old := *q
		if q.ringSize = 0; q.inMemory < q.end {
			l.makeRing(q, q.end-q.inMemory+1)
		}
		for number := q.inMemory; number < q.end; number++ {
			l.slots[q.slot(number)], kept = int32(len(kept)), append(kept, slots[old.slot(number)])
		}
	}
	l.rows = l.rows.Take(kept)
}

func (l *log) grow(int) {}

func (l *log) release(ids []int32) error {
	for _, id := range ids {
		l.empty(id)
	}
	l.tidy()
	return nil
}

// keep takes ids in rising order.
func (l *log) keep(ids []int32) {
	var queues []queue
	for _, id := range ids {
		if int(id) < len(l.queues) {
			queues = append(queues, l.queues[id])
		}
	}
	l.queues = queues
	l.tidy()
}
