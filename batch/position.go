package batch

import (
	"cmp"
	"math"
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

// BreakTie orders row i of a and row j of b, which have one schema and would
// otherwise come in any order: by position, then by their columns, and last with -0 before 0.
func BreakTie(a *Batch, i int, b *Batch, j int) int {
	if order := a.Position(i).Compare(b.Position(j)); order != 0 {
		return order
	}
	if order := CompareRows(a.Columns, i, b.Columns, j); order != 0 {
		return order
	}
	for column := range a.Columns {
		if order := compareSigns(&a.Columns[column], i, &b.Columns[column], j); order != 0 {
			return order
		}
	}
	return 0
}

// compareSigns tells apart values that Compare finds equal.
func compareSigns(a *Column, i int, b *Column, j int) int {
	switch {
	case a.Type.Item() != Float || a.IsNull(i):
	case a.Type.IsList():
		left, right := a.List(i), b.List(j)
		for item := range left.Len() {
			if order := compareSigns(&left, item, &right, item); order != 0 {
				return order
			}
		}
	case a.Floats[i] == 0:
		return cmp.Compare(math.Copysign(1, a.Floats[i]), math.Copysign(1, b.Floats[j]))
	}
	return 0
}
