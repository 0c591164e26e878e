package join

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
)

// enrich emits the results of left rows that each have one partner among some stored rows, or
// an absent one. The results keep all that their rows carry. It changes the partners.
func (r *rules) enrich(ctx operator.Context, rows, stored *batch.Batch, partners []int32) error {
	if err := r.dropFailing(rows, stored, partners); err != nil {
		return err
	}
	if !r.inputs[left].outer && slices.Contains(partners, absent) {
		matched := filter(ctx, held.All(rows), func(row int32) bool { return partners[row] == absent })
		if len(matched) == 0 {
			return nil
		}
		rows, partners = rows.Take(matched), held.AppendPicked(partners[:0], partners, matched)
	}
	columns, err := r.selection.eval(rows.Len, func(from source) batch.Column {
		if from.part == left {
			return rows.Columns[from.column]
		}
		return stored.Columns[from.column].Take(partners)
	})
	if err == nil {
		results := *rows
		results.Columns = columns
		ctx.Emit(mainOutput, &results)
	}
	return err
}

// dropFailing makes absent the partners that do not meet the condition.
func (r *rules) dropFailing(rows, stored *batch.Batch, partners []int32) error {
	if r.where == nil {
		return nil
	}
	tested := [2][]int32{make([]int32, 0, rows.Len), make([]int32, 0, rows.Len)}
	for row, partner := range partners {
		if partner != absent {
			tested[left], tested[right] = append(tested[left], int32(row)), append(tested[right], partner)
		}
	}
	sides := [2]*batch.Batch{rows, stored}
	found, err := r.where.test(len(tested[left]), func(from source) batch.Column {
		return sides[from.part].Columns[from.column].Take(tested[from.part])
	})
	if err != nil {
		return err
	}
	for pair, row := range tested[left] {
		if !found.holds(pair) {
			partners[row] = absent
		}
	}
	return nil
}
