package timeorder

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operators/held"
)

const noRow int32 = -1

// recent has the rows that have come since the last spill. It only appends to them, or
// replaces them all, so that the store can read them beside the operator.
type recent struct {
	numbered
	// saved counts the first rows, which the store has been offered.
	saved int
	// A row that waits is in inOrder if it came after no later one, which spares it the heap, or else in stragglers.
	inOrder    []int32
	stragglers held.Queue[int32]
	// due has rows that have left those, in their final order. The first few have passed.
	due    []int32
	passed int
	// given is the last row that was given out, if it was one of these and more may be due.
	given int32
}

func newRecent(schema batch.Schema) recent {
	return recent{numbered: numbered{Chunk: Chunk{Batch: batch.New(schema)}}, given: noRow}
}

func (r *recent) enqueue(row int32) {
	if last := len(r.inOrder) - 1; last < 0 || r.Times[r.inOrder[last]] <= r.Times[row] {
		r.inOrder = append(r.inOrder, row)
	} else {
		r.stragglers.Push(r.Times[row], row)
	}
}

// ready counts the due rows that have not passed.
func (r *recent) ready() int { return len(r.due) - r.passed }

func (r *recent) waiting() int { return r.ready() + len(r.inOrder) + r.stragglers.Len() }

func (r *recent) earliest() int64 {
	if r.ready() > 0 {
		return r.Times[r.due[r.passed]]
	}
	return r.queued()
}

// queued returns the earliest time among the rows that are not in due.
func (r *recent) queued() int64 {
	at := eventtime.End
	if len(r.inOrder) > 0 {
		at = r.Times[r.inOrder[0]]
	}
	if r.stragglers.Due(at) {
		return r.stragglers.Earliest().Time
	}
	return at
}

// dequeueEarliest moves the rows of that time to the end of due, and returns them to be sorted.
func (r *recent) dequeueEarliest() []int32 {
	if r.passed > 0 {
		r.due, r.passed = slices.Delete(r.due, 0, r.passed), 0
	}
	at, first := r.queued(), len(r.due)
	for len(r.inOrder) > 0 && r.Times[r.inOrder[0]] == at {
		r.due, r.inOrder = append(r.due, r.inOrder[0]), r.inOrder[1:]
	}
	for r.stragglers.Due(at + 1) {
		r.due = append(r.due, r.stragglers.Pop().Item)
	}
	return r.due[first:]
}

// pass notes that some more of the due rows have been given out.
func (r *recent) pass(count int) {
	if r.passed += count; count > 0 {
		r.given = r.due[r.passed-1]
	}
}

// keep frees all rows but these, which are in rising order and get new numbers.
func (r *recent) keep(rows []int32) {
	saved, _ := slices.BinarySearch(rows, int32(r.saved))
	*r = recent{numbered: numbered{*r.take(rows), pick(r.serials, rows)}, saved: saved, given: noRow}
	for row := range int32(r.Len) {
		r.enqueue(row)
	}
}
