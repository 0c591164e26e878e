package ordered

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format1"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/operators/timeorder"
)

// stride is how many rows are taken in between two chances to prune. It is
// small so that a new window soon has a cutoff.
const stride = 256

// top lets candidates pile up, and prunes those in memory whenever they have doubled.
// Those that have spilled win or lose when their window closes.
type top struct {
	ranking
	// Sorter gives out a window's rows group by group, the best first.
	*Sorter
	cutoffs cutoffs
	// pruned is how many of the rows in memory the last pruning left.
	pruned int
}

func (r ranking) start(ctx operator.Context) (t *top, err error) {
	spec := timeorder.Spec{Name: waitingTable, Schema: r.schema, Key: r.key, LastFirst: r.ties == lastWins}
	for _, column := range r.grouping {
		spec.By = append(spec.By, timeorder.Order{Column: column})
	}
	spec.By = append(spec.By, r.score...)
	t = &top{ranking: r}
	if t.Sorter, err = (Sorting{Spec: spec}).Start(ctx); err != nil {
		return nil, err
	}
	t.store.Attach(t)
	return t, format1.Waiting(ctx, t.waiting, inputSetting)
}

func (t *top) Process(_ int, rows *batch.Batch) error {
	if t.ties == smallestWins && rows.Origin.Positions != nil {
		// They are there for a later operator, and would decide ahead of the values.
		rows = new(*rows)
		rows.Origin.Positions = nil
	}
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
	if waiting := t.waiting.InMemory(); waiting <= t.n || !held.Sparse(waiting, t.pruned, min(stride, t.store.Instance.BatchRows)) {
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
	ranks := ranker{ranking: &t.ranking}
	_, err := t.Release(watermark, func(rows *batch.Batch) error {
		t.emitWinners(rows, &ranks)
		// Nothing has grown, but another instance may be waiting for this one's memory.
		return t.store.Grew(0)
	})
	if t.pruned = min(t.pruned, t.waiting.InMemory()); t.cutoffs.until < watermark {
		t.cutoffs = cutoffs{}
	}
	return watermark, err
}

func (t *top) emitWinners(rows *batch.Batch, ranks *ranker) {
	var winners []int32
	column := batch.Column{Type: batch.Int}
	for row := range rows.Len {
		if rank := ranks.next(rows, row); t.skip < rank && rank <= t.n {
			winners, column.Ints = append(winners, int32(row)), append(column.Ints, int64(rank))
		}
	}
	results := *rows
	if losers := rows.Len - len(winners); losers > 0 {
		t.ctx.Count(operator.Filtered, losers)
		results = *rows.Take(winners)
	}
	if t.addsRank {
		results.Columns = append(slices.Clip(results.Columns), column)
	} else {
		results.Times = nil
	}
	t.ctx.Emit(mainOutput, &results)
}

func (t *top) Spill() error {
	t.cutoffs, t.pruned = cutoffs{}, 0
	return t.Sorter.Spill()
}
