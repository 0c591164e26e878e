package typed_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark"
	"github.com/tidemark/tidemark/operator"
	. "github.com/tidemark/tidemark/operatortest"
	"github.com/tidemark/tidemark/typed"
)

type stamped struct {
	Time time.Time
	Last bool
}

// periodic moves only in its periodic hook.
type periodic struct {
	Lag time.Duration `setting:"lag,required"`
}

func (periodic) OnEvent(latest *time.Time, _ struct{}, at time.Time) time.Time {
	*latest = at
	return time.Time{}
}

func (p periodic) OnPeriodic(latest *time.Time, _ time.Time) time.Time { return latest.Add(-p.Lag) }

func (p periodic) Validate() error {
	if p.Lag < 0 {
		return operator.At("lag").Errorf("the lag is negative")
	}
	return nil
}

func TestAPeriodicStrategyNeverGoesBack(t *testing.T) {
	watermark := func(strategy string, steps ...Step) {
		Run(t, Case{
			Operator: tidemark.Builtin("watermark"), Settings: "{time: time, delay: 1s, strategy: " + strategy + "}",
			Extensions: []operator.Extension{typed.Strategy("periodic", "", periodic{})}, Steps: steps,
		})
	}
	first, second, period := stamped{Time: At(10)}, stamped{Time: At(5)}, Sleep(200*time.Millisecond)
	watermark("{name: periodic, lag: 2s}",
		period, WantWatermark(time.Time{}),
		Row(first), WantWatermark(time.Time{}), period, WantWatermark(At(7)),
		Row(second), period, WantWatermark(At(7)), Want(first, second))
	for strategy, cause := range map[string]string{
		"periodic":                   `"strategy.lag" is missing`,
		"{name: periodic, lags: 2s}": `did you mean "lag"?`,
		"{name: periodic, lag: -2s}": "the lag is negative",
		"periodik":                   `did you mean "periodic"?`,
		"{name: bounded, lag: 2s}":   `unknown setting "strategy.lag"`,
		"{lag: 2s}":                  `"strategy.name" is missing`,
	} {
		watermark(strategy, Row(first), WantError(cause))
	}
}

func TestFunctions(t *testing.T) {
	type arguments struct {
		Text  string
		Times int
	}
	type input struct {
		Text *string
		N    int
	}
	type result struct {
		Repeated *string
		At       time.Time
	}
	repeat := typed.Function("echo", "", func(a arguments) (string, error) {
		if a.Times < 0 {
			return "", errors.New("cannot repeat backwards")
		}
		return strings.Repeat(a.Text, a.Times), nil
	})
	seconds := typed.Timestamp("seconds", "", func(row struct{ N float64 }) (time.Time, error) { return At(row.N), nil })
	Run(t, Case{
		Operator: tidemark.Builtin("map"), Settings: `set: {repeated: "echo(text, n)", at: seconds()}`, Extensions: []operator.Extension{repeat, seconds},
		Steps: []Step{
			Row(input{new("ab"), 2}), Row(input{nil, 3}), Want(result{new("abab"), At(2)}, result{nil, At(3)}),
			Row(input{new("ab"), -1}), WantError("cannot repeat backwards"),
		},
	})
}

type sorted struct{ Values []float64 }

func (s *sorted) Add(value float64)   { s.Values = append(s.Values, value) }
func (s *sorted) Merge(other *sorted) { s.Values = append(s.Values, other.Values...) }
func (s *sorted) Result() []float64   { return slices.Sorted(slices.Values(s.Values)) }

func TestAnAggregateInMergingSessions(t *testing.T) {
	type input struct{ N *int }
	type result struct{ All []float64 }
	Run(t, Case{
		Operator: tidemark.Builtin("window"), Settings: "{session: 5s, aggregate: {all: sorted(n)}}",
		Extensions: []operator.Extension{typed.Aggregate[*sorted]("sorted", "")},
		Steps: []Step{
			Row(input{new(3)}).At(At(0)), Row(input{new(1)}).At(At(8)), Row(input{new(2)}).At(At(4)), Row(input{}).At(At(30)),
			End(), Want(result{[]float64{1, 2, 3}}, result{}),
		},
	})
}

// ledger is a store with transactions.
type ledger struct {
	staged    map[string][]event
	published []event
}

type ledgerSink struct{ ledger *ledger }

func (s ledgerSink) Open(context.Context, operator.Instance) (typed.Writer[event], error) {
	return &ledgerWriter{ledger: s.ledger}, nil
}

type ledgerWriter struct {
	*ledger
	open []event
}

func (w *ledgerWriter) Write(_ context.Context, rows []event) error {
	w.open = append(w.open, rows...)
	return nil
}

func (w *ledgerWriter) Prepare(_ context.Context, checkpoint uint64) (string, error) {
	name := fmt.Sprint(checkpoint)
	w.staged[name], w.open = w.open, nil
	return name, nil
}

func (w *ledgerWriter) Commit(_ context.Context, name string) error {
	w.published = append(w.published, w.staged[name]...)
	delete(w.staged, name)
	return nil
}

func (w *ledgerWriter) DiscardBefore(context.Context, uint64) error {
	clear(w.staged)
	return nil
}

func TestATwoPhaseSinkPublishesOnce(t *testing.T) {
	l := &ledger{staged: map[string][]event{"orphan": {{"z", 0}}}}
	holds := func(want ...event) Step {
		return Do(func() error {
			if !slices.Equal(l.published, want) || len(l.staged) > 0 {
				return fmt.Errorf("the ledger is %v", *l)
			}
			return nil
		})
	}
	Run(t, Case{Operator: typed.Sink("ledger", "", ledgerSink{l}), Steps: []Step{
		Do(func() error { l.published = nil; return nil }),
		Row(event{"a", 1}), Row(event{"b", 2}), Checkpoint(), holds(event{"a", 1}, event{"b", 2}),
		Row(event{"c", 3}), End(), holds(event{"a", 1}, event{"b", 2}, event{"c", 3}),
	}})
}

// byValue returns a writer that lacks the pointer methods of its type.
type byValue struct{}

func (byValue) Open(context.Context, operator.Instance) (typed.Writer[Beat], error) {
	return byValue{}, nil
}
func (byValue) Write(context.Context, []Beat) error   { return nil }
func (*byValue) Commit(context.Context, string) error { return nil }

type unlisted struct{ Beats }

func (unlisted) Partitions(context.Context) ([]string, error) { panic("no list") }

func TestFaultyConnectorsFailTheirJob(t *testing.T) {
	job := tidemark.NewJob("faulty")
	job.Add("in", "source").Then("out", "sink")
	for cause, source := range map[string]operator.Definition{
		"Open must return a pointer": typed.Source("source", "", Beats{}),
		"extensions_test.go":         typed.Source("source", "", unlisted{}),
	} {
		_, err := tidemark.Run(t.Context(), job, tidemark.RunOptions{Extensions: []operator.Extension{source, typed.Sink("sink", "", byValue{})}})
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("no %q in: %v", cause, err)
		}
	}
}
