package keys

import (
	"math/bits"
	"slices"

	"github.com/tidemark/tidemark/batch"
)

// Absent is the id that Lookup gives a key that is not in the table.
const Absent int32 = -1

const fewestSlots = 8

// Table numbers distinct keys 0, 1, 2... in the order that they are inserted, so
// that their state can live in flat arrays. Keys are the same if batch.Compare
// finds them equal, so a null is a key like any other.
//
// Methods that take hashes want those of Hash, one for each row of key. Those
// that take ids reuse its memory for their result.
type Table struct {
	// A slot holds the low half of a hash above an id plus one, or is zero.
	slots []uint64
	keys  []batch.Column
	count int
}

// NewTable returns an empty table for keys of these types. With none, all rows share one key.
func NewTable(key batch.Schema) *Table {
	return &Table{slots: make([]uint64, fewestSlots), keys: batch.New(key).Columns}
}

// Len returns the number of keys.
func (t *Table) Len() int { return t.count }

// Keys returns the keys, each in the row of its id. They belong to the table,
// and are valid until it changes.
func (t *Table) Keys() []batch.Column { return t.keys }

// Insert returns the id of every row's key, adding the keys that are new.
func (t *Table) Insert(ids []int32, key []batch.Column, hashes []uint64) []int32 {
	return t.resolve(resize(ids, len(hashes)), key, hashes, nil, true)
}

// InsertRows is Insert for some of the rows: the result has one id for each of rows.
func (t *Table) InsertRows(ids []int32, key []batch.Column, hashes []uint64, rows []int32) []int32 {
	return t.resolve(resize(ids, len(rows)), key, hashes, rows, true)
}

// Lookup returns the id of every row's key, or Absent.
func (t *Table) Lookup(ids []int32, key []batch.Column, hashes []uint64) []int32 {
	return t.resolve(resize(ids, len(hashes)), key, hashes, nil, false)
}

// Compact frees all keys but those in keep, and gives keep[i] the id i. It takes
// time in proportion to the table, so call it once a good share of it is dead.
func (t *Table) Compact(keep []int32) {
	renumbered := make([]uint32, t.count)
	for id, old := range keep {
		renumbered[old] = uint32(id) + 1
	}
	old := t.slots
	t.slots, t.count = make([]uint64, slotsFor(len(keep))), len(keep)
	for _, slot := range old {
		if slot != 0 && renumbered[idIn(slot)] != 0 {
			t.place(slot>>32<<32 | uint64(renumbered[idIn(slot)]))
		}
	}
	for i := range t.keys {
		t.keys[i] = t.keys[i].Take(keep)
	}
}

// Reset empties the table. It keeps its memory, unless little of that was in use.
func (t *Table) Reset() {
	if len(t.slots) > 8*slotsFor(t.count) {
		t.Compact(nil)
		return
	}
	clear(t.slots)
	t.count = 0
	for i := range t.keys {
		t.keys[i].Truncate(0)
		t.keys[i].Nulls = nil
	}
}

// resolve guesses every id from its hash alone before it compares any key, so
// that the cache misses of many rows overlap.
func (t *Table) resolve(ids []int32, key []batch.Column, hashes []uint64, rows []int32, insert bool) []int32 {
	t.guess(ids, hashes, rows)
	plain := len(key) == 1 && key[0].Nulls == nil && t.keys[0].Nulls == nil
	plainText := plain && key[0].Type == batch.String
	plainInts := plain && key[0].Ints != nil
	for i, id := range ids {
		row := rowAt(rows, i)
		switch {
		case id == Absent:
		case plainText && string(key[0].Text(row)) == string(t.keys[0].Text(int(id))):
			continue
		case plainInts && key[0].Ints[row] == t.keys[0].Ints[id]:
			continue
		}
		ids[i] = t.find(key, row, hashes[row], insert)
	}
	return ids
}

func (t *Table) guess(ids []int32, hashes []uint64, rows []int32) {
	slots, mask := t.slots, uint32(len(t.slots)-1)
	for i := range ids {
		tag := uint32(hashes[rowAt(rows, i)])
		at := tag & mask
		for uint32(slots[at]>>32) != tag && slots[at] != 0 {
			at = (at + 1) & mask
		}
		ids[i] = idIn(slots[at])
	}
}

func (t *Table) find(key []batch.Column, row int, hash uint64, insert bool) int32 {
	tag, mask := uint32(hash), uint32(len(t.slots)-1)
	at := tag & mask
	for ; t.slots[at] != 0; at = (at + 1) & mask {
		if slot := t.slots[at]; uint32(slot>>32) == tag && t.holds(int(idIn(slot)), key, row) {
			return idIn(slot)
		}
	}
	if !insert {
		return Absent
	}
	for i := range key {
		t.keys[i].AppendFrom(&key[i], row)
		// Of 0 and -0, the key shown must not depend on which came first.
		if floats := t.keys[i].Floats; len(floats) > 0 && floats[t.count] == 0 {
			floats[t.count] = 0
		}
	}
	t.count++
	t.slots[at] = hash<<32 | uint64(t.count)
	if 2*t.count > len(t.slots) {
		t.grow()
	}
	return int32(t.count - 1)
}

func (t *Table) holds(id int, key []batch.Column, row int) bool {
	if len(key) == 1 && key[0].Type == batch.String && key[0].Nulls == nil && t.keys[0].Nulls == nil {
		return string(key[0].Text(row)) == string(t.keys[0].Text(id))
	}
	return batch.CompareRows(key, row, t.keys, id) == 0
}

func (t *Table) grow() {
	old := t.slots
	t.slots = make([]uint64, 2*len(old))
	for _, slot := range old {
		if slot != 0 {
			t.place(slot)
		}
	}
}

func (t *Table) place(slot uint64) {
	mask := uint32(len(t.slots) - 1)
	at := uint32(slot>>32) & mask
	for t.slots[at] != 0 {
		at = (at + 1) & mask
	}
	t.slots[at] = slot
}

// idIn gives Absent for an empty slot.
func idIn(slot uint64) int32 { return int32(uint32(slot)) - 1 }

func slotsFor(keys int) int { return max(fewestSlots, 1<<bits.Len(uint(2*keys))) }

func rowAt(rows []int32, i int) int {
	if rows == nil {
		return i
	}
	return int(rows[i])
}

func resize(ids []int32, n int) []int32 { return slices.Grow(ids[:0], n)[:n] }
