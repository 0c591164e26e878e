package state

import "slices"

// SpilledRows is at least the number of rows that reads see.
func (t *Table) SpilledRows() int64 {
	rows, deletions := rowsIn(t.cold())
	return rows - deletions
}

// ShareBefore estimates how much of what reads see has an Expiry below a time, from 0 to 1.
func (t *Table) ShareBefore(time int64) float64 {
	cold := t.cold()
	gone := t.expiredIn(cold, t.floor)
	return float64(t.expiredIn(cold, max(time, t.floor))-gone) / float64(max(sizeOf(cold)-gone, 1))
}

// DropSpilled removes the rows that reads see, and keeps those that have been put since. It
// spares a table that is written anew a deletion for each row. Nothing may read before the next spill.
func (t *Table) DropSpilled() {
	t.store.enqueue(t, func() {
		t.install(slices.DeleteFunc(slices.Clone(t.runs), func(r run) bool { return r.cold }))
	})
}
