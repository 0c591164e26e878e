package timeorder

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operators/held"
)

// Chunk is rows with their times and positions. One that has been given out is its taker's, to keep or to emit.
type Chunk struct {
	*batch.Batch
	// Places has an entry for each row if Spec.Places is set.
	Places []held.Place
}

// appendRows leaves the places to the caller.
func (c *Chunk) appendRows(from *batch.Batch, rows []int32) {
	if from.Origin.Positions != nil || c.Origin.Positions != nil {
		positions := held.Extend(c.Origin.Positions, c.Len, batch.Position{})
		// They hold pointers, so moving them is dear.
		if len(positions)+len(rows) > cap(positions) {
			positions = slices.Grow(positions, max(len(rows), len(positions)))
		}
		for _, row := range rows {
			positions = append(positions, from.Position(int(row)))
		}
		c.Origin.Positions = positions
	}
	held.Append(c.Batch, from, rows)
}

func (c *Chunk) take(rows []int32) *Chunk { return &Chunk{c.Take(rows), pick(c.Places, rows)} }

func pick[T any](values []T, rows []int32) []T {
	if values == nil {
		return nil
	}
	picked := make([]T, len(rows))
	for i, row := range rows {
		picked[i] = values[row]
	}
	return picked
}

// numbered is rows in the order that they came, with the rising numbers that tell equal ones apart.
type numbered struct {
	Chunk
	serials []int64
}

// from lists the rows, from the first on, that are at or after a time.
func (n *numbered) from(first int, time int64) (rows []int32) {
	for row := first; row < n.Len; row++ {
		if n.Times[row] >= time {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

// freeze is as held.Freeze.
func (n *numbered) freeze() *numbered {
	rows := *n.Batch
	rows.Columns = held.Freeze(rows.Columns)
	return &numbered{Chunk{&rows, n.Places}, n.serials}
}
