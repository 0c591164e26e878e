package transform

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/operator"
)

type filterSettings struct {
	Where operator.Expression `setting:"where,required" doc:"The condition that a row must meet; a row for which it is false or null is dropped."`
	operator.OnError
}

func (s *filterSettings) Plan(p *operator.Planner) (*operator.Plan, error) {
	input := p.Inputs[0]
	where, err := expression.CompileCondition(p, s.Where, input.Schema)
	if err != nil {
		return nil, operator.At("where").Wrap(err)
	}
	return &operator.Plan{
		Outputs: []operator.Output{{Stream: input}, operator.ErrorsOutput},
		New: func(ctx operator.Context) (operator.Operator, error) {
			return &filter{rejecter: newRejecter(ctx, s.OnError, input.Schema), where: where}, nil
		},
	}, nil
}

type filter struct {
	rejecter
	where *expression.Program
	kept  []int32
	runs  []stretch
}

func (f *filter) Process(_ int, rows *batch.Batch) error {
	var budget expression.Budget
	verdicts, failed := f.where.EvalWithin(&budget, rows)
	if budget.TooSmall() {
		return inHalves(f, rows)
	}
	if err := f.reject(rows, blame(failed, "where")); err != nil {
		return err
	}
	if verdicts.Nulls == nil {
		var kept int
		if f.runs, kept = findRuns(f.runs[:0], verdicts.Ints); kept > 0 {
			f.ctx.Count(operator.Filtered, rows.Len-kept)
			f.ctx.Emit(mainOutput, takeRuns(rows, f.runs, kept))
			return nil
		}
	}
	// Writing every position and advancing by the verdict leaves no branch to guess.
	f.kept = slices.Grow(f.kept[:0], rows.Len)[:rows.Len]
	count, kept, nulls := 0, f.kept, verdicts.Nulls
	for row, verdict := range verdicts.Ints {
		kept[count] = int32(row)
		if nulls == nil || !nulls[row] {
			count += int(verdict)
		}
	}
	f.ctx.Count(operator.Filtered, rows.Len-count-len(failed))
	emitRows(f.ctx, rows, f.kept[:count])
	return nil
}
