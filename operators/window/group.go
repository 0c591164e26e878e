package window

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operators/aggregate"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/runtime/keys"
)

// groupBytes is about the memory of a group with no cells.
const groupBytes = 1 << 10

// group has a cell for each of its keys, numbered by the key's id. Keys are
// never freed one by one: a group goes as a whole when its time is over.
type group struct {
	keys   *keys.Table
	states aggregate.States
	// home is where the cells are stored. Its table is nil if they derive from others.
	home
	changes
	// A bucket has each cell's next revision, and whether it has given its result on time or late.
	revisions []int64
	fired     []bool
}

// view is some of a group's cells, valid until the group changes.
type view struct {
	*group
	cells []int32
}

// groups makes and merges the groups of one instance.
type groups struct {
	*core
	spare []*group
	ids   []int32
	changeLog
	// grown is about how many bytes have been added since the store was last told.
	grown int
}

func newGroups(c *core) *groups { return &groups{core: c, changeLog: newChangeLog()} }

func (g *groups) take() *group {
	if last := len(g.spare) - 1; last >= 0 {
		reused := g.spare[last]
		g.spare[last], g.spare = nil, g.spare[:last]
		return reused
	}
	g.grown += groupBytes
	return &group{keys: keys.NewTable(g.keySchema()), states: aggregate.NewStates(g.calls)}
}

// recycle keeps a few groups' memory, since the next window is usually like the last.
func (g *groups) recycle(done *group) {
	const mostSpare = 4
	if stillNeeded := g.forget(done); !stillNeeded && len(g.spare) < mostSpare {
		done.reset()
		g.spare = append(g.spare, done)
	}
}

func (g *group) reset() {
	g.keys.Reset()
	g.states.Reset()
	*g = group{keys: g.keys, states: g.states, revisions: g.revisions[:0], fired: g.fired[:0]}
}

// grow gives every key a cell.
func (g *group) grow() {
	count := g.keys.Len()
	if g.states.Grow(count); g.table != nil && g.table.holdsBuckets {
		g.revisions, g.fired = held.Extend(g.revisions, count, 0), held.Extend(g.fired, count, false)
	}
}

func (g *groups) whole(of *group) view { return view{of, g.counting.upTo(of.keys.Len())} }

// insertKeys adds a view's keys to a table. It returns their ids there, as the
// next two methods do, in a list that lasts until the next such call.
func (g *groups) insertKeys(into *keys.Table, from view) []int32 {
	g.ids = into.InsertRows(g.ids, from.keys.Keys(), from.keys.Codes(), from.cells)
	return g.ids
}

func (g *groups) merge(into *group, from view) []int32 {
	cells := g.cellsFor(into, from.keys.Keys(), from.keys.Codes(), from.cells)
	into.states.Combine(cells, from.states, from.cells)
	return cells
}

// cellsFor gives each of rows a cell in a group, which may then be changed.
func (g *groups) cellsFor(into *group, key []batch.Column, codes []keys.Code, rows []int32) []int32 {
	g.list(into)
	g.ids = into.keys.InsertRows(g.ids, key, codes, rows)
	g.willChange(into, g.ids)
	into.grow()
	return g.ids
}

// grew lets the store spill, after which the operator has none of the groups that it had.
func (g *groups) grew() error {
	bytes := g.grown
	g.grown = 0
	return g.store.Grew(bytes)
}
