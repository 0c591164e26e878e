// Package held has what operators need to hold whole rows until the watermark
// passes them: a store for the rows, a table for their keys and a queue by time.
//
// Such an operator only ever appends. Once most of what it holds is dead, it
// rebuilds itself from the live rows, just as it does from a checkpoint.
package held

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/runtime/keys"
)

// Append copies the values of some rows, and their times if they have any, so
// that nothing keeps the batch that they came in alive.
func Append(to, from *batch.Batch, rows []int32) {
	for i := range to.Columns {
		column, source := &to.Columns[i], &from.Columns[i]
		switch layout := column.Type.Layout(); {
		case source.Nulls == nil && layout == batch.InInts:
			column.Ints = AppendPicked(column.Ints, source.Ints, rows)
		case source.Nulls == nil && layout == batch.InFloats:
			column.Floats = AppendPicked(column.Floats, source.Floats, rows)
		default:
			for _, row := range rows {
				column.AppendFrom(source, int(row))
			}
		}
		if column.Nulls != nil {
			column.Nulls = Extend(column.Nulls, column.Len(), false)
		}
	}
	if from.Times != nil {
		to.Times = AppendPicked(to.Times, from.Times, rows)
	}
	to.Len += len(rows)
}

// AppendPicked adds some of the values of from.
func AppendPicked[T any](to, from []T, rows []int32) []T {
	to = slices.Grow(to, len(rows))
	for _, row := range rows {
		to = append(to, from[row])
	}
	return to
}

// All lists every row of a batch.
func All(rows *batch.Batch) []int32 {
	all := make([]int32, rows.Len)
	for row := range all {
		all[row] = int32(row)
	}
	return all
}

// Sparse reports whether enough is dead for a rebuild to pay for itself.
func Sparse(stored, live, slack int) bool { return stored > 2*live+slack }

// Extend lengthens a slice that has an entry for each key or row, filling it with blank.
func Extend[T any](values []T, length int, blank T) []T {
	values = slices.Grow(values, max(length-len(values), 0))
	for len(values) < length {
		values = append(values, blank)
	}
	return values
}

// Keys is a keys.Table that does its own hashing. The ids that it returns are
// valid until the next call.
type Keys struct {
	*keys.Table
	codes []keys.Code
	ids   []int32
}

// NewKeys returns an empty table for keys of these types.
func NewKeys(key batch.Schema) Keys { return Keys{Table: keys.NewTable(key)} }

// Add returns an id for each of rows, which are some of the total rows of key.
func (k *Keys) Add(key []batch.Column, total int, rows []int32) []int32 {
	k.codes = keys.Encode(k.codes, key, total)
	k.ids = k.InsertRows(k.ids, key, k.codes, rows)
	return k.ids
}

// Find returns the id of each of the total rows of key, or keys.Absent.
func (k *Keys) Find(key []batch.Column, total int) []int32 {
	k.codes = keys.Encode(k.codes, key, total)
	k.ids = k.Lookup(k.ids, key, k.codes)
	return k.ids
}
