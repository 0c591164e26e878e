package watermark

import (
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/internal/zones"
	"github.com/tidemark/tidemark/operator"
)

type retimeSettings struct {
	Time      operator.Expression `setting:"time" doc:"Each row's new time: a timestamp column, an expression that gives a timestamp, or ingestion for the wall clock."`
	Delay     *time.Duration      `setting:"delay" doc:"The most by which a row's new time may be before its old one. The watermark moves back by as much."`
	OnNull    string              `setting:"on_null" oneof:"fail keep" doc:"Whether a row whose new time is null fails the job (the default) or keeps its old time."`
	Windowed  bool                `setting:"windowed" doc:"Says that time is the last microsecond of each row's window, so that a top-n can follow."`
	As        string              `setting:"as" doc:"With time: ingestion, the name of a further column for that time."`
	ToLocal   string              `setting:"to_local" doc:"A zone, such as Europe/Berlin. Times become what its clocks show, read as if in UTC."`
	FromLocal string              `setting:"from_local" doc:"A zone. Times that to_local gave become instants again."`
}

func (s *retimeSettings) Plan(p *operator.Planner) (*operator.Plan, error) {
	input := p.Inputs[0]
	switch forms := given(option{"time", s.Time != ""}, option{"to_local", s.ToLocal != ""}, option{"from_local", s.FromLocal != ""}); {
	case len(forms) == 0:
		return nil, operator.At().Errorf("a retime needs to know the new time; give it one of time, to_local and from_local")
	case len(forms) > 1:
		return nil, operator.At(forms[1]).Errorf("%s and %s are both set, but a row has one time; remove one, or use a retime for each", forms[0], forms[1])
	}
	var program *expression.Program
	if s.Time != "" {
		var err error
		if program, err = compileTime(p, s.Time); err != nil {
			return nil, operator.At("time").Wrap(err)
		}
	}
	if idle := given(option{"delay", s.Delay != nil}, option{"on_null", s.OnNull != ""}, option{"windowed", s.Windowed}); program == nil && len(idle) > 0 {
		return nil, operator.At(idle[0]).Errorf("%s has an effect only where time is a column or an expression; remove it", idle[0])
	}
	switch {
	case s.Time != "" && program == nil:
		return planIngestion(input, s.As)
	case s.As != "":
		return nil, operator.At("as").Errorf("as has an effect only with time: ingestion; remove it, and add the column with a map")
	case s.ToLocal != "":
		return planZone(input, "to_local", s.ToLocal, (*zones.Clock).Reading, (*zones.Clock).LowestFrom, (*zones.Clock).HighestUntil)
	case s.FromLocal != "":
		return planZone(input, "from_local", s.FromLocal, (*zones.Clock).LastShowing, (*zones.Clock).LastShowing, (*zones.Clock).LastShowing)
	case orZero(s.Delay) < 0:
		return nil, operator.At("delay").Errorf("a negative delay would make rows late; use 0s or more")
	}
	e := timeExpression{program: program, delay: orZero(s.Delay).Microseconds(), keepNulls: s.OnNull == "keep", schema: input.Schema}
	input.Windowed = s.Windowed
	return &operator.Plan{
		Outputs: []operator.Output{{Stream: input}}, NeedsTime: true, KeepsPositions: s.Windowed,
		Retiming: &operator.Retiming{}, Holding: &operator.Holding{},
		New: func(ctx operator.Context) (operator.Operator, error) { return &retimer{ctx, e.times, e.watermark}, nil },
	}, nil
}

type option struct {
	name string
	set  bool
}

func given(options ...option) (names []string) {
	for _, o := range options {
		if o.set {
			names = append(names, o.name)
		}
	}
	return names
}

func planZone(input operator.Stream, setting, name string, ofRow, ofWatermark, reach conversion) (*operator.Plan, error) {
	zone, err := zones.Load(name)
	if err != nil {
		return nil, operator.At(setting).Wrap(err)
	}
	return &operator.Plan{
		Outputs: []operator.Output{{Stream: input}}, NeedsTime: true,
		Retiming: &operator.Retiming{Convert: ofWatermark.in(zone)}, Holding: &operator.Holding{Reach: reach.in(zone)},
		New: func(ctx operator.Context) (operator.Operator, error) {
			clock := zones.NewClock(zone)
			convert := ofRow.on(clock)
			times := func(rows *batch.Batch) ([]int64, error) { return convertAll(rows.Times, convert), nil }
			return &retimer{ctx, times, ofWatermark.on(clock)}, nil
		},
	}, nil
}
