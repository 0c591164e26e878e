package aggregate

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/runtime/keys"
)

func bindDistinct(args []*expression.Program, _ batch.Schema) (Binding, error) {
	item := batch.Schema{{Type: args[0].Type()}}
	return Binding{Result: batch.Int, New: func() Accumulator {
		return newBags(item, func(in *Input, rows []int32) []batch.Column {
			return []batch.Column{in.Args[0].Take(rows)}
		}, (*bags).countDistinct)
	}}, nil
}

// bags keeps a multiset of items for each cell, all in one hash table whose
// entries are a cell and an item.
type bags struct {
	flat[bag]
	table   *keys.Table
	entries []entry
	// itemsOf returns an item for each of rows, none of which has a null argument.
	itemsOf func(in *Input, rows []int32) []batch.Column
	finish  func(b *bags, cells []int32) batch.Column
}

// The entries of a bag form a list. Links are entry numbers plus one.
type bag struct{ first, distinct int32 }

type entry struct {
	count int64
	next  int32
}

func newBags(item batch.Schema, itemsOf func(*Input, []int32) []batch.Column, finish func(*bags, []int32) batch.Column) *bags {
	return &bags{table: keys.NewTable(slices.Concat(batch.Schema{{Type: batch.Int}}, item)), itemsOf: itemsOf, finish: finish}
}

func (b *bags) Reset() {
	b.flat.Reset()
	b.table.Reset()
	b.entries = b.entries[:0]
}

func (b *bags) items() *batch.Batch { return &batch.Batch{Columns: b.table.Keys()[1:]} }

func (b *bags) Add(cells []int32, in *Input, rows []int32) error {
	owners, present := make([]int64, 0, len(rows)), make([]int32, 0, len(rows))
	for i, row := range rows {
		if !in.Args[0].IsNull(int(row)) {
			owners, present = append(owners, int64(cells[i])), append(present, row)
		}
	}
	b.change(owners, b.itemsOf(in, present), func(int) int64 { return 1 })
	return nil
}

// change adds to the number of times that each owner's bag holds an item.
func (b *bags) change(owners []int64, items []batch.Column, by func(item int) int64) {
	key := slices.Concat([]batch.Column{{Type: batch.Int, Ints: owners}}, items)
	for i, id := range b.table.Insert(nil, key, keys.Encode(nil, key, len(owners))) {
		owner := &b.cells[owners[i]]
		if int(id) == len(b.entries) {
			b.entries = append(b.entries, entry{next: owner.first})
			owner.first = id + 1
		}
		count := &b.entries[id].count
		if *count == 0 {
			owner.distinct++
		}
		if *count += by(i); *count == 0 {
			owner.distinct--
		}
	}
}

func (b *bags) appendEntries(ids []int32, cell int32) []int32 {
	for link := b.cells[cell].first; link != 0; link = b.entries[link-1].next {
		if b.entries[link-1].count > 0 {
			ids = append(ids, link-1)
		}
	}
	return ids
}

func (b *bags) Combine(cells []int32, from Accumulator, fromCells []int32) {
	b.transfer(cells, from.(*bags), fromCells, 1)
}

func (b *bags) Remove(cells []int32, from Accumulator, fromCells []int32) {
	b.transfer(cells, from.(*bags), fromCells, -1)
}

func (b *bags) transfer(cells []int32, from *bags, fromCells []int32, sign int64) {
	var owners []int64
	var ids []int32
	for i, cell := range fromCells {
		for ids = from.appendEntries(ids, cell); len(owners) < len(ids); {
			owners = append(owners, int64(cells[i]))
		}
	}
	b.change(owners, from.items().Take(ids).Columns, func(i int) int64 { return sign * from.entries[ids[i]].count })
}

func (b *bags) Finish(cells []int32) (batch.Column, error) { return b.finish(b, cells), nil }

func (b *bags) countDistinct(cells []int32) batch.Column {
	return field(b.cells, cells, func(owner *bag) int64 { return int64(owner.distinct) })
}

// Save gives a list for each of the items' columns, and then a list of their counts.
func (b *bags) Save(cells []int32) []batch.Column {
	var ids []int32
	offsets := make([]uint32, len(cells)+1)
	for i, cell := range cells {
		ids = b.appendEntries(ids, cell)
		offsets[i+1] = uint32(len(ids))
	}
	columns := b.items().Take(ids).Columns
	columns = append(columns, field(b.entries, ids, func(e *entry) int64 { return e.count }))
	for i, items := range columns {
		columns[i] = batch.Column{Type: batch.ListOf(items.Type), Offsets: offsets, Items: &items}
	}
	return columns
}

func (b *bags) Load(cells []int32, saved []batch.Column, rows []int32) error {
	var owners []int64
	items := make([]batch.Column, len(saved))
	for i, row := range rows {
		for column := range saved {
			list := saved[column].List(int(row))
			items[column].Type = list.Type
			for item := range list.Len() {
				items[column].AppendFrom(&list, item)
			}
		}
		for len(owners) < items[0].Len() {
			owners = append(owners, int64(cells[i]))
		}
	}
	if slices.ContainsFunc(items, func(column batch.Column) bool { return column.Len() != len(owners) }) {
		return errSavedState
	}
	counts := items[len(items)-1].Ints
	b.change(owners, items[:len(items)-1], func(i int) int64 { return counts[i] })
	return nil
}
