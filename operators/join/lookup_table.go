package join

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/runtime/state"
)

// placeColumns follow a lookup table's own, and say where each row was read.
var placeColumns = batch.Schema{{Name: "partition", Type: batch.Int}, {Name: "line", Type: batch.Int}}

// The first instance also saves the names of the partitions, and the width of the widest row.
const partitionsTable, widthTable = "partitions", "width"

// table is a lookup's. Memory has all of it until it spills, and then the rows that have been asked for.
type table struct {
	input
	store  *state.Store
	stored *state.Table

	keys held.Keys
	// rows has the row with the key id at id+1, so that keys.Absent leads to absent. Those below saved are in the store.
	rows  *batch.Batch
	saved int
	// width is that of the table's widest row.
	width int

	// partitions has their names. The first restored came from saved state, and numbers has the others.
	partitions []string
	restored   int
	numbers    map[string]int64

	cache
	// wanted has the keys of one read.
	wanted held.Keys
}

func openTable(ctx operator.Context, in input) *table {
	store := state.Of(ctx)
	stored := store.Open(state.Spec{Name: in.name, Schema: in.storedSchema(placeColumns), Key: in.key, Shared: true})
	t := &table{input: in, store: store, stored: stored, cache: cache{whole: !stored.Spilled(), mayFit: true}}
	for _, part := range ctx.Restored(partitionsTable) {
		for row := range part.Len {
			t.partitions = append(t.partitions, string(part.Columns[0].Text(row)))
		}
	}
	for _, part := range ctx.Restored(widthTable) {
		t.width = int(part.Columns[0].Ints[0])
	}
	t.forget()
	t.markRestored()
	return t
}

// migrate takes in the rows of an older format.
func (t *table) migrate(saved iter.Seq2[*batch.Batch, []held.Place]) error {
	for rows, places := range saved {
		if err := t.learn(rows, func(row int) held.Place { return places[row] }); err != nil {
			return err
		}
	}
	t.markRestored()
	return nil
}

func (t *table) markRestored() { t.restored, t.numbers = len(t.partitions), map[string]int64{} }

func (t *table) forget() {
	t.keys, t.rows, t.saved = held.NewKeys(t.keySchema()), newStore(t.stored.Schema), int(absent)+1
	t.rows.Times, t.wanted = nil, held.NewKeys(t.keySchema())
}

func (t *table) empty() bool { return len(t.partitions) == 0 }

// learn adds rows, but for those with a null key, which nothing can match.
func (t *table) learn(rows *batch.Batch, placeOf func(row int) held.Place) error {
	key := rows.Pick(t.key)
	usable := slices.DeleteFunc(held.All(rows), func(row int32) bool { return hasNull(key, row) })
	if len(usable) == 0 {
		return nil
	}
	if err := t.recallAny(key, usable); err != nil {
		return err
	}
	known := t.keys.Len()
	places := t.rows.Columns[len(t.schema):]
	for i, id := range t.keys.Add(key, rows.Len, usable) {
		row := int(usable[i])
		place := placeOf(row)
		if int(id) != known+i {
			return t.duplicate(key, row, int(id)+1, place)
		}
		places[0].AppendInt(t.number(place.Partition))
		places[1].AppendInt(place.Line)
	}
	held.Append(&batch.Batch{Columns: t.rows.Columns[:len(t.schema)]}, &batch.Batch{Columns: rows.Columns}, usable)
	t.rows.Len, t.width = t.rows.Len+len(usable), max(t.width, widthOf(rows))
	return grew(t.store, rows, t.rows)
}

func (t *table) number(partition string) int64 {
	if last := len(t.partitions) - 1; last >= t.restored && t.partitions[last] == partition {
		return int64(last)
	}
	number, known := t.numbers[partition]
	if !known {
		number = int64(len(t.partitions))
		t.numbers[partition], t.partitions = number, append(t.partitions, partition)
	}
	return number
}

func (t *table) duplicate(key []batch.Column, row, first int, second held.Place) error {
	places := t.rows.Columns[len(t.schema):]
	partition := places[0].Ints[first]
	remedy := "remove one of the rows, or add a column to key that tells them apart"
	if int(partition) < t.restored {
		remedy = "the first comes from saved state, so to read the table anew discard the lookup's state too"
	}
	show := func(p held.Place) string { return cmp.Or(p.String(), "a computed row") }
	return fmt.Errorf("the table has the key %s twice, at %s and at %s; %s",
		batch.NewJSONWriter(t.keySchema()).AppendRow(nil, &batch.Batch{Columns: key}, row),
		show(held.Place{Partition: t.partitions[partition], Line: places[1].Ints[first]}), show(second), remedy)
}

func (t *table) save() {
	if t.saved == t.rows.Len {
		return
	}
	rows, first, partRows := &batch.Batch{Len: t.rows.Len, Columns: held.Freeze(t.rows.Columns)}, t.saved, t.store.Instance.BatchRows
	t.saved = rows.Len
	t.stored.PutAll(func(yield func(*batch.Batch) bool) {
		for from := first; from < rows.Len; from += partRows {
			if !yield(rows.Slice(from, min(from+partRows, rows.Len))) {
				return
			}
		}
	})
}

// snapshot saves only the first instance's table, since all have the same.
func (t *table) snapshot() []operator.Table {
	if t.store.Instance.Index != 0 || t.empty() {
		return nil
	}
	t.save()
	names := batch.Column{Type: batch.String}
	for _, name := range t.partitions {
		names.AppendString(name)
	}
	return []operator.Table{
		{Name: partitionsTable, Rows: &batch.Batch{Len: len(t.partitions), Columns: []batch.Column{names}}},
		{Name: widthTable, Rows: &batch.Batch{Len: 1, Columns: []batch.Column{{Type: batch.Int, Ints: []int64{int64(t.width)}}}}},
	}
}

func (t *table) spill() {
	t.save()
	t.forget()
	t.cache = cache{whole: t.empty()}
}
