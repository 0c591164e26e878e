package simulation

import (
	"math/rand/v2"
	"slices"
	"sort"
	"time"
)

// dawn is where the virtual clock starts.
var dawn = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

// scheduler runs actions one at a time, in an order that its seed alone decides.
type scheduler struct {
	random *rand.Rand
	// elapsed is the time since dawn.
	elapsed time.Duration
	// ready holds the lanes that are not empty.
	ready  []*lane
	timers []timer
}

// lane is a queue of actions that keep their order.
type lane struct {
	actions []func()
	// slow lanes are mostly passed over, so that others get far ahead of them.
	slow bool
}

type timer struct {
	due    time.Duration
	action func()
}

func (s *scheduler) push(l *lane, action func()) {
	if len(l.actions) == 0 {
		s.ready = append(s.ready, l)
	}
	l.actions = append(l.actions, action)
}

func (s *scheduler) soon(action func()) { s.push(&lane{}, action) }

func (s *scheduler) after(delay time.Duration, action func()) {
	due := s.elapsed + delay
	position := sort.Search(len(s.timers), func(i int) bool { return s.timers[i].due > due })
	s.timers = slices.Insert(s.timers, position, timer{due, action})
}

func (s *scheduler) oneIn(n int) bool { return s.random.IntN(n) == 0 }

// step runs one action, skipping to the next timer if none is ready. Some timer must be set.
func (s *scheduler) step() {
	s.elapsed += time.Duration(s.random.IntN(20)) * time.Microsecond
	if len(s.ready) == 0 {
		s.elapsed = max(s.elapsed, s.timers[0].due)
	}
	for len(s.timers) > 0 && s.timers[0].due <= s.elapsed {
		s.soon(s.timers[0].action)
		s.timers = s.timers[1:]
	}
	position := s.random.IntN(len(s.ready))
	for tries := 0; tries < 8 && s.ready[position].slow; tries++ {
		position = s.random.IntN(len(s.ready))
	}
	l := s.ready[position]
	action := l.actions[0]
	if l.actions = l.actions[1:]; len(l.actions) == 0 {
		s.ready[position] = s.ready[len(s.ready)-1]
		s.ready = s.ready[:len(s.ready)-1]
	}
	action()
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }
