// Package operatortest tests one operator with no cluster: feed it rows,
// watermarks and clock ticks, and say what should come out.
package operatortest

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/settings"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/catalog"
	"github.com/tidemark/tidemark/runtime/structs"
)

// Case is an operator, with its settings, and what happens to it.
type Case struct {
	// Operator may be built in: that is how a strategy, aggregate or function is tested.
	Operator operator.Definition
	// Settings are as in a job file, without id, type and inputs: "{key: sensor, for: 10s}".
	Settings string
	// Extensions are those that the settings name.
	Extensions []operator.Extension
	// Steps run in order. Each input's columns are the fields of its first row, as
	// in package typed, and a Decimal with no tag is a decimal(38,9). Every row on every
	// output must be wanted by some step.
	Steps []Step
}

// Run runs a case several times, as subtests: with adjacent rows in one batch, with
// one row in each, with a checkpoint, a crash and a restore after every step, and,
// for a window, with each row aggregated apart and merged in, as before a shuffle.
// It also fails if a row is emitted behind a watermark that was sent before it.
//
// An operator whose state can go to disk is also run with a few kilobytes of memory,
// so that all of it does, and then with a disk that crashes at one write after another.
// The steps since the last checkpoint are then taken again, unless the case has a Do.
func Run(t *testing.T, c Case) {
	t.Helper()
	spills := true
	for _, m := range modes {
		if m.spilling && !spills {
			break
		}
		t.Run(m.name, func(t *testing.T) {
			t.Helper()
			run(t, c, m, &spills)
		})
	}
}

type mode struct {
	name                                   string
	oneRow, condensing, spilling, crashing bool
	// restoreEvery, unless 0, is the number of steps from one restore to the next.
	restoreEvery int
	// repeating takes every step twice, which shows whether a case can be replayed at all.
	repeating bool
}

var modes = []mode{
	{name: "whole batches"},
	{name: "one-row batches", oneRow: true},
	{name: "a restore at every step", oneRow: true, restoreEvery: 1},
	{name: "merged partial rows", oneRow: true, condensing: true},
	{name: "a spill at every step", spilling: true},
	{name: "spills and restores", oneRow: true, spilling: true, restoreEvery: 3},
	{name: "spilled partial rows", oneRow: true, spilling: true, condensing: true},
	{name: "a disk that crashes", oneRow: true, spilling: true, crashing: true},
}

// spillingBudget is the memory for state in the modes that spill.
const spillingBudget = 4 << 10

// run sets spills to whether the operator's state can go to disk.
func run(t testing.TB, c Case, m mode, spills *bool) {
	t.Helper()
	plan, err := c.plan(t.TempDir())
	if err != nil {
		*spills = false
		if last := len(c.Steps) - 1; last < 0 || c.Steps[last].kind != wantError || !strings.Contains(err.Error(), c.Steps[last].text) {
			t.Fatal(err)
		}
		return
	}
	if m.condensing && !slices.ContainsFunc(plan.Routes, func(route operator.Route) bool { return route.Condenser != nil }) {
		return
	}
	r := newRunner(t, c, m, plan)
	*spills = r.harness.Store.Attached()
	if err = r.play(); err == nil {
		return
	}
	if r.replays && r.disk.crashes > 0 && newRunner(t, c, mode{oneRow: true, repeating: true}, plan).play() != nil {
		t.Logf("crashes were not tested, since the operator gives other results when a step is taken again: %v", err)
		return
	}
	t.Fatal(err)
}

// At returns the time this many seconds after the start of 1970.
func At(seconds float64) time.Time {
	return time.Unix(0, 0).UTC().Add(time.Duration(seconds * float64(time.Second)).Round(time.Microsecond))
}

func (c Case) plan(dir string) (*operator.Plan, error) {
	if len(c.Operator.Inputs) == 0 {
		return nil, fmt.Errorf("%q has no inputs; test a source by calling its methods, or in a job", c.Operator.Type)
	}
	planner := &operator.Planner{ID: "tested", Dir: dir, Extensions: catalog.New(c.Extensions...)}
	for input, name := range c.Operator.Inputs {
		first := slices.IndexFunc(c.Steps, func(s Step) bool { return s.row != nil && c.inputOf(s) == input })
		if first < 0 {
			return nil, fmt.Errorf("no step has a row for %q, so its columns are not known; add one", name)
		}
		layout, err := structs.OfRow(reflect.TypeOf(c.Steps[first].row))
		if err != nil {
			return nil, err
		}
		timed := !c.Steps[first].at.IsZero()
		planner.Inputs = append(planner.Inputs, operator.Stream{
			Schema: layout.Schema, Timed: timed, Partitioned: !timed, Bounded: true,
			Windowed: timed && layout.Schema.Index("window_end") >= 0,
		})
	}
	values := c.Operator.Settings()
	if c.Settings != "" {
		parsed, err := document.Parse("Settings", []byte(c.Settings), nil)
		if err != nil {
			return nil, err
		}
		if err := parsed.Report(settings.DecodeRest(parsed.Root, values)...); err != nil {
			return nil, err
		}
	} else if problems := settings.DecodeRest(&document.Node{Kind: document.Mapping}, values); len(problems) > 0 {
		return nil, settings.Problems(problems)
	}
	plan, err := values.Plan(planner)
	for i, input := range planner.Inputs {
		if err == nil && plan.NeedsTime && !input.Timed && (plan.Routes == nil || !plan.Routes[i].Table) {
			err = fmt.Errorf("%s needs event time; give its rows one with Step.At", c.Operator.Type)
		}
	}
	return plan, err
}

// inputOf returns -1 for an unknown name.
func (c Case) inputOf(s Step) int {
	if s.name == "" {
		return 0
	}
	return slices.Index(c.Operator.Inputs, s.name)
}

// encode lays a struct out as one row.
func encode(layout *structs.Layout, row any) (*batch.Batch, error) {
	pointer := reflect.New(reflect.TypeOf(row))
	pointer.Elem().Set(reflect.ValueOf(row))
	rows := batch.New(layout.Schema)
	return rows, layout.Append(rows, pointer.Interface())
}
