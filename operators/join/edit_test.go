package join

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held/heldtest"
	"github.com/tidemark/tidemark/runtime/harness"
)

// edit restores some tables into another plan. The harness fails if a result is behind a watermark that the old one passed on.
func edit(t *testing.T, h *harness.Harness, plan *operator.Plan, saved []operator.Table) {
	t.Helper()
	for setting, before := range h.Plan.Shape {
		if before != plan.Shape[setting] {
			if outcome, allowed := plan.Adapt[setting](before); !allowed || outcome == "" {
				t.Fatalf("the edit of %s gives %q, %v", setting, outcome, allowed)
			}
		}
	}
	h.SavedShape, h.Plan = h.Plan.Shape, plan
	h.Restore(saved)
}

func expectTimed(t *testing.T, h *harness.Harness, want ...string) {
	t.Helper()
	var got []string
	for _, rows := range h.Outputs[mainOutput] {
		for row, line := range harness.Lines(h.Plan.Outputs[mainOutput].Schema, rows) {
			got = append(got, heldtest.Line(line, rows.Times[row]))
		}
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAWiderIntervalHoldsRowsLonger(t *testing.T) {
	p := pairing("left", "l", "left.value", "r", "right.value")
	h := harness.Start(t, mustPlan(t, between(p, 0, 5)), operator.Instance{})
	must(t, h.Operator.Process(left, heldtest.Batch(at(1, "a", 1), at(8, "a", 2), at(8, "b", 3))))
	h.Snapshot()
	must(t, h.Advance(10))
	edit(t, h, mustPlan(t, between(p, 0, 50)), h.Snapshot())
	must(t, h.Advance(30))
	must(t, h.Operator.Process(right, heldtest.Batch(at(40, "a", 4))))
	must(t, h.Advance(eventtime.End))
	expectTimed(t, h, `{"l":1,"r":null} @6`, `{"l":2,"r":4} @40`, `{"l":3,"r":null} @58`)
}

func TestANarrowerIntervalGivesNothingLate(t *testing.T) {
	p := pairing("anti", "l", "left.value")
	h := harness.Start(t, mustPlan(t, between(p, -50, 50)), operator.Instance{})
	must(t, h.Operator.Process(left, heldtest.Batch(at(1, "a", 1))))
	must(t, h.Advance(30))
	narrower := mustPlan(t, between(p, -50, -20))
	edit(t, h, narrower, h.Snapshot())
	// The old promise outlasts the checkpoint that had the old interval.
	edit(t, h, narrower, h.Snapshot())
	must(t, h.Operator.Process(left, heldtest.Batch(at(31, "a", 2), at(60, "a", 3))))
	must(t, h.Advance(eventtime.End))
	expectTimed(t, h, `{"l":1} @30`, `{"l":2} @30`, `{"l":3} @40`)
}

// widened has a column more than heldtest's, ahead of the others.
var widened = operator.Stream{Schema: slices.Concat(batch.Schema{{Name: "extra", Type: batch.Float}}, heldtest.Schema), Timed: true}

func TestHeldRowsHaveNullInAnAddedColumn(t *testing.T) {
	before, after := longJoins(pairing("inner", "l", "left.value")), longJoins(pairing("inner", "l", "left.value", "e", "left.extra"))
	for name := range before {
		for _, format := range []int{1, 2} {
			h := harness.Start(t, mustPlan(t, before[name]), operator.Instance{})
			rows := heldtest.Batch(at(1, "a", 7))
			must(t, h.Operator.Process(left, rows))
			saved := h.Snapshot()
			if format == 1 {
				if saved = []operator.Table{{Name: "left", Rows: rows}}; name == "interval" {
					saved[0].Rows = withColumns(rows, harness.Rows(batch.Schema{{Type: batch.Bool}}, "[false]"))
				}
			}
			edit(t, h, mustPlan(t, after[name], widened), saved)
			must(t, h.Operator.Process(right, heldtest.Batch(at(2, "a", 0))))
			must(t, h.Advance(eventtime.End))
			if got := h.Lines(mainOutput); len(got) == 0 || !strings.HasPrefix(got[0], `{"l":7,"e":null`) {
				t.Errorf("%s from format %d gives %v", name, format, got)
			}
		}
	}
}

func withColumns(rows, others *batch.Batch) *batch.Batch {
	return &batch.Batch{Len: rows.Len, Columns: slices.Concat(rows.Columns, others.Columns), Times: rows.Times}
}

func TestALookupTableMayLoseAColumnButNotGainOne(t *testing.T) {
	narrow, wide := mustPlan(t, lookupBy("left")), mustPlan(t, lookupBy("left"), heldtest.Stream, widened)
	if outcome, allowed := wide.Adapt["table"](narrow.Shape["table"]); allowed || !strings.Contains(outcome, "no extra of type float") {
		t.Errorf("a gained column gives %q, %v", outcome, allowed)
	}
	h := harness.Start(t, wide, operator.Instance{})
	must(t, h.Operator.Process(right, harness.Rows(widened.Schema, `[0.5, "a", 2]`)))
	edit(t, h, narrow, h.Snapshot())
	must(t, h.Operator.Process(left, heldtest.Batch(at(1, "a", 1))))
	expectTimed(t, h, `{"key":"a","value":1,"table_value":2} @1`)
}

func TestFormat1KeepsWhatHasMatchedAndFired(t *testing.T) {
	p := pairing("left", "l", "left.value")
	rows := heldtest.Batch(at(1, "a", 1), at(1, "b", 2))
	h := harness.Start(t, mustPlan(t, between(p, 0, 5)), operator.Instance{})
	h.Restore([]operator.Table{{Name: "left", Rows: withColumns(rows, harness.Rows(batch.Schema{{Type: batch.Bool}}, "[true]", "[false]"))}})
	h.Restore(h.Snapshot())
	must(t, h.Advance(eventtime.End))
	expectTimed(t, h, `{"l":2} @6`)

	h = harness.Start(t, mustPlan(t, longJoins(p)["sliding"]), operator.Instance{})
	rows.Marks = []int64{1e6, eventtime.None}
	h.Restore([]operator.Table{{Name: "left", Rows: rows}})
	h.Restore(h.Snapshot())
	if must(t, h.Advance(eventtime.End)); countRows(h.Outputs[mainOutput]) != 3 {
		t.Errorf("got %v, want one row in two buckets and one in its last", h.Lines(mainOutput))
	}
}

func TestFormat1KeepsALookupsPlaces(t *testing.T) {
	h := harness.Start(t, mustPlan(t, lookupBy("left")), operator.Instance{})
	places := harness.Rows(batch.Schema{{Type: batch.String}, {Type: batch.Int}}, `["a.csv", 7]`)
	h.Restore([]operator.Table{{Name: "table", Rows: withColumns(harness.Rows(heldtest.Schema, `["x", 1]`), places)}})
	err := h.Operator.Process(right, heldtest.Batch(at(0, "x", 2)))
	if err == nil || !strings.Contains(err.Error(), "at a.csv:7 and at a computed row; the first comes from saved state") {
		t.Errorf("got %v", err)
	}
}
