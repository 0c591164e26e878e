package over

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/runtime/state"
)

// lastRows knows the last row of each key that had each value. Its table has a key's columns,
// the value, and that row's number and time. Entries come into memory one by one, as they are needed.
type lastRows struct {
	o     *over
	table *state.Table
	// index numbers the entries, by a key's columns and a value.
	index   held.Keys
	entries []entry
	dirty   []int32
	live    int
	// owners has an item for each key.
	owners []owner
	all    ascending
}

// noRow is below every row's number.
const noRow = -1

type entry struct {
	number, time int64
	// An entry that has a row is linked into its key's list. Links are positions plus one.
	next                  int32
	linked, stored, dirty bool
}

type owner struct {
	first int32
	// spilled is set if the key may have entries that are only in the table.
	spilled bool
}

func (o *over) openLastRows(name string, value batch.Type) *lastRows {
	spec := o.heads.keyedSpec(name)
	spec.After, spec.Schema = []int{len(spec.Schema)}, append(spec.Schema, batch.Field{Name: "value", Type: value})
	l := &lastRows{o: o, index: held.NewKeys(spec.Schema)}
	spec.Schema = slices.Concat(spec.Schema, intFields("number"), batch.Schema{{Name: "time", Type: batch.Timestamp}})
	if o.ranged {
		spec.Expiry = "time"
	}
	l.table = o.store.Open(spec)
	o.note(l.table, l)
	return l
}

// find returns the entry of each key and value, in a list that it will reuse.
func (l *lastRows) find(ids []int32, values batch.Column) ([]int32, error) {
	known := l.index.Len()
	entries := l.index.Add(append(l.o.heads.keysOf(ids), values), len(ids), l.all.upTo(len(ids)))
	var wanted, owners []int32
	for row, position := range entries {
		if int(position) == len(l.entries) {
			if l.entries = append(l.entries, entry{number: noRow}); l.owners[ids[row]].spilled {
				wanted, owners = append(wanted, position), append(owners, ids[row])
			}
		}
	}
	if known == l.index.Len() || !l.table.Spilled() {
		return entries, nil
	}
	key := take(l.index.Keys(), wanted)
	return entries, l.table.Read(state.Query{Ranges: len(wanted), Equal: key}).Each(func(found *state.Found) error {
		for row, position := range found.Range {
			l.link(owners[position], wanted[position], found.Columns[len(key)].Ints[row], found.Columns[len(key)+1].Ints[row])
			l.entries[wanted[position]].stored = true
		}
		return nil
	})
}

func (l *lastRows) link(id, position int32, number, time int64) {
	e := &l.entries[position]
	if e.number == noRow {
		l.live++
	}
	if e.number, e.time = number, time; !e.linked {
		e.linked, e.next, l.owners[id].first = true, l.owners[id].first, position+1
	}
}

func (l *lastRows) set(id, position int32, number, time int64) {
	l.link(id, position, number, time)
	l.touch(position)
}

func (l *lastRows) drop(position int32) {
	if e := &l.entries[position]; e.number != noRow {
		e.number, l.live = noRow, l.live-1
		l.touch(position)
	}
}

func (l *lastRows) touch(position int32) {
	if e := &l.entries[position]; !e.dirty {
		e.dirty, l.dirty = true, append(l.dirty, position)
	}
}

// dropBefore drops the entries of some keys' rows, up to the spans' ends.
func (l *lastRows) dropBefore(spans []span) error {
	var cold []span
	for _, s := range spans {
		for link := &l.owners[s.id].first; *link != 0; {
			if e := &l.entries[*link-1]; e.number < s.end {
				l.drop(*link - 1)
				e.linked, *link = false, e.next
			} else {
				link = &e.next
			}
		}
		if l.owners[s.id].spilled && !l.o.ranged && l.table.Spilled() {
			cold = append(cold, s)
		}
	}
	if err := l.dropSpilled(cold); err != nil {
		return err
	}
	return l.tidy()
}

func (l *lastRows) dropSpilled(spans []span) error {
	ids := make([]int32, len(spans))
	for i, s := range spans {
		ids[i] = s.id
	}
	spills, remains := l.o.store.Activity.Spills, make([]bool, len(spans))
	err := l.table.Fetch(l.o.heads.keysOf(ids), len(ids)).Each(func(found *state.Found) error {
		entries, err := l.find(pick(ids, found.Range), found.Columns[len(l.o.Key)])
		if err != nil {
			return err
		}
		for row, position := range entries {
			if of := found.Range[row]; l.entries[position].number < spans[of].end {
				l.drop(position)
			} else {
				remains[of] = true
			}
		}
		return l.o.grewMidStep(found.Size())
	})
	for i, id := range ids {
		l.owners[id].spilled = remains[i] || l.o.store.Activity.Spills != spills
	}
	return err
}

// tidy frees the entries that have no row, once they are most.
func (l *lastRows) tidy() error {
	if !held.Sparse(len(l.entries), l.live, len(l.owners)/2+min(l.o.batchRows, 256)) {
		return nil
	}
	if err := l.deleteDropped(); err != nil {
		return err
	}
	kept, entries := make([]int32, 0, l.live), make([]entry, 0, l.live)
	l.dirty = nil
	for id := range l.owners {
		o := &l.owners[id]
		link := o.first
		for o.first = 0; link != 0; link = l.entries[link-1].next {
			if e := l.entries[link-1]; e.number != noRow {
				if e.next = o.first; e.dirty {
					l.dirty = append(l.dirty, int32(len(kept)))
				}
				kept, entries = append(kept, link-1), append(entries, e)
				o.first = int32(len(kept))
			}
		}
	}
	l.index.Compact(kept)
	l.entries = entries
	return nil
}

// write gives the table some entries.
func (l *lastRows) write(all []int32, to func(*batch.Batch) error) error {
	for part := range held.Chunks(l.index.Keys(), all, l.o.batchRows) {
		columns := append(take(l.index.Keys(), part),
			field(l.entries, part, func(e *entry) int64 { return e.number }),
			timestamps(field(l.entries, part, func(e *entry) int64 { return e.time }).Ints))
		if err := to(&batch.Batch{Len: len(part), Columns: columns}); err != nil {
			return err
		}
	}
	return nil
}

// deleteDropped leaves a range's entries to expire.
func (l *lastRows) deleteDropped() error {
	var dropped []int32
	for _, position := range l.dirty {
		if e := &l.entries[position]; e.number == noRow && e.stored && !l.o.ranged {
			e.stored, dropped = false, append(dropped, position)
		}
	}
	return l.write(dropped, l.table.Delete)
}

func (l *lastRows) save() error {
	if err := l.deleteDropped(); err != nil {
		return err
	}
	var changed []int32
	for _, position := range l.dirty {
		e := &l.entries[position]
		if e.dirty = false; e.number != noRow {
			e.stored, changed = true, append(changed, position)
		}
	}
	l.dirty = nil
	return l.write(changed, l.table.Put)
}

func (l *lastRows) spill() error {
	err := l.save()
	l.free()
	return err
}

func (l *lastRows) free() {
	l.index.Compact(nil)
	l.entries, l.dirty, l.live = nil, nil, 0
	for id := range l.owners {
		l.owners[id] = owner{spilled: true}
	}
}

func (l *lastRows) clear() {
	l.free()
	l.table.Clear()
}
