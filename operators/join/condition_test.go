package join

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/internal/advice"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held/heldtest"
	"github.com/tidemark/tidemark/runtime/harness"
)

func given(text operator.Expression, p Pairing) Pairing {
	p.Where = &text
	return p
}

func TestWhereSeesTheWindow(t *testing.T) {
	f := launch(t, tumbling(given("window_start.UnixMicro() == 10", pairing("left", "r", "right.value", "window_start", "0", "window_end", "0")), 10))
	for side := range joinSides {
		f.Send(side, heldtest.Batch(at(1, "a", 1), at(11, "a", 2)))
	}
	f.Advance(eventtime.End)
	f.Expect(mainOutput, `{"r":null,"window_start":0,"window_end":0} @9`, `{"r":2,"window_start":0,"window_end":0} @19`)
}

func TestFailingWhereNamesThePair(t *testing.T) {
	text := operator.Expression("int(right.key) > left.value")
	p, lookup := given(text, pairing("left")), lookupBy("left")
	lookup.Where = &text
	for settings, want := range map[operator.Settings]string{
		between(p, 0, 0): `in the pair {"left.value":1,"right.key":"x"}: where: `,
		tumbling(p, 10):  `in the pair {"left.value":1,"right.key":"x"}: where: `,
		sessions(p, 10):  `in the pair {"left.value":1,"right.key":"x"}: where: `,
		asOf(p, forever): `in the pair {"left.value":1,"right.key":"x"}: where: `,
		regular(p):       `in the pair {"left.value":1,"right.key":"x"}: where: `,
		lookup:           `in the pair {"input.value":1,"table.key":"x"}: where: `,
	} {
		f := launch(t, settings)
		h, rows := f.First(), heldtest.Batch(at(1, "x", 1))
		err := errors.Join(h.Operator.Process(right, rows), h.Operator.Process(left, rows))
		if err == nil {
			err = h.Advance(eventtime.End)
		}
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "$env") {
			t.Errorf("got %v, want %s", err, want)
		}
		const inSQL = `in joining a row with {"value":1} to a row with {"key":"x"}: given`
		if err = (advice.Subject{InScript: true}).Reword(err); err == nil || !strings.Contains(err.Error(), inSQL) {
			t.Errorf("got %v, want %s", err, inSQL)
		}
		f.Expect(mainOutput)
	}
}

func TestWhereIsChecked(t *testing.T) {
	for text, want := range map[operator.Expression]string{
		"left.value + 1":  "left.value + 1 is of type int, not a condition",
		"":                "empty",
		"value > 1":       "write left.value or right.value",
		"right.valeu > 1": `did you mean "right.value"`,
	} {
		_, err := tryPlan(between(given(text, pairing("anti")), 0, 0))
		heldtest.Refused(t, err, "where", want)
	}
}

func TestWhereIsFixedOnlyIfStateDependsOnIt(t *testing.T) {
	const text, stored = `left.value<right["value"]`, "left.value < right.value"
	for settings, want := range map[operator.Settings]string{
		between(given(text, pairing("left")), 0, 1):  stored,
		between(given(text, pairing("right")), 0, 1): stored,
		between(given(text, pairing("anti")), 0, 1):  stored,
		between(given(text, pairing("semi")), 0, 1):  stored,
		between(given(text, pairing("inner")), 0, 1): "",
		tumbling(given(text, pairing("full")), 1):    "",
	} {
		if got := mustPlan(t, settings).Shape["where"]; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// spy is a function of one int that is always true, and notes how it is called.
type spy struct{ calls, pairs, largest int }

func (s *spy) Names(operator.Kind) []string { return []string{"spy"} }

func (s *spy) Find(_ operator.Kind, name string) operator.Extension {
	if name != "spy" {
		return nil
	}
	return expression.Function{Name: name, Params: []batch.Type{batch.Int}, Result: batch.Bool, Bind: func(batch.Schema) (expression.Kernel, error) {
		return func(rows *batch.Batch, _ []batch.Column) (batch.Column, []expression.RowError) {
			s.calls, s.pairs, s.largest = s.calls+1, s.pairs+rows.Len, max(s.largest, rows.Len)
			return batch.Column{Type: batch.Bool, Ints: slices.Repeat([]int64{1}, rows.Len)}, nil
		}, nil
	}}
}

func TestALargeRowIsNotCopiedForAWholeBatchOfPairs(t *testing.T) {
	large := operator.Stream{Schema: batch.Schema{{Name: "key", Type: batch.String}, {Name: "text", Type: batch.String}}, Timed: true}
	one := harness.Rows(large.Schema, `["a","`+strings.Repeat("x", mostPairBytes/8)+`"]`)
	one.Times = []int64{1}
	const text = "spy(len(text))"
	p, lookup := given(text, pairing("inner", "n", "len(text)")), lookupBy("inner", "n", "len(text)")
	lookup.Where = p.Where
	for _, settings := range []operator.Settings{between(p, 0, 0), tumbling(p, 10), asOf(p, forever), regular(p), lookup} {
		var seen spy
		plan, err := settings.Plan(&operator.Planner{Inputs: []operator.Stream{heldtest.Stream, large}, Extensions: &seen})
		if err != nil {
			t.Fatal(err)
		}
		f := heldtest.Launch(t, plan, 100)
		f.Send(right, one)
		f.Send(left, heldtest.Batch(slices.Repeat([]row{at(1, "a", 0)}, 10)...))
		f.Advance(eventtime.End)
		if got := len(f.Lines(mainOutput)); got != 10 || seen.largest > 8 || f.First().Outputs[mainOutput][0].Len > 8 {
			t.Errorf("%T: %d results, and %+v", settings, got, seen)
		}
	}
}

func TestWhereIsTestedInBatchesAndSemiAndAntiJoinsStopAtAMatch(t *testing.T) {
	const count, batchRows = 1000, 256
	var hot, distinct []row
	for i := range count {
		hot, distinct = append(hot, at(1, "a", i)), append(distinct, at(1, strconv.Itoa(i), i))
	}
	for _, c := range []struct {
		kind                          string
		rows                          []row
		results, mostCalls, mostPairs int
	}{
		{"left", distinct, count, 8, count},
		{"inner", hot[:40], 1600, 7, 1600},
		{"anti", hot, 0, count, 32 * count},
		{"semi", hot, count, count, 32 * count},
	} {
		p := given("spy(right.value)", pairing(c.kind))
		for _, settings := range []operator.Settings{between(p, 0, 0), tumbling(p, 10), sessions(p, 10)} {
			for first := range joinSides {
				var seen spy
				plan, err := settings.Plan(&operator.Planner{Inputs: []operator.Stream{heldtest.Stream, heldtest.Stream}, Extensions: &seen})
				if err != nil {
					t.Fatal(err)
				}
				f := heldtest.Launch(t, plan, batchRows)
				f.Send(first, heldtest.Batch(c.rows...))
				f.Send(1-first, heldtest.Batch(c.rows...))
				f.Advance(eventtime.End)
				if got := len(f.Lines(mainOutput)); got != c.results || seen.largest > batchRows || seen.calls > c.mostCalls || seen.pairs > c.mostPairs {
					t.Errorf("%s %T: %d results, and %+v", c.kind, settings, got, seen)
				}
			}
		}
	}
}
