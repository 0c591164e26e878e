package window

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/treap"
	"github.com/tidemark/tidemark/operators/aggregate"
	"github.com/tidemark/tidemark/runtime/keys"
)

// resident is all that a spill lets go of. A session's number is also its cell in states.
// Numbers are not reused: compact renumbers the living once enough have died.
type resident struct {
	forest
	keys   *keys.Table
	states aggregate.States
	timers timers
	// histories has an entry for each session if there are revisions.
	histories []history
	// shelves has one if an aggregate keeps items.
	shelves []shelf
	// saved has the pieces that sessions were saved as, and clean those sessions that are still as saved. Both may stop short.
	saved []piece
	clean bitmap
	// taken has the ids of the pieces that have been paged in, which reads give until the next spill.
	taken map[int64]struct{}
	// reach spares keys a read. With revisions, each key's pieces that end at or after
	// it have been taken, and otherwise those that start at or before it. It may stop short.
	reach []int64
	// due lists the sessions that are being fired.
	due []int32
}

func (s *spec) newResident() resident {
	return resident{
		forest: forest{Forest: treap.New[int64]()}, keys: keys.NewTable(s.keySchema()),
		states: aggregate.NewStates(s.calls), timers: newTimers(s.gap), taken: map[int64]struct{}{},
	}
}

func (r *resident) insertKeys(ids []int32, key []batch.Column, codes []keys.Code) []int32 {
	ids = r.keys.Insert(ids, key, codes)
	r.Grow(r.keys.Len())
	return ids
}

// mostlyDead is when to compact. Waiting for it keeps the cost for each session constant.
func (r *resident) mostlyDead() bool {
	const slack = 64
	return max(len(r.Nodes), r.keys.Len()) > 2*r.Len()+slack
}

// compact frees dead sessions and keys.
func (r *resident) compact(of *spec) {
	keptSessions, keptKeys, renumbered := r.Compact()
	r.keys.Compact(keptKeys)
	r.timers.renumber(renumbered)
	states, cells := aggregate.NewStates(of.calls), make([]int32, len(keptSessions))
	for i := range cells {
		cells[i] = int32(i + 1)
	}
	states.Grow(len(r.Nodes))
	states.Move(cells, r.states, keptSessions)
	r.states, r.reach, r.shelves = states, keep(nil, r.reach, keptKeys), keep([]shelf{{}}, r.shelves, keptSessions)
	r.histories, r.saved = keep([]history{{}}, r.histories, keptSessions), keep([]piece{{}}, r.saved, keptSessions)
	var clean bitmap
	for i, old := range keptSessions[:len(r.saved)-1] {
		if r.clean.has(old) {
			clean.add(cells[i])
		}
	}
	r.clean = clean
}

// keep appends the items at some rising positions, as far as there are any.
func keep[T any](kept, items []T, positions []int32) []T {
	for _, position := range positions {
		if int(position) >= len(items) {
			break
		}
		kept = append(kept, items[position])
	}
	return kept
}
