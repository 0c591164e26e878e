package typed

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/operators/held"
)

// alarm is one pending time of a timer for a key.
type alarm struct {
	timer *Timer
	entry *entry
	at    int64
	chain int
	// off is set once it has fired or been taken back.
	off bool
}

// firesAfter orders alarms from the last to the first, which makes ties the same on every run.
func firesAfter(a, b *alarm) int {
	if a.at != b.at {
		return cmp.Compare(b.at, a.at)
	}
	return cmp.Or(strings.Compare(b.entry.key, a.entry.key), cmp.Compare(b.timer.position, a.timer.position))
}

// alarms holds those of one clock. Alarms that are off stay until they come up or outnumber the rest.
type alarms struct {
	queue held.Queue[*alarm]
	// ringing has been taken from the queue to be put in order, and ends with the first to fire.
	ringing []*alarm
	pending int
}

func (q *alarms) add(a *alarm) {
	q.queue.Push(a.at, a)
	q.pending++
}

func (q *alarms) turnOff(a *alarm) {
	const slack = 16
	a.off = true
	if q.pending--; held.Sparse(q.queue.Len(), q.pending, slack) {
		q.queue.Rewrite(func(a *alarm) (*alarm, bool) { return a, !a.off })
	}
}

// earliest returns the time of the first pending alarm, outside the firing of those that are due.
func (q *alarms) earliest() (at int64, ok bool) {
	for q.queue.Len() > 0 && q.queue.Earliest().Item.off {
		q.queue.Pop()
	}
	if q.queue.Len() == 0 {
		return 0, false
	}
	return q.queue.Earliest().Time, true
}

// next takes out the first pending alarm that is at or before a time, or returns nil. The
// caller goes on until it does, and alarms that are added meanwhile take their turn.
func (q *alarms) next(until int64) *alarm {
	for {
		if len(q.ringing) == 0 {
			at, ok := q.earliest()
			if !ok || at > until {
				return nil
			}
			q.ringing = q.takeUpTo(q.ringing, at)
		}
		for q.queue.Len() > 0 && q.queue.Earliest().Time <= q.ringing[0].at {
			added := q.queue.Pop().Item
			i, _ := slices.BinarySearchFunc(q.ringing, added, firesAfter)
			q.ringing = slices.Insert(q.ringing, i, added)
		}
		last := len(q.ringing) - 1
		first := q.ringing[last]
		if q.ringing[last], q.ringing = nil, q.ringing[:last]; !first.off {
			return first
		}
	}
}

// takeUpTo moves the alarms at or before a time to a list that ends with the first to fire.
func (q *alarms) takeUpTo(list []*alarm, until int64) []*alarm {
	for q.queue.Len() > 0 && q.queue.Earliest().Time <= until {
		list = append(list, q.queue.Pop().Item)
	}
	slices.SortFunc(list, firesAfter)
	return list
}
