// Package watermark gives rows their event time, and turns each source
// partition's times into watermarks. Its retime gives rows another time later on.
package watermark

import (
	"fmt"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/operator"
)

const (
	defaultPeriod = 200 * time.Millisecond
	// impliedIdleAfter applies when advance_when_idle is set without idle_after.
	impliedIdleAfter = time.Second
	ingestion        = "ingestion"
)

const mainOutput, errorsOutput = 0, 1

// Definitions returns watermark and retime.
func Definitions() []operator.Definition {
	return []operator.Definition{{
		Type:     "watermark",
		Summary:  "Gives rows their event time and follows each source partition with watermarks.",
		Inputs:   []string{"input"},
		Settings: func() operator.Settings { return &settings{} },
	}, {
		Type:     "retime",
		Summary:  "Gives rows another event time: from an expression, on a zone's clock, or the wall clock's.",
		Inputs:   []string{"input"},
		Settings: func() operator.Settings { return &retimeSettings{} },
	}}
}

type settings struct {
	Time            operator.Expression `setting:"time,required" doc:"A timestamp column, an expression that gives a timestamp, or ingestion for the wall clock."`
	Delay           time.Duration       `setting:"delay" doc:"How far the watermark stays behind; rows out of order by up to this much are never late."`
	Follows         operator.Expression `setting:"follows" doc:"A timestamp whose highest value the watermark follows, in place of time. A null moves nothing."`
	As              string              `setting:"as" doc:"The name of a further column for the watermark of each row's partition just before that row."`
	Strategy        operator.Choice     `setting:"strategy" doc:"bounded (the default) follows the highest time seen; punctuated follows the rows that satisfy when; or one that the program has added."`
	When            operator.Expression `setting:"when" doc:"With strategy: punctuated, the rows that move the watermark."`
	Emit            *emit               `setting:"emit" doc:"How often watermarks are sent: a period (200ms by default) or per-record."`
	IdleAfter       *time.Duration      `setting:"idle_after" doc:"A partition with nothing to read for this long stops holding the watermark back."`
	AdvanceWhenIdle bool                `setting:"advance_when_idle" doc:"An idle partition's event time moves on at the wall clock's pace."`
	MaxDrift        *time.Duration      `setting:"max_drift" doc:"Pauses a partition that is this far ahead of the slowest."`
	MaxFuture       *time.Duration      `setting:"max_future" doc:"A row this far ahead of the wall clock goes to the errors output."`
	MaxJump         *time.Duration      `setting:"max_jump" doc:"A lone row this far ahead of its partition goes to the errors output."`
	operator.OnError
}

// emit is a period, or zero for per-record.
type emit struct{ period time.Duration }

func (e *emit) UnmarshalText(text []byte) (err error) {
	if string(text) == "per-record" {
		return nil
	}
	if e.period, err = eventtime.ParseDuration(string(text)); err != nil || e.period <= 0 {
		return fmt.Errorf("%q is no way to emit watermarks; write per-record, or a period above zero such as 200ms", text)
	}
	return nil
}

// rules is what the settings come to. Spans of event time are in microseconds,
// and a zero limit is off.
type rules struct {
	// time is nil for ingestion time, and when and follows are nil unless they are set.
	time, when, follows       *expression.Program
	delay, maxFuture, maxJump int64
	trust                     trust
	// atOnce sends each watermark without waiting for period to pass.
	atOnce            bool
	period, idleAfter time.Duration
	advanceWhenIdle   bool
	schema            batch.Schema
	onError           operator.OnError
	endless           bool
	// generators is set for a Strategy.
	generators *Generators
	// addsColumn gives rows their partition's watermark as a last column.
	addsColumn bool
}

func (s *settings) Plan(p *operator.Planner) (*operator.Plan, error) {
	input := p.Inputs[0]
	if err := s.checkDurations(); err != nil {
		return nil, err
	}
	r := &rules{
		delay: s.Delay.Microseconds(), maxFuture: orZero(s.MaxFuture).Microseconds(), maxJump: orZero(s.MaxJump).Microseconds(),
		trust:  trustAt(s.Delay.Microseconds()),
		period: defaultPeriod, idleAfter: orZero(s.IdleAfter), advanceWhenIdle: s.AdvanceWhenIdle,
		schema: input.Schema, onError: s.OnError, addsColumn: s.As != "", endless: !input.Bounded,
	}
	if r.advanceWhenIdle && r.idleAfter == 0 {
		r.idleAfter = impliedIdleAfter
	}
	var err error
	if r.time, err = compileTime(p, s.Time); err != nil {
		return nil, operator.At("time").Wrap(err)
	}
	if r.time == nil && r.maxJump > 0 {
		return nil, operator.At("max_jump").Errorf("max_jump would hold a row back while ingestion time moves on, and so make it late; remove it")
	}
	if r.generators, err = bindStrategy(p, s.Strategy); err != nil {
		return nil, err
	}
	if r.when, err = s.compileWhen(p, r.generators == nil && s.Strategy.Name == punctuated); err != nil {
		return nil, err
	}
	if r.follows, err = s.compileFollows(p, r); err != nil {
		return nil, operator.At("follows").Wrap(err)
	}
	output, err := withTimeColumn(input.Schema, s.As)
	if err != nil {
		return nil, err
	}
	r.atOnce = r.when != nil || s.Emit != nil && s.Emit.period == 0 || s.Emit == nil && r.generators != nil && !r.generators.Periodic
	if s.Emit != nil && s.Emit.period > 0 {
		r.period = s.Emit.period
	}
	shape := map[string]string{"time": ingestion}
	if r.time != nil {
		shape["time"] = r.time.String()
	}
	if r.generators != nil {
		shape["strategy"] = s.Strategy.Name
	}
	if r.maxJump > 0 {
		// A held row is saved whole.
		shape[heldSetting] = input.Schema.String()
	}
	return &operator.Plan{
		Outputs: []operator.Output{
			{Stream: operator.Stream{Schema: output, Timed: true, Bounded: input.Bounded}},
			operator.ErrorsOutput,
		},
		Assigner: &operator.AssignerPlan{IdleAfter: r.idleAfter, MaxDrift: orZero(s.MaxDrift)},
		Shape:    shape,
		Adapt:    map[string]func(string) (string, bool){heldSetting: r.adaptHeld},
		Holding:  &operator.Holding{Tables: []string{heldTable}, Reach: func(at int64) int64 { return at }},
		New:      func(ctx operator.Context) (operator.Operator, error) { return newAssigner(ctx, r) },
	}, nil
}

func (s *settings) checkDurations() error {
	if s.Delay < 0 {
		return operator.At("delay").Errorf("a negative delay would make every row late; use 0s or more")
	}
	for _, limit := range []struct {
		name  string
		value *time.Duration
	}{{"idle_after", s.IdleAfter}, {"max_drift", s.MaxDrift}, {"max_future", s.MaxFuture}, {"max_jump", s.MaxJump}} {
		if limit.value != nil && *limit.value <= 0 {
			return operator.At(limit.name).Errorf("%s must be above zero; raise it, or leave it out", limit.name)
		}
	}
	return nil
}

func orZero(d *time.Duration) time.Duration {
	if d == nil {
		return 0
	}
	return *d
}
