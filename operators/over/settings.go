// Package over is the operator that adds to each row the aggregates of its frame: some of its key's rows up to it.
//
// Each key's rows are numbered in order, so a frame is a range of numbers, and both of its ends only move
// on. Rows are taken a step at a time, and every part of the state deals with all of a step's keys together.
package over

import (
	"slices"
	"strconv"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/aggregate"
	"github.com/tidemark/tidemark/operators/ordered"
	"github.com/tidemark/tidemark/operators/window/shape"
)

const mainOutput = 0

// Definitions returns the over operator.
func Definitions() []operator.Definition {
	return []operator.Definition{{
		Type: "over", Summary: "Adds to each row the aggregates of its key's rows up to it.", Inputs: []string{"input"},
		Settings: func() operator.Settings { return &settings{} },
	}}
}

type settings struct {
	Key         []string                            `setting:"key" doc:"The columns whose values have frames of their own. With none, all rows share one key."`
	Rows        *int64                              `setting:"rows" doc:"A row's frame is this many rows: itself and those just before it."`
	Range       *time.Duration                      `setting:"range" doc:"A row's frame is the rows at most this long before it, and its peers."`
	Peers       bool                                `setting:"peers" doc:"With neither rows nor range, a row's frame also has the later rows of its time that are equal in then_by."`
	ForgetAfter *time.Duration                      `setting:"forget_after" doc:"A key that has had no row for this much event time starts afresh."`
	Aggregate   operator.Named[operator.Expression] `setting:"aggregate,required" doc:"The columns to add, each with an expression over aggregates and the row's own columns, such as total: sum(price)."`
	ordered.EitherOrder
}

// forever is longer than from any time to any other.
const forever = 2 * (eventtime.Latest - eventtime.Earliest)

// spec is an over with valid settings. Lengths of event time are in microseconds.
type spec struct {
	ordered.Sorting
	// A frame has up to rows rows, unless that is 0, and reaches back by span if it is ranged.
	rows, span    int64
	ranged, peers bool
	// byArrival is set if rows are taken as they come, and so have no peers.
	byArrival bool
	// forgetAfter is the setting, and life how long a key with no row matters to any result. Either may be forever.
	forgetAfter, life int64

	formulas aggregate.Formulas
	// calls has an entry for each of the formulas'.
	calls []call
	// arguments has the different arguments of the calls that go by the frame, and then those of each lag.
	arguments   []argument
	ofTheFrames int
}

// slides reports whether rows ever leave a frame.
func (s *spec) slides() bool { return s.rows > 0 || s.ranged }

func (s *settings) Plan(p *operator.Planner) (*operator.Plan, error) {
	plan, sorting, err := s.PlanOrder(p.Inputs[0], s.Key)
	if err != nil {
		return nil, err
	}
	o := &spec{Sorting: sorting, peers: s.Peers, byArrival: s.ByArrival(), forgetAfter: forever}
	if err := s.planFrame(o, plan); err != nil {
		return nil, err
	}
	if err := o.planCalls(p, s.Aggregate); err != nil {
		return nil, err
	}
	if o.life = o.forgetAfter; o.ranged && !slices.ContainsFunc(o.calls, call.ignoresFrame) {
		o.life = min(o.life, o.span+1)
	}
	plan.Outputs[mainOutput].Schema = slices.Concat(o.Schema, o.formulas.Schema())
	plan.New = o.start
	o.planEdits(plan)
	return plan, nil
}

func (s *settings) planFrame(o *spec, plan *operator.Plan) error {
	frame := "all rows so far"
	switch {
	case s.Rows != nil && s.Range != nil:
		return operator.At("range").Errorf("a frame goes by rows or by range, not by both; remove one")
	case s.Rows != nil && *s.Rows < 1:
		return operator.At("rows").Errorf("a frame has at least the row itself; use 1 or more, or leave rows out for all rows so far")
	case s.Rows != nil && s.Peers:
		return operator.At("peers").Errorf("a frame of so many rows ends at the row itself; remove peers or rows")
	case s.Range != nil && *s.Range < 0:
		return operator.At("range").Errorf("range is negative, and a frame cannot reach ahead; give a length of time such as 1m")
	case s.Rows != nil:
		o.rows, frame = *s.Rows, "rows "+strconv.FormatInt(*s.Rows, 10)
	case s.Range != nil:
		o.ranged, o.peers, o.span = true, true, s.Range.Microseconds()
		if frame = "range " + eventtime.FormatDuration(*s.Range); !o.byArrival {
			plan.Span = *s.Range
		}
	case s.Peers:
		frame += ", and peers"
	}
	plan.Shape["frame"], plan.Shape[forgetSetting] = frame, never
	if s.ForgetAfter == nil {
		return nil
	}
	o.forgetAfter, plan.Shape[forgetSetting] = s.ForgetAfter.Microseconds(), eventtime.FormatDuration(*s.ForgetAfter)
	return shape.Positive(*s.ForgetAfter, forgetSetting)
}
