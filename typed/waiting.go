package typed

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
)

// waitingRows copies the rows of one input into columns of its own, and names them by their place
// there. Rows that it has given out stay until Compact, or until its owner makes a new one.
type waitingRows struct {
	// Rows have their times and positions.
	Rows *batch.Batch
	// Keys has the id that each row was added with, if its owner gives ids.
	Keys []int32
	// read has where each row was read, if the buffer is to keep that.
	read       []held.Place
	keepPlaces bool
	queue      held.Queue[int32]
	due        []int32
}

// newWaitingRows returns an empty buffer whose rows have a Place.
func newWaitingRows(schema batch.Schema) *waitingRows {
	return &waitingRows{Rows: batch.New(schema), keepPlaces: true}
}

// Add holds some rows of a batch. keys is nil, or has an id for each of them.
func (b *waitingRows) Add(from *batch.Batch, rows, keys []int32) {
	for i, row := range rows {
		b.queue.Push(from.Times[row], int32(b.Rows.Len+i))
		b.Rows.Origin.AppendPosition(b.Rows.Len+i, from.Position(int(row)))
		if b.keepPlaces {
			b.read = append(b.read, held.PlaceOf(from, int(row)))
		}
	}
	held.Append(b.Rows, from, rows)
	b.Keys = append(b.Keys, keys...)
}

// Len returns how many rows wait.
func (b *waitingRows) Len() int { return b.queue.Len() }

// Waiting lists those rows, in no fixed order.
func (b *waitingRows) Waiting() []int32 { return b.queue.Items() }

// Due reports whether the watermark has passed a row that waits.
func (b *waitingRows) Due(watermark int64) bool { return b.queue.Due(watermark) }

// Earliest returns the time of the first row that waits. There must be one.
func (b *waitingRows) Earliest() int64 { return b.queue.Earliest().Time }

// Awaits returns the lowest watermark at which a row is due, or eventtime.End.
func (b *waitingRows) Awaits() int64 { return b.queue.Awaits() }

// Next gives out all rows that have the earliest time, in the order of BreakTie. It will reuse the list.
func (b *waitingRows) Next() []int32 {
	rows := b.NextUnsorted()
	if len(rows) > 1 {
		slices.SortFunc(rows, b.BreakTie)
	}
	return rows
}

// NextUnsorted is Next for a caller that has an order of its own.
func (b *waitingRows) NextUnsorted() []int32 {
	first := b.queue.Pop()
	b.due = append(b.due[:0], first.Item)
	for b.queue.Due(first.Time + 1) {
		b.due = append(b.due, b.queue.Pop().Item)
	}
	return b.due
}

// BreakTie orders two rows of one time, the same on every run.
func (b *waitingRows) BreakTie(i, j int32) int { return batch.BreakTie(b.Rows, int(i), b.Rows, int(j)) }

// Place returns where a row of a buffer from newWaitingRows was read.
func (b *waitingRows) Place(row int32) held.Place { return b.read[row] }

// Compact frees the rows that have been given out, once they outnumber the others by
// enough to pay for the copying. The rows that wait then have new numbers.
func (b *waitingRows) Compact(slack int) {
	if !held.Sparse(b.Rows.Len, b.Len(), slack) {
		return
	}
	kept := make([]int32, 0, b.Len())
	b.queue.Rewrite(func(row int32) (int32, bool) {
		kept = append(kept, row)
		return int32(len(kept) - 1), true
	})
	b.Rows, b.Keys, b.read, b.due = b.Rows.Take(kept), pick(b.Keys, kept), pick(b.read, kept), nil
}

func pick[T any](values []T, rows []int32) (picked []T) {
	for i := 0; values != nil && i < len(rows); i++ {
		picked = append(picked, values[rows[i]])
	}
	return picked
}

// Table saves the rows that wait, which have their key in these columns. Add takes them back.
func (b *waitingRows) Table(name string, key []int) operator.Table {
	return operator.Table{Name: name, Rows: b.Rows.Take(b.Waiting()), Key: key}
}
