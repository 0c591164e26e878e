package typed

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operators/held"
)

// alarm is one pending time of a timer for a key.
type alarm struct {
	timer *Timer
	entry *entry
	at    int64
	// turn is that of the handler that set it, until it has been saved.
	turn int64
	// round, unless 0, is the one that it was set in and does not fire in.
	round int64
	chain int32
	// off is set once it has fired or been taken back, and stored if the timer's tables may have it.
	off, stored bool
}

// firesAfter orders alarms from the last to the first, which makes ties the same on every run.
func firesAfter(a, b *alarm) int {
	if a.at != b.at {
		return cmp.Compare(b.at, a.at)
	}
	return cmp.Or(strings.Compare(b.entry.key, a.entry.key), cmp.Compare(b.timer.position, a.timer.position))
}

// alarms holds those of one clock that are in memory. Alarms that are off stay until they come up or outnumber the rest.
type alarms struct {
	timers []*Timer
	queue  held.Queue[*alarm]
	// ringing has been taken from the queue to be put in order, and ends with the first to fire.
	ringing []*alarm
	pending int
	// floor is a time before which the store has none.
	floor int64

	// round numbers a firing of the wall-clock alarms up to roundUntil, and is 0 between two. Those that it sets are deferred.
	round, roundUntil int64
	deferred          []*alarm
	earliestDeferred  int64
}

func (q *alarms) defers(a *alarm) bool { return a.round != 0 && a.round == q.round }

func (q *alarms) add(a *alarm) {
	if q.pending++; q.defers(a) {
		q.deferred, q.earliestDeferred = append(q.deferred, a), min(q.earliestDeferred, a.at)
	} else {
		q.queue.Push(a.at, a)
	}
}

func (q *alarms) turnOff(a *alarm) {
	const slack = 16
	a.off = true
	if q.pending--; held.Sparse(q.queue.Len(), q.pending, slack) {
		q.queue.Rewrite(func(a *alarm) (*alarm, bool) { return a, !a.off })
	}
}

// drop lets go of all alarms, for a spill.
func (q *alarms) drop() {
	q.queue, q.ringing, q.deferred, q.pending = held.Queue[*alarm]{}, nil, nil, 0
	for _, t := range q.timers {
		t.cursor = nil
	}
}

// earliest returns the time of the first pending alarm, or eventtime.End. It may be too early if that is in the store.
func (q *alarms) earliest() int64 {
	at := q.earliestInMemory()
	for _, t := range q.timers {
		if t.unread {
			at = min(at, t.from.at)
		}
	}
	return at
}

func (q *alarms) earliestInMemory() int64 {
	for last := len(q.ringing) - 1; last >= 0 && q.ringing[last].off; last-- {
		q.ringing[last], q.ringing = nil, q.ringing[:last]
	}
	for q.queue.Len() > 0 && q.queue.Earliest().Item.off {
		q.queue.Pop()
	}
	at := eventtime.End
	if q.queue.Len() > 0 {
		at = q.queue.Earliest().Time
	}
	if len(q.ringing) > 0 {
		at = min(at, q.ringing[len(q.ringing)-1].at)
	}
	return at
}

// first returns the first pending alarm in memory that is at or before a time, or nil.
func (q *alarms) first(until int64) *alarm {
	at := q.earliestInMemory()
	if at > until || at == eventtime.End {
		return nil
	}
	if q.queue.Due(at + 1) {
		q.ring(at, 0)
	}
	return q.ringing[len(q.ringing)-1]
}

// ring puts the queue's earliest alarms in order: all of one time, and more that are at or before until while that makes fewer than wanted.
func (q *alarms) ring(until int64, wanted int) {
	sorted := len(q.ringing)
	for last := eventtime.End; q.queue.Len() > 0; {
		next := q.queue.Earliest()
		if next.Time > until || next.Time > last && len(q.ringing)-sorted >= wanted {
			break
		}
		if last = q.queue.Pop().Time; !next.Item.off {
			q.ringing = append(q.ringing, next.Item)
		}
	}
	// Those that fire after all the new ones stay where they are.
	if sorted > 0 && sorted < len(q.ringing) {
		sorted, _ = slices.BinarySearchFunc(q.ringing[:sorted], slices.MinFunc(q.ringing[sorted:], firesAfter), firesAfter)
	}
	slices.SortFunc(q.ringing[sorted:], firesAfter)
}

// next is first for all alarms, in memory or not.
func (q *alarms) next(until int64) (*alarm, error) {
	a := q.first(until)
	for _, t := range q.timers {
		for ; t.mayPrecede(a, until); a = q.first(until) {
			if err := t.readOn(); err != nil {
				return nil, err
			}
		}
	}
	return a, nil
}

// upcoming yields the keys of the next alarms that are due by a time.
func (q *alarms) upcoming(until int64, most int, yield func(*entry) bool) {
	if most == 0 {
		return
	} else if len(q.ringing) >= most {
		until = min(until, q.ringing[len(q.ringing)-most].at-1)
	}
	q.ring(until, most)
	for _, a := range slices.Backward(q.ringing[max(len(q.ringing)-most, 0):]) {
		if !a.off && !yield(a.entry) {
			return
		}
	}
}
