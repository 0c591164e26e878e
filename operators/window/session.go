package window

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/treap"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/aggregate"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/runtime/keys"
)

// sessions runs session windows. A session's number is also its cell in states.
// Numbers are not reused: compact renumbers the living once enough have died.
type sessions struct {
	*core
	forest
	keys   *keys.Table
	states aggregate.States
	timers timers
	// histories has an entry for each session if there are revisions.
	histories []history
	saving    *savingSessions

	keyIDs, cells, joining, firing []int32
}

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
	w := &sessions{core: c, forest: forest{Forest: treap.New[int64]()}, keys: keys.NewTable(s.keySchema()), states: aggregate.NewStates(s.calls), timers: newTimers(s.gap)}
	return w, sessionsTable(s).restore(c, w.restore)
}

func (s *sessions) Process(_ int, rows *batch.Batch) error {
	if err := s.begin(rows); err != nil {
		return err
	}
	s.insertKeys(s.rowKeys, s.codes)
	s.saveKeys(s.keyIDs)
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
	s.compact()
	s.flush()
	return nil
}

func (s *sessions) insertKeys(key []batch.Column, codes []keys.Code) {
	s.keyIDs = s.keys.Insert(s.keyIDs, key, codes)
	s.Grow(s.keys.Len())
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
// No session is shorter than the gap, so a row can bridge at most two.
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
	other := none
	if has := &s.Nodes[found]; end > has.End {
		other = s.touching(key, has.End+1, end)
	} else if start < has.Start {
		other = s.touching(key, start, has.Start-1)
	}
	if other != none {
		start, end = min(start, s.Nodes[other].Start, s.Nodes[found].Start), max(end, s.Nodes[other].End, s.Nodes[found].End)
		found = s.merge(found, other)
	}
	grown := &s.Nodes[found]
	grown.Start, grown.End = min(grown.Start, start), max(grown.End, end)
	return found
}

func (s *sessions) open(key int32, start, end int64) int32 {
	opened := s.Insert(key, start, end)
	if s.revised() {
		s.histories = held.Extend(s.histories, len(s.Nodes), history{})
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
	s.remove(gone, kept)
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

// compact frees dead sessions and keys. Waiting until they outnumber the living
// keeps its cost for each session constant.
func (s *sessions) compact() {
	const slack = 64
	if max(len(s.Nodes), s.keys.Len()) <= 2*s.Len()+slack || s.saving != nil {
		return
	}
	keptSessions, keptKeys, renumbered := s.Compact()
	s.keys.Compact(keptKeys)
	s.timers.renumber(renumbered)
	states := aggregate.NewStates(s.calls)
	states.Grow(len(s.Nodes))
	states.Combine(s.counting.upTo(len(s.Nodes))[1:], s.states, keptSessions)
	s.states = states
	if s.revised() {
		histories := make([]history, len(s.Nodes))
		for i, old := range keptSessions {
			histories[i+1] = s.histories[old]
		}
		s.histories = histories
	}
}
