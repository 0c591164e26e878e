package aggregate

import (
	"math"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/runtime/keys"
)

func bindDistinct(args []*expression.Program, _ batch.Schema) (Binding, error) {
	kind := setOf(args[0].Type())
	return Binding{Result: batch.Int, New: func() Accumulator { return newBags(kind) }}, nil
}

// setOf is the kind whose items are the first argument's values.
func setOf(value batch.Type) *bagKind {
	return &bagKind{item: batch.Schema{{Type: value}}, itemsOf: func(in *Input, rows []int32) []batch.Column { return take(in.Args[:1], rows) }}
}

// bagKind is an aggregate whose state is a set of items.
type bagKind struct {
	item batch.Schema
	// itemsOf returns an item for each of rows, whose first argument is not null unless it keepsNulls.
	itemsOf    func(in *Input, rows []int32) []batch.Column
	keepsNulls bool
	// summarize gives the results from the listed columns of the cells' items, which are in order. Without it, a result is their number.
	summarize func(listed []batch.Column, offsets []uint32) (batch.Column, error)
	listed    []int
}

func (k *bagKind) lists() bool { return k.summarize != nil }

// bags keeps a set of items for each cell, all in one hash table whose entries are a cell
// and an item. It counts how often each was added, so that a pane can be removed again.
type bags struct {
	flat[bag]
	*bagKind
	table   *keys.Table
	entries []entry
	// cold is the weight of each cell's items that are only in the store.
	cold sparse[int64]
	// lent is set once the store has been given the table's and the entries' memory to read.
	lent bool
}

// The entries of a bag form a list, newest first. Links are entry numbers plus one.
type bag struct {
	// Those from stored on have been put into the store.
	first, stored, distinct int32
	// weight is about how much memory its items take.
	weight int64
}

type entry struct {
	count int64
	next  int32
}

func newBags(kind *bagKind) *bags {
	return &bags{bagKind: kind, table: keys.NewTable(slices.Concat(batch.Schema{{Type: batch.Int}}, kind.item))}
}

func (b *bags) Reset() {
	if b.lent {
		*b = *newBags(b.bagKind)
	}
	b.flat.Reset()
	b.table.Reset()
	b.entries, b.cold = b.entries[:0], nil
}

func (b *bags) items() *batch.Batch { return &batch.Batch{Columns: b.table.Keys()[1:]} }

func (b *bags) Add(cells []int32, in *Input, rows []int32) error {
	owners, present := b.present(cells, in, rows)
	b.change(owners, b.itemsOf(in, present), once)
	return nil
}

// present returns those of the pairs that give an item.
func (k *bagKind) present(cells []int32, in *Input, rows []int32) (owners []int64, present []int32) {
	owners, present = make([]int64, 0, len(rows)), make([]int32, 0, len(rows))
	for i, row := range rows {
		if k.keepsNulls || !in.Args[0].IsNull(int(row)) {
			owners, present = append(owners, int64(cells[i])), append(present, row)
		}
	}
	return owners, present
}

func once(int) int64 { return 1 }

func entryKey(owners []int64, items []batch.Column) ([]batch.Column, []keys.Code) {
	key := slices.Concat([]batch.Column{{Type: batch.Int, Ints: owners}}, items)
	return key, keys.Encode(nil, key, len(owners))
}

// change adds to the number of times that each owner's bag holds an item, and returns their entries. That number stops at the largest int.
func (b *bags) change(owners []int64, items []batch.Column, by func(item int) int64) []int32 {
	key, codes := entryKey(owners, items)
	ids := b.table.Insert(nil, key, codes)
	for i, id := range ids {
		owner := &b.cells[owners[i]]
		if int(id) == len(b.entries) {
			b.entries = append(b.entries, entry{next: owner.first})
			owner.first, owner.weight = id+1, owner.weight+weigh(items, i)
		}
		count := &b.entries[id].count
		if *count == 0 {
			owner.distinct++
		}
		if *count += min(by(i), math.MaxInt64-max(*count, 0)); *count == 0 {
			owner.distinct--
		}
	}
	return ids
}

func weigh(items []batch.Column, row int) int64 {
	const entryBytes = 56
	bytes := entryBytes + 8*len(items)
	for i := range items {
		if column := &items[i]; column.Type.Layout() == batch.InBytes {
			bytes += len(column.Text(row))
		} else if column.Type.IsNested() {
			value := column.Slice(row, row+1)
			bytes += value.Size()
		}
	}
	return int64(bytes)
}

// links is the entries of a bag from one link up to another.
type links struct{ from, until int32 }

func allOf(b *bag) links      { return links{b.first, 0} }
func storedOf(b *bag) links   { return links{b.stored, 0} }
func unstoredOf(b *bag) links { return links{b.first, b.stored} }

func (b *bags) appendEntries(ids []int32, some links) []int32 {
	for link := some.from; link != some.until; link = b.entries[link-1].next {
		if b.entries[link-1].count > 0 {
			ids = append(ids, link-1)
		}
	}
	return ids
}

func (b *bags) Combine(cells []int32, from Accumulator, fromCells []int32) {
	b.transfer(cells, from.(*bags), fromCells, allOf, 1)
	b.addCold(cells, from.(*bags).cold, fromCells, 1)
}

func (b *bags) Remove(cells []int32, from Accumulator, fromCells []int32) {
	b.transfer(cells, from.(*bags), fromCells, allOf, -1)
	b.addCold(cells, from.(*bags).cold, fromCells, -1)
}

// move is Combine into empty cells, whose items then count as stored if they did before.
func (b *bags) move(cells []int32, from *bags, fromCells []int32) {
	b.transfer(cells, from, fromCells, storedOf, 1)
	for _, cell := range cells {
		b.cells[cell].stored = b.cells[cell].first
	}
	b.transfer(cells, from, fromCells, unstoredOf, 1)
	b.addCold(cells, from.cold, fromCells, 1)
}

func (b *bags) addCold(cells []int32, weights sparse[int64], rows []int32, sign int64) {
	for i := 0; len(weights) > 0 && i < len(rows); i++ {
		if weight := weights.get(rows[i]); weight != 0 {
			*b.cold.at(cells[i]) += sign * weight
		}
	}
}

// transfer returns the entries that it has changed, and those that they were changed by.
func (b *bags) transfer(cells []int32, from *bags, fromCells []int32, which func(*bag) links, sign int64) (changed, ids []int32) {
	var owners []int64
	for i, cell := range fromCells {
		for ids = from.appendEntries(ids, which(&from.cells[cell])); len(owners) < len(ids); {
			owners = append(owners, int64(cells[i]))
		}
	}
	return b.change(owners, from.items().Take(ids).Columns, func(i int) int64 { return sign * from.entries[ids[i]].count }), ids
}

// Finish leaves out the items that are only in the store.
func (b *bags) Finish(cells []int32) (batch.Column, error) {
	if b.lists() {
		ids, offsets := b.sorted(cells, b.byItem())
		return b.summarize(take(b.items().Pick(b.listed), ids), offsets)
	}
	return field(b.cells, cells, func(owner *bag) int64 { return int64(owner.distinct) }), nil
}

func (b *bags) byItem() func(i, j int32) int {
	items := b.items().Columns
	return func(i, j int32) int { return batch.CompareRows(items, int(i), items, int(j)) }
}

// sorted lists the entries of one cell after another. The offsets are those of a column of lists.
func (b *bags) sorted(cells []int32, compare func(i, j int32) int) (ids []int32, offsets []uint32) {
	offsets = make([]uint32, len(cells)+1)
	for i, cell := range cells {
		ids = b.appendEntries(ids, allOf(&b.cells[cell]))
		slices.SortFunc(ids[offsets[i]:], compare)
		offsets[i+1] = uint32(len(ids))
	}
	return ids, offsets
}
