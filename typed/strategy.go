package typed

import (
	"errors"
	"reflect"
	"slices"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/watermark"
	"github.com/tidemark/tidemark/runtime/structs"
)

// Generator is the settings struct of a watermark strategy. Each partition has a
// State of its own, which starts as the zero value and is checkpointed.
//
// A hook returns how far event time has got, or the zero time if it has no news.
// The watermark is the highest time returned so far, minus the operator's delay.
type Generator[Row, State any] interface {
	// OnEvent is called for each row in its partition's order, with its event time.
	OnEvent(state *State, row Row, at time.Time) time.Time
}

// PeriodicGenerator is a Generator that is also called once in each emit period,
// rows or not. What it returns there depends on timing, and so then does which
// rows are late. Advance in OnEvent wherever the rows alone can tell.
type PeriodicGenerator[State any] interface {
	OnPeriodic(state *State, now time.Time) time.Time
}

// Strategy defines a watermark strategy, which a job file chooses with
// strategy: {name: NAME, ...its settings}. Unless the job sets emit, the watermarks
// of a PeriodicGenerator are sent every 200 ms, and those of any other at once.
func Strategy[S Generator[Row, State], Row, State any](name, summary string, defaults S) operator.Extension {
	mustBeStruct(name, defaults)
	mustFit(name, structs.CheckStorable[State]())
	return strategy[S, Row, State]{name, summary, defaults}
}

type strategy[S Generator[Row, State], Row, State any] struct {
	name, summary string
	defaults      S
}

func (s strategy[S, Row, State]) Describe() operator.Description {
	return operator.Description{Kind: operator.StrategyKind, Name: s.name, Summary: s.summary, Defaults: new(s.defaults)}
}

func (s strategy[S, Row, State]) Bind(choice operator.Choice, input batch.Schema) (*watermark.Generators, error) {
	settings := s.defaults
	if err := choice.Decode(&settings); err != nil {
		return nil, err
	}
	if err := validate(&settings); err != nil {
		if setting, ok := errors.AsType[*operator.SettingError](err); ok {
			return nil, operator.At(slices.Concat([]string{"strategy"}, setting.Path)...).Wrap(setting.Err)
		}
		return nil, operator.At("strategy").Wrap(err)
	}
	layout, err := rowReader[Row](input)
	periodic, isPeriodic := any(&settings).(PeriodicGenerator[State])
	if err == nil && !isPeriodic && hasMethod(reflect.TypeFor[S](), "OnPeriodic") {
		err = bug("its OnPeriodic method does not match typed.PeriodicGenerator")
	}
	return &watermark.Generators{Periodic: isPeriodic, New: func() watermark.Generator {
		return &generator[Row, State]{hooks: settings, periodic: periodic, layout: layout}
	}}, operator.At("strategy").Wrap(err)
}

type generator[Row, State any] struct {
	hooks    Generator[Row, State]
	periodic PeriodicGenerator[State]
	layout   *structs.Layout
	state    State
	row      Row
}

func (g *generator[Row, State]) OnEvent(rows *batch.Batch, row int) (int64, error) {
	if err := g.layout.Read(&g.row, rows.Columns, row); err != nil {
		return 0, err
	}
	return toMicros(g.hooks.OnEvent(&g.state, g.row, toTime(rows.Times[row]))), nil
}

func (g *generator[Row, State]) OnPeriodic(now time.Time) int64 {
	return toMicros(g.periodic.OnPeriodic(&g.state, now))
}

func (g *generator[Row, State]) Save() ([]byte, error) { return structs.Save(g.state) }

func (g *generator[Row, State]) Load(saved []byte) (err error) {
	g.state, err = structs.Load[State](saved)
	return err
}
