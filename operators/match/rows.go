package match

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/runtime/state"
)

// heldRows has the rows that matches may yet use, for the keys that are in memory. A key is there whole or not at all.
type heldRows struct {
	spec      *spec
	table     *state.Table
	batchRows int

	// pool only grows, until it is rebuilt. live counts its rows that keys still have.
	pool *batch.Batch
	live int
	// verdicts has an entry for each row of the pool, for each variable whose condition reads only the tested row.
	verdicts [][]verdict

	ids  held.Keys
	keys []keyState
	// emptied counts the keys that the last rebuild kept only because reads would find rows that they no longer have.
	emptied int
	changed []int32
}

func openRows(s *spec, store *state.Store) *heldRows {
	h := &heldRows{spec: s, table: store.Open(s.tableSpec()), batchRows: store.Instance.BatchRows}
	h.reset()
	return h
}

func (h *heldRows) reset() {
	*h = heldRows{
		spec: h.spec, table: h.table, batchRows: h.batchRows,
		pool: batch.New(h.spec.input), verdicts: make([][]verdict, len(h.spec.variables)), ids: held.NewKeys(h.spec.input.Pick(h.spec.key)),
	}
}

func (h *heldRows) time(k *keyState, number int64) int64 { return h.pool.Times[k.row(number)] }

// open returns the id of each row's key, with the key's earlier rows in memory.
func (h *heldRows) open(key *batch.Batch) ([]int32, error) {
	known := len(h.keys)
	ids := h.ids.Add(key.Columns, key.Len, held.All(key))
	// They hold pointers, so moving them is dear.
	if h.ids.Len() > cap(h.keys) {
		h.keys = slices.Grow(h.keys, h.ids.Len())
	}
	h.keys = held.Extend(h.keys, h.ids.Len(), keyState{clock: eventtime.None})
	if known == len(h.keys) || !h.table.Spilled() {
		return ids, nil
	}
	wanted := (&batch.Batch{Columns: h.ids.Keys()}).Slice(known, len(h.keys))
	return ids, h.table.Fetch(wanted.Columns, len(h.keys)-known).Each(func(found *state.Found) error {
		first := h.append(&batch.Batch{Len: found.Len, Columns: found.Columns[ownColumns:], Times: found.Columns[timeColumn].Ints})
		for row, position := range found.Range {
			k, number := &h.keys[known+int(position)], found.Columns[numberColumn].Ints[row]
			if !k.cold {
				k.cold, k.base, k.nextStart = true, number, number
			}
			if k.rows, k.saved = append(k.rows, first+int32(row)), number+1; found.Columns[decidedColumn].Ints[row] != 0 {
				k.nextStart = number + 1
			}
		}
		return nil
	})
}

// append returns the place of the first row in the pool.
func (h *heldRows) append(rows *batch.Batch) int32 {
	first := h.pool.Len
	held.Append(h.pool, rows, held.All(rows))
	h.live += rows.Len
	for variable, condition := range h.spec.conditions {
		if condition != nil && condition.readsOneRow(variable) {
			h.verdicts[variable] = condition.judgeRows(h.verdicts[variable], rows)
		}
	}
	return int32(first)
}

// add gives rows to the keys with these ids.
func (h *heldRows) add(rows *batch.Batch, ids []int32) {
	first := h.append(rows)
	for row, id := range ids {
		h.keys[id].rows = append(h.keys[id].rows, first+int32(row))
	}
}

// visit lists each of some keys once, and notes that they may change.
func (h *heldRows) visit(ids []int32) (keys []*keyState) {
	for _, id := range ids {
		if k := &h.keys[id]; !k.visited && len(k.rows) > 0 {
			if k.visited, keys = true, append(keys, k); !k.changed {
				k.changed, h.changed = true, append(h.changed, id)
			}
		}
	}
	for _, k := range keys {
		k.visited = false
	}
	return keys
}

// release lets go of each key's rows before a number.
func (h *heldRows) release(keys []*keyState, firstNeeded func(*keyState) int64) error {
	var stored storedRows
	for _, k := range keys {
		needed := firstNeeded(k)
		stored.add(k, k.base, min(needed, k.saved))
		h.live -= int(needed - k.base)
		if k.rows, k.base = k.rows[needed-k.base:], needed; len(k.rows) == 0 {
			k.rows = nil
		}
		if len(k.candidates) == 0 {
			k.candidates, k.partials = nil, nil
		}
	}
	for rows := range stored.batches(h.pool, h.batchRows) {
		if err := h.table.Delete(rows); err != nil {
			return err
		}
	}
	return nil
}

// rebuildIfSparse changes the ids of keys.
func (h *heldRows) rebuildIfSparse() {
	if !held.Sparse(h.pool.Len+len(h.keys), 2*h.live+h.emptied, h.batchRows) {
		return
	}
	most := min(len(h.keys), h.live+h.emptied)
	ids, keys := make([]int32, 0, most), make([]keyState, 0, most)
	places := make([]int32, 0, h.live)
	h.emptied, h.changed = 0, nil
	for id, k := range h.keys {
		if len(k.rows) == 0 {
			if !k.cold {
				continue
			}
			h.emptied++
		}
		if k.changed {
			h.changed = append(h.changed, int32(len(ids)))
		}
		k.rows = slices.Clone(k.rows)
		for i, place := range k.rows {
			k.rows[i], places = int32(len(places)), append(places, place)
		}
		ids, keys = append(ids, int32(id)), append(keys, k)
	}
	h.ids.Compact(ids)
	h.keys, h.pool = keys, h.pool.Take(places)
	for variable, verdicts := range h.verdicts {
		if verdicts != nil {
			h.verdicts[variable] = held.AppendPicked(nil, verdicts, places)
		}
	}
}

// save puts the rows that are new, and again those that are kept only for prev, which may not have been so before.
func (h *heldRows) save() {
	var stored storedRows
	for _, id := range h.changed {
		k := &h.keys[id]
		stored.add(k, k.base, k.undecided())
		stored.add(k, max(k.undecided(), k.saved), k.end())
		k.saved, k.changed = k.end(), false
	}
	if h.changed = nil; len(stored.places) > 0 {
		h.table.PutAll(stored.batches(&batch.Batch{Columns: held.Freeze(h.pool.Columns), Times: h.pool.Times}, h.batchRows))
	}
}
