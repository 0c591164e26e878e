package match

import (
	"testing"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held/heldtest"
)

// named takes names and expressions in turn.
func named(texts ...string) (entries operator.Named[operator.Expression]) {
	for i := 0; i < len(texts); i += 2 {
		entries = append(entries, operator.Entry[operator.Expression]{Name: texts[i], Value: operator.Expression(texts[i+1])})
	}
	return entries
}

func tryPlan(s *settings) (*operator.Plan, error) {
	return s.Plan(&operator.Planner{Inputs: []operator.Stream{heldtest.Stream}})
}

func planFor(t testing.TB, s *settings) *operator.Plan {
	t.Helper()
	plan, err := tryPlan(s)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}
