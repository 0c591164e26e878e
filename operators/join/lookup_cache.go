package join

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/runtime/keys"
	"github.com/tidemark/tidemark/runtime/state"
)

// cache says how much of a table is in memory.
type cache struct {
	// whole is set while memory has every row, and mayFit until the first spill.
	whole, mayFit bool
	// asked counts the keys that the store has been asked for.
	asked int64
	// reported is how many rows memory had when the store was last told of its growth.
	reported int
}

// find returns the id of each of some keys, or keys.Absent. Their rows stay in memory until the next call.
func (t *table) find(key []batch.Column, count int) ([]int32, error) {
	if !t.whole {
		if err := t.makeRoom(); err != nil {
			return nil, err
		}
	}
	ids := t.keys.Find(key, count)
	if t.whole {
		return ids, nil
	}
	var missing []int32
	for row, id := range ids {
		if id == keys.Absent && !hasNull(key, int32(row)) {
			missing = append(missing, int32(row))
		}
	}
	if len(missing) == 0 {
		return ids, nil
	}
	t.asked += int64(len(missing))
	for cursor := t.fetch(key, missing); ; {
		found, err := cursor.Next()
		if found == nil {
			return t.keys.Find(key, count), err
		}
		t.keep(found)
	}
}

// makeRoom spills if it must, and reads a restored table whole once fetching has cost about as much as that would.
func (t *table) makeRoom() error {
	const scannedPerFetch = 256
	if t.saved < t.rows.Len {
		// Fetched rows would come after these, and be saved again with them.
		return t.store.Spill()
	}
	if t.mayFit && t.stored.SpilledBytes() <= int64(t.store.WorkBytes()/8)+scannedPerFetch*t.asked {
		return t.readWhole()
	}
	added := t.rows.Slice(t.reported, t.rows.Len)
	t.reported = t.rows.Len
	return grew(t.store, added, t.rows)
}

// readWhole gives up at a spill.
func (t *table) readWhole() error {
	for cursor := t.stored.Scan(); t.mayFit; {
		found, err := cursor.Next()
		if found == nil {
			t.whole = err == nil
			return err
		}
		t.keep(found)
		if err := grew(t.store, found.Batch, t.rows); err != nil {
			return err
		}
	}
	return nil
}

// recallAny brings a cold row into memory, if there is one with any of some keys.
func (t *table) recallAny(key []batch.Column, rows []int32) error {
	if t.whole {
		return nil
	}
	found, err := t.fetch(key, rows).Next()
	if found != nil {
		t.keep(found)
	}
	return err
}

// fetch asks once for each of some keys.
func (t *table) fetch(key []batch.Column, rows []int32) *state.Cursor {
	t.wanted.Reset()
	t.wanted.Add(key, key[0].Len(), rows)
	return t.stored.Fetch(t.wanted.Keys(), t.wanted.Len())
}

// keep adds the rows that memory does not have.
func (t *table) keep(found *state.Found) {
	known := t.keys.Len()
	var added []int32
	for row, id := range t.keys.Add(found.Pick(t.key), found.Len, held.All(found.Batch)) {
		if int(id) >= known {
			added = append(added, int32(row))
		}
	}
	if t.saved == t.rows.Len {
		t.saved += len(added)
	}
	held.Append(t.rows, found.Batch, added)
}
