package typed

import (
	"strings"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
)

// StateOption is an optional argument of NewValue, NewList and NewMap.
type StateOption struct {
	lifetime time.Duration
	wall     bool
}

// ExpireAfter drops each value, list item or map entry once this much event time
// has passed since it was written. Whether a handler still sees it goes by
// Context.Time, and so does not depend on timing. For a row that is behind the watermark, it goes by that.
func ExpireAfter(lifetime time.Duration) StateOption { return StateOption{lifetime: lifetime} }

// ExpireAfterWallTime is ExpireAfter by the wall clock.
func ExpireAfterWallTime(lifetime time.Duration) StateOption {
	return StateOption{lifetime: lifetime, wall: true}
}

const expiresBy = " that expires by "

// expiry is when a state's items go. The store drops their rows by itself, so only cells in memory are swept.
type expiry struct {
	// lifetime is 0 if they stay.
	lifetime int64
	wall     bool
	// clock is the time by which all that expire have gone.
	clock  int64
	sweeps held.Queue[sweep]
}

type sweep struct {
	entry *entry
	cell  expiringCell
}

type expiringCell interface {
	cell
	// sweep drops what has expired. It returns the next time that anything will have, or eventtime.End.
	sweep(s *keyedState, e *entry) (next int64)
}

func (s *keyedState) expireAfter(option StateOption) error {
	plain, _, _ := strings.Cut(s.kind, expiresBy)
	s.lifetime, s.wall, s.kind = option.lifetime.Microseconds(), option.wall, plain+expiresBy+clockName(option.wall)
	if s.lifetime <= 0 {
		return operator.At().Errorf("the state %q would expire after %v; give it a time above zero", s.name, option.lifetime)
	}
	return nil
}

func clockName(wall bool) string {
	if wall {
		return "the wall clock"
	}
	return "event time"
}

func (s *keyedState) expires() bool { return s.lifetime != 0 }

// now is the time from which an item that a handler writes lives.
func (s *keyedState) now(c *Context) int64 {
	if s.lifetime != 0 && s.wall {
		return max(c.Now().UnixMicro(), s.clock)
	}
	return max(c.time, eventtime.Earliest)
}

// horizon is the time that an item must outlive for a handler to see it.
func (s *keyedState) horizon(c *Context) int64 {
	if s.lifetime == 0 {
		return eventtime.Earliest
	}
	return max(s.now(c), s.clock)
}

// visible lets a late row's handler see what it has written itself.
func (s *keyedState) visible(v *version, horizon int64) bool {
	return v.expires > horizon || v.turn == s.in.turn && v.expires != gone && !s.wall
}

// deadline returns the expiry of an item written now, and sees to it that the item will be freed.
func (s *keyedState) deadline(c *Context, in cell) int64 {
	if s.lifetime == 0 {
		return eventtime.End
	}
	expires := s.now(c) + s.lifetime
	s.sweepBy(c.current, in, expires)
	return expires
}

func (s *keyedState) sweepBy(e *entry, c cell, at int64) {
	const slack = 1024
	if p := c.paging(); s.expires() && !p.swept {
		p.swept = true
		if held.Sparse(s.sweeps.Len(), len(s.in.entries), slack) {
			s.sweeps.Rewrite(func(w sweep) (sweep, bool) { return w, s.pending(w) })
		}
		s.sweeps.Push(at, sweep{e, c.(expiringCell)})
	}
}

func (s *keyedState) pending(w sweep) bool { return w.entry.cells[s.position] == w.cell }

// expire frees what has expired by a time on one of the clocks.
func (in *instance) expire(wall bool, now int64) {
	for _, s := range in.states {
		if s.expires() && s.wall == wall {
			s.expire(min(now, eventtime.End-1))
		}
	}
}

func (s *keyedState) expire(now int64) {
	s.clock = max(s.clock, now)
	s.table.DropBefore(s.clock + 1)
	for s.sweeps.Due(s.clock + 1) {
		w := s.sweeps.Pop().Item
		if !s.pending(w) {
			continue
		}
		if next := w.cell.sweep(s, w.entry); next != eventtime.End {
			// A sweep reads every item, so it must not come for each one.
			s.sweeps.Push(max(next, s.clock+s.lifetime/4), w)
			continue
		}
		// A list's items may have been deleted before their time.
		p := w.cell.paging()
		p.swept, p.shadows = false, p.shadows && strings.HasPrefix(s.kind, listKind)
		s.in.tidy(w.entry, false)
	}
}

// nextSweep returns the time by the wall clock at which a state next has something to free, or eventtime.End.
func (s *keyedState) nextSweep() int64 {
	const leastPause = int64(time.Second / time.Microsecond)
	next := eventtime.End
	if s.sweeps.Len() > 0 {
		next = s.sweeps.Earliest().Time
	}
	if s.table.Spilled() {
		next = min(next, s.clock+max(s.lifetime/4, leastPause))
	}
	return max(next, 0)
}
