package task

import (
	"iter"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/runtime/keys"
)

// shareByKey yields each reader's part of the rows, if it has any.
func (o *outputs) shareByKey(edge *outEdge, rows *batch.Batch, key []batch.Column) iter.Seq2[*sender, *batch.Batch] {
	return func(yield func(*sender, *batch.Batch) bool) {
		if edge.rowsFor == nil {
			edge.rowsFor = make([][]int32, edge.parallelism)
		}
		o.hashes = keys.Hash(o.hashes, key, rows.Len)
		rowsFor := edge.rowsFor
		for owner := range rowsFor {
			rowsFor[owner] = rowsFor[owner][:0]
		}
		for row, hash := range o.hashes {
			owner := keys.Owner(keys.Group(hash), len(rowsFor))
			rowsFor[owner] = append(rowsFor[owner], int32(row))
		}
		// Line numbers would add a column's worth of copying to every shuffle.
		unplaced := *rows
		unplaced.Origin = batch.Origin{Positions: rows.Origin.Positions}
		for owner, owned := range rowsFor {
			part := rows
			if len(owned) == 0 {
				continue
			} else if len(owned) < rows.Len {
				part = unplaced.Take(owned)
			}
			if !yield(edge.senders[owner], part) {
				return
			}
		}
	}
}

// narrow leaves out the columns that a reader does not need.
func narrow(rows *batch.Batch, reads []int) *batch.Batch {
	narrowed := *rows
	narrowed.Columns = rows.Pick(reads)
	return &narrowed
}

func withoutPositions(rows *batch.Batch) *batch.Batch {
	plain := *rows
	plain.Origin.Positions = nil
	return &plain
}

// widener undoes narrow, with nulls for what was left out.
type widener struct {
	schema batch.Schema
	reads  []int
	// nulls has as many rows as the longest batch so far.
	nulls *batch.Batch
}

func (w *widener) widen(rows *batch.Batch) *batch.Batch {
	if w.nulls == nil || w.nulls.Len < rows.Len {
		w.nulls = batch.New(w.schema)
		w.nulls.Len = rows.Len + rows.Len/4
		for position := range w.schema {
			for row := 0; row < w.nulls.Len && !slices.Contains(w.reads, position); row++ {
				w.nulls.Columns[position].AppendNull()
			}
		}
	}
	wide := *rows
	wide.Columns = make([]batch.Column, len(w.schema))
	for position := range w.schema {
		if i := slices.Index(w.reads, position); i < 0 {
			wide.Columns[position] = w.nulls.Columns[position].Slice(0, rows.Len)
		} else if i < len(rows.Columns) {
			wide.Columns[position] = rows.Columns[i]
		}
	}
	return &wide
}
