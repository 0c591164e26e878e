package typed

import (
	"container/heap"
	"slices"
)

// queue is a heap whose least item is items[0].
type queue[T any] struct {
	items   []T
	compare func(a, b T) int
	// moved, if set, is told each item's place.
	moved func(item T, slot int)
}

func (q *queue[T]) add(item T) {
	q.items = append(q.items, item)
	q.place(len(q.items) - 1)
	heap.Fix(q, len(q.items)-1)
}

func (q *queue[T]) remove(slot int) { heap.Remove(q, slot) }

// leading returns, in order, the least items for which due holds.
func (q *queue[T]) leading(due func(T) bool) []T {
	var found []T
	var visit func(slot int)
	visit = func(slot int) {
		if slot < len(q.items) && due(q.items[slot]) {
			found = append(found, q.items[slot])
			visit(2*slot + 1)
			visit(2*slot + 2)
		}
	}
	visit(0)
	slices.SortFunc(found, q.compare)
	return found
}

func (q *queue[T]) place(slot int) {
	if q.moved != nil {
		q.moved(q.items[slot], slot)
	}
}

// The rest is heap.Interface. Items never pass through it, which would box them.

func (q *queue[T]) Len() int           { return len(q.items) }
func (q *queue[T]) Less(i, j int) bool { return q.compare(q.items[i], q.items[j]) < 0 }
func (q *queue[T]) Push(any)           { panic("typed: use add") }

func (q *queue[T]) Swap(i, j int) {
	q.items[i], q.items[j] = q.items[j], q.items[i]
	q.place(i)
	q.place(j)
}

func (q *queue[T]) Pop() any {
	q.items = slices.Delete(q.items, len(q.items)-1, len(q.items))
	return nil
}
