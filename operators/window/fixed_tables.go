package window

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/operators/aggregate"
	"github.com/tidemark/tidemark/runtime/keys"
	"github.com/tidemark/tidemark/runtime/state"
)

// These are stored formats. In the tables of cells, the key's columns and then the aggregates' follow.
const panesTable = "panes"

var (
	// A pane's rows are partial. Each owes the buckets from first to last that its key's watermark has not reached.
	paneColumns = batch.Schema{{Name: "first", Type: batch.Int}, {Name: "last", Type: batch.Int}}
	// A bucket's rows are whole.
	bucketColumns = batch.Schema{{Name: "end", Type: batch.Int}, {Name: "revision", Type: batch.Int}, {Name: "fired", Type: batch.Bool}}
	// An item counts toward the buckets from first to last. It is never moved: a bucket finds its
	// panes' items where they are. Where buckets overlap, those of a bucket's own are kept apart.
	ownerColumns = batch.Schema{{Name: "apart", Type: batch.Bool}, {Name: "last", Type: batch.Int}, {Name: "first", Type: batch.Int}}
)

// cellTable is the table of panes or that of buckets.
type cellTable struct {
	_ memory.Uncounted
	*state.Table
	items                    *aggregate.Items
	holdsBuckets, itemsApart bool
	// The store keeps any error of a Put, and gives it again from Grew.
	puts, backfills gatherer
}

// home is a group's place in the store. A bucket's first and last are its end.
type home struct {
	table *cellTable
	span
}

func (f *fixed) openTables() {
	key := f.storedKey()
	keyAfter := func(own batch.Schema) (positions []int) {
		for i := range key {
			positions = append(positions, len(own)+i)
		}
		return positions
	}
	f.results.items = f.stored.OpenItems(f.store, state.Spec{
		Name: "items", Schema: slices.Concat(key, ownerColumns), Key: keyAfter(nil), After: []int{len(key), len(key) + 1, len(key) + 2}, Expiry: "last",
	})
	open := func(spec state.Spec, own batch.Schema) *cellTable {
		spec.Schema, spec.Key = slices.Concat(own, key, f.stored.Schema()), keyAfter(own)
		t := &cellTable{Table: f.store.Open(spec), items: f.results.items}
		t.puts = gatherer{limit: f.results.limit, send: func(rows *batch.Batch) { _ = t.Put(rows) }}
		t.backfills = gatherer{limit: f.results.limit, send: t.Backfill}
		return t
	}
	panes := state.Spec{Name: panesTable, Before: []int{0, 1}, Expiry: "first", Combine: combinePanes(f.stored, len(paneColumns)+len(key))}
	if f.overlaps() {
		panes.Expiry = "last"
	}
	f.paneTable, f.bucketTable = open(panes, paneColumns), open(state.Spec{Name: "buckets", Before: []int{0}, Expiry: "end"}, bucketColumns)
	f.bucketTable.holdsBuckets, f.bucketTable.itemsApart = true, f.overlaps()
}

// overlaps reports whether a row can be in several buckets.
func (s *spec) overlaps() bool { return s.shape.Size() > s.shape.Step() }

func combinePanes(stored *aggregate.Stored, identity int) func(*batch.Batch, []int32) (*batch.Batch, error) {
	return func(rows *batch.Batch, groups []int32) (*batch.Batch, error) {
		var firsts []int32
		for row, group := range groups {
			if int(group) == len(firsts) {
				firsts = append(firsts, int32(row))
			}
		}
		states, err := stored.Combine(rows.Columns[identity:], groups)
		return &batch.Batch{Len: len(firsts), Columns: append(takeRows(rows.Columns[:identity], firsts), states...)}, err
	}
}

// paneRows gives cells in the form of a pane's rows, which ends with these columns.
func (g *group) paneRows(cells []int32, states []batch.Column) *batch.Batch {
	return &batch.Batch{Len: len(cells), Columns: slices.Concat(g.endColumns(len(cells)), takeRows(g.keys.Keys(), cells), states)}
}

func (s span) endColumns(rows int) []batch.Column {
	return []batch.Column{intColumn(repeat(s.first, rows)), intColumn(repeat(s.last, rows))}
}

func (g *group) storedRows(cells []int32) *batch.Batch {
	states := g.table.items.Save(g.states, cells)
	if !g.table.holdsBuckets {
		return g.paneRows(cells, states)
	}
	revisions, fired := intColumn(g.revisions), batch.Column{Type: batch.Bool}
	for _, cell := range cells {
		fired.AppendBool(g.fired[cell])
	}
	own := []batch.Column{intColumn(repeat(g.last, len(cells))), revisions.Take(cells), fired}
	return &batch.Batch{Len: len(cells), Columns: slices.Concat(own, takeRows(g.keys.Keys(), cells), states)}
}

func (g *group) owners(cells []int32) []batch.Column {
	return append(takeRows(g.keys.Keys(), cells), apartColumn(g.table.itemsApart, len(cells)), intColumn(repeat(g.last, len(cells))), intColumn(repeat(g.first, len(cells))))
}

func apartColumn(apart bool, rows int) batch.Column {
	column := batch.Column{Type: batch.Bool}
	for range rows {
		column.AppendBool(apart)
	}
	return column
}

func (g *group) put(cells []int32) {
	if len(cells) > 0 {
		g.table.puts.add(g.storedRows(cells))
		g.table.items.Put(g.states, cells, g.owners)
	}
}

func (g *group) backfill(cells []int32) {
	if len(cells) > 0 {
		g.table.backfills.add(g.storedRows(cells))
		g.table.items.Backfill(g.states, cells, g.owners)
	}
}

// itemsOf finds the items of some keys in the bucket with this end.
func (f *fixed) itemsOf(key []batch.Column, cells []int32, end int64) aggregate.Source {
	count := len(cells)
	if !f.overlaps() {
		ends := intColumn(repeat(end, count))
		return aggregate.Source{Query: state.Query{Ranges: count, Equal: append(takeRows(key, cells), apartColumn(false, count), ends, ends)}}
	}
	source, apart := aggregate.Source{}, batch.Column{Type: batch.Bool}
	var keyRows []int32
	add := func(position int, own bool, last int64) {
		apart.AppendBool(own)
		keyRows, source.Of, source.To = append(keyRows, cells[position]), append(source.Of, int32(position)), append(source.To, last)
	}
	for position := range cells {
		if add(position, false, end+f.shape.Size().Microseconds()); f.revised() {
			add(position, true, end)
		}
	}
	source.Ranges, source.Equal, source.From = len(keyRows), append(takeRows(key, keyRows), apart), repeat(end, len(keyRows))
	source.Keep = func(rows *batch.Batch, row int) bool {
		return rows.Columns[len(key)+len(ownerColumns)-1].Ints[row] <= end
	}
	return source
}

// cellRows is rows of panes or of buckets, taken apart.
type cellRows struct {
	own, key []batch.Column
	codes    []keys.Code
	load     loader
}

// loader combines the aggregates of some rows into cells.
type loader func(into aggregate.States, cells, rows []int32) error

// takeIn is for rows of this many bytes that are about to become cells, which take more.
func (f *fixed) takeIn(own, key []batch.Column, count, bytes int, load loader) cellRows {
	f.grown += 2 * bytes
	return cellRows{own, key, keys.Encode(nil, key, count), load}
}

func (f *fixed) split(rows *batch.Batch, own batch.Schema) cellRows {
	key, saved := rows.Columns[len(own):][:len(f.key)], rows.Columns[len(own)+len(f.key):]
	return f.takeIn(rows.Columns[:len(own)], key, rows.Len, rows.Size(), func(into aggregate.States, cells, rows []int32) error {
		return f.stored.Load(into, cells, saved, rows)
	})
}

func (g *groups) load(into *group, from cellRows, rows []int32) error {
	return from.load(into.states, g.cellsFor(into, from.key, from.codes, rows), rows)
}

// stretches cuts the first count rows wherever a value differs from the one before.
func stretches[T comparable](g *groups, count int, valueOf func(row int) T) func(func(T, []int32) bool) {
	return func(yield func(T, []int32) bool) {
		for from, to := 0, 1; from < count; from, to = to, to+1 {
			value := valueOf(from)
			for to < count && valueOf(to) == value {
				to++
			}
			if !yield(value, g.counting.upTo(to)[from:]) {
				return
			}
		}
	}
}
