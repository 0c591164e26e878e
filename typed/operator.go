// Package typed extends tidemark with code that sees rows as Go structs:
// operators, sources, sinks, watermark strategies, aggregates and functions.
// Each constructor returns an [operator.Extension] to hand to tidemark.Main.
//
// # Rows
//
// A field stands for the column that its `column:"name"` tag names, or else for
// its own name in snake case; `column:"-"` leaves it out. It may be a string,
// bool, integer, float, time.Time, [Decimal], [Date] or [Bytes], or a slice, map or
// struct of these to any depth. A nil pointer, slice or map is a null. Columns with no
// field are ignored, and the fields of an embedded struct count as the outer one's.
// A tag such as `columntype:"list<decimal(12,2)>"` gives the type that a field is emitted as.
//
// # Settings
//
// A settings struct has the tags that [operator.Settings] describes. The value
// that is registered holds the defaults, and every job gets a copy of it. If it
// has a method Validate() error, that is called when a job is validated.
//
// # State
//
// Whatever is checkpointed is stored as CBOR, by field name. Fields must be
// exported and hold no interface, unless the type is an encoding.BinaryMarshaler
// and BinaryUnmarshaler. A later version of a type may add fields, but not drop or rename any.
//
// State that does not fit in memory goes to disk, where each value, list item and map
// entry is stored by itself. A handler may change what it has got in place, until it returns.
package typed

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/lateness"
	"github.com/tidemark/tidemark/runtime/state"
)

// OperatorSettings is the settings struct of an operator.
type OperatorSettings interface {
	// Build declares the operator's outputs, state, timers and handlers. It is
	// called whenever a job is validated and once more for each instance, so it
	// must touch nothing outside the process; see Builder.OnStart.
	Build(b *Builder) error
}

// Operator defines a type of operator. Job files connect it by the settings that
// inputs names, or by "input" if it names none.
func Operator[S OperatorSettings](name, summary string, defaults S, inputs ...string) operator.Definition {
	if len(inputs) == 0 {
		inputs = []string{"input"}
	}
	mustBeStruct(name, defaults)
	return operator.Definition{Type: name, Summary: summary, Inputs: inputs, Settings: func() operator.Settings {
		return &operatorSettings[S]{Own: defaults, inputs: inputs}
	}}
}

type operatorSettings[S OperatorSettings] struct {
	Own S `setting:",inline"`
	operator.OnError
	inputs []string
}

func (s *operatorSettings[S]) build(p *operator.Planner) (*Builder, error) {
	b := &Builder{streams: p.Inputs, inputNames: s.inputs, inputs: make([]*Input, len(s.inputs)), outputs: []*output{nil}}
	if err := s.Own.Build(b); err != nil {
		return nil, err
	}
	return b, b.finish()
}

func (s *operatorSettings[S]) Plan(p *operator.Planner) (*operator.Plan, error) {
	if err := validate(&s.Own); err != nil {
		return nil, err
	}
	b, err := s.build(p)
	if err != nil {
		return nil, err
	}
	plan := b.plan()
	for i, output := range plan.Outputs {
		if output.Name == operator.TraceOutput.Name || slices.ContainsFunc(plan.Outputs[:i], func(o operator.Output) bool { return o.Name == output.Name }) {
			return nil, bug("the output name %q is taken", output.Name)
		}
	}
	plan.New = func(ctx operator.Context) (operator.Operator, error) {
		b, err := s.build(p)
		if err != nil {
			return nil, err
		}
		if ctx.Instance().Rehearsal {
			b.onStart, b.onClose = nil, nil
		}
		return start(plannedContext{ctx, p}, b, s.OnError)
	}
	return plan, nil
}

// stateful is whether instances own keys. With no KeyBy, there is one key and one instance.
func (b *Builder) stateful() bool {
	return len(b.key) > 0 || len(b.states) > 0 || b.ordered || b.onWatermark != nil
}

// The outputs that come after the declared ones.
func (b *Builder) errorsOutput() int        { return len(b.outputs) }
func (b *Builder) lateOutput(input int) int { return len(b.outputs) + 1 + input }

func (b *Builder) lateName(input int) string {
	if len(b.inputs) == 1 {
		return "late"
	}
	return b.inputNames[input] + "_late"
}

func (b *Builder) plan() *operator.Plan {
	stream := operator.Stream{Partitioned: !b.stateful(), Windowed: !b.stateful(), Timed: true, Bounded: true}
	for _, input := range b.streams {
		stream.Partitioned = stream.Partitioned && input.Partitioned
		stream.Windowed = stream.Windowed && input.Windowed
		stream.Timed = stream.Timed && input.Timed
		stream.Bounded = stream.Bounded && input.Bounded
	}
	plan := &operator.Plan{NeedsTime: b.needsTime(), NeedsPositions: b.ordered, Single: b.stateful() && len(b.key) == 0}
	for _, o := range b.outputs {
		stream.Schema = o.layout.Schema
		plan.Outputs = append(plan.Outputs, operator.Output{Name: o.name, Stream: stream})
	}
	plan.Outputs = append(plan.Outputs, operator.ErrorsOutput)
	if !b.stateful() {
		return plan
	}
	plan.NeedsExtent = stream.Timed
	plan.Shape, plan.Adapt = map[string]string{}, map[string]func(string) (string, bool){}
	plan.Rehearsed, plan.Holding = true, &operator.Holding{}
	// Only timers and OnWatermark emit at another time than a row's.
	if b.onWatermark == nil && !slices.ContainsFunc(b.states, func(s *keyedState) bool { return s.timer != nil }) {
		plan.Holding.Reach = func(at int64) int64 { return at }
	}
	for i, input := range b.inputs {
		schema := b.streams[i].Schema
		plan.Routes = append(plan.Routes, operator.Route{Key: input.key})
		plan.Shape["the key of "+b.inputNames[i]] = schema.Pick(input.key).String()
		if b.ordered {
			plan.Outputs = append(plan.Outputs, lateness.Output(b.lateName(i), b.streams[i], stream.Bounded))
			setting := waitingSetting(b.inputNames[i])
			plan.Shape[setting], plan.Adapt[setting] = schema.String(), state.AdaptColumns(schema)
			plan.Holding.Tables = append(plan.Holding.Tables, waitingPrefix+b.inputNames[i])
		}
	}
	return plan
}

func waitingSetting(input string) string { return "the rows that wait on " + input }

func (b *Builder) needsTime() bool {
	return b.ordered || b.onWatermark != nil || slices.ContainsFunc(b.states, func(s *keyedState) bool {
		return s.expires() && !s.wall || s.timer != nil && !s.timer.wall
	})
}

// finish checks what can only be checked once all is declared.
func (b *Builder) finish() error {
	if i := slices.Index(b.inputs, nil); i >= 0 {
		b.fail(bug("nothing handles the input %q", b.inputNames[i]))
	}
	if b.outputs[0] == nil {
		b.fail(bug(`there is no main output, which is NewOutput with the name ""`))
	}
	if len(b.faults) > 0 {
		return errors.Join(b.faults...)
	}
	b.key = b.streams[0].Schema.Pick(b.inputs[0].key)
	sameType := func(a, b batch.Field) bool { return a.Type == b.Type }
	for i, input := range b.inputs {
		if key := b.streams[i].Schema.Pick(input.key); !slices.EqualFunc(key, b.key, sameType) {
			return operator.At(b.inputNames[i]).Errorf("%s has the key %v, but %s has %v; key every input by columns of the same types", b.inputNames[i], key, b.inputNames[0], b.key)
		}
		if b.ordered && input.concurrency > 0 {
			return bug("InEventTimeOrder and HandleAsync need an operator each")
		}
	}
	for _, bind := range b.keyReaders {
		b.fail(bind(b.key))
	}
	return errors.Join(b.faults...)
}

// bug is a fault in the extension's code, which no job file can mend.
func bug(format string, args ...any) error {
	return fmt.Errorf("%w; this is a bug in the extension", fmt.Errorf(format, args...))
}

func quoted(names []string) string { return `"` + strings.Join(names, `", "`) + `"` }
