package join

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/runtime/state"
)

// timeline reads ahead in a table that is in order of time, so that a watermark that reaches no row costs no read.
type timeline struct {
	table  *state.Table
	cursor *state.Cursor
	// ahead has been read and not taken, and next is the time of the earliest row that is not taken, or never.
	// From a spill until fill, next is only a guess.
	ahead *batch.Batch
	next  int64
	// All rows before from have been dealt with.
	from int64
}

func newTimeline(table *state.Table) timeline {
	return timeline{table: table, next: never, from: eventtime.None}
}

// fill must come before next is relied on.
func (t *timeline) fill() error {
	if t.cursor != nil && (t.ahead != nil || t.next == never) {
		return nil
	}
	if t.cursor == nil {
		t.cursor = t.table.Read(state.Query{Ranges: 1, From: []int64{t.from}})
	}
	found, err := t.cursor.Next()
	if t.next = never; found != nil {
		t.ahead = found.Batch
		t.next = t.times()[0]
	}
	return err
}

func (t *timeline) times() []int64 { return t.ahead.Columns[t.table.Before[0]].Ints }

// before returns the rows read ahead that are earlier than a time.
func (t *timeline) before(time int64) *batch.Batch {
	if t.ahead == nil {
		return batch.New(t.table.Schema)
	}
	count, _ := slices.BinarySearch(t.times(), time)
	return t.ahead.Slice(0, count)
}

func (t *timeline) take(count int) {
	if count == 0 {
		return
	}
	if count == t.ahead.Len {
		t.ahead = nil
	} else {
		t.ahead = t.ahead.Slice(count, t.ahead.Len)
		t.next = t.times()[0]
	}
}

// pass says that all rows before a time have been dealt with.
func (t *timeline) pass(time int64) {
	t.from = max(t.from, time)
	t.table.DropBefore(time)
}

// restart follows a spill of rows, of which the earliest is due at about this watermark.
func (t *timeline) restart(awaited int64) {
	t.cursor, t.ahead, t.next = nil, nil, min(t.next, eventtime.Add(awaited, -1))
}

// awaits returns the lowest watermark at which a row is due.
func (t *timeline) awaits() int64 { return eventtime.Add(t.next, 1) }
