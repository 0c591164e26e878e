package over

import (
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/runtime/state"
)

// span is a key's rows from one number up to another.
type span struct {
	id        int32
	from, end int64
}

func (l *log) schema() batch.Schema { return intFields(l.name+" from", l.name+" end") }

func (l *log) save(ids []int32) ([]batch.Column, error) {
	from, end := make([]int64, len(ids)), make([]int64, len(ids))
	for i, id := range ids {
		q := l.peek(id)
		from[i], end[i] = q.from, q.end
	}
	return []batch.Column{ints(from), ints(end)}, l.put(ids)
}

func (l *log) load(ids []int32, saved []batch.Column, _ int64) error {
	for row, id := range ids {
		if from, end := saved[0].Ints[row], saved[1].Ints[row]; from < end {
			*l.queue(id) = queue{from: from, inMemory: end, end: end, savedFrom: from, savedEnd: end}
		}
	}
	return nil
}

// put tells the table which rows of some keys have come and gone. The rows themselves are copied beside the operator.
func (l *log) put(ids []int32) error {
	var gone []span
	var owners, rows []int32
	var numbers []int64
	for i, id := range ids {
		if int(id) >= len(l.queues) {
			continue
		}
		q := &l.queues[id]
		if end := min(q.from, q.savedEnd); q.savedFrom < end && !l.timed {
			gone = append(gone, span{id, q.savedFrom, end})
		}
		for number := max(q.from, q.savedEnd); number < q.end; number++ {
			owners, numbers, rows = append(owners, int32(i)), append(numbers, number), append(rows, l.slots[q.slot(number)])
		}
		q.savedFrom, q.savedEnd = q.from, q.end
	}
	if len(rows) > 0 {
		key, frozen, most := l.heads.keysOf(ids), held.Freeze(l.rows.Columns), l.heads.store.Instance.BatchRows
		if l.timed {
			frozen = slices.Insert(frozen, 0, timestamps(l.rows.Times))
		}
		l.table.PutAll(func(yield func(*batch.Batch) bool) {
			first := 0
			for part := range held.Chunks(frozen, rows, most) {
				end := first + len(part)
				columns := slices.Concat(take(key, owners[first:end]), []batch.Column{ints(numbers[first:end])}, take(frozen, part))
				if first = end; !yield(&batch.Batch{Len: len(part), Columns: columns}) {
					return
				}
			}
		})
	}
	return l.delete(gone)
}

func (l *log) delete(gone []span) error {
	for len(gone) > 0 {
		var owners []int32
		var numbers []int64
		for len(gone) > 0 && len(owners) < l.heads.store.Instance.BatchRows {
			owners, numbers = append(owners, gone[0].id), append(numbers, gone[0].from)
			if gone[0].from++; gone[0].from == gone[0].end {
				gone = gone[1:]
			}
		}
		if err := l.table.Delete(&batch.Batch{Len: len(owners), Columns: append(l.heads.keysOf(owners), ints(numbers))}); err != nil {
			return err
		}
	}
	return nil
}

// spill leaves the queues as they are, so it may come in the middle of a step.
func (l *log) spill() error {
	ids := make([]int32, 0, len(l.queues))
	for id := range l.queues {
		if q := &l.queues[id]; max(q.from, q.savedEnd) < q.end {
			ids = append(ids, int32(id))
		}
	}
	if err := l.put(ids); err != nil {
		return err
	}
	for id := range l.queues {
		q := &l.queues[id]
		q.inMemory, q.ringSize = q.end, 0
	}
	l.free()
	return nil
}

func (l *log) free() { l.rows, l.slots, l.resident = batch.New(l.columns), nil, 0 }

func (l *log) clear() {
	l.free()
	l.table.Clear()
}

// query asks the table for some spans, none of which is empty.
func (l *log) query(spans []span) state.Query {
	ids, q := make([]int32, len(spans)), state.Query{Ranges: len(spans)}
	for i, s := range spans {
		ids[i], q.From, q.To = s.id, append(q.From, s.from), append(q.To, s.end-1)
	}
	q.Equal = l.heads.keysOf(ids)
	return q
}

// read returns the rows of some spans, one after another, in new memory.
func (l *log) read(spans []span) ([]batch.Column, error) {
	var cold []span
	// places says where each cold span's next row goes.
	var places []int32
	rows := l.picked[:0]
	for _, s := range spans {
		q := &l.queues[s.id]
		if end := min(s.end, q.inMemory); s.from < end {
			cold, places = append(cold, span{s.id, s.from, end}), append(places, int32(len(rows)))
			rows = held.Extend(rows, len(rows)+int(end-s.from), none)
		}
		for number := max(s.from, q.inMemory); number < s.end; number++ {
			rows = append(rows, l.slots[q.slot(number)])
		}
	}
	if l.picked = rows; len(cold) == 0 || len(l.columns) == 0 {
		return take(l.rows.Columns, rows), nil
	}
	var warm []int32
	for i, row := range rows {
		if row != none {
			rows[i], warm = int32(len(warm)), append(warm, row)
		}
	}
	both := &batch.Batch{Len: len(warm), Columns: take(l.rows.Columns, warm)}
	err := l.table.Read(l.query(cold)).Each(func(found *state.Found) error {
		for row, position := range found.Range {
			rows[places[position]] = int32(both.Len + row)
			places[position]++
		}
		held.Append(both, &batch.Batch{Columns: found.Columns[len(found.Columns)-len(l.columns):]}, l.all.upTo(found.Len))
		return nil
	})
	if err == nil && both.Len != len(rows) {
		err = fmt.Errorf("the saved state lacks %d rows of the table %q; start the job from an earlier checkpoint, or without its state", len(rows)-both.Len, l.name)
	}
	if err != nil {
		return nil, err
	}
	return take(both.Columns, rows), nil
}
