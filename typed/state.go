package typed

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/operators/format1"
	"github.com/tidemark/tidemark/runtime/state"
)

// The kinds of state. With the clock that they go by, they are a stored format.
const (
	valueKind = "value"
	listKind  = "list"
	mapKind   = "map"
	timerKind = "timer"
)

// keyedState is one declared Value, List, Map or Timer. It has a table in the store, with a
// row for each item of each key, and in memory a cell for each key that is in use.
type keyedState struct {
	_          memory.Uncounted
	name, kind string
	position   int
	newCell    func() cell
	// migrate takes a key's state from format 1.
	migrate func(e *entry, saved format1.KeyedState) error
	// timer is set for a Timer's.
	timer *Timer
	// mutable is set if a handler can change an item in place, through a pointer, slice or map in it.
	mutable bool
	expiry

	in    *instance
	table *state.Table
	// whole is set while memory has all that the table has.
	whole bool
	// changed and deleted are rows on their way to the table.
	changed, deleted *batch.Batch
	// ahead is how many keys are paged in at a time.
	ahead int
	scale
}

// cell is what memory has of one state for one key: all that has changed since the last spill, and perhaps more.
type cell interface {
	paging() *paged
	// adopt takes a row of the table, unless the cell knows better.
	adopt(s *keyedState, e *entry, row storedRow) error
	// adopted follows the last of the key's rows.
	adopted(s *keyedState)
	// save writes the items that are owed. It stops if proceed, which may let handlers run, says so.
	save(s *keyedState, e *entry, proceed func() bool)
	// shed lets go of all that a spill can, and reports whether anything is left.
	shed(s *keyedState, e *entry) (left bool)
	empty() bool
}

// paged is how a cell stands to the rows of its key that have spilled.
type paged struct {
	// complete is set if it has all of them, and large if they were too many to come in with other keys'.
	complete, large bool
	// shadows is set if there may be some, which would come back if the cell were dropped.
	shadows bool
	// swept is set while it is in its state's queue of sweeps.
	swept bool
	// misses counts the reads of a large one.
	misses int32
}

func (p *paged) paging() *paged { return p }

func (b *Builder) addState(s *keyedState) *keyedState {
	if slices.ContainsFunc(b.states, func(other *keyedState) bool { return other.name == s.name && (other.timer == nil) == (s.timer == nil) }) {
		b.fail(bug("%q is declared twice", s.name))
	}
	s.position, s.clock, b.states = len(b.states), eventtime.None, append(b.states, s)
	return s
}

// cold reports whether the table may have rows that memory does not know of.
func (s *keyedState) cold() bool { return !s.whole && s.table.Spilled() }

// cellOf returns a key's cell, which it may have to make. It reads nothing.
func (s *keyedState) cellOf(e *entry) cell {
	if e.cells[s.position] == nil {
		made, cold := s.newCell(), s.cold()
		*made.paging() = paged{complete: !cold, shadows: cold}
		e.cells[s.position] = made
		s.in.grown += itemBytes
	}
	return e.cells[s.position]
}

// read returns the current key's cell, which is complete unless it is large, or nil if the key has no items.
func (s *keyedState) read(c *Context) cell {
	e := c.entry()
	if s.cold() && s.unread(e) {
		c.must(s.pageIn(c))
	}
	return e.cells[s.position]
}

func (s *keyedState) unread(e *entry) bool {
	found := e.cells[s.position]
	return found == nil || !found.paging().complete && !found.paging().large
}
