package batch

import (
	"cmp"
	"strings"
)

// Position is where a row stands in its source partition. Rows with one event time are
// ordered by it. It is zero for a row that has none, such as a window's result.
type Position struct {
	Partition string
	// Row rises with each row of the partition. Lines do not: one line may hold
	// many rows, and a rotated log starts again at line 1.
	Row int64
}

// Compare orders positions by partition name and then by row. The zero one comes first.
func (p Position) Compare(other Position) int {
	return cmp.Or(strings.Compare(p.Partition, other.Partition), cmp.Compare(p.Row, other.Row))
}

// Position returns a row's entry in Origin.Positions.
func (b *Batch) Position(row int) Position {
	if b.Origin.Positions == nil {
		return Position{}
	}
	return b.Origin.Positions[row]
}

// AppendPosition gives the next row of a batch that is being built its position.
func (o *Origin) AppendPosition(row int, position Position) {
	if o.Positions == nil {
		if position == (Position{}) {
			return
		}
		o.Positions = make([]Position, row, row+1)
	}
	o.Positions = append(o.Positions, position)
}
