package kernel

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
)

// UserFunction is expression.Function, and so its exported names are stable API.
type UserFunction struct {
	Name, Summary string
	// Params are the types of its arguments. Any type that widens to one may be given for it.
	Params []batch.Type
	// Takes, if set, reports whether the Kernel takes an argument of another type as it is.
	Takes  func(position int, given batch.Type) bool
	Result batch.Type
	// Bind is called for each use in a job, with the columns that are in reach there.
	Bind func(input batch.Schema) (UserKernel, error)
}

// UserKernel is expression.Kernel.
type UserKernel func(rows *batch.Batch, args []batch.Column) (batch.Column, []RowError)

// RowError is expression.RowError.
type RowError struct {
	Row int
	Err error
}

// BuiltTooMuch returns an error once a UserKernel's results are as large as they may be. If it fails
// the rows that are left with that, it is given them again, fewer at a time.
func BuiltTooMuch(results *batch.Column) error {
	if builtBytes(results) > budgetBytes {
		return errOverBudget
	}
	return nil
}

// Describe makes it an operator.Extension.
func (f UserFunction) Describe() operator.Description {
	return operator.Description{Kind: operator.FunctionKind, Name: f.Name, Summary: f.Summary}
}

// ResolveUser is Entry.Resolve for a user's function.
func ResolveUser(f UserFunction, args []Argument) (Overload, error) {
	types, patterns := slices.Clone(f.Params), make(params, len(f.Params))
	for i := range types {
		if f.Takes != nil && i < len(args) && !isUntyped(args[i].Type) && f.Takes(i, args[i].Type) {
			types[i] = args[i].Type
		}
		patterns[i] = types[i]
	}
	_, err := function(f.Name, "", f.Summary, patterns.binds(f.Result, nil)).Resolve(args)
	return Overload{Params: types, Result: f.Result, User: &f}, err
}

func (f UserFunction) bind(input batch.Schema) (kernel, error) {
	run, err := f.Bind(input)
	return func(c *call) {
		rows, ok := c.frame.wholeRows()
		columns := make([]batch.Column, len(c.args))
		for i, arg := range c.args {
			if c.inherit(arg, nil); ok {
				columns[i], ok = c.frame.Spread(arg)
			}
		}
		if !ok || c.budget.tooSmall {
			c.failAll(errOverBudget)
			return
		}
		result, failed := run(rows, columns)
		if result.Type != f.Result || result.Len() != c.rows {
			panic(fmt.Sprintf("the function %s gave %d values of type %s for %d rows", f.Name, result.Len(), result.Type, c.rows))
		}
		own := &Vector{}
		for _, fault := range failed {
			c.budget.tooSmall = c.budget.tooSmall || c.frame.divisible && errors.Is(fault.Err, errOverBudget)
			own.failures = append(own.failures, failure{fault.Row, fault.Row, fault.Err, c})
		}
		c.inherit(own, nil)
		c.adopt(result)
	}, err
}
