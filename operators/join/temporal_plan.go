package join

import (
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/lateness"
	"github.com/tidemark/tidemark/operators/window/shape"
)

type temporalSettings struct {
	Key         operator.Named[string]              `setting:"key" doc:"The columns that must be equal, as {left_column: right_column}. Each right row is a version of its key. With none, there is one version for all rows."`
	Kind        string                              `setting:"kind" oneof:"inner left" doc:"Whether a left row with no version is dropped (inner, the default) or gets nulls (left)."`
	Where       *operator.Expression                `setting:"where" doc:"A further condition on a left row and the version that holds, such as right.active. A row that does not meet it is treated as one with no version."`
	Select      operator.Named[operator.Expression] `setting:"select" doc:"The result's columns, as {name: left.column} or any expression; by default, those of both sides."`
	ForgetAfter *time.Duration                      `setting:"forget_after" doc:"How much event time a version holds for, unless the next comes first. By default, each key's latest version is kept for ever."`
	lateness.Allowance
}

// neverForgets is what a Shape has for a forget_after that is not set.
const neverForgets = "never"

func (s *temporalSettings) Plan(p *operator.Planner) (*operator.Plan, error) {
	plan, r, err := (&Pairing{Key: s.Key, Kind: s.Kind, Where: s.Where, Select: s.Select}).plan(p, nil)
	if err != nil {
		return nil, err
	}
	grace, err := s.Grace(plan)
	if err != nil {
		return nil, err
	}
	plan.NeedsPositions, plan.Outputs[mainOutput].Windowed = true, p.Inputs[left].Windowed
	// No state depends on the kind.
	delete(plan.Shape, "kind")
	plan.Shape["forget_after"], plan.Adapt["forget_after"] = neverForgets, adaptForgetAfter
	plan.Holding.Tables = []string{joinSides[left], joinSides[right], versionsTable}
	lifetime := forever
	if s.ForgetAfter != nil {
		if err := shape.Positive(*s.ForgetAfter, "forget_after"); err != nil {
			return nil, err
		}
		lifetime, plan.Shape["forget_after"] = s.ForgetAfter.Microseconds(), eventtime.FormatDuration(*s.ForgetAfter)
		plan.Holding.Reach = func(at int64) int64 { return eventtime.Add(at, lifetime) }
	}
	plan.New = func(ctx operator.Context) (operator.Operator, error) { return newTemporalJoin(ctx, r, lifetime, grace) }
	return plan, nil
}

func adaptForgetAfter(string) (outcome string, allowed bool) {
	return "the versions that are held get the new length, counted from their own times; those that are already forgotten stay so", true
}
