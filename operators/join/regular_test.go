package join

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held/heldtest"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/runtime/keys"
	"github.com/tidemark/tidemark/runtime/state"
)

func regular(p Pairing) *regularSettings { return new(regularSettings(p)) }

func TestRegularJoinAgreesWithModel(t *testing.T) {
	heldtest.ForSeeds(t, func(t *testing.T, random *rand.Rand) {
		m, p := newModel(random, "inner", "semi")
		filtered := 0
		for side, rows := range m.inputs {
			m.inputs[side] = rows[:len(rows)/2]
			for _, r := range m.inputs[side] {
				if r.Key == heldtest.Null && !m.keyless {
					filtered++
				}
			}
		}
		m.join(m.inputs, func(row, row) bool { return true }, func(*row, *row) int64 { return 0 }, "")
		for i, line := range m.results {
			m.results[i] = strings.TrimSuffix(line, " @0")
		}
		f := heldtest.Play(t, random, mustPlan(t, regular(p)), m.inputs[:]...)
		if f.Expect(mainOutput, m.results...); f.Count(operator.Filtered) != filtered {
			t.Errorf("counted %d filtered rows, want %d", f.Count(operator.Filtered), filtered)
		}
	})
}

func TestARegularJoinNeedsNoTimeAndGivesPairsAtOnce(t *testing.T) {
	untimed := operator.Stream{Schema: heldtest.Schema}
	plan := mustPlan(t, regular(pairing("inner")), untimed, untimed)
	if plan.NeedsTime || plan.Outputs[mainOutput].Timed || len(plan.Outputs) != 1 {
		t.Errorf("got the plan %+v", plan)
	}
	f := heldtest.Launch(t, plan, 100)
	for side := range joinSides {
		rows := heldtest.Batch(at(0, "a", side))
		rows.Times, rows.Marks = nil, nil
		f.Send(side, rows)
	}
	f.Expect(mainOutput, `{"key":"a","value":0,"right_value":1}`)
}

func TestARegularJoinSpillsOneHotKey(t *testing.T) {
	const count, batchRows = 5000, 100
	h, most := watched(t, regular(pairing("inner")))
	for from := 0; from < count; from += batchRows {
		must(t, h.Operator.Process(left, numbered(from, from+batchRows, oneKey)))
	}
	must(t, h.Operator.Process(right, numbered(0, 3, oneKey)))
	for _, rows := range h.Outputs[mainOutput] {
		if rows.Len > batchRows {
			t.Fatalf("a batch has %d rows", rows.Len)
		}
	}
	if got := countRows(h.Outputs[mainOutput]); got != 3*count || *most == 0 || *most > watchedBudget {
		t.Errorf("got %d results, with up to %d bytes in memory", got, *most)
	}
}

func TestASemiJoinKeepsOnlyRowsThatCanMatter(t *testing.T) {
	const count, batchRows = 5000, 100
	h := harness.Start(t, mustPlan(t, regular(pairing("semi"))), operator.Instance{BatchRows: batchRows})
	for from := 0; from < count; from += batchRows {
		must(t, h.Operator.Process(left, numbered(from, from+batchRows, oneKey)))
		must(t, h.Operator.Process(right, numbered(from, from+batchRows, oneKey)))
	}
	sides := h.Operator.(*semiJoin).pairs.sides
	if got, kept := countRows(h.Outputs[mainOutput]), sides[left].rows.Len+sides[right].rows.Len; got != count || kept > 3*batchRows {
		t.Errorf("got %d results, and %d rows are kept", got, kept)
	}
}

func TestAStoredRowIsFoundByItsValues(t *testing.T) {
	h := harness.Start(t, mustPlan(t, regular(pairing("inner"))), operator.Instance{})
	must(t, h.Operator.Process(left, numbered(0, 50, oneKey)))
	must(t, h.Spill())
	wanted := numbered(7, 8, oneKey)
	digest := []int64{int64(keys.Hash(nil, wanted.Columns, 1)[0])}
	found, err := h.Operator.(*regularJoin).tables[left].Read(state.Query{Ranges: 1, Equal: wanted.Columns[:1], From: digest, To: digest}).Next()
	if must(t, err); found == nil || found.Len != 1 || found.Columns[1].Ints[0] != 7 {
		t.Errorf("found %+v", found)
	}
}
