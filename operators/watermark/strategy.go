package watermark

import (
	"fmt"
	"slices"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/suggest"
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

func (g *Generators) load(saved []byte) (Generator, error) {
	generator := g.New()
	return generator, generator.Load(saved)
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

// reached gives the time to which a row takes its partition, or eventtime.None. The generator may be nil.
func (t timedRows) reached(generator Generator, row int) (int64, error) {
	switch {
	case generator != nil:
		reached, err := generator.OnEvent(t.rows, row)
		if err != nil {
			return 0, fmt.Errorf("%s: %w", t.rows.Place(row), err)
		}
		return reached, nil
	case t.reaches != nil:
		return t.reaches[row], nil
	}
	return t.rows.Times[row], nil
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

func (a *assigner) restoreGenerators() (err error) {
	for _, table := range a.ctx.Restored(generatorsTable) {
		for row := range table.Len {
			if a.saved[nameAt(table, row)].generator, err = a.generators.load(table.Columns[2].Text(row)); err != nil {
				return err
			}
		}
	}
	return nil
}
