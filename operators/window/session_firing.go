package window

import (
	"slices"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/prefetch"
)

// fired reports whether a session is kept only for late rows.
func (s *sessions) fired(number int32) bool { return s.revised() && s.histories[number].fired }

// deadline returns the time that the watermark must pass for a session to fire
// or, if it has, to be dropped.
func (s *sessions) deadline(number int32) int64 {
	if s.fired(number) {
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
	// Its entry in the index must not expire before the timer can renew it, nor come too late.
	if int(number) < len(s.saved) && s.saved[number].due != at {
		s.saved[number].due = unindexed
		s.clean.remove(number)
	}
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
	if s.sweepPays() {
		if err := s.sweep(); err != nil {
			return 0, err
		}
	}
	for done := false; !done; {
		var err error
		if done, err = s.stepOn(); err != nil {
			return 0, err
		}
	}
	if watermark == eventtime.End {
		s.results.items.Clear()
	}
	return eventtime.Add(watermark, -1), nil
}

// stepOn goes towards the watermark as far as one page of the index reaches, and reports whether it got there.
func (s *sessions) stepOn() (done bool, err error) {
	if s.horizon < s.watermark {
		if fitted, err := s.pageInDue(); !fitted {
			return false, err
		}
	}
	reached := min(s.horizon, s.watermark)
	until := reached
	// More sessions may end at one time than a page holds.
	if reached == s.reached && reached < s.watermark {
		until++
	}
	if fitted, err := s.fire(until, reached); !fitted {
		return false, err
	}
	if until > reached {
		s.handled = s.paged
	}
	s.reached = reached
	s.pieces.DropBefore(eventtime.Add(reached, -s.lateness))
	if s.index.DropBefore(reached); reached == eventtime.End {
		s.changed.Clear()
	}
	return reached == s.watermark, s.rest(0)
}

// fire deals with the resident sessions that are due before a time. The store is about to drop those that are
// over before expired. It does nothing, and says so, if their other pieces did not fit in memory.
func (s *sessions) fire(until, expired int64) (fitted bool, err error) {
	s.due = s.due[:0]
	s.gatherDue(until)
	if fitted, err := s.completeDue(until); !fitted {
		return false, err
	}
	s.saveSessions(s.due)
	firing := s.due[:0]
	for _, number := range s.due {
		if !s.fired(number) {
			firing = append(firing, number)
		}
		switch kept := s.Nodes[number].End + s.lateness; {
		case kept >= until:
			s.histories[number].fired = true
			s.clean.remove(number)
			s.schedule(number)
		case kept >= expired:
			s.retire(number)
			fallthrough
		default:
			s.drop(number)
		}
	}
	err = s.emit(firing, onTime)
	return err == nil, err
}

func (s *sessions) gatherDue(until int64) {
	for number := range s.timers.before(until, s.fetchOwners, s.current) {
		// It may have been scheduled twice for one time.
		if s.due = append(s.due, number); s.revised() {
			s.histories[number].timer = eventtime.None
		}
	}
}

// completeDue pages in the other pieces of the due sessions, some of which then turn out to go on.
func (s *sessions) completeDue(until int64) (fitted bool, err error) {
	if s.revised() || !s.hasCold() {
		return true, nil
	}
	var keys []int32
	for _, number := range s.due {
		if one := &s.Nodes[number]; int(one.Key) >= len(s.reach) || s.reach[one.Key] < one.End {
			keys = append(keys, one.Key)
		}
	}
	if fitted, err := s.pageInThrough(keys, until); !fitted {
		return false, err
	}
	s.due = slices.DeleteFunc(s.due, func(number int32) bool {
		one := &s.Nodes[number]
		if one.Alive() && one.End >= until {
			s.schedule(number)
		}
		return !one.Alive() || one.End >= until
	})
	s.gatherDue(until)
	return true, nil
}
