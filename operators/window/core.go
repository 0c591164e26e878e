package window

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/aggregate"
	"github.com/tidemark/tidemark/operators/format1"
	"github.com/tidemark/tidemark/operators/lateness"
	"github.com/tidemark/tidemark/runtime/keys"
	"github.com/tidemark/tidemark/runtime/state"
)

// core is what fixed windows and sessions share.
type core struct {
	*spec
	ctx    operator.Context
	store  *state.Store
	stored *aggregate.Stored
	// old is what the window saved in storage format 1, if it did.
	old       format1.Window
	watermark int64
	results   results
	late      lateness.Gate
	// trace is nil unless the job is traced.
	trace    *tracer
	waking   bool
	counting counting

	// The batch being processed.
	rows      *batch.Batch
	rowKeys   []batch.Column
	codes     []keys.Code
	arguments []aggregate.Input
}

func (s *spec) newCore(ctx operator.Context) *core {
	c := &core{spec: s, ctx: ctx, watermark: eventtime.None, late: lateness.NewGate(ctx, lateOutput, lateName, 0), arguments: make([]aggregate.Input, len(s.calls))}
	c.store, c.old = state.Of(ctx), format1.WindowOf(ctx, s.input, s.formulas.Listed)
	c.stored = aggregate.NewStored(s.calls, c.old.Editions(), c.store.Restore.NullsUntil())
	if s.traced {
		c.trace = newTracer(s, ctx)
	}
	c.results = newResults(s, ctx, c.trace)
	return c
}

func (s *spec) LateRule() lateness.Rule {
	return lateness.Rule{Shape: s.shape, Keys: [][]int{s.key}, Grace: s.lateness, ByArrival: s.byArrival}
}

// begin encodes a batch's keys and evaluates the aggregates' arguments.
func (c *core) begin(rows *batch.Batch) error {
	c.rows, c.rowKeys = rows, rows.Pick(c.key)
	c.codes = keys.Encode(c.codes, c.rowKeys, rows.Len)
	var serial int64
	if c.breaksTies() {
		serial = c.store.Serials(rows.Len)
	}
	for i, call := range c.calls {
		c.arguments[i].Serial = serial
		if failed := call.Evaluate(&c.arguments[i], rows); failed != nil {
			row := batch.NewJSONWriter(c.input.Pick(c.reads)).AppendRow(nil, &batch.Batch{Columns: rows.Pick(c.reads)}, failed.Row)
			return operator.At("aggregate", c.formulas.Users[i]).Errorf("aggregate %s, in a row with %.300s: %w", c.formulas.Users[i], row, failed.Err)
		}
	}
	c.wakeSoon()
	return nil
}

// Borrows holds unless a user's aggregate sees the rows. The built-in ones copy what they keep.
func (c *core) Borrows() bool {
	return !slices.ContainsFunc(c.calls, func(call *aggregate.Call) bool { return call.Added })
}

// add folds rows of the current batch into cells.
func (c *core) add(states aggregate.States, cells, rows []int32) error {
	for i := range c.calls {
		if err := states[i].Add(cells, &c.arguments[i], rows); err != nil {
			return operator.At("aggregate", c.formulas.Users[i]).Errorf("aggregate %s: %w", c.formulas.Users[i], err)
		}
	}
	return nil
}

// marks returns the current batch's marks if they count, and otherwise nil.
func (c *core) marks() []int64 {
	if c.byArrival {
		return nil
	}
	return c.rows.Marks
}

// markOf returns the watermark against which a row is judged.
func (c *core) markOf(marks []int64, row int) int64 {
	if marks == nil {
		return c.watermark
	}
	return max(marks[row], c.watermark)
}

// wakeSoon asks for early results. Only new rows do, so an idle window sleeps.
func (c *core) wakeSoon() {
	if c.early > 0 && !c.waking {
		c.waking = true
		c.ctx.WakeAt(c.ctx.Now().Add(c.early))
	}
}

func (c *core) raiseWatermark(watermark int64) {
	c.watermark = watermark
	if c.trace != nil {
		c.trace.watermark(watermark)
	}
}

// flush ends every call from the runtime.
func (c *core) flush() {
	if c.trace != nil {
		c.trace.flush()
	}
	c.results.flush()
	c.late.Flush(c.rows)
}

// counting hands out the list 0, 1, 2...
type counting []int32

// upTo returns the first n numbers, which the caller must not change.
func (c *counting) upTo(n int) []int32 {
	for len(*c) < n {
		*c = append(*c, int32(len(*c)))
	}
	return (*c)[:n:n]
}
