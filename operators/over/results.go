package over

import (
	"errors"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/aggregate"
	"github.com/tidemark/tidemark/operators/held"
)

// frameResults gathers one call's results for a step's frames.
type frameResults struct {
	values batch.Column
	// places has each frame's position in values. It is none for a frame that must give null, and may not even be finished.
	places []int32
	user   string
	cells  []int32
}

// frameError is a frame that has no result.
type frameError struct {
	user  string
	frame int32
	error
}

// finish adds the results of some frames, which have these cells.
func (r *frameResults) finish(from aggregate.Accumulator, frames, cells []int32) error {
	first := int32(r.values.Len())
	r.cells = r.cells[:0]
	for i, position := range frames {
		if r.places[position] != none {
			r.places[position], r.cells = first+int32(len(r.cells)), append(r.cells, cells[i])
		}
	}
	values, err := from.Finish(r.cells)
	if failed, ok := errors.AsType[*aggregate.CellError](err); ok {
		return frameError{r.user, frames[slices.Index(cells, r.cells[failed.Index])], err}
	}
	if err != nil || first == 0 {
		r.values = values
		return err
	}
	for row := range r.cells {
		r.values.AppendFrom(&values, row)
	}
	return nil
}

// Operands are rows with the input's columns, then one for each call, and then one for each newcomer that says where it lacks rows.
func (o *over) operandSchema() batch.Schema {
	schema := slices.Clone(o.Schema)
	for _, c := range o.calls {
		schema = append(schema, batch.Field{Type: c.Result})
	}
	for _, n := range o.newcomers {
		if n != nil {
			schema = append(schema, batch.Field{Type: batch.Int})
		}
	}
	return schema
}

// lackingColumn is for a call that is a newcomer.
func (o *over) lackingColumn(call int) int {
	column := len(o.Schema) + len(o.calls)
	for _, n := range o.newcomers[:call] {
		if n != nil {
			column++
		}
	}
	return column
}

// newLacking gives a call's column of operands, in which no row lacks yet, or nil if it has none.
func (o *over) newLacking(operands *batch.Batch, call int) []int64 {
	if o.newcomers[call] == nil {
		return nil
	}
	lacking := make([]int64, operands.Len)
	operands.Columns[o.lackingColumn(call)] = ints(lacking)
	return lacking
}

// fillFrameless sets the columns of the calls that ignore frames.
func (o *over) fillFrameless(s *step, operands *batch.Batch) (err error) {
	columns, counts := operands.Columns[len(o.Schema):], [...][]int64{byRowNumber: s.rowNumbers, byRank: s.ranks, byDenseRank: s.denseRanks}
	for position, c := range o.calls {
		if c.method > byLag {
			columns[position] = ints(slices.Clone(counts[c.method]))
		}
	}
	for _, l := range o.lags {
		if columns[l.position], err = l.take(s, o.newcomers[l.position], o.newLacking(operands, l.position)); err != nil {
			return err
		}
	}
	return nil
}

// fillFramed sets the columns of the other calls. They are null from a row on, since those have more peers to come.
func (o *over) fillFramed(s *step, operands *batch.Batch, complete int) error {
	for position, c := range o.calls {
		if !c.ignoresFrame() {
			o.beginResults(s, position, complete, o.newLacking(operands, position))
		}
	}
	err := o.computeFrames(s)
	if failed, ok := errors.AsType[frameError](err); ok {
		return o.blame(failed.user, operands, slices.Index(s.frameOf, failed.frame), failed.error)
	}
	if err != nil {
		return err
	}
	for position, c := range o.calls {
		if r := &o.results[position]; !c.ignoresFrame() {
			o.places = held.AppendPicked(o.places[:0], r.places, s.frameOf)
			operands.Columns[len(o.Schema)+position], r.values = spread(r.values, o.places), batch.Column{}
		}
	}
	return nil
}

func (o *over) beginResults(s *step, call, complete int, lacking []int64) {
	r := &o.results[call]
	r.values, r.user, r.places = batch.Column{Type: o.calls[call].Result}, o.calls[call].user, append(r.places[:0], o.all.upTo(len(s.frames))...)
	for _, position := range s.frameOf[complete:] {
		r.places[position] = none
	}
	for row := range lacking {
		if position := s.frameOf[row]; o.newcomers[call].lacks(s.ids[row], s.frames[position].from) {
			r.places[position], lacking[row] = none, 1
		}
	}
}

func (o *over) computeFrames(s *step) (err error) {
	if o.stacks != nil {
		err = o.stacks.take(s)
		for i, all := 0, o.all.upTo(len(s.frames)); i < len(o.stacks.positions) && err == nil; i++ {
			err = o.results[o.stacks.positions[i]].finish(o.stacks.work.of[i], all, all)
		}
	}
	if o.running != nil && err == nil {
		err = o.running.take(s, o.results)
	}
	for i := 0; i < len(o.distincts) && err == nil; i++ {
		o.results[o.distincts[i].position].values, err = o.distincts[i].take(s)
	}
	return err
}

// emit computes the formulas of some operands.
func (o *over) emit(operands *batch.Batch) error {
	var lacks func(call, row int) bool
	if len(operands.Columns) > len(o.Schema)+len(o.calls) && slices.ContainsFunc(operands.Columns[len(o.Schema)+len(o.calls):], anyLacks) {
		lacks = func(call, row int) bool {
			return o.newcomers[call] != nil && operands.Columns[o.lackingColumn(call)].Ints[row] != 0
		}
	}
	result := *operands
	result.Columns = slices.Clone(operands.Columns[:len(o.Schema)])
	for _, f := range o.formulas.Entries {
		values, failed := f.Compute(operands, lacks)
		if len(failed) > 0 {
			return o.blame(f.Name, operands, failed[0].Row, failed[0].Err)
		}
		result.Columns = append(result.Columns, values)
	}
	if o.unsent != nil {
		own := o.unsent.Slice(0, result.Len)
		result.Times, result.Marks, o.unsent = own.Times, own.Marks, o.unsent.Slice(result.Len, o.unsent.Len)
	}
	o.ctx.Emit(mainOutput, &result)
	return nil
}

func anyLacks(lacking batch.Column) bool { return slices.Contains(lacking.Ints, 1) }

func (s *spec) blame(column string, rows *batch.Batch, row int, err error) error {
	values := batch.NewJSONWriter(s.Schema).AppendRow(nil, &batch.Batch{Columns: rows.Columns[:len(s.Schema)]}, row)
	return operator.At("aggregate", column).Errorf("aggregate %s, in the row %.300s at %s: %w", column, values, eventtime.Format(rows.Times[row]), err)
}
