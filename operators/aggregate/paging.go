package aggregate

import "github.com/tidemark/tidemark/batch"

// PageIn is for cells that will be finished again and again, which would otherwise read all their
// items each time. It brings in those that fit the room, and returns about how much memory they take.
func (it *Items) PageIn(states States, cells []int32, room int64, owners Owners, locate Locate) (taken int64, err error) {
	for call, table := range it.each {
		b := states[call].(*bags)
		var chosen []int32
		var unstored []links
		for _, cell := range cells {
			if weight := b.cold.get(cell); weight > 0 && taken+weight <= room {
				chosen, unstored, taken = append(chosen, cell), append(unstored, unstoredOf(&b.cells[cell])), taken+weight
			}
		}
		if len(chosen) == 0 {
			continue
		}
		// With these, the store has every item, so no checkpoint need write the others again.
		table.PutAll(b.lendLists(owners(chosen), unstored))
		if err := it.read(call, locate(chosen))(func(positions []int64, items []batch.Column) error {
			for i, position := range positions {
				positions[i] = int64(chosen[position])
			}
			b.change(positions, items, once)
			return nil
		}); err != nil {
			return 0, err
		}
		for _, cell := range chosen {
			b.cells[cell].stored, b.cold[cell] = b.cells[cell].first, 0
		}
	}
	return taken, nil
}
