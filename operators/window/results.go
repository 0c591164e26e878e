package window

import (
	"errors"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/aggregate"
)

// mostSorted is the most results of one firing that are put in key order. That
// makes small outputs the same on every run, and costs large ones nothing.
const mostSorted = 2048

// firing says why a result is emitted.
type firing string

const (
	early     firing = "early"
	onTime    firing = "on-time"
	late      firing = "late"
	retracted firing = "retracted"
)

// due is at most a batch of results. Its lists have an entry for each.
type due struct {
	firing  firing
	keys    []batch.Column
	keyRows []int32
	// Retractions have no states, and so null aggregates.
	states aggregate.States
	cells  []int32
	locate aggregate.Locate
	// These three go into the output as they are.
	starts, ends, revisions []int64
}

// results turns cells into rows of the main output.
type results struct {
	*spec
	gatherer
	trace *tracer
	// items is for the operator to open.
	items *aggregate.Items
}

func newResults(s *spec, ctx operator.Context, trace *tracer) results {
	return results{spec: s, trace: trace, gatherer: gatherer{limit: ctx.Instance().BatchRows, send: func(rows *batch.Batch) { ctx.Emit(mainOutput, rows) }}}
}

// emit takes as many results at a time as their bags leave room for.
func (r *results) emit(d due) error {
	for d.states != nil {
		fitting := r.items.Fitting(d.states, d.cells)
		if fitting == len(d.cells) {
			break
		}
		if err := r.emitAll(d.slice(0, fitting)); err != nil {
			return err
		}
		d = d.slice(fitting, len(d.cells))
	}
	return r.emitAll(d)
}

func (d due) slice(from, to int) due {
	d.keyRows, d.cells, d.starts, d.ends = d.keyRows[from:to], d.cells[from:to], d.starts[from:to:to], d.ends[from:to:to]
	if d.revisions != nil {
		d.revisions = d.revisions[from:to:to]
	}
	return d
}

func (r *results) emitAll(d due) error {
	rows := &batch.Batch{Len: len(d.keyRows), Columns: make([]batch.Column, 0, len(r.result)), Times: make([]int64, len(d.ends))}
	for i, end := range d.ends {
		rows.Times[i] = end - 1
	}
	for i := range d.keys {
		rows.Columns = append(rows.Columns, d.keys[i].Take(d.keyRows))
	}
	rows.Columns = append(rows.Columns, batch.Column{Type: batch.Timestamp, Ints: d.starts}, batch.Column{Type: batch.Timestamp, Ints: d.ends})
	values, err := r.compute(rows, d)
	if err != nil {
		return err
	}
	rows.Columns = append(rows.Columns, values...)
	if r.revised() {
		reasons := batch.Column{Type: batch.String}
		for range rows.Len {
			reasons.AppendString(string(d.firing))
		}
		rows.Columns = append(rows.Columns, intColumn(d.revisions), reasons)
	}
	if r.trace != nil {
		r.trace.fired(rows, d.firing)
	}
	r.add(rows)
	return nil
}

// compute gives a column for each formula, from rows that hold the keys and the bounds.
func (r *results) compute(rows *batch.Batch, d due) ([]batch.Column, error) {
	values := make([]batch.Column, len(r.formulas.Entries))
	if d.firing == retracted {
		for i, f := range r.formulas.Entries {
			values[i].Type = f.Type()
			for range rows.Len {
				values[i].AppendNull()
			}
		}
		return values, nil
	}
	operands := &batch.Batch{Len: rows.Len, Times: rows.Times, Columns: slices.Grow(slices.Clip(rows.Columns), len(r.calls))}
	for i := range r.calls {
		finished, err := r.items.Finish(d.states, i, d.cells, d.locate)
		if failed, ok := errors.AsType[*aggregate.CellError](err); ok {
			err = r.blame(r.formulas.Users[i], d, failed.Index, err)
		}
		if err != nil {
			return nil, err
		}
		operands.Columns = append(operands.Columns, finished)
	}
	var lacks func(call, row int) bool
	if d.states.MayLack() || r.items.AnyMayMiss(d.starts) {
		lacks = func(call, row int) bool {
			return r.items.Lacks(d.states, call, d.cells[row]) || r.items.MayMiss(call, d.starts[row])
		}
	}
	for i, f := range r.formulas.Entries {
		var failed []expression.RowError
		if values[i], failed = f.Compute(operands, lacks); len(failed) > 0 {
			return nil, r.blame(f.Name, d, failed[0].Row, failed[0].Err)
		}
	}
	return values, nil
}

func (r *results) blame(column string, d due, result int, err error) error {
	key := batch.NewJSONWriter(r.keySchema()).AppendRow(nil, &batch.Batch{Columns: d.keys}, int(d.keyRows[result]))
	return operator.At("aggregate", column).Errorf("aggregate %s, for the key %s in the window [%s, %s): %w",
		column, key, eventtime.Format(d.starts[result]), eventtime.Format(d.ends[result]), err)
}

func intColumn(values []int64) batch.Column { return batch.Column{Type: batch.Int, Ints: values} }

func repeat(value int64, n int) []int64 { return slices.Repeat([]int64{value}, n) }
