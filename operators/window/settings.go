// Package window is the operator that aggregates rows by key and by event time.
package window

import (
	"slices"
	"strconv"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/aggregate"
	"github.com/tidemark/tidemark/operators/lateness"
	"github.com/tidemark/tidemark/operators/window/shape"
)

// Positions in Plan.Outputs.
const (
	mainOutput = iota
	lateOutput
	traceOutput
)

const lateName = "late"

// Definitions returns the window operator.
func Definitions() []operator.Definition {
	return []operator.Definition{{
		Type:     "window",
		Summary:  "Aggregates rows by key over windows of event time.",
		Inputs:   []string{"input"},
		Settings: func() operator.Settings { return &settings{LateRule: "replayable"} },
	}}
}

type settings struct {
	Key []string `setting:"key" doc:"The columns to group by. With none, all rows form one group."`
	shape.Settings
	Session         *time.Duration                      `setting:"session" doc:"Windows that last for as long as a key's rows are at most this far apart."`
	Aggregate       operator.Named[operator.Expression] `setting:"aggregate" doc:"The result's columns, each with the aggregate, or the expression over aggregates, that fills it, such as n: count()."`
	AllowedLateness time.Duration                       `setting:"allowed_lateness" doc:"How long after a window fires it still takes rows, each of which revises its result."`
	Early           *time.Duration                      `setting:"early" doc:"How often, by the wall clock, open windows that have changed give a provisional result."`
	LateRule        string                              `setting:"late_rule" oneof:"replayable arrival" doc:"Whether a row is judged by its own partition's watermark (the default) or by the operator's when it arrives."`
	EmitEmpty       bool                                `setting:"emit_empty" doc:"Gives a result for windows that hold no row too. It needs a window with no key."`
}

// spec is a window with valid settings. Lengths of event time are in microseconds.
type spec struct {
	input, result batch.Schema
	key           []int
	// reads gives the columns that results depend on.
	reads []int
	// shape is nil for sessions, which have a gap. A key's bounds come from a shape.Assigner.
	shape shape.Shape
	gap   int64
	// calls are those of formulas, and have an accumulator each.
	calls    []*aggregate.Call
	formulas aggregate.Formulas
	lateness int64
	early    time.Duration

	byArrival, emitEmpty, traced bool
}

func (s *spec) revised() bool { return s.lateness > 0 || s.early > 0 }

func (s *spec) keySchema() batch.Schema { return s.input.Pick(s.key) }

func (s *settings) Plan(p *operator.Planner) (*operator.Plan, error) {
	input := p.Inputs[0]
	w := &spec{input: input.Schema, byArrival: s.LateRule == "arrival", emitEmpty: s.EmitEmpty, traced: p.Trace}
	if err := s.planFiring(w); err != nil {
		return nil, err
	}
	if err := s.planColumns(p, w, input); err != nil {
		return nil, err
	}
	if err := s.planShape(w); err != nil {
		return nil, err
	}
	plan := &operator.Plan{
		Outputs: []operator.Output{
			{Stream: operator.Stream{Schema: w.result, Timed: true, Windowed: true, Revised: w.revised(), Bounded: input.Bounded}},
			lateness.Output(lateName, input, input.Bounded),
		},
		Routes:          []operator.Route{{Key: w.key, Reads: w.reads}},
		Single:          len(w.key) == 0,
		NeedsTime:       true,
		NeedsPositions:  w.breaksTies(),
		NeedsExtent:     w.emitEmpty,
		ExactWatermarks: w.traced || w.byArrival,
		Shape:           w.stateShape(),
		Adapt:           w.edits(),
		Holding:         w.holding(),
	}
	if w.traced {
		plan.Outputs = append(plan.Outputs, operator.TraceOutput)
	}
	if w.shape == nil {
		plan.Span, plan.New = *s.Session, w.newSessions
	} else {
		plan.Span, plan.New = w.shape.Size(), w.newFixed
	}
	if w.preAggregates() {
		plan.Routes[0].Condenser = w.newPreAggregator
	}
	return plan, nil
}

func (s *settings) planShape(w *spec) (err error) {
	if s.Session == nil {
		w.shape, err = s.Shape(w.keySchema())
		return err
	}
	if err := shape.OnlyOne(append(s.Given(), "session")); err != nil {
		return err
	}
	w.gap = s.Session.Microseconds()
	return shape.Positive(*s.Session, "session")
}

func (s *settings) planFiring(w *spec) error {
	switch {
	case s.AllowedLateness < 0:
		return operator.At("allowed_lateness").Errorf("allowed_lateness is negative; give a length of time such as 1m, or leave it out")
	case s.Early != nil && *s.Early < time.Millisecond:
		return operator.At("early").Errorf("early results cannot come every %s; give a period of 1ms or more, or leave it out", eventtime.FormatDuration(*s.Early))
	case s.EmitEmpty && s.Session != nil:
		return operator.At("emit_empty").Errorf("a session is never empty; use tumbling windows to notice silence, or remove emit_empty")
	case s.EmitEmpty && len(s.Key) > 0:
		return operator.At("emit_empty").Errorf("an empty window has no key to report; remove key or emit_empty")
	case s.Early != nil:
		w.early = *s.Early
	}
	w.lateness = s.AllowedLateness.Microseconds()
	return nil
}

func (s *settings) planColumns(p *operator.Planner, w *spec, input operator.Stream) error {
	bounds := batch.Schema{{Name: "window_start", Type: batch.Timestamp}, {Name: "window_end", Type: batch.Timestamp}}
	var revision batch.Schema
	if w.revised() {
		revision = batch.Schema{{Name: "revision", Type: batch.Int}, {Name: "firing", Type: batch.String}}
	}
	own := slices.Concat(bounds, revision)
	for i, name := range s.Key {
		at := operator.At("key", strconv.Itoa(i))
		position, err := input.Column(name, at...)
		switch {
		case err != nil:
			return err
		case slices.Contains(w.key, position):
			return at.Errorf("the key lists %q twice; remove one", name)
		case own.Index(name) >= 0:
			return at.Errorf("the window adds a column %q of its own; copy the input's to another name with a map, and use that as the key", name)
		}
		w.key = append(w.key, position)
	}
	visible := slices.Concat(w.keySchema(), bounds)
	formulas, err := aggregate.Scope{Planner: p, Input: w.input, Visible: visible, Reserved: own}.Compile(s.Aggregate)
	if err != nil {
		return err
	}
	w.formulas, w.calls = formulas, formulas.Calls
	w.result, w.reads = slices.Concat(visible, formulas.Schema(), revision), w.columnsRead()
	return nil
}

func (s *spec) breaksTies() bool {
	return slices.ContainsFunc(s.calls, func(call *aggregate.Call) bool { return call.BreaksTies })
}

func (s *spec) columnsRead() []int {
	reads := []int{}
	for position := range s.input {
		used := func(call *aggregate.Call) bool { return slices.Contains(call.Reads(), position) }
		if s.traced || s.breaksTies() || slices.Contains(s.key, position) || slices.ContainsFunc(s.calls, used) {
			reads = append(reads, position)
		}
	}
	return reads
}

// stateShape is a stored format. It leaves out the aggregates' names, which may change.
func (s *spec) stateShape() map[string]string {
	described := map[string]string{
		"key":              s.keySchema().String(),
		"window":           "session " + formatSpan(s.gap),
		"allowed_lateness": formatSpan(s.lateness),
		"early":            strconv.FormatBool(s.early > 0),
		"emit_empty":       strconv.FormatBool(s.emitEmpty),
	}
	if s.shape != nil {
		described["window"] = s.shape.String()
	}
	if s.breaksTies() {
		described["input"] = s.input.String()
	}
	described["aggregate"] = s.formulas.Shape()
	return described
}

func formatSpan(micros int64) string {
	if days := micros / (24 * time.Hour).Microseconds(); days > 100_000 {
		return strconv.FormatInt(days+1, 10) + "d" // A time.Duration would overflow.
	}
	return eventtime.FormatDuration(time.Duration(micros) * time.Microsecond)
}

// AggregateNames and AggregateType tell SQL's planner, which cannot import this package, what a window can compute.
func (*settings) AggregateNames(p *operator.Planner) []string { return aggregate.Names(p) }

func (*settings) AggregateType(p *operator.Planner, text operator.Expression, input batch.Schema) (batch.Type, error) {
	call, err := aggregate.Compile(p, text, input)
	if err != nil {
		return 0, err
	}
	return call.Result, nil
}
