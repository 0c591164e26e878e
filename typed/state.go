package typed

import (
	"slices"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/structs"
)

// state is one declared Value, List or Map.
type state struct {
	name, kind string
	position   int
	load       func(saved []byte) (cell, error)
	// sweeper is set if items expire, lifetime after they are written.
	sweeper  *Timer
	lifetime int64
}

// cell is a state's content for one key.
type cell interface {
	save() ([]byte, error)
	// sweep drops what has expired by now. It returns the next expiry, and whether anything is left.
	sweep(now int64) (next int64, left bool)
}

// item is a stored format.
type item[T any] struct {
	_       struct{} `cbor:",toarray"`
	Value   T
	Expires int64
}

// StateOption is an optional argument of NewValue, NewList and NewMap.
type StateOption struct {
	lifetime time.Duration
	wall     bool
}

// ExpireAfter drops each value, list item or map entry once this much event time
// has passed since it was written. Whether a handler still sees it goes by
// Context.Time, and so does not depend on timing.
func ExpireAfter(lifetime time.Duration) StateOption { return StateOption{lifetime: lifetime} }

// ExpireAfterWallTime is ExpireAfter by the wall clock.
func ExpireAfterWallTime(lifetime time.Duration) StateOption {
	return StateOption{lifetime: lifetime, wall: true}
}

func declare[Cell any, P interface {
	*Cell
	cell
}](b *Builder, name, kind string, options []StateOption) *state {
	if slices.ContainsFunc(b.states, func(other *state) bool { return other.name == name }) {
		b.fail(bug("%q is declared twice", name))
	}
	s := &state{name: name, kind: kind, position: len(b.states), load: func(saved []byte) (cell, error) {
		loaded, err := structs.Load[Cell](saved)
		return P(&loaded), err
	}}
	b.states = append(b.states, s)
	for _, option := range options {
		if s.lifetime = option.lifetime.Microseconds(); s.lifetime <= 0 {
			b.fail(operator.At().Errorf("the state %q would expire after %v; give it a time above zero", name, option.lifetime))
		}
		s.sweeper = b.addTimer(&Timer{name: name, wall: option.wall, sweeps: true, fire: s.sweep})
		s.kind = kind + " that expires by " + s.sweeper.clock()
	}
	return s
}

func (t *Timer) clock() string {
	if t.wall {
		return "the wall clock"
	}
	return "event time"
}

// now is the time against which items expire.
func (s *state) now(c *Context) int64 {
	switch {
	case s.sweeper == nil:
		return eventtime.None
	case s.sweeper.wall:
		return c.Now().UnixMicro()
	}
	return max(c.time, eventtime.Earliest)
}

// expiry returns that of an item written now, and sees to it that the item will be freed.
func (s *state) expiry(c *Context) int64 {
	if s.sweeper == nil {
		return 0
	}
	expires := s.now(c) + s.lifetime
	s.sweepBy(c.instance, c.entry(), expires)
	return expires
}

func (s *state) sweepBy(in *instance, e *entry, at int64) {
	if i, _ := e.find(s.sweeper, eventtime.None); i == len(e.alarms) || e.alarms[i].timer != s.sweeper {
		in.arm(e, s.sweeper, at, 0)
	}
}

// live reports whether an item is still to be seen.
func (s *state) live(now, expires int64) bool { return s.sweeper == nil || now < expires }

func (s *state) sweep(c *Context) error {
	e, now := c.entry(), s.now(c)
	if e.cells[s.position] == nil {
		return nil
	}
	if next, left := e.cells[s.position].sweep(now); left {
		// A sweep reads every item, so it must not come for each one.
		s.sweepBy(c.instance, e, max(next, now+s.lifetime/4))
	} else {
		e.cells[s.position] = nil
	}
	return nil
}

func (s *state) clear(c *Context) {
	c.entry().cells[s.position] = nil
	if s.sweeper != nil {
		s.sweeper.Clear(c)
	}
}

// cellOf returns the current key's cell, or nil.
func cellOf[P cell](s *state, c *Context) P {
	found, _ := c.entry().cells[s.position].(P)
	return found
}

// Value is one T for each key.
type Value[T any] struct{ state *state }

type valueCell[T any] item[T]

func (v *valueCell[T]) save() ([]byte, error)         { return structs.Save(v) }
func (v *valueCell[T]) sweep(now int64) (int64, bool) { return v.Expires, now < v.Expires }

// NewValue declares a value that is checkpointed under this name.
func NewValue[T any](b *Builder, name string, options ...StateOption) *Value[T] {
	b.fail(structs.CheckStorable[T]())
	return &Value[T]{declare[valueCell[T]](b, name, "value", options)}
}

// Get returns the current key's value, or T's zero value and false.
func (v *Value[T]) Get(c *Context) (value T, ok bool) {
	if found := cellOf[*valueCell[T]](v.state, c); found != nil && v.state.live(v.state.now(c), found.Expires) {
		return found.Value, true
	}
	return value, false
}

// Set replaces the current key's value.
func (v *Value[T]) Set(c *Context, value T) {
	expires := v.state.expiry(c)
	if found := cellOf[*valueCell[T]](v.state, c); found != nil {
		// A row that is out of order must not shorten its life.
		found.Value, found.Expires = value, max(found.Expires, expires)
	} else {
		c.entry().cells[v.state.position] = &valueCell[T]{Value: value, Expires: expires}
	}
}

// Clear removes the current key's value.
func (v *Value[T]) Clear(c *Context) { v.state.clear(c) }
