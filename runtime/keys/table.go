package keys

import (
	"math/bits"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/prefetch"
)

// Absent is the id that Lookup gives a key that is not in the table.
const Absent int32 = -1

const (
	fewestSlots = 8
	// slotsPerKey is the least room, at which nearly all keys are in their first or second slot.
	slotsPerKey = 3
)

// Table numbers distinct keys 0, 1, 2... in the order that they are inserted, so
// that their state can live in flat arrays. Keys are the same if batch.Compare
// finds them equal, so a null is a key like any other.
//
// Methods that take codes want those of Encode, one for each row of key. Those
// that take ids reuse its memory for their result.
type Table struct {
	// A slot is zero, or holds an id plus one in the bits that index slots, and a tag above them.
	slots []uint32
	// codes is indexed by id plus one, so that an empty slot leads to a code that matches nothing.
	codes []Code
	keys  []batch.Column
}

// NewTable returns an empty table for keys of these types. With none, all rows share one key.
func NewTable(key batch.Schema) *Table {
	return &Table{slots: make([]uint32, fewestSlots), codes: []Code{{high: unused}}, keys: batch.New(key).Columns}
}

// Len returns the number of keys.
func (t *Table) Len() int { return len(t.codes) - 1 }

// Keys returns the keys, each in the row of its id. They belong to the table,
// and are valid until it changes.
func (t *Table) Keys() []batch.Column { return t.keys }

// Codes returns the codes of Keys, on the same terms.
func (t *Table) Codes() []Code { return t.codes[1:] }

// Insert returns the id of every row's key, adding the keys that are new.
func (t *Table) Insert(ids []int32, key []batch.Column, codes []Code) []int32 {
	return t.resolve(resize(ids, len(codes)), key, codes, nil, true)
}

// InsertRows is Insert for some of the rows: the result has one id for each of rows.
func (t *Table) InsertRows(ids []int32, key []batch.Column, codes []Code, rows []int32) []int32 {
	return t.resolve(resize(ids, len(rows)), key, codes, rows, true)
}

// Lookup returns the id of every row's key, or Absent.
func (t *Table) Lookup(ids []int32, key []batch.Column, codes []Code) []int32 {
	return t.resolve(resize(ids, len(codes)), key, codes, nil, false)
}

// LookupRows is Lookup for some of the rows.
func (t *Table) LookupRows(ids []int32, key []batch.Column, codes []Code, rows []int32) []int32 {
	return t.resolve(resize(ids, len(rows)), key, codes, rows, false)
}

// Compact frees all keys but those in keep, and gives keep[i] the id i.
func (t *Table) Compact(keep []int32) {
	codes := append(make([]Code, 0, len(keep)+1), t.codes[0])
	for _, id := range keep {
		codes = append(codes, t.codes[id+1])
	}
	t.codes = codes
	t.rebuild()
	for i := range t.keys {
		t.keys[i] = t.keys[i].Take(keep)
	}
}

// Reset empties the table. It keeps its memory, unless little of that was in use.
func (t *Table) Reset() {
	if len(t.slots) > 8*slotsFor(t.Len()) {
		t.Compact(nil)
		return
	}
	clear(t.slots)
	t.codes = t.codes[:1]
	for i := range t.keys {
		t.keys[i].Truncate(0)
		t.keys[i].Nulls = nil
	}
}

// resolve works in passes with no branch that depends on what the table holds, so that
// the cache misses of many rows overlap. Only the rows that those leave are searched for.
func (t *Table) resolve(ids []int32, key []batch.Column, codes []Code, rows []int32, insert bool) []int32 {
	t.guess(ids, codes, rows)
	if settled := t.confirm(ids, codes, rows); !settled {
		for i, id := range ids {
			if row := rowAt(rows, i); id != Absent && !codes[row].settles() && !t.holds(int(id), key, row) {
				ids[i] = Absent
			}
		}
	}
	for i, id := range ids {
		if id == Absent {
			row := rowAt(rows, i)
			ids[i] = t.find(key, row, codes[row], insert)
		}
	}
	return ids
}

// home returns the first slot for a code, and its tag.
func home(code Code, mask uint32) (at, tag uint32) {
	scattered := code.scatter()
	return scattered & mask, scattered &^ mask
}

// guess takes each row's first slot if its tag fits, and otherwise its second.
func (t *Table) guess(ids []int32, codes []Code, rows []int32) {
	for i := range ids {
		ids[i] = int32(codes[rowAt(rows, i)].scatter())
	}
	slots, mask := t.slots, uint32(len(t.slots)-1)
	prefetch.Masked(slots, ids, mask)
	for i, scattered := range ids {
		first, second := slots[uint32(scattered)&mask], slots[uint32(scattered+1)&mask]
		if first^uint32(scattered) > mask {
			first = second
		}
		ids[i] = int32(first & mask)
	}
}

// confirm turns guesses into ids, or Absent. It reports whether the codes settle them all.
func (t *Table) confirm(ids []int32, codes []Code, rows []int32) bool {
	var marks uint64
	stored := t.codes
	prefetch.Elements(stored, ids)
	for i, guess := range ids {
		wanted, found := codes[rowAt(rows, i)], stored[guess]
		if (wanted.low^found.low)|(wanted.high^found.high) != 0 {
			guess = 0
		}
		ids[i], marks = guess-1, marks|wanted.high
	}
	return Code{high: marks}.settles()
}

func (t *Table) find(key []batch.Column, row int, code Code, insert bool) int32 {
	mask := uint32(len(t.slots) - 1)
	at, tag := home(code, mask)
	for ; t.slots[at] != 0; at = (at + 1) & mask {
		if number := t.slots[at] ^ tag; number <= mask && t.codes[number] == code && (code.settles() || t.holds(int(number-1), key, row)) {
			return int32(number - 1)
		}
	}
	if !insert {
		return Absent
	}
	id := t.Len()
	for i := range key {
		t.keys[i].AppendFrom(&key[i], row)
		dropSignsOfZeros(&t.keys[i], id)
	}
	t.codes, t.slots[at] = append(t.codes, code), tag|uint32(id+1)
	if slotsPerKey*t.Len() > len(t.slots) {
		t.rebuild()
	}
	return int32(id)
}

// dropSignsOfZeros keeps the key shown from depending on which of 0 and -0 came first.
func dropSignsOfZeros(column *batch.Column, from int) {
	switch column.Type.Layout() {
	case batch.InFloats:
		for row := from; row < len(column.Floats); row++ {
			if column.Floats[row] == 0 {
				column.Floats[row] = 0
			}
		}
	case batch.InItems:
		if from < column.Len() {
			dropSignsOfZeros(column.Items, int(column.Offsets[from]))
		}
	case batch.InFields:
		for i := range column.Fields {
			dropSignsOfZeros(&column.Fields[i], from)
		}
	case batch.InInts, batch.InWides, batch.InBytes:
	}
}

func (t *Table) holds(id int, key []batch.Column, row int) bool {
	if len(key) == 1 && key[0].Type == batch.String && key[0].Nulls == nil && t.keys[0].Nulls == nil {
		return string(key[0].Text(row)) == string(t.keys[0].Text(id))
	}
	return batch.CompareRows(key, row, t.keys, id) == 0
}

// rebuild makes slots that fit the codes.
func (t *Table) rebuild() {
	slots := make([]uint32, slotsFor(t.Len()))
	mask := uint32(len(slots) - 1)
	for id, code := range t.Codes() {
		at, tag := home(code, mask)
		for slots[at] != 0 {
			at = (at + 1) & mask
		}
		slots[at] = tag | uint32(id+1)
	}
	t.slots = slots
}

func slotsFor(keys int) int { return max(fewestSlots, 1<<bits.Len(uint(slotsPerKey*keys))) }

func rowAt(rows []int32, i int) int {
	if rows == nil {
		return i
	}
	return int(rows[i])
}

func resize(ids []int32, n int) []int32 { return slices.Grow(ids[:0], n)[:n] }
