package typed_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held/heldtest"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/typed"
)

func planOf(t testing.TB, definition operator.Definition) *operator.Plan {
	t.Helper()
	plan, err := definition.Settings().Plan(&operator.Planner{Inputs: []operator.Stream{heldtest.Stream}})
	must(t, err)
	return plan
}

// reading is a row of heldtest.Schema.
type reading struct {
	Key   string
	Value int
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func addEvent(rows *batch.Batch, key string, n, seconds int64) *batch.Batch {
	if rows == nil {
		rows = batch.New(heldtest.Schema)
	}
	rows.Columns[0].AppendString(key)
	rows.Columns[1].AppendInt(n)
	rows.Len, rows.Times = rows.Len+1, append(rows.Times, seconds*1e6)
	return rows
}

// boxed is an int that can be changed in place.
type boxed []int

// scripted is the keyState of a real operator whose items are ints, or boxed ones.
type scripted[T int | boxed] struct {
	c       *typed.Context
	value   *typed.Value[T]
	list    *typed.List[T]
	entries *typed.Map[int, T]
	timers  [timers]*typed.Timer
}

func box[T int | boxed](n int) T {
	if plain, ok := any(n).(T); ok {
		return plain
	}
	return any(boxed{n}).(T)
}

func unbox[T int | boxed](value T, ok bool) (int, bool) {
	if plain, isPlain := any(value).(int); isPlain || !ok {
		return plain, ok
	}
	return any(value).(boxed)[0], true
}

func (s *scripted[T]) get() (int, bool)          { return unbox(s.value.Get(s.c)) }
func (s *scripted[T]) set(value int)             { s.value.Set(s.c, box[T](value)) }
func (s *scripted[T]) append(value int)          { s.list.Append(s.c, box[T](value)) }
func (s *scripted[T]) entry(key int) (int, bool) { return unbox(s.entries.Get(s.c, key)) }
func (s *scripted[T]) setEntry(key, value int)   { s.entries.Set(s.c, key, box[T](value)) }
func (s *scripted[T]) deleteEntry(key int)       { s.entries.Delete(s.c, key) }
func (s *scripted[T]) length() int               { return s.entries.Len(s.c) }
func (s *scripted[T]) clearTimer(timer int)      { s.timers[timer].Clear(s.c) }

func (s *scripted[T]) addTimer(timer int, at int64) { s.timers[timer].Add(s.c, time.Unix(at, 0)) }
func (s *scripted[T]) removeTimer(timer int, at int64) {
	s.timers[timer].Remove(s.c, time.Unix(at, 0))
}

func (s *scripted[T]) items() (values []int) {
	for _, item := range s.list.Get(s.c) {
		value, _ := unbox(item, true)
		values = append(values, value)
	}
	return values
}

func (s *scripted[T]) all(yield func(key, value int) bool) {
	for key, item := range s.entries.All(s.c) {
		if value, _ := unbox(item, true); !yield(key, value) {
			return
		}
	}
}

func (s *scripted[T]) bump(key int, between func()) {
	value, _ := s.value.Get(s.c)
	entry, _ := s.entries.Get(s.c, key)
	items := s.list.Get(s.c)
	between()
	for _, item := range append(items[:min(len(items), 1)], value, entry) {
		if inPlace, _ := any(item).(boxed); inPlace != nil {
			inPlace[0]++
		}
	}
}

func (s *scripted[T]) clear(which int) {
	[]func(*typed.Context){s.value.Clear, s.list.Clear, s.entries.Clear}[which](s.c)
}

// variant is one way to declare the scripted operator.
type variant struct {
	plain, expiring, keyless bool
	// ordered also silences the wall-clock timer, so that nothing depends on timing.
	ordered bool
}

const lifetimeSeconds = 12

func randomVariant(random *rand.Rand) variant {
	return variant{plain: random.IntN(2) == 0, expiring: random.IntN(2) == 0, keyless: random.IntN(6) == 0}
}

func (v variant) plan(t *testing.T) *operator.Plan {
	if v.plain {
		return planOf(t, scriptedOperator[int](v))
	}
	return planOf(t, scriptedOperator[boxed](v))
}

func scriptedOperator[T int | boxed](v variant) operator.Definition {
	return define(func(b *typed.Builder, say sayer) {
		var options []typed.StateOption
		if v.expiring {
			options = append(options, typed.ExpireAfter(lifetimeSeconds*time.Second))
		}
		s := &scripted[T]{value: typed.NewValue[T](b, "value", options...), list: typed.NewList[T](b, "list", options...), entries: typed.NewMap[int, T](b, "map", options...)}
		key := func(*typed.Context) string { return "key0" }
		run := func(c *typed.Context, what string, seed uint64) {
			s.c = c
			say(c, "%s", describe(s, key(c), c.Time().Unix(), c.Now().Unix(), what, seed))
		}
		for timer, declare := range []func(*typed.Builder, string, func(*typed.Context) error) *typed.Timer{typed.NewTimer, typed.NewTimer, typed.NewWallTimer} {
			name := fmt.Sprint("timer ", timer)
			s.timers[timer] = declare(b, name, func(c *typed.Context) error {
				if !v.ordered || timer != wallTimer {
					run(c, name, timerSeed(key(c), timer, c.Time().Unix(), c.Now().Unix()))
				}
				return nil
			})
		}
		input := typed.Handle(b, "input", func(c *typed.Context, r reading) error {
			run(c, "row", uint64(r.Value))
			return nil
		})
		if !v.keyless {
			input.KeyBy("key")
			key = typed.NewKey[string](b).Get
		}
		if v.ordered {
			b.InEventTimeOrder()
		}
	})
}

// trial gives an operator and the model the same steps, and disturbs the operator between them.
type trial struct {
	t      *testing.T
	random *rand.Rand
	h      *harness.Harness
	// steps has those since the barrier of the snapshot that is open, which a crash takes again.
	steps   []func() error
	barrier *harness.Moment
}

func (r *trial) take(step func() error) {
	r.steps = append(r.steps, step)
	must(r.t, step())
}

func (r *trial) disturb() {
	switch choice := r.random.IntN(12); {
	case choice == 0:
		must(r.t, r.h.Spill())
	case choice == 1:
		must(r.t, r.h.Tidy())
	case choice < 5 && r.barrier == nil:
		r.barrier, r.steps = new(r.h.Moment(nil)), nil
		must(r.t, r.h.BeginSnapshot())
	case choice < 5:
		r.h.ContinueSnapshot()
	case choice < 8 && r.barrier != nil:
		tables, err := r.h.EndSnapshot()
		must(r.t, err)
		if r.random.IntN(2) == 0 {
			r.barrier.Tables = tables
			must(r.t, r.h.Rewind(*r.barrier))
			for _, step := range r.steps {
				must(r.t, step())
			}
		}
		r.barrier = nil
	}
}

func TestStateAgreesWithAModelWhateverSpills(t *testing.T) {
	heldtest.ForSeeds(t, func(t *testing.T, random *rand.Rand) {
		v, keys := randomVariant(random), 1
		m := &model{keys: map[string]*modelKey{}, alarms: map[modelAlarm]int{}, watermark: 100, now: 1_800_000_000, plain: v.plain}
		if v.expiring {
			m.lifetime = lifetimeSeconds
		}
		if !v.keyless {
			keys += random.IntN(2) * random.IntN(20)
		}
		h := harness.StartWith(t, v.plan(t), operator.Instance{BatchRows: 2 << random.IntN(8)}, randomLimits(random))
		r := &trial{t: t, random: random, h: h}
		must(t, h.Advance(m.watermark*1e6))
		for range 30 {
			switch r.disturb(); random.IntN(6) {
			case 0:
				watermark := m.watermark + 1 + random.Int64N(4)
				m.advance(watermark)
				r.take(func() error { return h.Advance(watermark * 1e6) })
			case 1:
				now := time.Unix(m.now+random.Int64N(3), 0)
				m.wake(now)
				r.take(func() error { return h.WakeAt(now) })
			default:
				var rows *batch.Batch
				for range 1 + random.IntN(5) {
					key, n, at := fmt.Sprint("key", random.IntN(keys)), random.Int64(), m.watermark+random.Int64N(15)-random.Int64N(2)*random.Int64N(20)
					rows = addEvent(rows, key, n, at)
					m.handle(key, at, m.watermark, "row", uint64(n))
					m.advance(m.watermark)
				}
				r.take(func() error { return h.Operator.Process(0, rows) })
			}
		}
		got := h.Lines(0)
		for i, line := range m.lines {
			if want, _ := json.Marshal(map[string]string{"text": line}); i >= len(got) || got[i] != string(want) {
				t.Fatalf("line %d:\n got %s\nwant %s", i, slices.Concat(got, []string{"nothing"})[i], want)
			}
		}
		if len(got) != len(m.lines) {
			t.Fatalf("%d lines, not %d", len(got), len(m.lines))
		}
	})
}

// randomLimits go up to where several keys are paged in at a time, and a spill comes only now and then.
func randomLimits(random *rand.Rand) harness.Limits {
	budgets := []int64{0, 32 << 10, 128 << 10, 1 << 20, 1 << 20}
	return harness.Limits{Budget: budgets[random.IntN(len(budgets))]}
}

func TestOrderedResultsAreTheSameThroughSpillsAndRescales(t *testing.T) {
	heldtest.ForSeeds(t, func(t *testing.T, random *rand.Rand) {
		v, rows := randomVariant(random), heldtest.Partition(random)
		v.ordered, rows = true, rows[:len(rows)/8]
		for i, r := range rows {
			rows[i] = heldtest.At(r.Time*1e6, fmt.Sprint("key", random.IntN(5)), random.Int())
			if r.Mark != eventtime.None {
				rows[i].Mark = r.Mark * 1e6
			}
		}
		calm := heldtest.Launch(t, v.plan(t), 50)
		calm.Send(0, heldtest.Batch(rows...))
		calm.Advance(eventtime.End)
		heldtest.Play(t, random, v.plan(t), rows).Expect(0, calm.Lines(0)...)
	})
}
