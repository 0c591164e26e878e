// Package join has the operators that pair the rows of two inputs by key:
// window-join, interval-join, temporal-join, join and lookup.
package join

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/treap"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/lateness"
	"github.com/tidemark/tidemark/runtime/state"
)

// The positions of the inputs. A lookup's table is on the right.
const (
	left = iota
	right
)

const mainOutput = 0

var (
	joinSides   = [2]string{"left", "right"}
	lookupSides = [2]string{"input", "table"}
)

// Definitions returns the joins and lookup.
func Definitions() []operator.Definition {
	return []operator.Definition{
		{
			Type: "window-join", Summary: "Pairs rows of two streams that share a key and a window.", Inputs: joinSides[:],
			Settings: func() operator.Settings { return &windowSettings{Pairing: Pairing{Kind: "inner"}} },
		},
		{
			Type: "interval-join", Summary: "Pairs rows of two streams that share a key and are close in time.", Inputs: joinSides[:],
			Settings: func() operator.Settings { return &intervalSettings{Pairing: Pairing{Kind: "inner"}} },
		},
		{
			Type: "temporal-join", Summary: "Pairs each row with the version of another stream that held at its time.", Inputs: joinSides[:],
			Settings: func() operator.Settings { return &temporalSettings{Kind: "inner"} },
		},
		{
			Type: "join", Summary: "Pairs rows of two streams that share a key, however far apart they come.", Inputs: joinSides[:],
			Settings: func() operator.Settings { return &regularSettings{Kind: "inner"} },
		},
		{
			Type: "lookup", Summary: "Adds columns from the row of a table that has the same key.", Inputs: lookupSides[:],
			Settings: func() operator.Settings { return &lookupSettings{Kind: "left"} },
		},
	}
}

// Pairing is what the settings of all joins of two streams have. Those with fewer kinds make one.
type Pairing struct {
	Key    operator.Named[string]              `setting:"key" doc:"The columns that must be equal, as {left_column: right_column}. With none, any two rows may pair."`
	Kind   string                              `setting:"kind" oneof:"inner left right full semi anti" doc:"Which rows without a match are results too: none (inner, the default), those of one side, or all (full). semi gives only the left rows that have a match, and anti those that have none."`
	Where  *operator.Expression                `setting:"where" doc:"A further condition on a pair, such as right.paid >= left.due. A row for which no pair meets it is unmatched."`
	Select operator.Named[operator.Expression] `setting:"select" doc:"The result's columns, as {name: left.column} or any expression; by default, those of both sides."`
}

// rules is a checked Pairing.
type rules struct {
	inputs [2]input
	// leftOnly is set for semi and anti joins, which give no pairs, and need only one match for a left row.
	leftOnly, semi bool
	selection      *selection
	// where is nil if equal keys and fitting times make a match.
	where *condition
}

// planUntimed returns what the plans of all joins share. The results also have the bounds, if any.
func (s *Pairing) planUntimed(p *operator.Planner, bounds batch.Schema) (*operator.Plan, rules, error) {
	inputs, err := planInputs(p, joinSides, s.Key)
	if err != nil {
		return nil, rules{}, err
	}
	r := rules{inputs: inputs, leftOnly: s.Kind == "semi" || s.Kind == "anti", semi: s.Kind == "semi"}
	r.inputs[left].outer = s.Kind == "left" || s.Kind == "full" || s.Kind == "anti"
	r.inputs[right].outer = s.Kind == "right" || s.Kind == "full"
	if r.selection, err = selectForJoin(r, s.Select, bounds); err != nil {
		return nil, rules{}, err
	}
	if r.where, err = planCondition(r.inputs, s.Where, bounds); err != nil {
		return nil, rules{}, err
	}
	bounded := p.Inputs[left].Bounded && p.Inputs[right].Bounded
	plan := &operator.Plan{
		Outputs: []operator.Output{{Stream: operator.Stream{Schema: r.selection.schema, Bounded: bounded}}},
		Single:  len(s.Key) == 0,
		Shape:   map[string]string{"key": keyText(inputs), "kind": s.Kind},
		Adapt:   map[string]func(string) (string, bool){},
		Holding: &operator.Holding{Tables: joinSides[:]},
	}
	for _, in := range inputs {
		plan.Routes = append(plan.Routes, operator.Route{Key: in.key})
		plan.Shape[in.name], plan.Adapt[in.name] = in.schema.String(), state.AdaptColumns(in.schema)
	}
	return plan, r, nil
}

// plan is planUntimed for a join on event time.
func (s *Pairing) plan(p *operator.Planner, bounds batch.Schema) (*operator.Plan, rules, error) {
	plan, r, err := s.planUntimed(p, bounds)
	if err != nil {
		return nil, rules{}, err
	}
	results := &plan.Outputs[mainOutput]
	plan.NeedsTime, results.Timed, results.Windowed = true, true, bounds != nil
	for side, in := range r.inputs {
		plan.Outputs = append(plan.Outputs, lateness.Output(in.lateName(), p.Inputs[side], results.Bounded))
	}
	return plan, r, nil
}

// absent is the first row of a store, all nulls. It stands in for a missing partner.
const absent = treap.None

func newStore(schema batch.Schema) *batch.Batch {
	store := batch.New(schema)
	for i := range store.Columns {
		store.Columns[i].AppendNull()
	}
	store.Len, store.Times = 1, []int64{0}
	return store
}

// grew tells the state store of added rows, so that it may spill. A large budget may not be reached before a column is full.
func grew(store *state.Store, added *batch.Batch, holders ...*batch.Batch) error {
	const indexBytes, fullBytes = 64, 3 << 30
	for _, rows := range holders {
		if int64(rows.Size()) > fullBytes {
			return store.Spill()
		}
	}
	return store.Grew(added.Size() + indexBytes*added.Len)
}
