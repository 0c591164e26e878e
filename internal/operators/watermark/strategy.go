package watermark

import (
	"fmt"
	"slices"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/runtime/suggest"
	"github.com/tidemark/tidemark/operator"
)

const bounded, punctuated = "bounded", "punctuated"

// Strategy is a way of making watermarks that a program has added.
type Strategy interface {
	operator.Extension
	Bind(choice operator.Choice, input batch.Schema) (*Generators, error)
}

// Generators is a Strategy with its settings.
type Generators struct {
	New func() Generator
	// Periodic is set if OnPeriodic is to be called.
	Periodic bool
}

// Generator follows one partition. Its hooks say how far event time has got,
// before the delay, or return eventtime.None.
type Generator interface {
	OnEvent(rows *batch.Batch, row int) (int64, error)
	OnPeriodic(now time.Time) int64
	Save() ([]byte, error)
	Load(saved []byte) error
}

// bindStrategy returns nil for a built-in one.
func bindStrategy(p *operator.Planner, choice operator.Choice) (*Generators, error) {
	if choice.Name == "" {
		return nil, nil
	}
	if added, ok := p.Extension(operator.StrategyKind, choice.Name).(Strategy); ok {
		return added.Bind(choice, p.Inputs[0].Schema)
	}
	known := append([]string{bounded, punctuated}, p.ExtensionNames(operator.StrategyKind)...)
	if !slices.Contains(known, choice.Name) {
		return nil, operator.At("strategy", "name").Errorf("there is no strategy %q; %s", choice.Name, suggest.Remedy(choice.Name, known))
	}
	return nil, choice.Decode(&struct{}{})
}

// reached gives the time to which each row takes the partition, or eventtime.None.
func (c *clock) reached(timed timedRows) ([]int64, error) {
	if c.generator == nil && timed.punctuates == nil {
		return timed.rows.Times, nil
	}
	reached := slices.Clone(timed.rows.Times)
	for row := range reached {
		var err error
		if c.generator != nil {
			reached[row], err = c.generator.OnEvent(timed.rows, row)
		} else if !timed.punctuates[row] {
			reached[row] = eventtime.None
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", timed.rows.Place(row), err)
		}
	}
	return reached, nil
}

// runPeriodic calls the generators' periodic hook if it is due, and asks to be woken for the next.
func (a *assigner) runPeriodic() {
	if a.generators == nil || !a.generators.Periodic {
		return
	}
	now := a.ctx.Now()
	switch {
	case a.nextPeriod.IsZero():
		a.nextPeriod = now.Add(a.period)
	case !now.Before(a.nextPeriod):
		a.nextPeriod = now.Add(a.period)
		for _, c := range a.clocks {
			c.watermark = max(c.watermark, eventtime.Add(c.generator.OnPeriodic(now), -a.delay))
			if c.quietSince.IsZero() {
				a.ctx.Pace(c.partition, c.watermark)
			}
		}
	}
	a.ctx.WakeAt(a.nextPeriod)
}

const generatorsTable = "generators"

var generatorsSchema = batch.Schema{
	{Name: "source", Type: batch.String}, {Name: "partition", Type: batch.String}, {Name: "state", Type: batch.String},
}

func (a *assigner) withGenerators(tables []operator.Table) ([]operator.Table, error) {
	if a.generators == nil {
		return tables, nil
	}
	rows := batch.New(generatorsSchema)
	for _, c := range a.clocks {
		saved, err := c.generator.Save()
		if err != nil {
			return nil, err
		}
		appendName(rows, c)
		rows.Columns[2].AppendText(saved)
	}
	return append(tables, operator.Table{Name: generatorsTable, Rows: rows}), nil
}

func (a *assigner) restoreGenerators() error {
	for _, table := range a.ctx.Restored(generatorsTable) {
		for row := range table.Len {
			c := a.saved[nameAt(table, row)]
			c.generator = a.generators.New()
			if err := c.generator.Load(table.Columns[2].Text(row)); err != nil {
				return err
			}
		}
	}
	return nil
}
