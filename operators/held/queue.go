package held

import (
	"iter"
	"slices"

	"github.com/tidemark/tidemark/eventtime"
)

// Entry is a row, a key or a timer, and the time that it waits for.
type Entry[T any] struct {
	Time int64
	Item T
}

// Queue gives out entries earliest first, and those of one time in no fixed order. It is a
// heap of its own because container/heap would allocate for each entry. Its zero value is empty.
type Queue[T any] struct {
	heap []Entry[T]
}

// Len returns the number of entries.
func (q *Queue[T]) Len() int { return len(q.heap) }

// Clear removes every entry, and keeps their memory.
func (q *Queue[T]) Clear() {
	clear(q.heap)
	q.heap = q.heap[:0]
}

// All gives the entries in no fixed order, but the earliest are near the start.
func (q *Queue[T]) All() iter.Seq[Entry[T]] { return slices.Values(q.heap) }

// Items lists the items that wait, in no fixed order.
func (q *Queue[T]) Items() []T {
	items := make([]T, len(q.heap))
	for i, entry := range q.heap {
		items[i] = entry.Item
	}
	return items
}

// Push adds an entry.
func (q *Queue[T]) Push(time int64, item T) {
	q.heap = append(q.heap, Entry[T]{})
	heap, at := q.heap, uint(len(q.heap)-1)
	for ; at > 0 && heap[(at-1)/2].Time > time; at = (at - 1) / 2 {
		heap[at] = heap[(at-1)/2]
	}
	heap[at] = Entry[T]{time, item}
}

// Due reports whether any entry's time is before the watermark.
func (q *Queue[T]) Due(watermark int64) bool { return len(q.heap) > 0 && q.heap[0].Time < watermark }

// Earliest returns the entry that Pop would.
func (q *Queue[T]) Earliest() Entry[T] { return q.heap[0] }

// Pop removes the earliest entry.
func (q *Queue[T]) Pop() Entry[T] {
	last := len(q.heap) - 1
	earliest, moved := q.heap[0], q.heap[last]
	q.heap[last] = Entry[T]{}
	q.heap = q.heap[:last]
	heap, at, size := q.heap, uint(0), uint(len(q.heap))
	for child := uint(1); child < size; child = 2*at + 1 {
		least := heap[child]
		if child+1 < size && heap[child+1].Time < least.Time {
			child, least = child+1, heap[child+1]
		}
		if least.Time >= moved.Time {
			break
		}
		heap[at], at = least, child
	}
	if at < size {
		heap[at] = moved
	}
	return earliest
}

// Rewrite replaces each item, and drops the entries of those that are not kept. It frees spare memory.
func (q *Queue[T]) Rewrite(replace func(T) (item T, kept bool)) {
	old := q.heap
	q.heap = nil
	for _, entry := range old {
		if item, kept := replace(entry.Item); kept {
			q.Push(entry.Time, item)
		}
	}
}

// Awaits returns the lowest watermark at which an entry is due, or eventtime.End.
func (q *Queue[T]) Awaits() int64 {
	if len(q.heap) == 0 {
		return eventtime.End
	}
	return eventtime.Add(q.heap[0].Time, 1)
}
