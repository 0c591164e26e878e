package typed

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/tidemark/tidemark/eventtime"
)

// longestChain bounds the timers that set one another once the input has ended.
const longestChain = 10_000

// Timer calls a function for a key at times that handlers choose. Pending times
// are checkpointed under the timer's name. All of them fire when the input ends; see Context.Ended.
type Timer struct {
	name     string
	position int
	wall     bool
	fire     func(*Context) error
	// sweeps is set for the timer that frees a state's expired items.
	sweeps bool
}

// NewTimer declares a timer that fires when the watermark reaches its time.
func NewTimer(b *Builder, name string, fire func(*Context) error) *Timer {
	return b.addTimer(&Timer{name: name, fire: fire})
}

// NewWallTimer declares a timer that fires when the wall clock reaches its time,
// or at once if the job was down then. What it does depends on timing.
func NewWallTimer(b *Builder, name string, fire func(*Context) error) *Timer {
	return b.addTimer(&Timer{name: name, fire: fire, wall: true})
}

func (b *Builder) addTimer(t *Timer) *Timer {
	if slices.ContainsFunc(b.timers, func(other *Timer) bool { return other.name == t.name && other.sweeps == t.sweeps }) {
		b.fail(bug("%q is declared twice", t.name))
	}
	t.position, b.timers = len(b.timers), append(b.timers, t)
	return t
}

// Set makes at the only time at which the timer fires for the current key.
func (t *Timer) Set(c *Context, at time.Time) {
	t.Clear(c)
	t.Add(c, at)
}

// Add makes the timer fire at one more time for the current key. Adding a time
// twice changes nothing. An event time before c.Time() counts as c.Time().
func (t *Timer) Add(c *Context, at time.Time) {
	c.instance.arm(c.entry(), t, t.clamp(c, at), c.chain)
}

// Remove takes back a time that was added. As in Add, a past one that the timer does not have counts as c.Time().
func (t *Timer) Remove(c *Context, at time.Time) {
	e := c.entry()
	i, found := e.find(t, toMicros(at))
	if !found {
		i, found = e.find(t, t.clamp(c, at))
	}
	if found {
		c.instance.disarm(e, i)
	}
}

// Clear takes back all of the current key's times.
func (t *Timer) Clear(c *Context) {
	e := c.entry()
	for i, _ := e.find(t, eventtime.None); i < len(e.alarms) && e.alarms[i].timer == t; {
		c.instance.disarm(e, i)
	}
}

func (t *Timer) clamp(c *Context, at time.Time) int64 {
	if t.wall {
		return max(toMicros(at), eventtime.Earliest)
	}
	return max(toMicros(at), eventtime.Earliest, c.time)
}

func (e *entry) find(t *Timer, at int64) (int, bool) {
	return slices.BinarySearchFunc(e.alarms, at, func(a *alarm, at int64) int {
		return cmp.Or(cmp.Compare(a.timer.position, t.position), cmp.Compare(a.at, at))
	})
}

func (in *instance) queueOf(t *Timer) *alarms {
	if t.wall {
		return &in.wallAlarms
	}
	return &in.eventAlarms
}

func (in *instance) arm(e *entry, t *Timer, at int64, chain int) {
	if i, found := e.find(t, at); !found {
		a := &alarm{timer: t, entry: e, at: at, chain: chain}
		e.alarms = slices.Insert(e.alarms, i, a)
		in.queueOf(t).add(a)
	}
}

func (in *instance) disarm(e *entry, i int) {
	a := e.alarms[i]
	e.alarms = slices.Delete(e.alarms, i, i+1)
	in.queueOf(a.timer).turnOff(a)
}

// fire runs an alarm that is still pending, at this event time.
func (in *instance) fire(a *alarm, at int64) error {
	i, found := a.entry.find(a.timer, a.at)
	if !found || a.entry.alarms[i] != a {
		return nil
	}
	in.disarm(a.entry, i)
	c := in.context(at, eventtime.None)
	if at < in.passed {
		c.mark = in.passed
	}
	c.current = a.entry
	if c.Ended() && !a.timer.sweeps {
		c.chain = a.chain + 1
	}
	if c.chain > longestChain {
		return bug("the timer %q is still being set long after the input has ended, when it should stop at Context.Ended", a.timer.name)
	}
	err := c.run(a.timer.fire)
	if _, again := a.entry.find(a.timer, a.at); err == nil && again && !a.timer.wall {
		err = bug("it set itself for its own time or an earlier one, and so would fire for ever")
	}
	if err != nil {
		return fmt.Errorf("timer %q at %s: %w", a.timer.name, eventtime.Format(a.at), err)
	}
	return nil
}

// fireWallTimers leaves those that it causes for the next time.
func (in *instance) fireWallTimers(until, at int64) error {
	for _, a := range slices.Backward(in.wallAlarms.takeUpTo(nil, until)) {
		if err := in.fire(a, at); err != nil {
			return err
		}
	}
	return nil
}
