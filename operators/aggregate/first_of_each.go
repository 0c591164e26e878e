package aggregate

import (
	"cmp"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
)

func bindFirstOfEach(args []*expression.Program, _ batch.Schema) (Binding, error) {
	if err := checkDepth(args[0]); err != nil {
		return Binding{}, err
	}
	kind := setOf(args[0].Type())
	return Binding{Result: batch.ListOf(args[0].Type()), BreaksTies: true, New: func() Accumulator { return &firstOfEach{set: newBags(kind)} }}, nil
}

// firstOfEach lists each cell's different values in the order of their first rows by position. A cell is stored whole.
type firstOfEach struct {
	set *bags
	// firsts has, for each entry of the set, bytes that sort as its first row does.
	firsts []string
}

func (f *firstOfEach) Grow(cells int) { f.set.Grow(cells) }

func (f *firstOfEach) Reset() {
	f.set.Reset()
	f.firsts = nil
}

func offerFirst[T string | []byte](f *firstOfEach, id int32, order T) {
	if int(id) == len(f.firsts) {
		f.firsts = append(f.firsts, string(order))
	} else if string(order) < f.firsts[id] {
		f.firsts[id] = string(order)
	}
}

func (f *firstOfEach) Add(cells []int32, in *Input, rows []int32) error {
	owners, present := f.set.present(cells, in, rows)
	times := positionsAlone(in)
	var order []byte
	for i, id := range f.set.change(owners, f.set.itemsOf(in, present), once) {
		row := int(present[i])
		order = appendTieBreaker(times.AppendSortable(order[:0], row), in.Rows, row)
		offerFirst(f, id, order)
	}
	return nil
}

func (f *firstOfEach) Combine(cells []int32, from Accumulator, fromCells []int32) {
	other := from.(*firstOfEach)
	changed, ids := f.set.transfer(cells, other.set, fromCells, allOf, 1)
	for i, id := range changed {
		offerFirst(f, id, other.firsts[ids[i]])
	}
}

func (f *firstOfEach) Finish(cells []int32) (batch.Column, error) {
	byValue := f.set.byItem()
	ids, offsets := f.set.sorted(cells, func(i, j int32) int { return cmp.Or(cmp.Compare(f.firsts[i], f.firsts[j]), byValue(i, j)) })
	return listsOf(f.set.items().Columns[0].Take(ids), offsets), nil
}

// Save follows each value with its entry in firsts.
func (f *firstOfEach) Save(cells []int32) []batch.Column {
	order := batch.Column{Type: batch.Bytes}
	return []batch.Column{f.set.encode(cells, allOf, func(text []byte, id int32) []byte {
		order.Truncate(0)
		order.AppendString(f.firsts[id])
		return order.AppendSortable(text, 0)
	})}
}

func (f *firstOfEach) Load(cells []int32, saved []batch.Column, rows []int32) error {
	owners, items := decodeItems(batch.Schema{f.set.item[0], {Type: batch.Bytes}}, cells, &saved[0], rows)
	for i, id := range f.set.change(owners, items[:1], once) {
		offerFirst(f, id, items[1].Text(i))
	}
	return nil
}
