package held

import "github.com/tidemark/tidemark/eventtime"

// Entry is a row or a key, and the time that it waits for.
type Entry struct {
	Time int64
	ID   int32
}

// Queue gives out entries earliest first. It is a heap of its own because
// container/heap would allocate for each entry. Its zero value is empty.
type Queue struct {
	heap []Entry
}

const branches = 4

// Len returns the number of entries.
func (q *Queue) Len() int { return len(q.heap) }

// Clear removes every entry, and keeps their memory.
func (q *Queue) Clear() { q.heap = q.heap[:0] }

// IDs lists the ids that wait, in no particular order.
func (q *Queue) IDs() []int32 {
	ids := make([]int32, len(q.heap))
	for i, entry := range q.heap {
		ids[i] = entry.ID
	}
	return ids
}

// Push adds an entry.
func (q *Queue) Push(time int64, id int32) {
	at := len(q.heap)
	q.heap = append(q.heap, Entry{})
	for at > 0 && q.heap[(at-1)/branches].Time > time {
		parent := (at - 1) / branches
		q.heap[at], at = q.heap[parent], parent
	}
	q.heap[at] = Entry{time, id}
}

// Due reports whether any entry's time is before the watermark.
func (q *Queue) Due(watermark int64) bool { return len(q.heap) > 0 && q.heap[0].Time < watermark }

// Pop removes the earliest entry.
func (q *Queue) Pop() Entry {
	earliest, last := q.heap[0], q.heap[len(q.heap)-1]
	heap, at := q.heap[:len(q.heap)-1], 0
	for first := 1; first < len(heap); first = at*branches + 1 {
		least := first
		for child := first + 1; child < min(first+branches, len(heap)); child++ {
			if heap[child].Time < heap[least].Time {
				least = child
			}
		}
		if heap[least].Time >= last.Time {
			break
		}
		heap[at], at = heap[least], least
	}
	q.heap[at] = last
	q.heap = heap
	return earliest
}

// Awaits returns the lowest watermark at which an entry is due, or eventtime.End.
func (q *Queue) Awaits() int64 {
	if len(q.heap) == 0 {
		return eventtime.End
	}
	return eventtime.Add(q.heap[0].Time, 1)
}
