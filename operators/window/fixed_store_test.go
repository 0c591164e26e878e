package window

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held/heldtest"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/runtime/keys"
)

var fixedShapes = []string{"tumbling: 4s", "sliding: {size: 6s, slide: 2s}", "sliding: {size: 5s, slide: 2s}", "sliding: {size: 1s, slide: 2s}", "cumulating: {size: 6s, step: 2s}"}

// crowd is a load with some of its rows on one key, whose bags grow large.
type crowd struct{ rows, keys, values, steps int }

func (c crowd) batch(random *rand.Rand, now int) *batch.Batch {
	rows := batch.New(keyAndValue)
	for ; rows.Len < c.rows; rows.Len++ {
		rows.Columns[0].AppendInt(random.Int64N(int64(c.keys)) * min(random.Int64N(3), 1))
		rows.Columns[1].AppendInt(random.Int64N(int64(c.values)))
		rows.Times = append(rows.Times, harness.Seconds(float64(now-random.IntN(6))))
	}
	return rows
}

func (c crowd) run(t *testing.T, plan *operator.Plan, seed uint64, limits harness.Limits, between func(*heldtest.Fleet)) *heldtest.Fleet {
	fleet, random := heldtest.LaunchWith(t, plan, 512, limits), rand.New(rand.NewPCG(seed, 0))
	for now := range c.steps {
		fleet.Send(0, c.batch(random, now))
		between(fleet)
		if fleet.Advance(harness.Seconds(float64(now - 2))); random.IntN(4) == 0 {
			fleet.Sleep(time.Second)
		}
		between(fleet)
	}
	fleet.Advance(eventtime.End)
	return fleet
}

func (c crowd) compare(t *testing.T, seeds uint64, calls string, budgets ...int64) {
	for seed := range seeds {
		text := fixedShapes[seed%5] + []string{"", ", allowed_lateness: 3s", ", early: 1s", ", early: 1s, allowed_lateness: 3s"}[seed%4]
		plan, random := planWith(t, keyAndValue, "key: key, aggregate: {"+calls+"}, "+text), rand.New(rand.NewPCG(seed, 1))
		want, rescales := c.run(t, plan, seed, harness.Limits{}, func(*heldtest.Fleet) {}), random.IntN(2) == 0
		limits := harness.Limits{Budget: budgets[random.IntN(len(budgets))]}
		got := c.run(t, plan, seed, limits, func(fleet *heldtest.Fleet) {
			if rescales && random.IntN(8) == 0 {
				fleet.Rescale(1 + random.IntN(3))
			} else if random.IntN(3) > 0 {
				fleet.Disturb(random)
			}
		})
		if lines := want.Lines(mainOutput); len(lines) == 0 || !slices.Equal(lines, got.Lines(mainOutput)) || got.Count(operator.Late) != want.Count(operator.Late) {
			t.Fatalf("%s with seed %d and %+v (-want +got):\n%.2000s", text, seed, limits, cmp.Diff(lines, got.Lines(mainOutput)))
		}
	}
}

func TestFixedWindowsGiveTheSameWhateverSpills(t *testing.T) {
	const plain = "n: count(), total: sum(value), high: max(value)"
	t.Run("few keys", func(t *testing.T) { crowd{20, 30, 9, 25}.compare(t, 30, plain+", all: collect(value)", 0, 0, 4<<10) })
	t.Run("large bags", func(t *testing.T) {
		crowd{120, 4, 400, 10}.compare(t, 10, "kinds: count_distinct(value), all: collect(value), once: sum_distinct(value), each: count_each(value)", 0, 0, 40<<10)
	})
	t.Run("many keys", func(t *testing.T) { crowd{2500, 20_000, 9, 6}.compare(t, 4, plain, 300<<10) })
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func TestSpillingKeepsTheOrderOfFewResults(t *testing.T) {
	for i, shape := range fixedShapes {
		plan := planOf(t, shape+[]string{"", ", allowed_lateness: 3s", ", early: 1s, allowed_lateness: 3s"}[i%3])
		lines := func(limits harness.Limits) []string {
			h, random := harness.StartWith(t, plan, operator.Instance{}, limits), rand.New(rand.NewPCG(1, 0))
			for now := range 12 {
				must(t, h.Operator.Process(0, randomRows(random, 30, 50, float64(now))), h.Advance(harness.Seconds(float64(now-2))), h.Sleep(400*time.Millisecond))
			}
			return h.Lines(mainOutput)
		}
		if diff := cmp.Diff(lines(harness.Limits{}), lines(harness.Limits{Budget: 4 << 10})); diff != "" {
			t.Errorf("%s:\n%s", shape, diff)
		}
	}
}

func TestKeysFromInstancesWithDifferentWatermarksCatchUp(t *testing.T) {
	for _, text := range []string{"", ", allowed_lateness: 9s", ", early: 1s, allowed_lateness: 9s"} {
		for _, budget := range []int64{0, 2 << 10} {
			plan, rows := planOf(t, "sliding: {size: 6s, slide: 2s}"+text), randomRows(rand.New(rand.NewPCG(1, 0)), 200, 20, 6)
			whole := harness.Start(t, plan, operator.Instance{})
			must(t, whole.Operator.Process(0, rows), whole.Sleep(time.Second), whole.Advance(eventtime.End))
			var saved []operator.Table
			var got []string
			for i, watermark := range []float64{3, 9} {
				h := harness.Start(t, plan, operator.Instance{Index: i, Parallelism: 2})
				must(t, h.Operator.Process(0, ownedRows(rows, []int{0}, i, 2)), h.Sleep(time.Second), h.Spill(), h.Advance(harness.Seconds(watermark)))
				saved, got = append(saved, h.Snapshot()...), append(got, h.Lines(mainOutput)...)
			}
			joined := harness.StartWith(t, plan, operator.Instance{}, harness.Limits{Budget: budget})
			joined.Restore(saved)
			must(t, joined.Advance(harness.Seconds(9)))
			joined.Restore(joined.Snapshot())
			must(t, joined.Advance(eventtime.End))
			if diff := cmp.Diff(slices.Sorted(slices.Values(whole.Lines(mainOutput))), slices.Sorted(slices.Values(append(got, joined.Lines(mainOutput)...)))); diff != "" {
				t.Errorf("%q with a budget of %d:\n%s", text, budget, diff)
			}
		}
	}
}

// numbered has a row at one second for each number from first up to end.
func numbered(first, end int64, keyOf func(int64) int64) *batch.Batch {
	rows := batch.New(keyAndValue)
	for n := first; n < end; n++ {
		rows.Columns[0].AppendInt(keyOf(n))
		rows.Columns[1].AppendInt(n)
		rows.Len, rows.Times = rows.Len+1, append(rows.Times, second)
	}
	return rows
}

func TestAFixedWindowSavesOnlyWhatHasChanged(t *testing.T) {
	const count = 40_000
	for name, keyOf := range map[string]func(int64) int64{"many keys": func(n int64) int64 { return n * 97 % count }, "one key": func(int64) int64 { return 0 }} {
		for _, text := range []string{"tumbling: 1m", "sliding: {size: 1m, slide: 10s}", "tumbling: 1m, early: 1s, allowed_lateness: 1m"} {
			h := harness.Start(t, planOf(t, text), operator.Instance{})
			savedAfter := func(first, end int64) uint64 {
				must(t, h.Operator.Process(0, numbered(first, end, keyOf)), h.Sleep(time.Second), h.Advance(15*second))
				h.Snapshot()
				return h.Saved.GetNewBytes()
			}
			all, unchanged, few := savedAfter(0, count), savedAfter(0, 0), savedAfter(count, count+count/100)
			if unchanged > 0 || few == 0 || few > all/20 {
				t.Errorf("%s, %s: saved %d bytes, then %d for no change and %d for 1%%", name, text, all, unchanged, few)
			}
			must(t, h.Spill(), h.Advance(harness.Seconds(200)), h.Tidy())
			if left := h.Store.DiskBytes(); left > 0 {
				t.Errorf("%s, %s: %d bytes outlast their windows", name, text, left)
			}
		}
	}
}

func TestABucketIsStreamedIfItsPanesFitButTheirOverlapWouldNot(t *testing.T) {
	plan, rows := planWith(t, keyAndValue, "key: key, aggregate: {high: max(value)}, sliding: {size: 4s, slide: 1s}"), numbered(0, 6000, func(n int64) int64 { return n })
	for row := range rows.Times {
		rows.Times[row] = int64(row%2) * second
	}
	roomy := harness.Start(t, plan, operator.Instance{})
	must(t, roomy.Operator.Process(0, rows))
	// Arrays get half of a budget.
	tight := harness.StartWith(t, plan, operator.Instance{}, harness.Limits{Budget: 3 * roomy.Store.Measure()})
	must(t, tight.Operator.Process(0, rows))
	spillsBefore := tight.Store.Activity.Spills
	must(t, roomy.Advance(2*second), tight.Advance(2*second))
	if streams := tight.Operator.(*fixed).cold.streaming > 0; spillsBefore > 0 || !streams {
		t.Errorf("it spilled %d times before firing, and streams: %t", spillsBefore, streams)
	}
	if !slices.Equal(slices.Sorted(slices.Values(roomy.Lines(mainOutput))), slices.Sorted(slices.Values(tight.Lines(mainOutput)))) {
		t.Error("the results differ")
	}
}

func TestLateRowsReadARestoredSetOnceAndDoNotSaveItAgain(t *testing.T) {
	const count = 20_000
	oneKey := func(int64) int64 { return 0 }
	for _, shape := range []string{"tumbling: 10s", "sliding: {size: 10s, slide: 5s}"} {
		h := harness.Start(t, planOf(t, shape+", allowed_lateness: 1m"), operator.Instance{})
		must(t, h.Operator.Process(0, numbered(0, count, oneKey)), h.Advance(20*second))
		h.Restore(h.Snapshot())
		all := h.Store.DiskBytes()
		must(t, h.Operator.Process(0, numbered(count, count+1, oneKey)))
		f := h.Operator.(*fixed)
		if f.results.items.HasCold(f.bucketAt(10*second).states, 0) {
			t.Errorf("%s: the set is still on disk", shape)
		}
		must(t, h.Operator.Process(0, numbered(count-5, count+5, oneKey)))
		if h.Restore(h.Snapshot()); int64(h.Saved.GetNewBytes()) > all/20 {
			t.Errorf("%s: a few late rows saved %d of %d bytes", shape, h.Saved.GetNewBytes(), all)
		}
		must(t, h.Operator.Process(0, numbered(0, 1, oneKey)))
		if got := lastResults(h)[0]; !strings.HasSuffix(got, " 20005") {
			t.Errorf("%s: %s", shape, got)
		}
	}
}

func TestPreAggregationLetsGoOfCellsThatGrow(t *testing.T) {
	c := planOf(t, "tumbling: 1m").Routes[0].Condenser(operator.Instance{BatchRows: 4096, Parallelism: keys.Groups})
	for n := int64(0); n < 10*4096; n += 4096 {
		if _, err := c.Absorb(numbered(n, n+4096, func(int64) int64 { return 0 }), eventtime.None); err != nil || len(c.Release(eventtime.None)) != 1 {
			t.Fatal("it kept the values from", n, err)
		}
	}
}
