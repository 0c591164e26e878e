package window

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operators/aggregate"
	"github.com/tidemark/tidemark/runtime/keys"
)

// group has a cell for each of its keys, numbered by the key's id. Keys are
// never freed one by one: a group goes as a whole when its time is over.
type group struct {
	keys   *keys.Table
	states aggregate.States
	// saving is set while a snapshot has yet to copy some of the cells.
	saving *savingGroup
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
	snapshot
	// unsaved lists the groups that the snapshot has yet to finish.
	unsaved []*group
}

func (g *groups) take() *group {
	if last := len(g.spare) - 1; last >= 0 {
		reused := g.spare[last]
		g.spare[last], g.spare = nil, g.spare[:last]
		return reused
	}
	return &group{keys: keys.NewTable(g.keySchema()), states: aggregate.NewStates(g.calls)}
}

// recycle keeps a few groups' memory, since the next window is usually like the last.
func (g *groups) recycle(done *group) {
	const mostSpare = 4
	for done.saving != nil {
		g.saveNext(done)
	}
	if len(g.spare) < mostSpare {
		done.keys.Reset()
		done.states.Reset()
		g.spare = append(g.spare, done)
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
	cells := g.insertKeys(into.keys, from)
	g.saveCells(into, cells)
	into.states.Grow(into.keys.Len())
	into.states.Combine(cells, from.states, from.cells)
	return cells
}

// cellsFor gives each of rows a cell in a group, which may then be changed.
func (g *groups) cellsFor(into *group, key []batch.Column, codes []keys.Code, rows []int32) []int32 {
	g.ids = into.keys.InsertRows(g.ids, key, codes, rows)
	g.saveCells(into, g.ids)
	into.states.Grow(into.keys.Len())
	return g.ids
}
