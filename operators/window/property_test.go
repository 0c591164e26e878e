package window

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/window/shape"
	"github.com/tidemark/tidemark/runtime/harness"
)

func micros(n int64) time.Duration { return time.Duration(n) * time.Microsecond }

func drawWindow(t *rapid.T, kind string) (*model, settings) {
	m := &model{kind: kind, watermark: eventtime.None, windows: map[windowID][]event{}, firstEnd: eventtime.End, seen: eventtime.None}
	m.size, m.step, m.offset = rapid.Int64Range(1, 24).Draw(t, "size"), rapid.Int64Range(1, 6).Draw(t, "step"), rapid.Int64Range(-7, 7).Draw(t, "offset")
	m.lateness = rapid.SampledFrom([]int64{0, 0, 1, 9}).Draw(t, "lateness")
	s := settings{Key: []string{"key"}, Aggregate: aggregates(modelAggregates), AllowedLateness: micros(m.lateness)}
	switch kind {
	case "tumbling":
		m.step, s.Tumbling = m.size, &shape.Tumbling{Size: shape.Size{Duration: micros(m.size)}, Offset: micros(m.offset)}
	case "sliding":
		s.Sliding = &shape.Sliding{Size: micros(m.size), Slide: micros(m.step), Offset: micros(m.offset)}
	case "cumulating":
		m.size = m.step * (m.size%5 + 1)
		s.Cumulating = &shape.Cumulating{Size: micros(m.size), Step: micros(m.step), Offset: micros(m.offset)}
	case "session":
		m.size, s.Session = m.step, new(micros(m.step))
	}
	if m.byArrival = rapid.Bool().Draw(t, "by arrival"); m.byArrival {
		s.LateRule = "arrival"
	}
	if rapid.IntRange(0, 2).Draw(t, "early") == 2 {
		s.Early = new(time.Second)
	}
	if rapid.IntRange(0, 3).Draw(t, "keyless") == 3 {
		m.emitEmpty = kind != "session" && rapid.Bool().Draw(t, "emit empty")
		s.Key, s.EmitEmpty = nil, m.emitEmpty
	}
	return m, s
}

func batchOf(events []event) *batch.Batch {
	rows := batch.New(inputSchema)
	for _, e := range events {
		rows.Columns[0].AppendString(e.key)
		rows.Columns[1].AppendInt(e.value)
		rows.Len, rows.Times, rows.Marks = rows.Len+1, append(rows.Times, e.at), append(rows.Marks, e.mark)
	}
	if !slices.ContainsFunc(events, func(e event) bool { return e.mark != eventtime.None }) {
		rows.Marks = nil
	}
	return rows
}

// ledger follows the main output as a reader would, and checks its revisions.
type ledger struct {
	standing  map[windowID]string
	revisions map[windowID]int64
	final     map[windowID]bool
}

func (l *ledger) read(t *rapid.T, h *harness.Harness) {
	schema := h.Plan.Outputs[mainOutput].Schema
	bounds, revision := schema.Index("window_start"), schema.Index("revision")
	for _, rows := range h.Outputs[mainOutput] {
		for row := range rows.Len {
			id := windowID{start: rows.Columns[bounds].Ints[row], end: rows.Columns[bounds+1].Ints[row]}
			if bounds > 0 {
				id.key = string(rows.Columns[0].Text(row))
			}
			var values []string
			for i := range strings.Fields(modelAggregates) {
				values = append(values, string(rows.Columns[bounds+2+i].AppendJSON(nil, row)))
			}
			number, why := int64(0), onTime
			if revision >= 0 {
				number, why = rows.Columns[revision].Ints[row], firing(rows.Columns[revision+1].Text(row))
			}
			if number != l.revisions[id] || rows.Times[row] != id.end-1 || l.final[id] && (why == onTime || why == early) {
				t.Fatalf("%+v has the %s revision %d at %d, want revision %d", id, why, number, rows.Times[row], l.revisions[id])
			}
			l.standing[id], l.revisions[id], l.final[id] = strings.Join(values, " "), number+1, why != early
			if why == retracted {
				delete(l.standing, id)
			}
		}
	}
	h.Outputs[mainOutput] = nil
}

func TestAgainstANaiveModel(t *testing.T) {
	for _, kind := range []string{"tumbling", "sliding", "cumulating", "session"} {
		t.Run(kind, func(t *testing.T) {
			rapid.Check(t, func(r *rapid.T) { compareWithModel(t, r, kind) })
		})
	}
}

func compareWithModel(outer *testing.T, t *rapid.T, kind string) {
	m, s := drawWindow(t, kind)
	job := &instances{t: outer, plan: plan(outer, s, false), batchRows: rapid.SampledFrom([]int{1, 3, 4096}).Draw(t, "batch rows"), watermark: eventtime.None}
	job.limits.Budget = rapid.SampledFrom([]int64{0, 0, 4 << 10, 64 << 10}).Draw(t, "budget")
	job.rescale(rapid.IntRange(1, 3).Draw(t, "parallelism"))
	seen := ledger{map[windowID]string{}, map[windowID]int64{}, map[windowID]bool{}}
	check := func(err error, alsoOpen bool) {
		if err != nil {
			t.Fatal(err)
		}
		for _, h := range job.running {
			seen.read(t, h)
		}
		got, want := maps.Clone(seen.standing), m.closed()
		for id, rows := range m.windows {
			if alsoOpen {
				want[id] = describe(rows)
			}
		}
		maps.DeleteFunc(got, func(id windowID, _ string) bool {
			// Until the next early result, what it will replace still stands.
			_, current := want[id]
			return s.Early != nil && !alsoOpen && m.watermark != eventtime.End && !current
		})
		if !maps.Equal(want, got) {
			t.Fatalf("at the watermark %d (-want +got):\n%s", m.watermark, cmp.Diff(want, got, cmp.AllowUnexported(windowID{})))
		}
	}

	// Draws from a plain generator give longer runs of varied rows than rapid's own.
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	disorder, delay := rapid.Int64Range(1, 30).Draw(t, "disorder"), rapid.Int64Range(0, 12).Draw(t, "delay")
	keyCount, restoreEvery := rapid.SampledFrom([]int{1, 3, 26}).Draw(t, "keys"), rapid.SampledFrom([]int{1, 8, 1000}).Draw(t, "restore every")
	now := int64(-20)
	for range rapid.IntRange(0, 60).Draw(t, "steps") {
		now += random.Int64N(4) + 12*(random.Int64N(25)/24)
		now = min(now, 300)
		events := make([]event, random.IntN(7))
		for i := range events {
			e := event{at: now - random.Int64N(disorder), value: random.Int64N(6), mark: eventtime.None}
			if s.Key != nil {
				e.key = string(rune('a' + random.IntN(keyCount)))
			}
			if mark := now - delay; e.at < mark && random.IntN(4) > 0 {
				e.mark = mark
			}
			events[i] = e
			m.add(e)
		}
		check(job.process(batchOf(events)), false)
		if random.IntN(3) > 0 {
			m.advance(now - delay - random.Int64N(3))
			check(job.advance(m.watermark), false)
		}
		if random.IntN(restoreEvery) == 0 {
			job.rescale(1 + random.IntN(4))
		}
		if random.IntN(restoreEvery) == 0 {
			check(job.running[0].Spill(), false)
		}
		if s.Early != nil && random.IntN(5) == 0 {
			check(job.sleep(time.Second), true)
		}
	}
	m.advance(eventtime.End)
	check(job.advance(eventtime.End), false)

	var lateTimes, wantTimes []int64
	var lateCount, unassigned int
	for _, h := range slices.Concat(job.stopped, job.running) {
		for _, rows := range h.Outputs[lateOutput] {
			lateTimes = append(lateTimes, rows.Times...)
		}
		lateCount, unassigned = lateCount+h.Counts[operator.Late], unassigned+h.Counts[operator.Unassigned]
	}
	for _, e := range m.late {
		wantTimes = append(wantTimes, e.at)
	}
	slices.Sort(lateTimes)
	slices.Sort(wantTimes)
	if !slices.Equal(lateTimes, wantTimes) || lateCount != len(m.late) || unassigned != m.unassigned {
		t.Fatalf("late rows %v, counted as %d, and %d unassigned; want %v and %d unassigned", lateTimes, lateCount, unassigned, wantTimes, m.unassigned)
	}
}
