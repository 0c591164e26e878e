package format1

import (
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/aggregate"
	"github.com/tidemark/tidemark/runtime/checkpoint"
	"github.com/tidemark/tidemark/runtime/state"
)

// Window is the state of a window of any kind. Its tables had the key's columns, some of their
// own, and then each aggregate's by position.
type Window struct {
	ctx operator.Context
	// calls and before are the aggregates and the input as they were saved.
	calls       []string
	before, now batch.Schema
}

// WindowOf takes the window's input, and its aggregates as its shape lists them.
func WindowOf(ctx operator.Context, input batch.Schema, calls []string) Window {
	w, shape := Window{ctx, calls, input, input}, state.Of(ctx).Restore.Shape()
	// A shape that is only a digest cannot have changed.
	if list, known := shape["aggregate"]; known && (list == "" || len(aggregate.SplitCalls(list)) > 0) {
		w.calls = aggregate.SplitCalls(list)
	}
	if before, known := checkpoint.SavedColumns(shape["input"]); known {
		w.before = before
	}
	return w
}

// Editions returns the rows of aggregate.EditionsTable, in whichever format the window was saved.
func (w Window) Editions() []*batch.Batch {
	if saved := w.ctx.Restored(aggregate.EditionsTable); len(saved) > 0 {
		return saved
	}
	return []*batch.Batch{aggregate.FirstEdition(w.calls)}
}

// Cells is some rows of a table. Row i's aggregates are in cell i.
type Cells struct {
	// Batch has the key's columns and the table's own.
	*batch.Batch
	States aggregate.States
	// Bytes is their size as they were saved.
	Bytes int
}

// Read gives the rows of a table, whose columns before the aggregates' have these types.
func (w Window) Read(table string, leading []batch.Type, stored *aggregate.Stored, use func(Cells) error) error {
	starts := []int{len(leading)}
	for i, call := range w.calls {
		starts = append(starts, starts[i]+stateWidth(call, w.before))
	}
	unfit := fmt.Errorf("the saved table %q does not fit this window; start the job without its saved state", table)
	for _, whole := range w.ctx.Restored(table) {
		if len(whole.Columns) != starts[len(w.calls)] || !slices.Equal(typesOf(whole.Columns[:len(leading)]), leading) {
			return unfit
		}
		for from, step := 0, w.ctx.Instance().BatchRows; from < whole.Len; from += step {
			rows := whole.Slice(from, min(from+step, whole.Len))
			states, cells := aggregate.NewStates(stored.Calls()), make([]int32, rows.Len)
			for i := range cells {
				cells[i] = int32(i)
			}
			states.Grow(rows.Len)
			stored.Backdate(states, cells)
			for i, call := range stored.Calls() {
				at := slices.Index(w.calls, call.String())
				if at < 0 {
					continue
				}
				saved := upgradeState(w.calls[at], rows.Columns[starts[at]:starts[at+1]], w.before, w.now, state.Of(w.ctx).Serials)
				if !slices.Equal(typesOf(saved), typesOf(states[i].Save(nil))) {
					return unfit
				}
				if err := states[i].Load(cells, saved, cells); err != nil {
					return err
				}
			}
			if err := use(Cells{&batch.Batch{Len: rows.Len, Columns: rows.Columns[:len(leading)]}, states, rows.Size()}); err != nil {
				return err
			}
		}
	}
	return nil
}

func typesOf(columns []batch.Column) []batch.Type {
	types := make([]batch.Type, len(columns))
	for i := range columns {
		types[i] = columns[i].Type
	}
	return types
}

// Fixed gives the rows of a window other than a session's. A pane's start with its first and last
// end, and a bucket's with its end, its next revision and whether it has fired. The key follows.
func (w Window) Fixed(key batch.Schema, stored *aggregate.Stored, usePanes, useBuckets func(Cells) error) error {
	leading := append(typesOf(batch.New(key).Columns), batch.Int, batch.Int)
	read := func(table string, use func(Cells) error, fired ...int64) error {
		return w.Read(table, leading, stored, func(cells Cells) error {
			columns := slices.Clone(cells.Columns[len(key):])
			for _, flag := range fired {
				columns = append(columns, batch.Column{Type: batch.Bool, Ints: slices.Repeat([]int64{flag}, cells.Len)})
			}
			cells.Columns = append(columns, cells.Columns[:len(key)]...)
			return use(cells)
		})
	}
	if err := read("panes", usePanes); err != nil {
		return err
	}
	if err := read("previewed", useBuckets, 0); err != nil {
		return err
	}
	return read("fired", useBuckets, 1)
}

// LastEnds reads the end of each pane's last bucket, in a window whose key has this many columns.
func LastEnds(keyColumns int) func(panes *batch.Batch) []int64 {
	return func(panes *batch.Batch) []int64 { return panes.Columns[keyColumns+1].Ints }
}
