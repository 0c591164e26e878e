package transform

import (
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
	sieve Sieve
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
	kept := f.sieve.Keep(rows, &verdicts)
	if kept == nil {
		f.ctx.Count(operator.Filtered, rows.Len-len(failed))
		return nil
	}
	f.ctx.Count(operator.Filtered, rows.Len-len(failed)-kept.Len)
	f.ctx.Emit(mainOutput, kept)
	return nil
}
