package typed

import (
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/operators/format1"
)

// Timer calls a function for a key at times that handlers choose. Pending times
// are checkpointed under the timer's name. All of them fire when the input ends; see Context.Ended.
type Timer struct {
	_     memory.Uncounted
	state *keyedState
	// position is its state's, which orders the timers of one key and time.
	position int
	wall     bool
	fire     func(*Context) error
	timerIndex
}

// NewTimer declares a timer that fires when the watermark reaches its time.
func NewTimer(b *Builder, name string, fire func(*Context) error) *Timer {
	return b.addTimer(name, &Timer{fire: fire})
}

// NewWallTimer declares a timer that fires when the wall clock reaches its time,
// or at once if the job was down then. What it does depends on timing.
func NewWallTimer(b *Builder, name string, fire func(*Context) error) *Timer {
	return b.addTimer(name, &Timer{fire: fire, wall: true})
}

func (b *Builder) addTimer(name string, t *Timer) *Timer {
	s := &keyedState{name: name, kind: timerKind + " by " + clockName(t.wall), timer: t, newCell: func() cell { return &timerCell{} }}
	s.migrate = func(e *entry, saved format1.KeyedState) error {
		at, err := format1.Timer(saved)
		t.cellOf(e).arm(&alarm{timer: t, entry: e, at: at})
		return err
	}
	t.state = b.addState(s)
	t.position = s.position
	return t
}

func (t *Timer) cellOf(e *entry) *timerCell { return t.state.cellOf(e).(*timerCell) }

// Set makes at the only time at which the timer fires for the current key.
func (t *Timer) Set(c *Context, at time.Time) {
	t.Clear(c)
	t.Add(c, at)
}

// Add makes the timer fire at one more time for the current key. Adding a time
// twice changes nothing. An event time before c.Time() counts as c.Time().
func (t *Timer) Add(c *Context, at time.Time) {
	a := &alarm{timer: t, entry: c.entry(), at: t.clamp(c, at), chain: c.chain}
	if q := c.instance.queueOf(t); q.round != 0 && a.at <= q.roundUntil {
		// It waits for the next round, unless it is in this one already.
		if a.round = q.round; t.pending(c, a.at) {
			return
		}
	}
	t.cellOf(a.entry).arm(a)
	t.state.makeRoom(c)
}

// Remove takes back a time that was added. As in Add, a past one that the timer does not have counts as c.Time().
func (t *Timer) Remove(c *Context, at time.Time) {
	micros := t.clamp(c, at)
	if past := toMicros(at); past != micros && t.pending(c, past) {
		micros = past
	}
	if found, _ := t.state.read(c).(*timerCell); found != nil {
		found.cancel(t, c.current, micros)
		c.emptied = true
		t.state.makeRoom(c)
	}
}

// Clear takes back all of the current key's times.
func (t *Timer) Clear(c *Context) {
	s, e := t.state, c.entry()
	found, _ := s.read(c).(*timerCell)
	if found == nil {
		return
	}
	found.disarmAll()
	if c.emptied = true; found.complete {
		return
	}
	spills := s.in.spills
	c.must(s.scan(e, func(row storedRow) error {
		t.cellOf(e).cancel(t, e, row.own[timeColumn].Ints[row.row])
		return nil
	}, s.in.makeRoom))
	if s.in.spills == spills {
		s.complete(e, true)
	}
}

func (t *Timer) pending(c *Context, at int64) bool {
	found, _ := t.state.read(c).(*timerCell)
	if found == nil {
		return false
	}
	if found.find(at) == nil && !found.complete {
		c.must(t.state.lookUp(c.current, batch.Column{Type: batch.Int, Ints: []int64{at}}))
	}
	return found.pending(at)
}

func (t *Timer) clamp(c *Context, at time.Time) int64 {
	if t.wall {
		return max(toMicros(at), eventtime.Earliest)
	}
	return max(toMicros(at), eventtime.Earliest, c.time)
}
