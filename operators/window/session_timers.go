package window

import (
	"iter"
	"math/bits"

	"github.com/tidemark/tidemark/eventtime"
)

type timer struct {
	at      int64
	session int32
}

// timers files timers, unsorted, under short slots of time, and orders only those
// of the slot that the watermark has reached. Most are out of date by then.
type timers struct {
	// A slot is the times that have the same bits above shift.
	shift int
	slots map[int64]*timerSlot
	// recent spares most timers the map. It is indexed by a slot's low bits.
	recent [512]*timerSlot
	// spare is the memory of the last slot to be opened.
	spare []timer
	// order holds the slots' numbers, and near the timers of slots up to opened.
	order, near timerHeap
	opened      int64
}

type timerSlot struct {
	number int64
	filed  []timer
}

func newTimers(gap int64) timers {
	return timers{shift: bits.Len64(uint64(gap / 256)), slots: map[int64]*timerSlot{}, opened: eventtime.None}
}

func (t *timers) add(added timer) {
	number := added.at >> t.shift
	if number <= t.opened {
		t.near.push(added)
		return
	}
	recent := &t.recent[uint64(number)%uint64(len(t.recent))]
	if *recent == nil || (*recent).number != number {
		*recent = t.slot(number)
	}
	(*recent).filed = append((*recent).filed, added)
}

func (t *timers) slot(number int64) *timerSlot {
	found := t.slots[number]
	if found == nil {
		found, t.spare = &timerSlot{number, t.spare[:0]}, nil
		t.slots[number] = found
		t.order.push(timer{at: number})
	}
	return found
}

// before takes out the timers below a watermark, in order, and yields the
// sessions of those that are current. Timers may be added meanwhile. A slot's
// timers are shown to fetch before they are looked at.
func (t *timers) before(watermark int64, fetch func([]timer), current func(timer) bool) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for {
			for len(t.near) > 0 && t.near[0].at < watermark {
				if next := t.near.pop(); current(next) && !yield(next.session) {
					return
				}
			}
			if len(t.order) == 0 || t.order[0].at<<t.shift >= watermark {
				return
			}
			t.opened = t.order.pop().at
			slot := t.slots[t.opened]
			fetch(slot.filed)
			for _, filed := range slot.filed {
				if current(filed) {
					t.near.push(filed)
				}
			}
			delete(t.slots, t.opened)
			t.spare, slot.filed = slot.filed, nil
		}
	}
}

// renumber gives sessions their new numbers, and drops the timers of those that have none.
func (t *timers) renumber(renumbered []int32) {
	rewrite := func(list []timer) []timer {
		kept := list[:0]
		for _, old := range list {
			if number := renumbered[old.session]; number != none {
				kept = append(kept, timer{old.at, number})
			}
		}
		return kept
	}
	for _, slot := range t.slots {
		slot.filed = rewrite(slot.filed)
	}
	near := rewrite(t.near)
	t.near = nil
	for _, kept := range near {
		t.near.push(kept)
	}
}

// timerHeap is a binary min-heap. container/heap would allocate for every timer.
type timerHeap []timer

func (h *timerHeap) push(added timer) {
	*h = append(*h, added)
	heap, at := *h, len(*h)-1
	for ; at > 0 && heap[(at-1)/2].at > added.at; at = (at - 1) / 2 {
		heap[at] = heap[(at-1)/2]
	}
	heap[at] = added
}

func (h *timerHeap) pop() timer {
	heap, size := *h, len(*h)-1
	least, moved, at := heap[0], heap[size], 0
	for child := 1; child < size; child = 2*at + 1 {
		if child+1 < size && heap[child+1].at < heap[child].at {
			child++
		}
		if heap[child].at >= moved.at {
			break
		}
		heap[at], at = heap[child], child
	}
	heap[at] = moved
	*h = heap[:size]
	return least
}
