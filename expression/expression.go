// Package expression checks expressions in expr-lang's syntax against a schema
// and compiles them to kernels that work on whole columns.
//
// The packages below it are not part of the stable API. Package exprlang reads the
// text into a package tree, whose calls come from package kernel, and package eval runs that.
package expression

import (
	"fmt"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/eval"
	"github.com/tidemark/tidemark/expression/exprlang"
	"github.com/tidemark/tidemark/expression/kernel"
	"github.com/tidemark/tidemark/operator"
)

// Program is a compiled expression. Eval computes a column of its Type for a batch.
// Many goroutines may use one at once.
type Program = eval.Program

// RowError says, in Err, why an expression has no value for one Row.
type RowError = kernel.RowError

// Budget bounds the memory of evaluations whose results are kept together. Its zero value is unspent.
type Budget = kernel.Budget

// Function is an operator.Extension that expressions can call. It has a Name and a Summary,
// the types of its Params and its Result, and Bind, which makes a Kernel for each use in a
// job. Package typed makes one of a plain Go function.
type Function = kernel.UserFunction

// Kernel computes a Function for a batch, from arguments that may hold nulls. It
// returns a value or a null for every row, and the rows that fail, in order. Many
// goroutines call it at once, and equal rows must give equal results.
type Kernel = kernel.UserKernel

// Compile checks an expression against the columns that it may name. The planner,
// which may be nil, supplies the Functions that the program has added.
func Compile(p *operator.Planner, text operator.Expression, schema batch.Schema) (*Program, error) {
	root, canonical, err := exprlang.Read(text, exprlang.Scope{Planner: p, Columns: schema})
	if err != nil {
		return nil, err
	}
	return eval.Compile(root, canonical, schema)
}

// CompileCondition is Compile for an expression that must be true or false.
func CompileCondition(p *operator.Planner, text operator.Expression, schema batch.Schema) (*Program, error) {
	program, err := Compile(p, text, schema)
	if err == nil && program.Type() != batch.Bool {
		return nil, fmt.Errorf("%s is of type %s, not a condition; compare it with something, using ==, != or >", program, program.Type())
	}
	return program, err
}

// SplitCall takes apart an expression that is one call, such as an aggregate.
// It does not check the name or the arguments.
func SplitCall(text operator.Expression) (name string, args []operator.Expression, err error) {
	return exprlang.SplitCall(text)
}
