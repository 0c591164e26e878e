package ordered

import (
	"strconv"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/runtime/keys"
	"github.com/tidemark/tidemark/runtime/state"
)

// keptTable has a key's columns and then, as keptColumn, the time of its last kept row.
const keptTable, keptColumn = "kept", "time"

// keptKeys knows when each key last had a row kept. It asks young, then old and then the table.
// old goes once all of it has expired, and young then takes its place, so no key is ever moved or swept.
type keptKeys struct {
	key       batch.Schema
	within    int64
	batchRows int
	young     *generation
	// old may be nil.
	old   *generation
	table *state.Table
	// loaded is set while memory has all that a read would find.
	loaded bool

	codes               []keys.Code
	ids, oldIDs, chosen []int32
}

func openKept(store *state.Store, key batch.Schema, within int64) (*keptKeys, error) {
	spec := state.Spec{Name: keptTable, Expiry: keptColumn}
	for position, field := range key {
		spec.Schema, spec.Key = append(spec.Schema, batch.Field{Name: strconv.Itoa(position), Type: field.Type}), append(spec.Key, position)
	}
	spec.Schema = append(spec.Schema, batch.Field{Name: keptColumn, Type: batch.Timestamp})
	k := &keptKeys{key: key, within: within, batchRows: store.Instance.BatchRows, young: newGeneration(key), table: store.Open(spec)}
	// A few restored keys would cost every later row a look at the disk.
	if k.table.SpilledBytes() > int64(store.WorkBytes())/2 {
		return k, nil
	}
	for cursor := k.table.Scan(); ; {
		found, err := cursor.Next()
		if found == nil {
			k.loaded = true
			return k, err
		}
		for row, id := range k.insertRows(found.Batch) {
			k.young.lastKept[id] = found.Columns[len(key)].Ints[row]
		}
	}
}

// restore adds rows of keptTable that the store does not have.
func (k *keptKeys) restore(rows *batch.Batch) {
	for row, id := range k.insertRows(rows) {
		k.young.keep(id, rows.Columns[len(k.key)].Ints[row])
	}
}

func (k *keptKeys) insertRows(rows *batch.Batch) []int32 {
	return k.insert(rows.Columns[:len(k.key)], rows.Columns[len(k.key)].Ints)
}

func (k *keptKeys) insert(key []batch.Column, times []int64) []int32 {
	k.codes = keys.Encode(k.codes, key, len(times))
	k.ids = k.young.insert(k.ids, key, k.codes, times)
	return k.ids
}

// covers reports whether a row kept at one time makes a duplicate of one at a later time.
func (k *keptKeys) covers(kept, later int64) bool { return later < eventtime.Add(kept, k.within) }

// withoutKnownDuplicates leaves out those of some rows that memory shows to be duplicates. It reuses the list.
func (k *keptKeys) withoutKnownDuplicates(key []batch.Column, times []int64, rows []int32) []int32 {
	k.codes = keys.Encode(k.codes, key, len(times))
	for _, g := range []*generation{k.young, k.old} {
		if g == nil {
			continue
		}
		k.ids = g.keys.Lookup(k.ids, key, k.codes)
		left := rows[:0]
		for _, row := range rows {
			if id := k.ids[row]; id == keys.Absent || !k.covers(g.lastKept[id], times[row]) {
				left = append(left, row)
			}
		}
		rows = left
	}
	return rows
}

// admit decides on rows that come in order of time, and returns those that are kept, in a list that it will reuse.
func (k *keptKeys) admit(key []batch.Column, times []int64) ([]int32, error) {
	young, known := k.young, k.young.keys.Len()
	ids := k.insert(key, times)
	if err := k.recall(known); err != nil {
		return nil, err
	}
	k.chosen = k.chosen[:0]
	for row, id := range ids {
		if !k.covers(young.lastKept[id], times[row]) {
			young.keep(id, times[row])
			k.chosen = append(k.chosen, int32(row))
		}
	}
	return k.chosen, nil
}

// recall finds the kept times of young's newest keys, from an id on.
func (k *keptKeys) recall(first int) error {
	young, onDisk := k.young, !k.loaded && k.table.Spilled()
	if first == young.keys.Len() || k.old == nil && !onDisk {
		return nil
	}
	wanted := (&batch.Batch{Columns: young.keys.Keys()}).Slice(first, young.keys.Len())
	times := young.lastKept[first:]
	if k.old != nil {
		k.oldIDs = k.old.keys.Lookup(k.oldIDs, wanted.Columns, young.keys.Codes()[first:])
		for row, id := range k.oldIDs {
			if id != keys.Absent {
				times[row] = k.old.lastKept[id]
			}
		}
	}
	if !onDisk {
		return nil
	}
	unknown := k.chosen[:0]
	for row, at := range times {
		if at == eventtime.None {
			unknown = append(unknown, int32(row))
		}
	}
	if k.chosen = unknown; len(unknown) < wanted.Len {
		wanted = wanted.Take(unknown)
	}
	for cursor := k.table.Fetch(wanted.Columns, wanted.Len); ; {
		found, err := cursor.Next()
		if found == nil {
			return err
		}
		for row, position := range found.Range {
			times[unknown[position]] = found.Columns[len(k.key)].Ints[row]
		}
	}
}

// expire forgets the keys that can have no duplicate at or after a time.
func (k *keptKeys) expire(now int64) {
	k.table.DropBefore(eventtime.Add(now, 1-k.within))
	if k.old != nil && k.covers(k.old.last, now) {
		return
	}
	k.old = nil
	// The least size keeps a short within from making a generation for each row.
	if young := k.young; young.keys.Len()+len(young.unsavedIDs) >= k.batchRows && !k.covers(young.first, now) {
		if k.young = newGeneration(k.key); k.covers(young.last, now) {
			k.old = young
		}
	}
}

// save puts the keys that have been kept since the last time.
func (k *keptKeys) save() {
	for _, g := range []*generation{k.old, k.young} {
		if g != nil && len(g.unsavedIDs) > 0 {
			k.table.PutAll(g.unsaved(k.batchRows))
		}
	}
}

func (k *keptKeys) spill() {
	k.save()
	k.young, k.old, k.loaded = newGeneration(k.key), nil, false
}
