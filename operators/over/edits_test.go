package over

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held/heldtest"
	"github.com/tidemark/tidemark/runtime/harness"
)

// edit restores a harness with another plan.
func edit(t *testing.T, h *harness.Harness, plan *operator.Plan) {
	t.Helper()
	for setting, saved := range h.Plan.Shape {
		if plan.Shape[setting] == saved {
			continue
		}
		if outcome, allowed := plan.Adapt[setting](saved); !allowed {
			t.Fatal(outcome)
		}
	}
	tables := h.Snapshot()
	clear(h.Outputs)
	h.SavedShape, h.Plan = h.Plan.Shape, plan
	h.Restore(tables)
}

func timedLines(h *harness.Harness) (lines []string) {
	for _, rows := range h.Outputs[mainOutput] {
		for row, object := range harness.Lines(h.Plan.Outputs[mainOutput].Schema, rows) {
			lines = append(lines, heldtest.Line(object, rows.Times[row]))
		}
	}
	slices.Sort(lines)
	return lines
}

func TestEditsAgreeWithModel(t *testing.T) {
	heldtest.ForSeeds(t, func(t *testing.T, random *rand.Rand) {
		s := randomSettings(random, []int64{6, 3 * blockRows}[random.IntN(2)])
		rows, _ := heldtest.Split(randomRows(random, 400), 0)
		views := s.views(slices.Clone(rows))
		var h *harness.Harness
		// since has the watermark at which each call was added.
		since, watermark := map[operator.Expression]int64{}, eventtime.None
		var calls []modelCall
		for part := 3; part >= 0; part-- {
			kept := calls[:random.IntN(len(calls)+1)]
			calls = slices.Concat(s.choose(random, 3), kept)
			if s.Range != nil {
				calls = append(calls, modelCalls[len(modelCalls)-1])
			}
			var texts []operator.Expression
			before := since
			since = map[operator.Expression]int64{}
			for _, c := range calls {
				texts, since[c.text] = append(texts, c.text), watermark
				if earlier, had := before[c.text]; had {
					since[c.text] = earlier
				}
			}
			if s.Aggregate = entries(texts...); h == nil {
				h = harness.Start(t, planFor(t, s, heldtest.Stream), operator.Instance{})
			} else {
				edit(t, h, planFor(t, s, heldtest.Stream))
			}
			count, from := len(rows)/(part+1), watermark
			if watermark = eventtime.End; count < len(rows) {
				watermark = rows[count].Mark
			}
			if err := errors.Join(h.Operator.Process(0, heldtest.Batch(rows[:count]...)), h.Advance(watermark)); err != nil {
				t.Fatal(err)
			}
			rows = rows[count:]
			var want []string
			for _, v := range views {
				if at := v.rows[v.own].Time; at < from || at >= watermark {
					continue
				}
				want = append(want, v.line(calls, func(c modelCall) string {
					first := v.from
					if c.reach != nil {
						first = c.reach(v)
					}
					if first >= 0 && v.rows[first].Time < since[c.text] {
						return null
					}
					return c.result(v)
				}))
			}
			slices.Sort(want)
			if diff := cmp.Diff(want, timedLines(h)); diff != "" {
				t.Fatalf("%v, with calls since %v (-want +got):\n%s", h.Plan.Shape, since, diff)
			}
		}
	})
}

func TestANewAggregateOfANewColumnWaitsForRowsThatHaveIt(t *testing.T) {
	s := &settings{Rows: new(int64(2)), Aggregate: entries("sum(value)")}
	h := harness.Start(t, planFor(t, s, numbersStream), operator.Instance{})
	if err := errors.Join(h.Operator.Process(0, timed(numbersStream.Schema, 1, "[0,1]", "[0,2]", "[0,3]")), h.Advance(2)); err != nil {
		t.Fatal(err)
	}
	wider := operator.Stream{Schema: intFields("x", "value"), Timed: true}
	wider.Schema[0].Type = batch.Float
	s.Aggregate = entries("sum(x)", "sum(value)", "lag(x, 1, -1.0)")
	edit(t, h, planFor(t, s, wider))
	feed(t, h, timed(wider.Schema, 4, "[40,4]", "[50,5]"))
	expect(t, h,
		`{"x":null,"value":2,"c0":null,"c1":3,"c2":null}`, `{"x":null,"value":3,"c0":null,"c1":5,"c2":null}`,
		`{"x":40,"value":4,"c0":null,"c1":7,"c2":null}`, `{"x":50,"value":5,"c0":90,"c1":9,"c2":40}`)
}

func TestEditsThatWouldMisreadStateAreRefused(t *testing.T) {
	sum := entries("sum(value)")
	for _, c := range []struct {
		before, after settings
		setting, why  string
	}{
		{settings{Range: micros(5), Aggregate: sum}, settings{Range: micros(5), Aggregate: entries("lag(value)")}, aggregateSetting, "only for its range"},
		{settings{ForgetAfter: micros(5), Aggregate: sum}, settings{ForgetAfter: micros(6), Aggregate: sum}, forgetSetting, "have been forgotten"},
		{settings{ForgetAfter: micros(5), Aggregate: sum}, settings{Aggregate: sum}, forgetSetting, "have been forgotten"},
	} {
		saved := planFor(t, &c.before, numbersStream).Shape[c.setting]
		if outcome, allowed := planFor(t, &c.after, numbersStream).Adapt[c.setting](saved); allowed || !strings.Contains(outcome, c.why) {
			t.Errorf("from %s: allowed %v, %s", saved, allowed, outcome)
		}
	}
}
