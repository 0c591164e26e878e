package aggregate

import (
	"fmt"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
)

func bindCountEach(args []*expression.Program, _ batch.Schema) (Binding, error) {
	t := args[0].Type()
	if t.IsNested() {
		return Binding{}, fmt.Errorf("gives a map, whose key cannot be a %s; give it a single value, such as a string", t.Kind())
	}
	kind, result := setOf(t), batch.MapOf(t, batch.Int)
	asMaps := func(values, counts batch.Column, offsets []uint32) (batch.Column, error) { //nolint:unparam // Other summaries can fail.
		return batch.Column{Type: result, Offsets: offsets, Items: &batch.Column{Type: result.Item(), Fields: []batch.Column{values, counts}}}, nil
	}
	return Binding{Result: result, New: func() Accumulator { return &frequencies{set: newBags(kind), summarize: asMaps} }}, nil
}

// frequencies counts how often each cell has had each value. The store's items are sets, and so a cell is stored whole.
type frequencies struct {
	set *bags
	// weighted is set if the last argument says how many times a row counts.
	weighted bool
	// summarize takes each cell's values in order.
	summarize func(values, counts batch.Column, offsets []uint32) (batch.Column, error)
}

func (f *frequencies) Grow(cells int) { f.set.Grow(cells) }
func (f *frequencies) Reset()         { f.set.Reset() }

func (f *frequencies) Add(cells []int32, in *Input, rows []int32) error {
	owners, present := f.set.present(cells, in, rows)
	weights := &in.Args[len(in.Args)-1]
	f.set.change(owners, f.set.itemsOf(in, present), func(i int) int64 {
		switch {
		case !f.weighted:
			return 1
		case weights.IsNull(int(present[i])):
			return 0
		}
		return max(weights.Ints[present[i]], 0)
	})
	return nil
}

func (f *frequencies) Combine(cells []int32, from Accumulator, fromCells []int32) {
	f.set.Combine(cells, from.(*frequencies).set, fromCells)
}

func (f *frequencies) Remove(cells []int32, from Accumulator, fromCells []int32) {
	f.set.Remove(cells, from.(*frequencies).set, fromCells)
}

func (f *frequencies) Finish(cells []int32) (batch.Column, error) {
	ids, offsets := f.set.sorted(cells, f.set.byItem())
	return f.summarize(f.set.items().Columns[0].Take(ids), field(f.set.entries, ids, func(e *entry) int64 { return e.count }), offsets)
}

// Save follows each value with its count.
func (f *frequencies) Save(cells []int32) []batch.Column {
	count := batch.Column{Type: batch.Int, Ints: []int64{0}}
	return []batch.Column{f.set.encode(cells, allOf, func(text []byte, id int32) []byte {
		count.Ints[0] = f.set.entries[id].count
		return count.AppendSortable(text, 0)
	})}
}

func (f *frequencies) Load(cells []int32, saved []batch.Column, rows []int32) error {
	owners, items := decodeItems(batch.Schema{f.set.item[0], {Type: batch.Int}}, cells, &saved[0], rows)
	f.set.change(owners, items[:1], func(i int) int64 { return items[1].Ints[i] })
	return nil
}
