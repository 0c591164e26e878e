package window

import (
	"iter"
	"math/bits"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operators/held"
)

// timer's item is a session.
type timer = held.Entry[int32]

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
	order  held.Queue[struct{}]
	near   held.Queue[int32]
	opened int64
}

type timerSlot struct {
	number int64
	filed  []timer
}

func newTimers(gap int64) timers {
	return timers{shift: bits.Len64(uint64(gap / 256)), slots: map[int64]*timerSlot{}, opened: eventtime.None}
}

func (t *timers) add(added timer) {
	number := added.Time >> t.shift
	if number <= t.opened {
		t.near.Push(added.Time, added.Item)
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
		t.order.Push(number, struct{}{})
	}
	return found
}

// before takes out the timers below a watermark, in order, and yields the
// sessions of those that are current. Timers may be added meanwhile. A slot's
// timers are shown to fetch before they are looked at.
func (t *timers) before(watermark int64, fetch func([]timer), current func(timer) bool) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for {
			for t.near.Due(watermark) {
				if next := t.near.Pop(); current(next) && !yield(next.Item) {
					return
				}
			}
			if t.order.Len() == 0 || t.order.Earliest().Time<<t.shift >= watermark {
				return
			}
			t.opened = t.order.Pop().Time
			slot := t.slots[t.opened]
			fetch(slot.filed)
			for _, filed := range slot.filed {
				if current(filed) {
					t.near.Push(filed.Time, filed.Item)
				}
			}
			delete(t.slots, t.opened)
			t.spare, slot.filed = slot.filed, nil
		}
	}
}

// renumber gives sessions their new numbers, and drops the timers of those that have none.
func (t *timers) renumber(renumbered []int32) {
	for _, slot := range t.slots {
		kept := slot.filed[:0]
		for _, old := range slot.filed {
			if number := renumbered[old.Item]; number != none {
				kept = append(kept, timer{Time: old.Time, Item: number})
			}
		}
		slot.filed = kept
	}
	t.near.Rewrite(func(old int32) (int32, bool) { return renumbered[old], renumbered[old] != none })
}
