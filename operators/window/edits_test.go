package window

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
)

// lastResults returns what follows the bounds in each key's last result.
func lastResults(h *harness.Harness) map[int64]string {
	results := map[int64]string{}
	for _, rows := range h.Outputs[mainOutput] {
		for row := range rows.Len {
			var values []string
			for i, field := range h.Plan.Outputs[mainOutput].Schema[3:] {
				if field.Name != "revision" && field.Name != "firing" {
					values = append(values, string(rows.Columns[3+i].AppendJSON(nil, row)))
				}
			}
			results[rows.Columns[0].Ints[row]] = strings.Join(values, " ")
		}
	}
	return results
}

func TestAnAddedAggregateIsNullForWindowsThatHadRows(t *testing.T) {
	const (
		kept  = "n: count()"
		every = "kinds: count_distinct(value), total: sum(value), safe: 'sum(value) ?? 0', " + kept
	)
	for _, text := range []string{"tumbling: 1m", "sliding: {size: 1m, slide: 20s}", "tumbling: 1m, early: 1s", "session: 1m", "session: 1m, early: 1s"} {
		for _, budget := range []int64{0, 2 << 10} {
			var h *harness.Harness
			var saved []operator.Table
			// Each edition brings rows for its own key and the one before.
			for edition, calls := range []string{every, kept, every, every + ", low: min(value)"} {
				h = harness.StartWith(t, planWith(t, keyAndValue, "key: key, aggregate: {"+calls+"}, "+text), operator.Instance{}, harness.Limits{Budget: budget})
				h.Restore(saved)
				for n := int64(0); n < 100; n += 10 {
					must(t, h.Operator.Process(0, numbered(n, n+10, func(n int64) int64 { return int64(edition) - n%2 })), h.Sleep(400*time.Millisecond))
				}
				must(t, h.Tidy())
				saved = h.Snapshot()
			}
			must(t, h.Advance(eventtime.End))
			want := map[int64]string{
				-1: "null null null 50 null", 0: "null null null 100 null", 1: "null null null 100 null",
				2: "100 4950 4950 100 null", 3: "50 2450 2450 50 0",
			}
			if diff := cmp.Diff(want, lastResults(h)); diff != "" {
				t.Errorf("%s with a budget of %d:\n%s", text, budget, diff)
			}
		}
	}
}

func TestAWinnerOutlastsANewInputColumn(t *testing.T) {
	const text = "key: key, tumbling: 1m, aggregate: {best: 'max_by(value, -value)', all: collect(value)}"
	before := harness.Start(t, planWith(t, keyAndValue, text), operator.Instance{})
	must(t, before.Operator.Process(0, numbered(1, 3, func(int64) int64 { return 0 })))
	after := harness.Start(t, planWith(t, slices.Concat(batch.Schema{{Name: "note", Type: batch.String}}, keyAndValue), text), operator.Instance{})
	after.Restore(before.Snapshot())
	rows := numbered(3, 4, func(int64) int64 { return 0 })
	rows.Columns, rows.Times[0] = slices.Insert(rows.Columns, 0, batch.Column{Type: batch.String}), 2*second
	rows.Columns[0].AppendString("new")
	must(t, after.Operator.Process(0, rows), after.Advance(eventtime.End))
	if got := lastResults(after)[0]; got != "1 [1,2,3]" {
		t.Error(got)
	}
}

func TestAnEditSaysWhatBecomesOfEachAggregate(t *testing.T) {
	outcome, allowed := planOf(t, "tumbling: 1m").Adapt["aggregate"](`count_if(note == "), (": bool), sum(value: int), max(value: int), max(value: int)`)
	want := `count_distinct(value: int) is new, and is null where a key's window already has rows; count_if(note == "), (": bool) is dropped; max(value: int) is dropped`
	if !allowed || outcome != want {
		t.Error(outcome, allowed)
	}
}
