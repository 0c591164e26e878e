package window

import (
	"cmp"
	"slices"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/runtime/state"
)

// Wake gives early results.
func (s *sessions) Wake(time.Time) error {
	s.waking = false
	var after *batch.Batch
	for more := true; more; {
		read, fitted, err := s.pageIn(s.changed, state.Query{Ranges: 1, After: after}, eventtime.End)
		if err != nil {
			return err
		} else if !fitted {
			continue
		}
		if err := s.emitChanged(); err != nil {
			return err
		}
		after, more = read.last, read.more
	}
	s.changed.Clear()
	return nil
}

func (s *sessions) emitChanged() error {
	s.due = s.due[:0]
	for number := range s.histories {
		if s.histories[number].changed && s.Nodes[number].Alive() {
			s.due = append(s.due, int32(number))
		}
	}
	s.saveSessions(s.due)
	s.clean.remove(s.due...)
	if err := s.emit(s.due, early); err != nil {
		return err
	}
	return s.rest(0)
}

func (s *sessions) emit(numbers []int32, why firing) error {
	key := s.keys.Keys()
	if len(numbers) <= mostSorted {
		slices.SortFunc(numbers, func(i, j int32) int {
			a, b := &s.Nodes[i], &s.Nodes[j]
			if a.End != b.End {
				return cmp.Compare(a.End, b.End)
			}
			return batch.CompareRows(key, int(a.Key), key, int(b.Key))
		})
	}
	for cells := range slices.Chunk(numbers, s.results.limit) {
		d := due{firing: why, keys: key, keyRows: make([]int32, len(cells)), states: s.states, cells: cells, locate: s.locate,
			starts: make([]int64, len(cells)), ends: make([]int64, len(cells))}
		for i, cell := range cells {
			d.keyRows[i], d.starts[i], d.ends[i] = s.Nodes[cell].Key, s.Nodes[cell].Start, s.Nodes[cell].End
		}
		if s.revised() {
			if err := s.retract(cells); err != nil {
				return err
			}
			for _, cell := range cells {
				d.revisions = append(d.revisions, s.nextRevision(cell))
			}
		}
		if err := s.results.emit(d); err != nil {
			return err
		}
	}
	return nil
}

// nextRevision records a result of a session that has nothing left to retract.
func (s *sessions) nextRevision(number int32) int64 {
	story := &s.histories[number]
	story.changed = false
	if len(story.shown) == 0 {
		story.shown = append(story.shown, shown{s.Nodes[number].Start, s.Nodes[number].End, 0})
	} else {
		story.shown[0].revision++
	}
	return story.shown[0].revision
}

// retract withdraws the results that these sessions have outgrown.
func (s *sessions) retract(numbers []int32) error {
	for _, number := range numbers {
		now, story := &s.Nodes[number], &s.histories[number]
		if len(story.shown) == 1 && story.shown[0].start == now.Start && story.shown[0].end == now.End {
			continue
		}
		slices.SortFunc(story.shown, func(a, b shown) int { return cmp.Compare(a.end, b.end) })
		for _, old := range story.shown {
			d := due{firing: retracted, keys: s.keys.Keys(), keyRows: []int32{now.Key},
				starts: []int64{old.start}, ends: []int64{old.end}, revisions: []int64{old.revision + 1}}
			if err := s.results.emit(d); err != nil {
				return err
			}
		}
		story.shown = story.shown[:0]
	}
	return nil
}
