// Package transform holds the operators that look at one row at a time: filter, map, unnest and window-rows.
package transform

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/operator"
)

// Positions in Plan.Outputs.
const (
	mainOutput = iota
	errorsOutput
)

// Definitions returns filter, map, unnest and window-rows.
func Definitions() []operator.Definition {
	return []operator.Definition{{
		Type:     "filter",
		Summary:  "Keeps the rows for which a condition is true.",
		Inputs:   []string{"input"},
		Settings: func() operator.Settings { return &filterSettings{} },
	}, {
		Type:     "map",
		Summary:  "Adds, replaces and picks columns.",
		Inputs:   []string{"input"},
		Settings: func() operator.Settings { return &mapSettings{} },
	}, {
		Type:     "unnest",
		Summary:  "Gives a row for each item of a list, or each entry of a map.",
		Inputs:   []string{"input"},
		Settings: func() operator.Settings { return &unnestSettings{} },
	}, {
		Type:     "window-rows",
		Summary:  "Gives each row once for each window that holds it.",
		Inputs:   []string{"input"},
		Settings: func() operator.Settings { return &windowRowsSettings{As: []string{"window_start", "window_end"}} },
	}}
}

// rejecter applies on_error to the input rows for which an expression failed.
type rejecter struct {
	ctx    operator.Context
	bad    operator.BadRows
	writer batch.JSONWriter
}

// blame lets errors.As find the setting whose expression failed.
func blame(failed []expression.RowError, setting ...string) []expression.RowError {
	for i := range failed {
		failed[i].Err = operator.At(setting...).Wrap(failed[i].Err)
	}
	return failed
}

func newRejecter(ctx operator.Context, onError operator.OnError, input batch.Schema) rejecter {
	return rejecter{ctx, onError.BadRows(), batch.NewJSONWriter(input)}
}

// Borrows holds for all these operators, which keep nothing between batches.
func (*rejecter) Borrows() bool { return true }

func (r *rejecter) reject(rows *batch.Batch, failed []expression.RowError) error {
	if len(failed) == 0 {
		return nil
	}
	var raw []byte
	for _, failure := range failed {
		raw = r.writer.AppendRow(raw[:0], rows, failure.Row)
		if err := r.bad.Reject(raw, rows.Place(failure.Row), failure.Err); err != nil {
			return err
		}
	}
	r.ctx.Emit(errorsOutput, r.bad.Take())
	return nil
}

// inHalves processes rows that are too many at once, as for an expression.Budget.
func inHalves(op operator.Operator, rows *batch.Batch) error {
	if err := op.Process(0, rows.Slice(0, rows.Len/2)); err != nil {
		return err
	}
	return op.Process(0, rows.Slice(rows.Len/2, rows.Len))
}

// emitRows sends the rows at these rising positions, copying only if some are left out.
func emitRows(ctx operator.Context, rows *batch.Batch, kept []int32) {
	switch len(kept) {
	case 0:
	case rows.Len:
		ctx.Emit(mainOutput, rows)
	default:
		ctx.Emit(mainOutput, rows.Take(kept))
	}
}
