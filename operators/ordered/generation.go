package ordered

import (
	"iter"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/runtime/keys"
)

// generation has the keys that a dedupe has decided on in one stretch of time. It only grows, and is dropped whole.
type generation struct {
	keys *keys.Table
	// lastKept has a time for each key.
	lastKept []int64
	// first and last bound the stretch.
	first, last int64
	// The rows that have been kept since the last save had these keys and times.
	unsavedIDs   []int32
	unsavedTimes []int64
}

func newGeneration(key batch.Schema) *generation {
	return &generation{keys: keys.NewTable(key), first: eventtime.End, last: eventtime.None}
}

// insert returns the id of every row's key, reusing the memory of ids. A new key has no kept time yet.
func (g *generation) insert(ids []int32, key []batch.Column, codes []keys.Code, times []int64) []int32 {
	ids = g.keys.Insert(ids, key, codes)
	g.lastKept = held.Extend(g.lastKept, g.keys.Len(), eventtime.None)
	g.first, g.last = min(g.first, slices.Min(times)), max(g.last, slices.Max(times))
	return ids
}

func (g *generation) keep(id int32, at int64) {
	g.lastKept[id], g.unsavedIDs, g.unsavedTimes = at, append(g.unsavedIDs, id), append(g.unsavedTimes, at)
}

// unsaved hands over the keys that have been kept since the last time, as rows of keptTable that are made later.
func (g *generation) unsaved(batchRows int) iter.Seq[*batch.Batch] {
	all, ids, times := batch.Batch{Columns: held.Freeze(g.keys.Keys())}, g.unsavedIDs, g.unsavedTimes
	g.unsavedIDs, g.unsavedTimes = nil, nil
	return func(yield func(*batch.Batch) bool) {
		first := 0
		for part := range held.Chunks(all.Columns, ids, batchRows) {
			rows := all.Take(part)
			rows.Columns = append(rows.Columns, batch.Column{Type: batch.Timestamp, Ints: times[first:][:len(part)]})
			if first += len(part); !yield(rows) {
				return
			}
		}
	}
}
