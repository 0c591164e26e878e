package window

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/runtime/inspect"
)

// sessions runs session windows. Once it has spilled, a session may be in several pieces, one
// resident and the others in the store. They are brought together before it gives a result.
type sessions struct {
	*core
	resident
	sessionTables
	paging
	// keepsItems is set if an aggregate's state can be too large for a piece's row.
	keepsItems bool
	saving     *savingSessions
	// retired pieces are about to be deleted, and so are the items that merged and dropped sessions have put.
	retired         []retiredPiece
	merged, dropped []int32
	// outlook has the earliest sessions of the last spill, until some are paged in again.
	outlook []inspect.Bucket

	keyIDs, cells, joining []int32
}

// sessionBytes is about what a resident session takes beside its key and its aggregates.
const sessionBytes = 64

// history is what has been said about a session.
type history struct {
	// shown lists results that stand: its own, or those of sessions that it replaces.
	shown          []shown
	fired, changed bool
	// timer is the time of the one timer that counts. Without revisions, a session has no other.
	timer int64
}

type shown struct{ start, end, revision int64 }

func (s *spec) newSessions(ctx operator.Context) (operator.Operator, error) {
	c := s.newCore(ctx)
	w := &sessions{core: c, resident: s.newResident(), sessionTables: c.openSessionTables(), paging: newPaging(c.store)}
	w.keepsItems = c.results.items.Any()
	c.store.Attach(w)
	return w, w.restore()
}

func (s *sessions) Process(_ int, rows *batch.Batch) error {
	if err := s.takeIn(rows); err != nil {
		return err
	}
	return s.consolidate()
}

// takeIn goes by halves if the sessions that the rows need do not fit in memory together.
func (s *sessions) takeIn(rows *batch.Batch) error {
	for {
		if err := s.begin(rows); err != nil {
			return err
		}
		s.keyIDs = s.insertKeys(s.keyIDs, s.rowKeys, s.codes)
		switch fitted, err := s.pageInNeighbours(); {
		case err != nil:
			return err
		case fitted:
			return s.joinAll(rows)
		case rows.Len > 1:
			if err := s.takeIn(rows.Slice(0, rows.Len/2)); err != nil {
				return err
			}
			rows = rows.Slice(rows.Len/2, rows.Len)
		}
	}
}

func (s *sessions) joinAll(rows *batch.Batch) error {
	s.saveTouching(s.keyIDs, rows.Times, nil)
	s.fetchTops(s.keyIDs)
	s.cells, s.joining = s.cells[:0], s.joining[:0]
	marks, revised := s.marks(), s.revised()
	for row, t := range rows.Times {
		key := s.keyIDs[row]
		if mark := s.markOf(marks, row); t+s.lateness < mark && s.refuse(row, key, mark) {
			continue
		}
		joined := s.join(key, t)
		if s.trace != nil {
			s.trace.row("row", rows, row, "joins "+showWindow(s.Nodes[joined].Start, s.Nodes[joined].End))
		}
		if revised {
			if done, err := s.revise(joined, row); err != nil {
				return err
			} else if done {
				continue
			}
		}
		s.cells, s.joining = append(s.cells, joined), append(s.joining, int32(row))
	}
	for i, cell := range s.cells {
		s.cells[i] = s.survivor(cell)
	}
	s.states.Grow(len(s.Nodes))
	if err := s.add(s.states, s.cells, s.joining); err != nil {
		return err
	}
	s.clean.remove(s.cells...)
	return s.rest(rows.Size() + sessionBytes*rows.Len)
}

// rest ends a piece of work that has added so much, and is where the operator may spill.
func (s *sessions) rest(bytes int) error {
	if err := s.deleteRetired(); err != nil {
		return err
	}
	if s.saving == nil && s.mostlyDead() {
		s.compact(s.spec)
	}
	s.flush()
	bytes, s.pagedBytes, s.overflowed = bytes+s.pagedBytes, 0, false
	return s.store.Grew(bytes)
}

// refuse sets aside a row that is behind its mark, and reports whether it did.
// By arrival, as in Flink, the row is kept if the session that it would be in is.
func (s *sessions) refuse(row int, key int32, mark int64) bool {
	t := s.rows.Times[row]
	lastKept := t + s.lateness
	if s.byArrival {
		if lastKept += s.gap; lastKept >= mark || s.touching(key, t, t+s.gap) != none {
			return false
		}
	}
	s.late.Refuse(row, mark, lastKept)
	if s.trace != nil {
		s.trace.row("late", s.rows, row, "is too far behind: the watermark had reached "+showTime(mark))
	}
	return true
}

// join returns the session that holds a row at t, once that has grown to fit it.
func (s *sessions) join(key int32, t int64) int32 {
	start, end := t, t+s.gap
	// Mostly the row joins its key's only session. One branch for that is seldom guessed wrong.
	root := s.Roots[key]
	if top := &s.Nodes[root]; int64(-(top.Left|top.Right))|int64(root-1)|(top.End-start)|(end-top.Start) >= 0 {
		top.Start, top.End = min(top.Start, start), max(top.End, end)
		return root
	}
	found := s.touching(key, start, end)
	if found == none {
		found = s.open(key, start, end)
		s.schedule(found)
		return found
	}
	return s.cover(found, start, end)
}

// cover grows a session over a span that it touches, and merges it with the others that do.
func (s *sessions) cover(found int32, start, end int64) int32 {
	for {
		has, other := &s.Nodes[found], none
		if end > has.End {
			other = s.touching(has.Key, has.End+1, end)
		}
		if other == none && start < has.Start {
			other = s.touching(has.Key, start, has.Start-1)
		}
		if other == none {
			has.Start, has.End = min(has.Start, start), max(has.End, end)
			return found
		}
		start, end = min(start, has.Start, s.Nodes[other].Start), max(end, has.End, s.Nodes[other].End)
		found = s.merge(found, other)
	}
}

func (s *sessions) open(key int32, start, end int64) int32 {
	opened := s.Insert(key, start, end)
	if s.revised() {
		s.histories = held.Extend(s.histories, len(s.Nodes), history{})
	}
	if s.keepsItems {
		s.shelves = held.Extend(s.shelves, len(s.Nodes), shelf{s.slotOf(start), noSlot})
	}
	return opened
}

// merge moves the shorter session's state, which is likely the smaller, into the longer one.
func (s *sessions) merge(kept, gone int32) int32 {
	if s.Nodes[kept].End-s.Nodes[kept].Start < s.Nodes[gone].End-s.Nodes[gone].Start {
		kept, gone = gone, kept
	}
	s.states.Grow(len(s.Nodes))
	s.states.Combine([]int32{kept}, s.states, []int32{gone})
	s.retire(gone)
	s.remove(gone, kept)
	if s.keepsItems {
		s.merged, s.shelves[kept].firstCold = append(s.merged, gone), min(s.shelves[kept].firstCold, s.shelves[gone].firstCold)
	}
	if s.revised() {
		s.histories[kept].shown = append(s.histories[kept].shown, s.histories[gone].shown...)
	}
	return kept
}

// revise notes that a row has joined a session. If the session is over, it adds
// the row and gives the new result at once, and reports that it has.
func (s *sessions) revise(joined int32, row int) (bool, error) {
	story, cells := &s.histories[joined], []int32{joined}
	over := s.Nodes[joined].End < s.watermark
	reopened := story.fired && !over
	story.fired, story.changed = over, true
	s.clean.remove(joined)
	if over {
		s.states.Grow(len(s.Nodes))
		if err := s.add(s.states, cells, []int32{int32(row)}); err != nil {
			return false, err
		}
		return true, s.emit(cells, late)
	}
	if reopened {
		s.schedule(joined)
	}
	// With early results, the old ones stand until the next replaces them.
	if s.early == 0 && len(story.shown) > 0 {
		return false, s.retract(cells)
	}
	return false, nil
}
