package aggregate

import (
	"errors"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/runtime/keys"
	"github.com/tidemark/tidemark/runtime/state"
)

// Source says where in Items some cells' items are.
type Source struct {
	state.Query
	// Of has the position among the cells that each range is for. If it is nil, each cell has one range.
	Of []int32
	// Keep, unless nil, picks among the rows that are found.
	Keep func(rows *batch.Batch, row int) bool
}

// Locate is asked only about cells that have items that are not in memory.
type Locate func(cells []int32) Source

func (it *Items) room() int64 { return max(int64(it.store.WorkBytes()), 2*mostInline) }

// Fitting returns how many of the cells, and at least one, should be finished together.
func (it *Items) Fitting(states States, cells []int32) int {
	fitting := len(cells)
	for i := range it.each {
		b, room := states[i].(*bags), it.room()
		for count := 0; count < fitting && (b.lists() || len(b.cold) > 0); count++ {
			if room -= b.work(cells[count]); room < 0 {
				fitting = max(count, 1)
			}
		}
	}
	return fitting
}

// work is about the memory that it takes to finish a cell in one piece.
func (b *bags) work(cell int32) int64 {
	if cold := b.cold.get(cell); cold > 0 || b.lists() {
		return cold + b.cells[cell].weight
	}
	return 0
}

// HasCold reports whether a cell has items that are not in memory.
func (it *Items) HasCold(states States, cell int32) bool {
	for i := range it.each {
		if states[i].(*bags).cold.get(cell) > 0 {
			return true
		}
	}
	return false
}

// Finish is Accumulator.Finish for one call, with the items in the store, and null for a cell that lacks the call.
func (it *Items) Finish(states States, call int, cells []int32, locate Locate) (batch.Column, error) {
	b, _ := states[call].(*bags)
	if !states.MayLack() && (b == nil || len(b.cold) == 0) {
		return states[call].Finish(cells)
	}
	var resident, cold []int32
	sources := make([]*batch.Column, len(cells))
	var fromResident, fromCold batch.Column
	for i, cell := range cells {
		switch {
		case it.Lacks(states, call, cell):
		case b != nil && b.cold.get(cell) > 0:
			cold, sources[i] = append(cold, cell), &fromCold
		default:
			resident, sources[i] = append(resident, cell), &fromResident
		}
	}
	finished := resident
	fromResident, err := states[call].Finish(resident)
	if err == nil && len(cold) > 0 {
		finished = cold
		fromCold, err = it.finishCold(b, call, cold, locate(cold))
	}
	if failed, ok := errors.AsType[*CellError](err); ok {
		failed.Index = slices.Index(cells, finished[failed.Index])
	}
	if err != nil {
		return batch.Column{}, err
	}
	results := batch.Column{Type: it.calls[call].Result}
	var residentRow, coldRow int
	for _, source := range sources {
		switch source {
		case nil:
			results.AppendNull()
		case &fromCold:
			results.AppendFrom(source, coldRow)
			coldRow++
		default:
			results.AppendFrom(source, residentRow)
			residentRow++
		}
	}
	return results, nil
}

// coldItems visits the items of a source, each with its cell's position.
type coldItems func(use func(positions []int64, items []batch.Column) error) error

func (it *Items) read(call int, source Source) coldItems {
	return func(use func([]int64, []batch.Column) error) error {
		return it.tables[call].Read(source.Query).Each(func(found *state.Found) error {
			positions, kept := make([]int64, 0, found.Len), make([]int32, 0, found.Len)
			for row, position := range found.Range {
				if source.Of != nil {
					position = source.Of[position]
				}
				if source.Keep == nil || source.Keep(found.Batch, row) {
					positions, kept = append(positions, int64(position)), append(kept, int32(row))
				}
			}
			return use(positions, take(found.Columns[it.ownerWidth:], kept))
		})
	}
}

func (it *Items) finishCold(b *bags, call int, cells []int32, source Source) (batch.Column, error) {
	read := it.read(call, source)
	var work int64
	for _, cell := range cells {
		work += b.work(cell)
	}
	switch {
	case !b.lists() && source.Of == nil && len(source.Equal) == it.ownerWidth:
		return b.countWith(cells, read)
	case work > it.room():
		return b.finishBySorting(cells, read, it.scratch[call])
	}
	whole, positions := newBags(b.bagKind), upTo(len(cells))
	whole.Grow(len(cells))
	whole.transfer(positions, b, cells, allOf, 1)
	if err := read(func(positions []int64, items []batch.Column) error {
		whole.change(positions, items, once)
		return nil
	}); err != nil {
		return batch.Column{}, err
	}
	return whole.Finish(positions)
}

// countWith takes items that have no repeats among themselves.
func (b *bags) countWith(cells []int32, read coldItems) (batch.Column, error) {
	counts, _ := b.Finish(cells)
	return counts, read(func(positions []int64, items []batch.Column) error {
		owners := make([]int64, len(positions))
		for i, position := range positions {
			owners[i] = int64(cells[position])
		}
		key, codes := entryKey(owners, items)
		for i, id := range b.table.Lookup(nil, key, codes) {
			if id == keys.Absent || b.entries[id].count == 0 {
				counts.Ints[positions[i]]++
			}
		}
		return nil
	})
}

// finishBySorting has the store put all the items in order and drop the repeats.
func (b *bags) finishBySorting(cells []int32, read coldItems, scratch *state.Table) (batch.Column, error) {
	defer scratch.Clear()
	positions, lists := batch.Column{Type: batch.Int}, make([]links, len(cells))
	for i, cell := range cells {
		positions.AppendInt(int64(i))
		lists[i] = allOf(&b.cells[cell])
	}
	scratch.PutAll(itemRows([]batch.Column{positions}, lists, b.entries, b.items().Columns, func(id int32) bool { return b.entries[id].count > 0 }))
	err := read(func(positions []int64, items []batch.Column) error {
		return scratch.Put(&batch.Batch{Len: len(positions), Columns: slices.Concat([]batch.Column{{Type: batch.Int, Ints: positions}}, items)})
	})
	if err == nil {
		err = scratch.Expose()
	}
	if err != nil {
		return batch.Column{}, err
	}
	counts, listed := make([]int64, len(cells)), batch.New(b.item.Pick(b.listed)).Columns
	err = scratch.Scan().Each(func(found *state.Found) error {
		for row, position := range found.Columns[0].Ints {
			counts[position]++
			for i, column := range b.listed {
				listed[i].AppendFrom(&found.Columns[1+column], row)
			}
		}
		return nil
	})
	if !b.lists() || err != nil {
		return batch.Column{Type: batch.Int, Ints: counts}, err
	}
	offsets := make([]uint32, len(cells)+1)
	for i, count := range counts {
		offsets[i+1] = offsets[i] + uint32(count)
	}
	return b.summarize(listed, offsets)
}
