package window

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
)

// sessionsTable holds each session's start and end. With revisions it goes on to
// whether it has fired, whether it has changed since its last result, and a list
// with the start, end and revision of each result that stands.
func sessionsTable(s *spec) keyedTable {
	own := []batch.Type{batch.Int, batch.Int}
	if s.revised() {
		own = append(own, batch.Bool, batch.Bool, batch.ListOf(batch.Int))
	}
	return keyedTable{"sessions", own}
}

// savingSessions is a snapshot that is under way. It copies all of a key's sessions together.
type savingSessions struct {
	snapshot
	keys unsavedSet
	out  *gatherer
	// chosen sessions are about to be copied.
	chosen []int32
}

func (s *sessions) Snapshot() ([]operator.Table, error) {
	s.saving = &savingSessions{keys: newUnsavedSet(s.keys.Len())}
	s.saving.out = s.saving.writer(sessionsTable(s.spec), s.spec)
	return []operator.Table{s.late.Table()}, nil
}

func (s *sessions) ContinueSnapshot() ([]operator.Table, bool) {
	saving := s.saving
	s.saveKeys(saving.keys.next(s.snapshotStep()))
	if saving.keys.done() {
		s.saving = nil
	}
	return saving.takeTables(), s.saving == nil
}

// saveKeys gives a snapshot that is under way these keys' sessions, before they change.
func (s *sessions) saveKeys(keys []int32) {
	if s.saving != nil {
		s.chooseKeys(keys)
		s.saveChosen()
	}
}

func (s *sessions) chooseKeys(keys []int32) {
	for _, key := range s.saving.keys.take(keys) {
		s.saving.chosen = s.AppendAll(s.saving.chosen, key)
	}
}

func (s *sessions) saveChosen() {
	for cells := range slices.Chunk(s.saving.chosen, s.saving.out.limit) {
		keyRows, starts, ends := make([]int32, len(cells)), make([]int64, len(cells)), make([]int64, len(cells))
		for i, cell := range cells {
			starts[i], ends[i], keyRows[i] = s.Nodes[cell].Start, s.Nodes[cell].End, s.Nodes[cell].Key
		}
		own := append([]batch.Column{intColumn(starts), intColumn(ends)}, s.saveHistories(cells)...)
		s.saving.out.add(&batch.Batch{Len: len(cells), Columns: slices.Concat(takeRows(s.keys.Keys(), keyRows), own, s.states.Save(cells))})
	}
	s.saving.chosen = s.saving.chosen[:0]
}

// saveBeforeFiring can leave the copying until later, since only a session's history changes when it fires.
func (s *sessions) saveBeforeFiring(number int32) {
	if s.saving == nil {
		return
	}
	if s.chooseKeys([]int32{s.Nodes[number].Key}); s.revised() {
		s.saveChosen()
	}
}

func (s *sessions) saveHistories(numbers []int32) []batch.Column {
	if !s.revised() {
		return nil
	}
	fired, changed, standing := batch.Column{Type: batch.Bool}, batch.Column{Type: batch.Bool}, batch.Column{Type: batch.ListOf(batch.Int)}
	list := intColumn(nil)
	for _, number := range numbers {
		story := &s.histories[number]
		fired.AppendBool(story.fired)
		changed.AppendBool(story.changed)
		list.Ints = list.Ints[:0]
		for _, result := range story.shown {
			list.Ints = append(list.Ints, result.start, result.end, result.revision)
		}
		standing.AppendList(&list)
	}
	return []batch.Column{fired, changed, standing}
}

func (s *sessions) restore(saved savedRows) error {
	s.wakeSoon()
	s.insertKeys(saved.key, saved.codes)
	cells := make([]int32, len(s.keyIDs))
	for row, key := range s.keyIDs {
		cells[row] = s.open(key, saved.own[0].Ints[row], saved.own[1].Ints[row])
		if s.revised() {
			story := &s.histories[cells[row]]
			story.fired, story.changed = saved.own[2].Ints[row] != 0, saved.own[3].Ints[row] != 0
			for list := saved.own[4].List(row).Ints; len(list) >= 3; list = list[3:] {
				story.shown = append(story.shown, shown{list[0], list[1], list[2]})
			}
		}
		s.schedule(cells[row])
	}
	s.states.Grow(len(s.Nodes))
	return s.states.Load(cells, saved.states, s.counting.upTo(len(cells)))
}
