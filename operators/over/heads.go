package over

import (
	"slices"
	"strconv"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/runtime/keys"
	"github.com/tidemark/tidemark/runtime/state"
)

// headsTable has a row for each key: its columns, its head, and then the columns of each part.
const headsTable = "keys"

// head is how far a key has got. Its rows are numbered from start up to end, and the last one's frame begins at from.
// Numbers only rise, even when a key starts afresh, so nothing that was stored before that is taken for its own.
type head struct {
	last             int64
	start, from, end int64
	// peers identifies the last row's group of peers, which has these ranks.
	peers, rank, denseRank int64
	// run is the key's position in the step, plus one, while rows are being grouped.
	run   int32
	dirty bool
}

var headSchema = append(batch.Schema{{Name: "last", Type: batch.Timestamp}}, intFields("start", "from", "end", "peers", "rank", "dense rank")...)

// part keeps some state for each key, by its id.
type part interface {
	// schema gives its columns in headsTable.
	schema() batch.Schema
	// save returns those, and puts whatever else of these keys has changed.
	save(ids []int32) ([]batch.Column, error)
	// load takes a row of them for each key. No later row is before now.
	load(ids []int32, saved []batch.Column, now int64) error
	grow(keys int)
	// release frees what it has of some keys, none of whose rows will be needed again.
	release(ids []int32) error
	// keep drops all other keys, which have been released or saved, and gives ids[i] the id i.
	keep(ids []int32)
}

// heads has the keys that are in memory. Each is there with all its parts, though those may have rows that are not.
type heads struct {
	held.Keys
	of    []head
	dirty []int32
	parts []part
	store *state.Store
	table *state.Table
}

// keyedSpec starts the description of a table with a key's columns.
func (h *heads) keyedSpec(name string) state.Spec {
	spec := state.Spec{Name: name}
	for position, column := range h.Table.Keys() {
		spec.Schema, spec.Key = append(spec.Schema, batch.Field{Name: strconv.Itoa(position), Type: column.Type}), append(spec.Key, position)
	}
	return spec
}

func (h *heads) open(parts []part) {
	spec := h.keyedSpec(headsTable)
	spec.Schema, spec.Expiry = append(spec.Schema, headSchema...), headSchema[0].Name
	for _, p := range parts {
		spec.Schema = append(spec.Schema, p.schema()...)
	}
	h.parts, h.table = parts, h.store.Open(spec)
}

// keysOf returns the columns of some keys, in new memory.
func (h *heads) keysOf(ids []int32) []batch.Column { return take(h.Table.Keys(), ids) }

// admit returns the id of each row's key, in a list that it will reuse, and brings in those that have spilled.
func (h *heads) admit(key []batch.Column, rows []int32, now int64) ([]int32, error) {
	known := h.Len()
	ids := h.insert(key, rows)
	if known == h.Len() || !h.table.Spilled() {
		return ids, nil
	}
	wanted := (&batch.Batch{Columns: h.Table.Keys()}).Slice(known, h.Len())
	return ids, h.table.Fetch(wanted.Columns, wanted.Len).Each(func(found *state.Found) error {
		for row := range found.Range {
			found.Range[row] += int32(known)
		}
		return h.load(found.Range, found.Columns[len(key):], now)
	})
}

func (h *heads) insert(key []batch.Column, rows []int32) []int32 {
	ids := h.Add(key, len(rows), rows)
	h.of = grown(h.of, h.Len())
	for _, p := range h.parts {
		p.grow(h.Len())
	}
	return ids
}

func (h *heads) load(ids []int32, saved []batch.Column, now int64) error {
	for row, id := range ids {
		at := func(column int) int64 { return saved[column].Ints[row] }
		h.of[id] = head{last: at(0), start: at(1), from: at(2), end: at(3), peers: at(4), rank: at(5), denseRank: at(6)}
	}
	saved = saved[len(headSchema):]
	for _, p := range h.parts {
		if err := p.load(ids, saved, now); err != nil {
			return err
		}
		saved = saved[len(p.schema()):]
	}
	return nil
}

// loadAbsent brings in those of some stored rows whose keys are not in memory, and returns their ids.
func (h *heads) loadAbsent(stored *batch.Batch, now int64) ([]int32, error) {
	width := len(h.Table.Keys())
	var absent []int32
	for row, id := range h.Find(stored.Columns[:width], stored.Len) {
		if id == keys.Absent {
			absent = append(absent, int32(row))
		}
	}
	stored = stored.Take(absent)
	ids := slices.Clone(h.insert(stored.Columns[:width], held.All(stored)))
	return ids, h.load(ids, stored.Columns[width:], now)
}

func (h *heads) touch(id int32) {
	if !h.of[id].dirty {
		h.of[id].dirty, h.dirty = true, append(h.dirty, id)
	}
}

// save puts the keys that have changed since the last time.
func (h *heads) save() error {
	for _, id := range h.dirty {
		h.of[id].dirty = false
	}
	dirty := h.dirty
	h.dirty = nil
	return h.put(dirty)
}

func (h *heads) put(all []int32) error {
	for ids := range held.Chunks(h.Table.Keys(), all, h.store.Instance.BatchRows) {
		columns := append(h.keysOf(ids),
			timestamps(field(h.of, ids, func(h *head) int64 { return h.last }).Ints),
			field(h.of, ids, func(h *head) int64 { return h.start }),
			field(h.of, ids, func(h *head) int64 { return h.from }),
			field(h.of, ids, func(h *head) int64 { return h.end }),
			field(h.of, ids, func(h *head) int64 { return h.peers }),
			field(h.of, ids, func(h *head) int64 { return h.rank }),
			field(h.of, ids, func(h *head) int64 { return h.denseRank }),
		)
		for _, p := range h.parts {
			own, err := p.save(ids)
			if err != nil {
				return err
			}
			columns = append(columns, own...)
		}
		if err := h.table.Put(&batch.Batch{Len: len(ids), Columns: columns}); err != nil {
			return err
		}
	}
	return nil
}

// keep is as a part's.
func (h *heads) keep(ids []int32) {
	h.Compact(ids)
	h.of, h.dirty = pick(h.of, ids), nil
	for id := range h.of {
		if h.of[id].dirty {
			h.dirty = append(h.dirty, int32(id))
		}
	}
	for _, p := range h.parts {
		p.keep(ids)
	}
}
