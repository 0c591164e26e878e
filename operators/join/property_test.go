package join

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held/heldtest"
	"github.com/tidemark/tidemark/operators/window/shape"
)

type row = heldtest.Row

// model joins by nested loops.
type model struct {
	kind    string
	keyless bool
	where   where
	inputs  [2][]row
	results []string
}

// where is a condition, and its meaning for the values of a pair, which are single digits or null.
type where struct {
	text  operator.Expression
	holds func(l, r string) bool
}

func (w where) setting() *operator.Expression {
	if w.text == "" {
		return nil
	}
	return &w.text
}

func randomWhere(random *rand.Rand) where {
	known := func(l, r string) bool { return l != heldtest.Null && r != heldtest.Null }
	some := []where{
		{"left.value < right.value", func(l, r string) bool { return known(l, r) && l < r }},
		{"left.value - right.value == 0", func(l, r string) bool { return known(l, r) && l == r }},
		{"(right.value ?? 9) == 9", func(_, r string) bool { return r == heldtest.Null || r == "9" }},
		{"false", func(string, string) bool { return false }},
	}
	if i := random.IntN(len(some) + 3); i < len(some) {
		return some[i]
	}
	return where{"", func(string, string) bool { return true }}
}

var allKinds = []string{"inner", "left", "right", "full", "semi", "anti"}

func newModel(random *rand.Rand, kinds ...string) (*model, Pairing) {
	m := &model{kind: kinds[random.IntN(len(kinds))], keyless: random.IntN(8) == 0}
	if m.inputs = [2][]row{heldtest.Partition(random), heldtest.Partition(random)}; random.IntN(6) == 0 {
		m.inputs[right] = m.inputs[left]
	}
	settings := pairing(m.kind, "lk", "left.key", "l", "left.value", "r", "right.value")
	if m.leftOnly() {
		settings.Select[2].Value = "int(nil)"
	}
	if m.keyless {
		settings.Key = nil
	}
	m.where = randomWhere(random)
	settings.Where = m.where.setting()
	return m, settings
}

func (m *model) leftOnly() bool { return m.kind == "semi" || m.kind == "anti" }

func (m *model) keepsUnmatched(side int) bool {
	return m.kind == "full" || m.kind == joinSides[side] || m.kind == "anti" && side == left
}

// join takes the time of a pair, or of an unmatched row, from when.
func (m *model) join(sides [2][]row, near func(l, r row) bool, when func(l, r *row) int64, bounds string) {
	add := func(l, r *row) {
		key, values := heldtest.Null, [2]string{heldtest.Null, heldtest.Null}
		if l != nil {
			key, values[left] = l.Key, l.Value
		}
		if r != nil {
			values[right] = r.Value
		}
		m.results = append(m.results, heldtest.Line(fmt.Sprintf(`{"lk":%s,"l":%s,"r":%s%s}`, key, values[left], values[right], bounds), when(l, r)))
	}
	match := func(l, r row) bool {
		return (m.keyless || l.Key == r.Key && l.Key != heldtest.Null) && near(l, r) && m.where.holds(l.Value, r.Value)
	}
	for _, l := range sides[left] {
		for _, r := range sides[right] {
			if match(l, r) && !m.leftOnly() {
				add(&l, &r)
			}
		}
		if matched := slices.ContainsFunc(sides[right], func(r row) bool { return match(l, r) }); matched && m.kind == "semi" || !matched && m.keepsUnmatched(left) {
			add(&l, nil)
		}
	}
	for _, r := range sides[right] {
		if m.keepsUnmatched(right) && !slices.ContainsFunc(sides[left], func(l row) bool { return match(l, r) }) {
			add(nil, &r)
		}
	}
}

func (m *model) joinWindow(sides [2][]row, start, end int64) {
	m.join(sides, func(row, row) bool { return true }, func(*row, *row) int64 { return end - 1 },
		fmt.Sprintf(`,"window_start":%q,"window_end":%q`, eventtime.Format(start), eventtime.Format(end)))
}

// coarsen gives each row the last microsecond of its window as its time, so that many share one.
func (m *model) coarsen(size int64) {
	for side, rows := range m.inputs {
		m.inputs[side] = slices.Clone(rows)
		for i, r := range rows {
			m.inputs[side][i].Time = r.Time - (r.Time%size+size)%size + size - 1
		}
	}
}

func (m *model) split(grace int64) (onTime [2][]row, late [2][]string) {
	for side, rows := range m.inputs {
		onTime[side], late[side] = heldtest.Split(rows, grace)
	}
	return onTime, late
}

func (m *model) check(t *testing.T, random *rand.Rand, settings operator.Settings, late [2][]string) *heldtest.Fleet {
	t.Helper()
	f := heldtest.Play(t, random, mustPlan(t, settings), m.inputs[:]...)
	f.Expect(mainOutput, m.results...)
	f.Expect(1+left, late[left]...)
	f.Expect(1+right, late[right]...)
	if got, want := f.Count(operator.Late), len(late[left])+len(late[right]); got != want {
		t.Errorf("counted %d late rows, want %d", got, want)
	}
	return f
}

func micros(n int64) time.Duration { return time.Duration(n) * time.Microsecond }

func TestIntervalJoinAgreesWithModel(t *testing.T) {
	heldtest.ForSeeds(t, func(t *testing.T, random *rand.Rand) {
		m, p := newModel(random, allKinds...)
		lower, grace := random.Int64N(21)-13, max(0, random.Int64N(8)-4)
		upper := lower + random.Int64N(12)
		if random.IntN(4) == 0 {
			lower, upper = 0, 0
			m.coarsen(1 + random.Int64N(60))
		}
		onTime, late := m.split(grace)
		m.join(onTime, func(l, r row) bool { return lower <= r.Time-l.Time && r.Time-l.Time <= upper }, func(l, r *row) int64 {
			switch {
			case m.kind == "semi":
				return l.Time
			case r == nil:
				return l.Time + upper
			case l == nil:
				return r.Time - lower
			}
			return max(l.Time, r.Time)
		}, "")
		settings := between(p, lower, upper)
		settings.AllowedLateness = micros(grace)
		m.check(t, random, settings, late)
	})
}

// randomBuckets returns a shape, and all of its buckets that a heldtest.Partition can reach.
func randomBuckets(random *rand.Rand) (settings shape.Settings, buckets []bucket) {
	size, step, offset := 1+random.Int64N(12), 1+random.Int64N(8), random.Int64N(9)-4
	period, shortest := step, size
	switch random.IntN(3) {
	case 0:
		settings.Sliding = &shape.Sliding{Size: micros(size), Slide: micros(step), Offset: micros(offset)}
	case 1:
		period = size
		settings.Tumbling = &shape.Tumbling{Size: shape.Size{Duration: micros(size)}, Offset: micros(offset)}
	default:
		size = step * (1 + size%4)
		period, shortest = size, step
		settings.Cumulating = &shape.Cumulating{Size: micros(size), Step: micros(step), Offset: micros(offset)}
	}
	for start := offset - (100/period+1)*period; start < 400; start += period {
		for length := shortest; length <= size; length += step {
			buckets = append(buckets, bucket{start, start + length})
		}
	}
	return settings, buckets
}

func TestWindowJoinAgreesWithModel(t *testing.T) {
	heldtest.ForSeeds(t, func(t *testing.T, random *rand.Rand) {
		m, p := newModel(random, allKinds...)
		settings, buckets := randomBuckets(random)
		members := make([][2][]row, len(buckets))
		var late [2][]string
		unassigned := 0
		for side, rows := range m.inputs {
			for _, r := range rows {
				assigned, joined := false, false
				for i, b := range buckets {
					if b.start <= r.Time && r.Time < b.end {
						if assigned = true; b.end > r.Mark {
							members[i][side], joined = append(members[i][side], r), true
						}
					}
				}
				if !assigned {
					unassigned++
				} else if !joined {
					late[side] = append(late[side], r.Line())
				}
			}
		}
		for i, b := range buckets {
			m.joinWindow(members[i], b.start, b.end)
		}
		if got := m.check(t, random, &windowSettings{Pairing: p, Settings: settings}, late).Count(operator.Unassigned); got != unassigned {
			t.Errorf("counted %d unassigned rows, want %d", got, unassigned)
		}
	})
}

func TestSessionJoinAgreesWithModel(t *testing.T) {
	type member struct {
		row
		side int
	}
	heldtest.ForSeeds(t, func(t *testing.T, random *rand.Rand) {
		m, p := newModel(random, allKinds...)
		gap := 1 + random.Int64N(6)
		onTime, late := m.split(0)
		byKey := map[string][]member{}
		for side, rows := range onTime {
			for _, r := range rows {
				if m.keyless {
					byKey[""] = append(byKey[""], member{r, side})
				} else if r.Key != heldtest.Null || m.keepsUnmatched(side) {
					byKey[r.Key] = append(byKey[r.Key], member{r, side})
				}
			}
		}
		for _, members := range byKey {
			slices.SortFunc(members, func(a, b member) int { return cmp.Compare(a.Time, b.Time) })
			for len(members) > 0 {
				var sides [2][]row
				start, end := members[0].Time, members[0].Time
				for ; len(members) > 0 && members[0].Time <= end; members = members[1:] {
					next := members[0]
					sides[next.side], end = append(sides[next.side], next.row), next.Time+gap
				}
				m.joinWindow(sides, start, end)
			}
		}
		m.check(t, random, sessions(p, gap), late)
	})
}

func TestLookupAgreesWithModel(t *testing.T) {
	heldtest.ForSeeds(t, func(t *testing.T, random *rand.Rand) {
		kind := []string{"left", "inner"}[random.IntN(2)]
		settings, condition := lookupBy(kind, "found", "table.value"), randomWhere(random)
		settings.Where = condition.setting()
		f := heldtest.Launch(t, mustPlan(t, settings), 1)
		f.Rescale(1 + random.IntN(3))
		table := map[string]string{}
		for _, r := range heldtest.Partition(random) {
			if _, taken := table[r.Key]; r.Key == heldtest.Null {
				f.Send(right, heldtest.Batch(r))
			} else if !taken && random.IntN(8) == 0 {
				table[r.Key] = r.Value
				f.Send(right, heldtest.Batch(r))
			}
		}
		var want []string
		dropped := 0
		for rows := range slices.Chunk(heldtest.Partition(random), 1+random.IntN(9)) {
			if random.IntN(4) == 0 {
				f.Rescale(1 + random.IntN(4))
			}
			f.Send(left, heldtest.Batch(rows...))
			for _, r := range rows {
				found := table[r.Key]
				if found != "" && !condition.holds(r.Value, found) {
					found = ""
				}
				if found != "" || kind == "left" {
					want = append(want, heldtest.Line(fmt.Sprintf(`{"key":%s,"value":%s,"found":%s}`, r.Key, r.Value, cmp.Or(found, heldtest.Null)), r.Time))
				} else {
					dropped++
				}
			}
		}
		if f.Expect(mainOutput, want...); f.Count(operator.Filtered) != dropped {
			t.Errorf("counted %d dropped rows, want %d", f.Count(operator.Filtered), dropped)
		}
	})
}
