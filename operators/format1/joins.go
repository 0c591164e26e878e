package format1

import (
	"iter"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
)

// WindowJoinRows gives one side's rows, with their times. With fixed windows they have marks, by
// which they miss the buckets that have fired. The side names both their table and their setting in Plan.Shape.
func WindowJoinRows(ctx operator.Context, side string, schema batch.Schema) iter.Seq[*batch.Batch] {
	return func(yield func(*batch.Batch) bool) {
		for rows := range wholeRows(ctx, side, side, schema) {
			if !yield(rows) {
				return
			}
		}
	}
}

// IntervalJoinRows is the same for an interval join, and says of each row whether it has matched, as 0 or 1.
func IntervalJoinRows(ctx operator.Context, side string, schema batch.Schema) iter.Seq2[*batch.Batch, []int64] {
	return func(yield func(*batch.Batch, []int64) bool) {
		for rows, following := range wholeRows(ctx, side, side, schema) {
			if !yield(rows, following[0].Ints) {
				return
			}
		}
	}
}

// LookupRows gives a lookup's table, and where each row was read.
func LookupRows(ctx operator.Context, schema batch.Schema) iter.Seq2[*batch.Batch, []held.Place] {
	return func(yield func(*batch.Batch, []held.Place) bool) {
		var last held.Place
		for rows, following := range wholeRows(ctx, "table", "table", schema) {
			partitions, lines := &following[0], following[1].Ints
			places := make([]held.Place, rows.Len)
			for row := range places {
				if name := partitions.Text(row); string(name) != last.Partition {
					last.Partition = string(name)
				}
				last.Line = lines[row]
				places[row] = last
			}
			if !yield(rows, places) {
				return
			}
		}
	}
}
