package aggregate

import (
	"iter"
	"slices"
	"strconv"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/runtime/state"
)

// Items keeps large bags in the store, with a table for each call that keeps them. A row
// is an owner's columns and then an item's. Items form sets, so one that is stored twice counts once.
type Items struct {
	_ memory.Uncounted
	*Stored
	store *state.Store
	// tables and scratch have an entry for each call, which is nil unless that keeps bags.
	tables, scratch []*state.Table
	ownerWidth      int
}

// Owners gives the owner of each of some cells, in new memory.
type Owners func(cells []int32) []batch.Column

// OpenItems takes a Spec in which all columns are part of an owner's identity.
func (s *Stored) OpenItems(store *state.Store, owner state.Spec) *Items {
	it := &Items{Stored: s, store: store, tables: make([]*state.Table, len(s.calls)), scratch: make([]*state.Table, len(s.calls)), ownerWidth: len(owner.Schema)}
	for i, call := range s.calls {
		if b, isBag := call.New().(*bags); isBag {
			it.tables[i] = store.Open(b.tableOf(owner, call))
			sorting := state.Spec{Name: "sorting", Schema: batch.Schema{{Name: "result", Type: batch.Int}}, After: []int{0}, Shared: true, Scratch: true}
			it.scratch[i] = store.Open(b.tableOf(sorting, call))
		}
	}
	return it
}

func (k *bagKind) tableOf(spec state.Spec, call *Call) state.Spec {
	spec.Name, spec.Schema, spec.After = spec.Name+" "+storedName(call.String()), slices.Clip(spec.Schema), slices.Clip(spec.After)
	for i, field := range k.item {
		spec.After, spec.Schema = append(spec.After, len(spec.Schema)), append(spec.Schema, batch.Field{Name: "item " + strconv.Itoa(i), Type: field.Type})
	}
	return spec
}

// Any reports whether some call keeps bags.
func (it *Items) Any() bool {
	return slices.ContainsFunc(it.tables, func(t *state.Table) bool { return t != nil })
}

// Spilled reports whether any cell can have items that are not in memory.
func (it *Items) Spilled() bool {
	return slices.ContainsFunc(it.tables, func(t *state.Table) bool { return t != nil && t.Spilled() })
}

func (it *Items) each(yield func(int, *state.Table) bool) {
	for i, table := range it.tables {
		if table != nil && !yield(i, table) {
			return
		}
	}
}

// Put stores the cells' items that are new since it last did. It takes no time for each item.
func (it *Items) Put(states States, cells []int32, owners Owners) {
	it.PutWith(states, cells, owners, (*state.Table).PutAll)
}

// Backfill is Put for a snapshot that is under way.
func (it *Items) Backfill(states States, cells []int32, owners Owners) {
	it.PutWith(states, cells, owners, (*state.Table).BackfillAll)
}

// PutWith is Put for a caller that hands the rows to their tables itself.
func (it *Items) PutWith(states States, cells []int32, owners Owners, into func(*state.Table, iter.Seq[*batch.Batch])) {
	for i, table := range it.each {
		b := states[i].(*bags)
		if rows, chosen := b.lend(cells, unstoredOf, owners); len(chosen) > 0 {
			into(table, rows)
			for _, cell := range chosen {
				b.cells[cell].stored = b.cells[cell].first
			}
		}
	}
}

// Delete removes the items that these cells have put, under the owners that they had then.
func (it *Items) Delete(states States, cells []int32, owners Owners) error {
	for i, table := range it.each {
		parts, _ := states[i].(*bags).lend(cells, storedOf, owners)
		for rows := range parts {
			if err := table.Delete(rows); err != nil {
				return err
			}
		}
	}
	return nil
}

// DeleteCold removes the items that a query of owners finds.
func (it *Items) DeleteCold(owners state.Query) error {
	for _, table := range it.each {
		if err := table.Read(owners).Each(func(found *state.Found) error { return table.Delete(found.Batch) }); err != nil {
			return err
		}
	}
	return nil
}

// DropBefore is for owners that have an Expiry.
func (it *Items) DropBefore(time int64) {
	for _, table := range it.each {
		table.DropBefore(time)
	}
}

// Clear removes every item from the store.
func (it *Items) Clear() {
	for _, table := range it.each {
		table.Clear()
	}
}

// lend returns rows for some entries of those cells that are large and have any, and the cells.
func (b *bags) lend(cells []int32, which func(*bag) links, owners Owners) (iter.Seq[*batch.Batch], []int32) {
	var chosen []int32
	var lists []links
	for _, cell := range cells {
		if some := which(&b.cells[cell]); b.cells[cell].large() && some.from != some.until {
			chosen, lists = append(chosen, cell), append(lists, some)
		}
	}
	if len(chosen) == 0 {
		return slices.Values([]*batch.Batch{}), nil
	}
	return b.lendLists(owners(chosen), lists), chosen
}

func (b *bags) lendLists(owners []batch.Column, lists []links) iter.Seq[*batch.Batch] {
	b.lent = true
	return itemRows(owners, lists, b.entries, held.Freeze(b.items().Columns), func(int32) bool { return true })
}

// itemRows reads only what never changes in a bags, unless wanted does.
func itemRows(owners []batch.Column, lists []links, entries []entry, items []batch.Column, wanted func(id int32) bool) iter.Seq[*batch.Batch] {
	const partWeight = 256 << 10
	return func(yield func(*batch.Batch) bool) {
		var ids, of []int32
		var weight int64
		flush := func() bool {
			rows := &batch.Batch{Len: len(ids), Columns: slices.Concat(take(owners, of), take(items, ids))}
			ids, of, weight = ids[:0], of[:0], 0
			return rows.Len == 0 || yield(rows)
		}
		for i, some := range lists {
			ownerWeight := weigh(owners, i)
			for link := some.from; link != some.until; link = entries[link-1].next {
				if wanted(link - 1) {
					ids, of, weight = append(ids, link-1), append(of, int32(i)), weight+ownerWeight+weigh(items, int(link-1))
				}
				if weight >= partWeight && !flush() {
					return
				}
			}
		}
		flush()
	}
}

func take(columns []batch.Column, rows []int32) []batch.Column {
	return (&batch.Batch{Columns: columns}).Take(rows).Columns
}
