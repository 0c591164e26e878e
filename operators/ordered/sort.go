package ordered

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/lateness"
	"github.com/tidemark/tidemark/operators/timeorder"
	"github.com/tidemark/tidemark/runtime/state"
)

// TimeOrder is embedded in the settings of an operator that takes rows in order of time.
type TimeOrder struct {
	ThenBy []timeorder.Term `setting:"then_by" doc:"Columns that order the rows of one time, ahead of their position. The lowest value comes first by default."`
	lateness.Allowance
}

// PlanSorting returns the operator's plan but for New, and what that needs to make a Sorter.
func (s *TimeOrder) PlanSorting(input operator.Stream, key []string) (plan *operator.Plan, how Sorting, err error) {
	how.Spec = timeorder.Spec{Name: waitingTable, Schema: input.Schema}
	if plan, how.Key, err = keyedPlan(input, key, input.Schema); err != nil {
		return nil, how, err
	}
	if how.By, err = timeorder.Resolve(input, "then_by", s.ThenBy, false); err != nil {
		return nil, how, err
	}
	if len(how.By) > 0 {
		plan.Shape["then_by"] = timeorder.Describe(how.By, input.Schema)
	}
	plan.NeedsPositions = true
	how.grace, err = s.Grace(plan)
	return plan, how, err
}

// Sorting describes a Sorter.
type Sorting struct {
	timeorder.Spec
	grace int64
}

type sortSettings struct{ TimeOrder }

func (s *sortSettings) Plan(p *operator.Planner) (*operator.Plan, error) {
	plan, how, err := s.PlanSorting(p.Inputs[0], nil)
	if err != nil {
		return nil, err
	}
	plan.Outputs[mainOutput].Sorted = true
	plan.New = func(ctx operator.Context) (operator.Operator, error) {
		made, err := how.Start(ctx)
		if err == nil {
			made.store.Attach(made)
		}
		return made, err
	}
	return plan, nil
}

// Sorter gives out rows once the watermark has passed them.
type Sorter struct {
	ctx   operator.Context
	store *state.Store
	grace int64
	gate  lateness.Gate
	// watermark is behind the input's by the grace.
	watermark int64
	waiting   *timeorder.Buffer
}

// Start is for Plan.New. The operator must then attach itself to the store.
func (how Sorting) Start(ctx operator.Context) (s *Sorter, err error) {
	s = &Sorter{ctx: ctx, store: state.Of(ctx), grace: how.grace, gate: lateness.NewGate(ctx, lateOutput, lateName, how.grace), watermark: eventtime.None}
	s.waiting, err = timeorder.Open(s.store, how.Spec)
	return s, err
}

func (s *Sorter) LateRule() lateness.Rule { return s.gate.Rule() }

func (s *Sorter) Process(_ int, rows *batch.Batch) error {
	s.waiting.Add(rows, s.gate.Admit(rows, rows.Times, s.watermark))
	return s.store.Grew(rows.Size())
}

func (s *Sorter) Advance(watermark int64) (int64, error) {
	return s.Release(watermark, func(rows *batch.Batch) error {
		s.ctx.Emit(mainOutput, rows)
		// Nothing has grown, but another instance may be waiting for this one's memory.
		return s.store.Grew(0)
	})
}

// Release hands on the rows that a watermark makes due, and returns the one to pass on.
func (s *Sorter) Release(watermark int64, take func(*batch.Batch) error) (int64, error) {
	s.watermark = eventtime.Add(watermark, -s.grace)
	for chunk, err := range timeorder.Due(s.watermark, s.waiting) {
		if err == nil {
			err = take(chunk.Batch)
		}
		if err != nil {
			return 0, err
		}
	}
	return s.watermark, nil
}

func (s *Sorter) Snapshot() ([]operator.Table, error) {
	s.waiting.Save()
	return []operator.Table{s.gate.Table()}, nil
}

func (s *Sorter) Spill() error {
	s.waiting.Spill()
	return nil
}

// Earliest returns the time of the first row that still waits, or eventtime.End.
func (s *Sorter) Earliest() int64 { return s.waiting.Earliest() }
