package timeorder

import (
	"bytes"
	"cmp"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/runtime/state"
)

// spilled is a buffer's place among the rows that had come by the last spill or restore.
type spilled struct {
	// earliest is the time of the next of them, or eventtime.End.
	earliest int64
	// given is the last row that was given out, as the table has it, while more may be due.
	// The table may hold it and those before it. recent.given comes first, if that is set.
	given *batch.Batch

	// The rest is zero from a spill until a row is due.
	cursor *state.Cursor
	// stored has been read ahead, and ahead is the same rows decoded. next is the first that waits.
	stored *batch.Batch
	ahead  *Chunk
	next   int
}

func (b *Buffer) readAhead() error {
	s := &b.spilled
	if s.cursor == nil {
		s.cursor = b.table.Read(state.Query{Ranges: 1, From: []int64{b.floor}, After: s.given})
	}
	found, err := s.cursor.Next()
	if found == nil {
		*s = spilled{earliest: eventtime.End, given: s.given}
		return err
	}
	s.stored, s.ahead, s.next = found.Batch, b.decode(found.Batch), 0
	s.earliest = s.ahead.Times[0]
	return nil
}

// nextMerged is Next for when a spilled row is due.
func (b *Buffer) nextMerged(watermark int64) (*Chunk, error) {
	r, s := &b.recent, &b.spilled
	if s.cursor == nil {
		if err := b.readAhead(); err != nil {
			return nil, err
		}
	}
	candidates := b.nextRecent(watermark)
	more := len(candidates) < r.ready() || r.queued() < watermark
	// order has a spilled row as its place in read, and a recent one as the complement of its place in candidates.
	var order, read []int32
	taken := 0
	for len(order) < b.batchRows && s.next < s.ahead.Len && s.ahead.Times[s.next] < watermark && (taken < len(candidates) || !more) {
		if taken < len(candidates) && b.precedesSpilled(int(candidates[taken])) {
			order, taken = append(order, ^int32(taken)), taken+1
		} else {
			order, read, s.next = append(order, int32(len(read))), append(read, int32(s.next)), s.next+1
		}
	}
	if r.pass(taken); order[len(order)-1] >= 0 {
		s.given, r.given = s.stored.Slice(s.next-1, s.next), noRow
	}
	chunk := b.interleave(read, candidates[:taken], order)
	if s.next == s.ahead.Len {
		return chunk, b.readAhead()
	}
	s.earliest = s.ahead.Times[s.next]
	return chunk, nil
}

func (b *Buffer) interleave(spilled, recent, order []int32) *Chunk {
	chunk := b.spilled.ahead.take(spilled)
	if len(recent) == 0 {
		return chunk
	}
	chunk.appendRows(b.recent.Batch, recent)
	chunk.Places = append(chunk.Places, pick(b.recent.Places, recent)...)
	for i, place := range order {
		if place < 0 {
			order[i] = int32(len(spilled)) + ^place
		}
	}
	return chunk.take(order)
}

// precedesSpilled compares a recent row with the next spilled one just as the table would. It goes by
// the stored tie-break, which is not that of the decoded row if the job's columns have been edited.
func (b *Buffer) precedesSpilled(row int) bool {
	rows, s := b.recent.Batch, &b.spilled
	order := cmp.Compare(rows.Times[row], s.ahead.Times[s.next])
	if order == 0 {
		order = b.Compare(rows, row, s.ahead.Batch, s.next)
	}
	if order == 0 {
		var scratch [128]byte
		order = bytes.Compare(appendTieBreak(scratch[:0], rows.Columns, row), s.stored.Columns[tieBreakColumn].Text(s.next))
	}
	return order < 0
}
