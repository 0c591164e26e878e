package typed

import (
	"iter"
	"slices"
)

// fewAlarms is the most that a cell searches one by one.
const fewAlarms = 16

// timerCell has a key's alarms for one timer. Unless it is complete, it keeps those that are off, since the store may have them.
type timerCell struct {
	paged
	// turn is the highest of its alarms'.
	turn int64
	// Just one of these is in use.
	few  []*alarm
	many map[int64]*alarm
	// room is where few starts, as most keys have one alarm.
	room [1]*alarm
}

func (c *timerCell) find(at int64) *alarm {
	for _, a := range c.few {
		if a.at == at {
			return a
		}
	}
	return c.many[at]
}

func (c *timerCell) pending(at int64) bool {
	a := c.find(at)
	return a != nil && !a.off
}

func (c *timerCell) insert(a *alarm) {
	if c.many == nil && len(c.few) == 0 {
		c.few = c.room[:0]
	}
	if c.many == nil && len(c.few) < fewAlarms {
		if c.few = append(c.few, a); len(c.few) > 1 {
			c.room[0] = nil
		}
		return
	}
	if c.many == nil {
		c.many = map[int64]*alarm{}
		for _, other := range c.few {
			c.many[other.at] = other
		}
	}
	c.few, c.many[a.at] = nil, a
}

func (c *timerCell) forget(a *alarm) {
	if c.room[0] == a {
		c.few, c.room[0] = nil, nil
	} else if i := slices.Index(c.few, a); i >= 0 {
		c.few = slices.Delete(c.few, i, i+1)
	} else if delete(c.many, a.at); len(c.many) == 0 {
		c.many = nil
	}
}

// all yields every alarm that stays in the cell meanwhile.
func (c *timerCell) all() iter.Seq[*alarm] {
	return func(yield func(*alarm) bool) {
		var few [fewAlarms]*alarm
		for _, a := range few[:copy(few[:], c.few)] {
			if !yield(a) {
				return
			}
		}
		for _, a := range c.many {
			if !yield(a) {
				return
			}
		}
	}
}

// arm adds an alarm, unless its time is pending.
func (c *timerCell) arm(a *alarm) {
	in := a.timer.state.in
	switch old := c.find(a.at); {
	case old == nil:
		a.stored = !c.complete
	case old.off:
		c.forget(old)
	default:
		return
	}
	a.turn, c.turn = in.turn, in.turn
	in.grown += itemBytes
	c.insert(a)
	in.queueOf(a.timer).add(a)
}

// disarm takes an alarm that is pending.
func (c *timerCell) disarm(a *alarm) {
	t := a.timer
	q := t.state.in.queueOf(t)
	t.save(a)
	q.turnOff(a)
	if a.stored && a.at >= q.floor {
		t.remove(a)
	}
	if c.complete {
		c.forget(a)
	}
}

func (c *timerCell) disarmAll() {
	if len(c.few) == 1 && !c.few[0].off {
		c.disarm(c.few[0])
		return
	}
	for a := range c.all() {
		if !a.off {
			c.disarm(a)
		}
	}
}

// cancel takes back a time, which may be pending only in the store.
func (c *timerCell) cancel(t *Timer, e *entry, at int64) {
	if a := c.find(at); a == nil && !c.complete {
		a = &alarm{timer: t, entry: e, at: at, off: true}
		c.insert(a)
		t.remove(a)
	} else if a != nil && !a.off {
		c.disarm(a)
	}
}

func (c *timerCell) adopt(s *keyedState, e *entry, row storedRow) error {
	if a := s.timer.load(e, row); c.find(a.at) == nil {
		c.insert(a)
		s.in.queueOf(s.timer).add(a)
	}
	return nil
}

func (c *timerCell) adopted(*keyedState) {
	for a := range c.all() {
		if a.off {
			c.forget(a)
		}
	}
}

func (c *timerCell) save(s *keyedState, _ *entry, proceed func() bool) {
	if c.turn <= s.in.saved {
		return
	}
	for a := range c.all() {
		if s.timer.save(a); !proceed() {
			return
		}
	}
}

// shed keeps the alarms that the store would drop, which are about to fire, and any that a timer has set for its own time.
func (c *timerCell) shed(s *keyedState, e *entry) bool {
	old, q, firing := *c, s.in.queueOf(s.timer), s.in.current.alarm
	if old.room[0] != nil {
		old.few = old.room[:]
	}
	*c = timerCell{paged: paged{shadows: true}, turn: old.turn}
	for a := range old.all() {
		switch {
		case a.off:
		case a.at < q.floor || firing != nil && firing.entry == e && firing.at == a.at:
			c.insert(a)
			q.add(a)
		case !q.defers(a):
			s.timer.readFrom(alarmPlace{a.at, e.key})
		}
	}
	return !c.empty()
}

func (c *timerCell) empty() bool { return len(c.few) == 0 && len(c.many) == 0 }
