package join

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held/heldtest"
	"github.com/tidemark/tidemark/runtime/harness"
)

// asOf makes a temporal join whose versions hold for a lifetime, or forever.
func asOf(p Pairing, lifetime int64) *temporalSettings {
	settings := &temporalSettings{Key: p.Key, Kind: p.Kind, Where: p.Where, Select: p.Select}
	if lifetime != forever {
		settings.ForgetAfter = new(micros(lifetime))
	}
	return settings
}

func TestTemporalJoinAgreesWithModel(t *testing.T) {
	heldtest.ForSeeds(t, func(t *testing.T, random *rand.Rand) {
		m, p := newModel(random, "inner", "left")
		lifetime, grace := max(forever, random.Int64N(40)-15), max(0, random.Int64N(8)-4)
		onTime, late := m.split(grace)
		// With no positions, rows of one time go by their values, and "null" sorts after any other.
		versions := slices.SortedFunc(slices.Values(onTime[right]), func(a, b row) int {
			return strings.Compare(fmt.Sprintf("%04d%s%s", a.Time+1000, a.Key, a.Value), fmt.Sprintf("%04d%s%s", b.Time+1000, b.Key, b.Value))
		})
		for _, l := range onTime[left] {
			var holding []row
			for _, r := range versions {
				if r.Time <= l.Time && (m.keyless || r.Key == l.Key) {
					holding = []row{r}
				}
			}
			m.join([2][]row{{l}, holding}, func(l, r row) bool { return lifetime == forever || l.Time-r.Time < lifetime }, func(l, _ *row) int64 { return l.Time }, "")
		}
		filtered := len(onTime[left]) - len(m.results)
		for _, r := range versions {
			if r.Key == heldtest.Null && !m.keyless {
				filtered++
			}
		}
		settings := asOf(p, lifetime)
		settings.AllowedLateness = micros(grace)
		if got := m.check(t, random, settings, late).Count(operator.Filtered); got != filtered {
			t.Errorf("counted %d filtered rows, want %d", got, filtered)
		}
	})
}

func TestTheLastVersionByPositionWinsAndResultsKeepTheirs(t *testing.T) {
	placed := func(row int64, r row) *batch.Batch {
		rows := heldtest.Batch(r)
		rows.Origin.Positions = []batch.Position{{Partition: "p", Row: row}}
		return rows
	}
	for _, spill := range []bool{false, true} {
		f := launch(t, asOf(pairing("inner", "r", "right.value"), forever))
		f.Send(left, placed(7, at(5, "a", 0)))
		if f.Send(right, placed(3, at(5, "a", 1))); spill {
			f.Spill()
		}
		f.Send(right, placed(2, at(5, "a", 2)))
		f.Advance(5)
		f.Expect(mainOutput)
		f.Advance(6)
		f.Expect(mainOutput, `{"r":1} @5`)
		if got := f.First().Outputs[mainOutput][0].Position(0); got.Row != 7 {
			t.Errorf("the result has the position %v", got)
		}
	}
}

func TestVersionsMayBeLargerThanMemory(t *testing.T) {
	const count = 5000
	h, most := watched(t, asOf(pairing("inner", "l", "left.value", "r", "right.value"), forever))
	for from := 0; from < count; from += 100 {
		must(t, h.Operator.Process(right, numbered(from, from+100, ownKey)))
		must(t, h.Operator.Process(left, numbered(count+from, count+from+100, func(n int) string { return ownKey(n - count) })))
	}
	must(t, h.Advance(2*count))
	for _, rows := range h.Outputs[mainOutput] {
		for row, l := range rows.Columns[0].Ints {
			if r := rows.Columns[1].Ints[row]; l != r+count {
				t.Fatalf("the row %d found %d", l, r)
			}
		}
	}
	if got := countRows(h.Outputs[mainOutput]); got != count || *most == 0 || *most > watchedBudget {
		t.Errorf("got %d results, with up to %d bytes in memory", got, *most)
	}
}

func TestTheWatermarkFreesVersions(t *testing.T) {
	const count = 5000
	for name, c := range map[string]struct {
		lifetime int64
		key      func(int) string
	}{"replaced": {forever, oneKey}, "forgotten": {10, ownKey}} {
		h := harness.Start(t, mustPlan(t, asOf(pairing("left"), c.lifetime)), operator.Instance{BatchRows: 100})
		must(t, h.Operator.Process(right, numbered(0, count, c.key)))
		h.Snapshot()
		memory, disk := h.Operator.(operator.Sizer).StateBytes(), h.Store.DiskBytes()
		must(t, h.Advance(count))
		h.Snapshot()
		must(t, h.Tidy())
		if got := h.Operator.(operator.Sizer).StateBytes(); got > memory/5 || h.Store.DiskBytes() > disk/10 {
			t.Errorf("%s: memory went from %d bytes to %d, and the disk from %d to %d", name, memory, got, disk, h.Store.DiskBytes())
		}
	}
}

func TestACheckpointWritesOnlyNewVersions(t *testing.T) {
	const count = 5000
	h := harness.Start(t, mustPlan(t, asOf(pairing("inner"), forever)), operator.Instance{})
	must(t, h.Operator.Process(right, numbered(0, count, ownKey)))
	must(t, h.Advance(count))
	saved := h.Snapshot()
	whole := h.Saved.GetNewBytes()
	h.Restore(saved)
	again := func(n int) string { return ownKey(n - count) }
	must(t, h.Operator.Process(left, numbered(count, 2*count, again)))
	must(t, h.Operator.Process(right, numbered(count, count+50, again)))
	must(t, h.Advance(2*count))
	if h.Snapshot(); countRows(h.Outputs[mainOutput]) != count || h.Saved.GetNewBytes() > whole/10 {
		t.Errorf("gave %d results, and wrote %d bytes of %d for a change of 1%%", countRows(h.Outputs[mainOutput]), h.Saved.GetNewBytes(), whole)
	}
}

func TestALongerForgetAfterBringsNoVersionBack(t *testing.T) {
	p := pairing("left", "r", "right.value")
	h := harness.Start(t, mustPlan(t, asOf(p, 10)), operator.Instance{})
	must(t, h.Operator.Process(right, heldtest.Batch(at(1, "a", 1), at(8, "b", 2))))
	must(t, h.Advance(9))
	h.Snapshot()
	must(t, h.Advance(11))
	edit(t, h, mustPlan(t, asOf(p, forever)), h.Snapshot())
	must(t, h.Operator.Process(left, heldtest.Batch(at(50, "a", 0), at(51, "b", 0))))
	must(t, h.Advance(eventtime.End))
	expectTimed(t, h, `{"r":null} @50`, `{"r":2} @51`)
}
