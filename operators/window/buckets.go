package window

import (
	"github.com/google/btree"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operators/aggregate"
	"github.com/tidemark/tidemark/runtime/keys"
	"github.com/tidemark/tidemark/runtime/state"
)

// bucket is one window that has given results and may give more. It is previewed if it has
// given only early ones. Its cells are whole, so one that has spilled is paged in before it changes.
type bucket struct {
	*group
	end int64
	// partial is set if the store may have keys that it lacks.
	partial bool
}

func newBuckets() *btree.BTreeG[*bucket] {
	return btree.NewG(treeDegree, func(a, b *bucket) bool { return a.end < b.end })
}

func (f *fixed) bucketAt(end int64) *bucket {
	wanted := &bucket{end: end}
	if found, ok := f.buckets.Get(wanted); ok {
		return found
	}
	wanted.group, wanted.partial = f.take(), end <= f.bucketTable.SpilledUntil()
	wanted.home = home{f.bucketTable, span{end, end}}
	f.buckets.ReplaceOrInsert(wanted)
	return wanted
}

// eachPreviewed visits those in memory, in order.
func (f *fixed) eachPreviewed(visit func(*bucket) bool) {
	if f.early > 0 {
		f.buckets.AscendGreaterOrEqual(&bucket{end: eventtime.Add(f.firedUntil, 1)}, visit)
	}
}

func (f *fixed) firstPreviewed() int64 {
	first := f.coldPreviewed
	f.eachPreviewed(func(b *bucket) bool {
		first = min(first, b.end)
		return false
	})
	return first
}

// findColdPreviewed pages in up to this many of their cells.
func (f *fixed) findColdPreviewed(most int) error {
	if f.coldPreviewed = eventtime.End; f.early == 0 || f.bucketTable.SpilledUntil() <= f.firedUntil {
		return nil
	}
	found, err := f.bucketTable.Read(state.Query{Ranges: 1, From: []int64{f.firedUntil + 1}, Limit: most}).Next()
	if found == nil {
		return err
	}
	f.coldPreviewed = found.Columns[0].Ints[0]
	return f.pageInBuckets(found)
}

func (f *fixed) pageInBuckets(found *state.Found) error {
	from := f.split(found.Batch, bucketColumns)
	for end, rows := range stretches(f.groups, found.Len, func(row int) int64 { return from.own[0].Ints[row] }) {
		if err := f.loadMissing(f.bucketAt(end), from, rows); err != nil {
			return err
		}
	}
	return nil
}

// loadMissing adds those of some rows whose keys the bucket does not have. That is no change to it.
func (f *fixed) loadMissing(into *bucket, from cellRows, rows []int32) error {
	var cells, missing []int32
	next := int32(into.keys.Len())
	ids := into.keys.InsertRows(nil, from.key, from.codes, rows)
	into.grow()
	for i, cell := range ids {
		if row := rows[i]; cell == next {
			into.revisions[cell], into.fired[cell] = from.own[1].Ints[row], from.own[2].Ints[row] != 0
			cells, missing, next = append(cells, cell), append(missing, row), next+1
		}
	}
	return from.load(into.states, cells, missing)
}

// pageInItems spares cells that are being revised a read of all their items for each revision.
func (f *fixed) pageInItems(whole *bucket, cells []int32) error {
	if !f.results.items.Spilled() {
		return nil
	}
	locate := func(cells []int32) aggregate.Source { return f.itemsOf(whole.keys.Keys(), cells, whole.end) }
	taken, err := f.results.items.PageIn(whole.states, cells, int64(f.store.Room()-f.grown), whole.owners, locate)
	f.grown += int(taken)
	return err
}

// pageInCells makes the buckets have what the store has for some rows' keys, each in the bucket
// with its end. It returns for how many of the rows, and at least one, it had room to.
func (f *fixed) pageInCells(key []batch.Column, codes []keys.Code, rows []int32, endOf func(i int) int64) (int, error) {
	if !f.bucketTable.Spilled() {
		return len(rows), nil
	}
	var wanted, wantedRows []int32
	var ends []int64
	for end, some := range stretches(f.groups, len(rows), endOf) {
		whole := f.bucketAt(end)
		if !whole.partial {
			continue
		}
		for i, id := range whole.keys.LookupRows(nil, key, codes, rows[some[0]:][:len(some)]) {
			if id == keys.Absent {
				wanted, wantedRows, ends = append(wanted, some[i]), append(wantedRows, rows[some[i]]), append(ends, end)
			}
		}
	}
	cursor := f.bucketTable.Read(state.Query{Ranges: len(wanted), Equal: append([]batch.Column{intColumn(ends)}, takeRows(key, wantedRows)...)})
	for bytes := 0; ; {
		found, err := cursor.Next()
		if found == nil {
			return len(rows), err
		}
		if err := f.pageInBuckets(found); err != nil {
			return 0, err
		}
		if bytes += found.Size(); bytes > f.store.WorkBytes() {
			return int(wanted[found.Range[found.Len-1]]) + 1, nil
		}
	}
}
