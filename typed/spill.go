package typed

import (
	"github.com/tidemark/tidemark/operators/held"
)

// pressure is an instance's dealings with the budget.
type pressure struct {
	// grown is about how much has been added since the store was told, which it is at stepBytes.
	grown, stepBytes int
	spills           int
	spilling         bool
	// absent lists the entries that may only say that the store has nothing for them.
	absent []*entry
	// last is the entry of the last handler, and heaviest has the keys with the most state, of those that StateBytes has come across.
	last     *entry
	heaviest []string
}

// makeRoom tells the store what has been added, once that is worth it. The store may spill, so no cell lasts past it.
func (in *instance) makeRoom() error {
	if in.grown < in.stepBytes {
		return nil
	}
	return in.reportGrowth()
}

func (in *instance) reportGrowth() error {
	grown := in.grown
	if in.grown = 0; !in.hasKeys {
		return nil
	}
	return in.store.Grew(grown)
}

// makeRoom is that within a handler. It would be no use after an item that the handler may still change.
func (s *keyedState) makeRoom(c *Context) {
	if s.in.grown >= s.in.stepBytes && !s.mutable {
		s.in.noteHeavy(c.current.key)
		c.must(s.in.reportGrowth())
	}
}

// Spill may come in the middle of a handler. Its key's entry then stays, with the items that are pinned.
func (in keyedInstance) Spill() error {
	for _, s := range in.states {
		s.sendDeleted()
	}
	in.spilling, in.barrier = true, in.turn
	in.saveOwed(func() bool { return in.failure == nil })
	in.spilling, in.saved, in.barrier = false, in.turn-1, in.turn-1
	in.spills++
	for _, waiting := range in.waiting {
		waiting.Spill()
	}
	in.eventAlarms.drop()
	in.wallAlarms.drop()
	for _, s := range in.states {
		s.whole, s.sweeps = false, held.Queue[sweep]{}
	}
	old := in.entries
	in.entries, in.absent = map[string]*entry{}, nil
	for key, e := range old {
		if in.shed(e); !e.empty() || e == in.current.current {
			in.entries[key] = e
		}
	}
	in.last, in.current.emptied = nil, true
	return in.failure
}

func (in *instance) shed(e *entry) {
	for i, s := range in.states {
		if c := e.cells[i]; c == nil || !c.shed(s, e) {
			e.cells[i] = nil
		} else {
			c.paging().swept = false
			s.sweepBy(e, c, s.clock)
		}
	}
}
