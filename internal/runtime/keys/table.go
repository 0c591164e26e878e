package keys

import (
	"encoding/binary"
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
	switch plain := len(key) == 1 && key[0].Nulls == nil && t.keys[0].Nulls == nil; {
	case t.count == 0:
	case plain && key[0].Type == batch.String:
		t.confirmText(ids, &key[0], rows)
	case plain && key[0].Ints != nil:
		confirmInts(ids, key[0].Ints, t.keys[0].Ints, rows)
	default:
		for i, id := range ids {
			if id != Absent && !t.holds(int(id), key, rowAt(rows, i)) {
				ids[i] = Absent
			}
		}
	}
	for i, id := range ids {
		if id == Absent {
			row := rowAt(rows, i)
			ids[i] = t.find(key, row, hashes[row], insert)
		}
	}
	return ids
}

// The confirm functions take back the guesses that are wrong.

func confirmInts(ids []int32, wanted, stored []int64, rows []int32) {
	for i, id := range ids {
		if id != Absent && wanted[rowAt(rows, i)] != stored[id] {
			ids[i] = Absent
		}
	}
}

// shortText is the longest key that is compared as two words.
const shortText = 16

// shortMasks keeps the first n bytes of two words.
var shortMasks = func() (masks [shortText + 1][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

// confirmText has no branch that depends on a short key's length or bytes unless the
// guess is wrong, so the processor runs ahead to the next rows' cache misses.
func (t *Table) confirmText(ids []int32, key *batch.Column, rows []int32) {
	offsets, text, storedOffsets, stored := key.Offsets, key.Bytes, t.keys[0].Offsets, t.keys[0].Bytes
	for i, id := range ids {
		if id == Absent {
			continue
		}
		row := rowAt(rows, i)
		from, to, storedFrom, storedTo := int(offsets[row]), int(offsets[row+1]), int(storedOffsets[id]), int(storedOffsets[id+1])
		if length := uint(to - from); length <= shortText && from+shortText <= len(text) && storedFrom+shortText <= len(stored) {
			a, b, mask := (*[shortText]byte)(text[from:]), (*[shortText]byte)(stored[storedFrom:]), &shortMasks[length]
			low := binary.LittleEndian.Uint64(a[:8]) ^ binary.LittleEndian.Uint64(b[:8])
			high := binary.LittleEndian.Uint64(a[8:]) ^ binary.LittleEndian.Uint64(b[8:])
			if low&mask[0]|high&mask[1]|uint64(length^uint(storedTo-storedFrom)) != 0 {
				ids[i] = Absent
			}
		} else if string(text[from:to]) != string(stored[storedFrom:storedTo]) {
			ids[i] = Absent
		}
	}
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
