package ordered

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format1"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/operators/lateness"
	"github.com/tidemark/tidemark/operators/timeorder"
	"github.com/tidemark/tidemark/runtime/state"
)

// stride is how many rows are taken in between two chances to prune. It is
// small so that a new window soon has a cutoff.
const stride = 256

// top lets candidates pile up, and prunes those in memory whenever they have doubled.
// Those that have spilled win or lose when their window closes.
type top struct {
	ranking
	ctx       operator.Context
	store     *state.Store
	gate      lateness.Gate
	watermark int64

	// waiting gives out a window's rows group by group, the best first.
	waiting *timeorder.Buffer
	cutoffs cutoffs
	// pruned is how many of the rows in memory the last pruning left.
	pruned int
}

func (r ranking) start(ctx operator.Context) (_ operator.Operator, err error) {
	t := &top{ranking: r, ctx: ctx, store: state.Of(ctx), gate: lateness.NewGate(ctx, lateOutput, lateName, 0), watermark: eventtime.None}
	var order []timeorder.Order
	for _, column := range r.grouping {
		order = append(order, timeorder.Order{Column: column})
	}
	if t.waiting, err = timeorder.Open(t.store, timeorder.Spec{Name: waitingTable, Schema: r.schema, Key: r.key, By: append(order, r.score)}); err != nil {
		return nil, err
	}
	t.store.Attach(t)
	return t, format1.Waiting(ctx, t.waiting, inputSetting)
}

func (t *top) LateRule() lateness.Rule { return t.gate.Rule() }

func (t *top) Process(_ int, rows *batch.Batch) error {
	for from := 0; from < rows.Len; from += stride {
		part := rows.Slice(from, min(from+stride, rows.Len))
		onTime := t.gate.Admit(part, part.Times, t.watermark)
		candidates := t.candidates(part, onTime, &t.cutoffs)
		t.ctx.Count(operator.Filtered, len(onTime)-len(candidates))
		t.waiting.Add(part, candidates)
		if err := t.pruneIfDoubled(); err != nil {
			return err
		}
	}
	return t.store.Grew(rows.Size())
}

func (t *top) pruneIfDoubled() error {
	if !held.Sparse(t.waiting.InMemory(), t.pruned, min(stride, t.store.Instance.BatchRows)) {
		return nil
	}
	return t.waiting.Prune(func(rows *batch.Batch, waiting []int32) (winners []int32) {
		winners, t.cutoffs = t.winners(rows, waiting)
		t.pruned = len(winners)
		t.ctx.Count(operator.Filtered, len(waiting)-len(winners))
		return winners
	})
}

func (t *top) Advance(watermark int64) (int64, error) {
	t.watermark = watermark
	ranks := ranker{ranking: &t.ranking}
	for chunk, err := range timeorder.Due(watermark, t.waiting) {
		if err != nil {
			return 0, err
		}
		t.emitWinners(chunk.Batch, &ranks)
		// Nothing has grown, but another instance may be waiting for this one's memory.
		if err := t.store.Grew(0); err != nil {
			return 0, err
		}
	}
	if t.pruned = min(t.pruned, t.waiting.InMemory()); t.cutoffs.until < watermark {
		t.cutoffs = cutoffs{}
	}
	return watermark, nil
}

func (t *top) emitWinners(rows *batch.Batch, ranks *ranker) {
	var winners []int32
	column := batch.Column{Type: batch.Int}
	for row := range rows.Len {
		if rank := ranks.next(rows, row); rank <= t.n {
			winners, column.Ints = append(winners, int32(row)), append(column.Ints, int64(rank))
		}
	}
	results := *rows
	if losers := rows.Len - len(winners); losers > 0 {
		t.ctx.Count(operator.Filtered, losers)
		results = *rows.Take(winners)
	}
	results.Columns = append(slices.Clip(results.Columns), column)
	t.ctx.Emit(mainOutput, &results)
}

func (t *top) Snapshot() ([]operator.Table, error) {
	t.waiting.Save()
	return []operator.Table{t.gate.Table()}, nil
}

func (t *top) Spill() error {
	t.waiting.Spill()
	t.cutoffs, t.pruned = cutoffs{}, 0
	return nil
}
