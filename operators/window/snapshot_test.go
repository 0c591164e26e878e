package window

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/jobs/document"
	decode "github.com/tidemark/tidemark/jobs/settings"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
)

var keyAndValue = batch.Schema{{Name: "key", Type: batch.Int}, {Name: "value", Type: batch.Int}}

func planOf(t *testing.T, text string) *operator.Plan {
	return planWith(t, keyAndValue, "key: key, aggregate: {n: sum(value), kinds: count_distinct(value)}, "+text)
}

func planWith(t *testing.T, input batch.Schema, text string) *operator.Plan {
	parsed, err := document.Parse("settings", []byte("{"+text+"}"), nil)
	s := Definitions()[0].Settings()
	if err != nil || len(decode.DecodeRest(parsed.Root, s)) > 0 {
		t.Fatal("bad settings:", text)
	}
	plan, err := s.Plan(&operator.Planner{Inputs: []operator.Stream{{Schema: input, Timed: true}}})
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func randomRows(random *rand.Rand, count, keys int, around float64) *batch.Batch {
	rows := batch.New(keyAndValue)
	for ; rows.Len < count; rows.Len++ {
		rows.Columns[0].AppendInt(random.Int64N(int64(keys)))
		rows.Columns[1].AppendInt(random.Int64N(5))
		rows.Times = append(rows.Times, harness.Seconds(around+float64(random.IntN(12)-6)))
	}
	return rows
}

func TestASnapshotInStepsEqualsOneTakenAtOnce(t *testing.T) {
	for _, text := range []string{
		"tumbling: 5s", "sliding: {size: 8s, slide: 2s}", "session: 2s", "session: 2s, allowed_lateness: 4s",
		"session: 2s, early: 1s", "tumbling: 5s, allowed_lateness: 4s, early: 1s",
	} {
		plan := planOf(t, text)
		for seed := range uint64(20) {
			random, now := rand.New(rand.NewPCG(seed, 0)), 0.0
			h := harness.Start(t, plan, operator.Instance{BatchRows: 1})
			carryOn := func() {
				now += random.Float64()
				if h.Advance(harness.Seconds(now-3)) != nil || h.Operator.Process(0, randomRows(random, 15, 60, now)) != nil || h.Sleep(400*time.Millisecond) != nil {
					t.Fatal("the window failed")
				}
			}
			for range 20 {
				carryOn()
			}
			atOnce, watermark, steps := h.Snapshot(), harness.Seconds(now-3), 0
			// A snapshot copies only what has changed, so the same input is given again.
			h, random, now = harness.Start(t, plan, operator.Instance{BatchRows: 1}), rand.New(rand.NewPCG(seed, 0)), 0
			for range 20 {
				carryOn()
			}
			if err := h.BeginSnapshot(); err != nil {
				t.Fatal(err)
			}
			for done := false; !done; steps++ {
				carryOn()
				done = h.ContinueSnapshot()
			}
			inSteps, err := h.EndSnapshot()
			if err != nil {
				t.Fatal(err)
			}
			outcome := func(tables []operator.Table) []string {
				restored := harness.Start(t, plan, operator.Instance{})
				restored.Restore(tables)
				if restored.Advance(watermark) != nil || restored.Advance(eventtime.End) != nil {
					t.Fatal("the restored window failed")
				}
				return slices.Sorted(slices.Values(restored.Lines(mainOutput)))
			}
			if got, want := outcome(inSteps), outcome(atOnce); steps < 3 || len(want) == 0 || !slices.Equal(got, want) {
				t.Fatalf("%s, seed %d, %d steps: got %d results and wanted %d", text, seed, steps, len(got), len(want))
			}
		}
	}
}

func TestPreAggregationRestsWhileItGainsNothing(t *testing.T) {
	for keys, wantMost := range map[int]bool{100: true, 1_000_000: false} {
		t.Run(fmt.Sprint(keys, " keys"), func(t *testing.T) {
			c, random := planOf(t, "tumbling: 1m").Routes[0].Condenser(operator.Instance{BatchRows: 64}), rand.New(rand.NewPCG(1, 0))
			passed, held := 0, 0
			for range 2000 {
				rest, err := c.Absorb(randomRows(random, 64, keys, 30), eventtime.None)
				if err != nil {
					t.Fatal(err)
				} else if rest != nil {
					passed += rest.Len
				}
				c.Release(eventtime.None)
				held = max(held, c.(*preAggregator).cells)
			}
			if share := float64(passed) / (2000 * 64); wantMost && share > 0 || !wantMost && share < 0.9 || held > mostPartialCells*64 {
				t.Errorf("%.0f%% of the rows passed, and it held up to %d cells", 100*share, held)
			}
		})
	}
}
