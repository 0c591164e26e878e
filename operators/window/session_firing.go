package window

import (
	"cmp"
	"slices"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/prefetch"
)

// deadline returns the time that the watermark must pass for a session to fire
// or, if it has, to be dropped.
func (s *sessions) deadline(number int32) int64 {
	if s.revised() && s.histories[number].fired {
		return s.Nodes[number].End + s.lateness
	}
	return s.Nodes[number].End
}

// schedule replaces a session's timer. A session that grows keeps the one that it
// has, and is scheduled again when that comes up.
func (s *sessions) schedule(number int32) {
	at := s.deadline(number)
	if s.revised() {
		s.histories[number].timer = at
	}
	s.timers.add(timer{Time: at, Item: number})
}

// current reports whether a timer is still its session's deadline, and sets a later one if need be.
func (s *sessions) current(t timer) bool {
	if !s.Nodes[t.Item].Alive() || s.revised() && s.histories[t.Item].timer != t.Time {
		return false
	}
	if s.deadline(t.Item) > t.Time {
		s.schedule(t.Item)
		return false
	}
	return true
}

// fetchOwners brings the sessions of some timers into the cache.
func (s *sessions) fetchOwners(timers []timer) {
	s.wanted = s.wanted[:0]
	for _, t := range timers {
		s.wanted = append(s.wanted, t.Item)
	}
	prefetch.Elements(s.Nodes, s.wanted)
}

// Advance passes on a microsecond less than it gets: a session that ends at the
// watermark is still open, and its result's time is just before that end.
func (s *sessions) Advance(watermark int64) (int64, error) {
	s.raiseWatermark(watermark)
	s.firing = s.firing[:0]
	for number := range s.timers.before(watermark, s.fetchOwners, s.current) {
		s.saveBeforeFiring(number)
		if !s.revised() || !s.histories[number].fired {
			s.firing = append(s.firing, number)
		}
		if s.Nodes[number].End+s.lateness < watermark {
			s.remove(number, none)
			continue
		}
		s.histories[number].fired = true
		s.schedule(number)
	}
	if err := s.emit(s.firing, onTime); err != nil {
		return 0, err
	}
	s.compact()
	s.flush()
	return eventtime.Add(watermark, -1), nil
}

// Wake gives early results.
func (s *sessions) Wake(time.Time) error {
	s.waking, s.firing = false, s.firing[:0]
	for number := range s.histories {
		if s.histories[number].changed && s.Nodes[number].Alive() {
			s.saveBeforeFiring(int32(number))
			s.firing = append(s.firing, int32(number))
		}
	}
	err := s.emit(s.firing, early)
	s.flush()
	return err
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
		d := due{firing: why, keys: key, keyRows: make([]int32, len(cells)), states: s.states, cells: cells,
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
