package over

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operators/held"
)

// none stands for no row, cell or entry.
const none int32 = -1

func ints(values []int64) batch.Column { return batch.Column{Type: batch.Int, Ints: values} }

func timestamps(values []int64) batch.Column {
	return batch.Column{Type: batch.Timestamp, Ints: values}
}

func intFields(names ...string) (schema batch.Schema) {
	for _, name := range names {
		schema = append(schema, batch.Field{Name: name, Type: batch.Int})
	}
	return schema
}

// field makes a column of one part of some keys' state.
func field[T any](states []T, ids []int32, read func(*T) int64) batch.Column {
	values := make([]int64, len(ids))
	for i, id := range ids {
		values[i] = read(&states[id])
	}
	return ints(values)
}

func pick[T any](values []T, positions []int32) []T { return held.AppendPicked(nil, values, positions) }

// grown adds zeros up to a length. It at least doubles the capacity, as a list of millions would be moved too often otherwise.
func grown[T any](values []T, length int) []T {
	had := len(values)
	if length <= had {
		return values
	}
	if length > cap(values) {
		values = slices.Grow(values, max(length-had, had))
	}
	values = values[:length]
	clear(values[had:])
	return values
}

// resized reuses a list's memory for values that will all be set.
func resized[T any](values []T, length int) []T { return slices.Grow(values[:0], length)[:length] }

// ascending lists the numbers from 0. They must not be changed.
type ascending []int32

func (a *ascending) upTo(length int) []int32 {
	for len(*a) < length {
		*a = append(*a, int32(len(*a)))
	}
	return (*a)[:length]
}

// spread returns the values at some positions, and null for none. It may change both.
func spread(values batch.Column, positions []int32) batch.Column {
	if slices.Contains(positions, none) {
		null := int32(values.Len())
		values.AppendNull()
		for i, position := range positions {
			if position == none {
				positions[i] = null
			}
		}
	}
	return values.Take(positions)
}

func take(columns []batch.Column, rows []int32) []batch.Column {
	return (&batch.Batch{Columns: columns}).Take(rows).Columns
}
