package batch

import (
	"cmp"
	"encoding/hex"
	"strings"
)

// Position is where a row stands in its source partition. Rows with one event time are
// ordered by it. It is zero for a row that has none, such as a window's result.
type Position struct {
	Partition string
	// Row rises with each row of the partition. Lines do not: one line may hold
	// many rows, and a rotated log starts again at line 1.
	Row int64
	// Item orders the rows that were made from one: four bytes, the highest first, for its
	// place in each list that was unnested. It is empty for a row as it was read.
	Item string
}

// itemMark starts a Label that holds an Item.
const itemMark = "\x00"

// Label returns the partition and the item as one text, which is stored beside Row. For
// a row as it was read, that is just the partition's name.
func (p Position) Label() string {
	if p.Item == "" && !strings.HasPrefix(p.Partition, itemMark) {
		return p.Partition
	}
	return itemMark + hex.EncodeToString([]byte(p.Item)) + itemMark + p.Partition
}

// LabelledPosition is the reverse of Label, with a Row of 0.
func LabelledPosition(label string) Position {
	rest, marked := strings.CutPrefix(label, itemMark)
	digits, partition, closed := strings.Cut(rest, itemMark)
	if !marked || !closed {
		return Position{Partition: label}
	}
	item, _ := hex.DecodeString(digits)
	return Position{Partition: partition, Item: string(item)}
}

// Compare orders positions by partition name, by row and then by item. The zero one comes first.
func (p Position) Compare(other Position) int {
	return cmp.Or(strings.Compare(p.Partition, other.Partition), cmp.Compare(p.Row, other.Row), strings.Compare(p.Item, other.Item))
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
