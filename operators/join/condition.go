package join

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/internal/advice"
	"github.com/tidemark/tidemark/operator"
)

// condition is a join's where. It sees both sides, even in a semi or anti join.
type condition struct {
	scope   *scope
	program *expression.Program
}

// planCondition returns nil if there is no text.
func planCondition(inputs [2]input, text *operator.Expression, bounds batch.Schema) (*condition, error) {
	if text == nil {
		return nil, nil
	}
	s := newScope(inputs, false, bounds)
	program, err := s.compile(expression.CompileCondition, *text)
	if err != nil {
		return nil, operator.At("where").Wrap(err)
	}
	return &condition{s, program}, nil
}

// String does not depend on spacing. Checkpoints store it.
func (c *condition) String() string { return c.scope.unflatten(c.program.String()) }

// verdicts says for which pairs a condition holds.
type verdicts struct{ batch.Column }

func (v *verdicts) holds(pair int) bool { return !v.IsNull(pair) && v.Ints[pair] != 0 }

// test evaluates count pairs, calling fetch for just the columns that it needs.
func (c *condition) test(count int, fetch func(source) batch.Column) (verdicts, error) {
	if count == 0 {
		return verdicts{}, nil
	}
	pairs := c.scope.gather(c.program.Reads(), count, fetch)
	column, failed := c.program.Eval(pairs)
	if len(failed) > 0 {
		return verdicts{}, operator.At("where").Errorf("%w: %w%w",
			c.scope.failedPair("where", c.program.Reads(), pairs, failed[0].Row), c.scope.unflattenCall(failed[0].Err), advice.SkipPairByCondition)
	}
	return verdicts{column}, nil
}
