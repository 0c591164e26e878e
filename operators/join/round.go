package join

import (
	"iter"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/treap"
	"github.com/tidemark/tidemark/operators/held"
)

// A window join looks at a key when a visit to it is due. Memory has visits in a queue, and the
// store in a table. While there are cold rows it takes both kinds in rounds, which share their reads.
//
// It spills only between two times, since the store would otherwise gain visits of a time that
// is partly done. If memory runs short within one, it stops remembering what it puts.

// visit is a look at one key, whose bucket may have results.
type visit struct {
	bucket
	// time is when it is due, and key the key's number in memory or keys.Absent.
	time int64
	key  int32
	// row is where the round has the key's columns.
	row int32
	// The key's cold rows in the bucket are those from coldFrom to coldTo.
	coldFrom, coldTo int64
	guests           [2]span
}

// round is some visits, in order of time.
type round struct {
	visits []visit
	keys   *batch.Batch
	// crowded is set if a spill will come before any later time.
	crowded bool
	// hadCold is set if the store still had visits when the round began.
	hadCold bool
	// goingOn has the rows of the keys that must be visited in the following bucket too.
	goingOn []int32
}

// visitor is what differs between fixed windows and sessions.
type visitor interface {
	// accept takes a visit as it leaves its queue, and reports whether to make it. At one time, cold ones come first.
	accept(key int32, time int64, cold bool) bool
	// visitAll fills in the visits, and has them fired.
	visitAll(r *round)
	// firePaged has the visit's cold rows as guests. fireLarge is for those that are too many.
	firePaged(r *round, v *visit)
	fireLarge(r *round, v *visit)
}

// earliestVisit returns when the next one is due, or never.
func (p *bucketPairer) earliestVisit(queue *held.Queue[int32]) int64 {
	if !p.ok(p.coldVisits.fill()) {
		return never
	}
	return min(p.coldVisits.next, eventtime.Add(queue.Awaits(), -1))
}

// fireRound makes the earliest visits, of which one must be due. With oneTime they all have the same time.
func (p *bucketPairer) fireRound(by visitor, queue *held.Queue[int32], oneTime bool) {
	r := &round{keys: batch.New(p.inputs[left].keySchema()), crowded: p.crowded(), hadCold: p.coldVisits.next != never}
	until := p.watermark
	if oneTime || r.crowded {
		until = p.earliestVisit(queue) + 1
	}
	last := p.gather(r, by, queue, until)
	by.visitAll(r)
	if p.flush(); p.earliestVisit(queue) > last {
		p.coldVisits.pass(last + 1)
		_ = p.grew(r.keys)
	}
}

// gather fills a round with visits before a time, and returns the time of the last that it took from a queue.
func (p *bucketPairer) gather(r *round, by visitor, queue *held.Queue[int32], until int64) (last int64) {
	cold, taken, bytes := p.coldVisits.before(until), 0, 0
	key, times := cold.Columns[:len(r.keys.Columns)], cold.Columns[len(r.keys.Columns)].Ints
	ids, moreMayFollow := p.keys.Find(key, cold.Len), cold.Len > 0 && cold.Len == p.coldVisits.ahead.Len
	for count := 0; count < p.batchRows && bytes < held.ChunkBytes; count++ {
		var id, row int32
		from, isCold := key, taken < cold.Len && !queue.Due(times[taken])
		if !isCold && (!queue.Due(until) || taken >= cold.Len && moreMayFollow) {
			break
		}
		if isCold {
			id, row, last = ids[taken], int32(taken), times[taken]
			taken++
		} else {
			entry := queue.Pop()
			from, id, row, last = p.keys.Keys(), entry.Item, entry.Item, entry.Time
		}
		if by.accept(id, last, isCold) {
			r.visits = append(r.visits, visit{time: last, key: id, row: int32(r.keys.Len)})
			r.keys.AppendRow(&batch.Batch{Columns: from}, int(row))
			bytes = r.keys.Size()
		}
	}
	p.coldVisits.take(taken)
	return last
}

// keysOf returns the columns of some visits' keys.
func (r *round) keysOf(visits []visit) []batch.Column {
	rows := make([]int32, len(visits))
	for i := range visits {
		rows[i] = visits[i].row
	}
	return r.keys.Take(rows).Columns
}

func (r *round) canMatch(v *visit) bool { return !hasNull(r.keys.Columns, v.row) }

// save puts the unsaved rows and a visit for each, which is delay after its first bucket's time or else its own.
func (p *bucketPairer) save(delay int64) (some bool) {
	for side, in := range p.inputs {
		rows, unsaved := p.handOver(side)
		if !unsaved {
			continue
		}
		times := p.sides[side].rows.Times
		if some = true; p.sides[side].byBucket {
			times = p.sides[side].firstVisits
		}
		p.tables[side].PutAll(rows.living())
		p.coldVisits.table.PutAll(rows.visits(in.key, p.sides[side].Nodes, times, delay, p.keys.Len()))
	}
	return some
}

// visits leaves out most of those that another row of the key makes needless, by coming within the delay.
// Of the nodes it reads only their keys, which never change.
func (u unsaved) visits(key []int, nodes []treap.Node[treap.Point], times []int64, delay int64, keyCount int) iter.Seq[*batch.Batch] {
	const mostRemembered = 1 << 18
	return func(yield func(*batch.Batch) bool) {
		latest := slices.Repeat([]held.Entry[int32]{{Time: never}}, min(keyCount, mostRemembered))
		var rows []int32
		var due []int64
		for i, resolved := range slices.Backward(u.resolved) {
			if row := u.first + int32(i); !resolved {
				id, at := nodes[row].Key, times[row]
				other := &latest[id%mostRemembered]
				if other.Item != id || other.Time < at || other.Time > at+delay {
					rows, due = append(rows, row), append(due, at+delay)
				}
				*other = held.Entry[int32]{Time: at, Item: id}
			}
			if len(rows) == u.partRows || i == 0 && len(rows) > 0 {
				if !yield(visitRows(u.stored.Pick(key), rows, due)) {
					return
				}
				rows, due = rows[:0], nil
			}
		}
	}
}

// forget lets go of all that memory has, of which the earliest visit is due at this watermark.
func (p *bucketPairer) forget(awaited int64) {
	p.pairer.forget()
	p.coldVisits.restart(awaited)
	p.partners = nil
}
