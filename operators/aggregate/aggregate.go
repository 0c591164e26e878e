// Package aggregate folds rows into numbered cells, a batch at a time. No result
// depends on the order in which rows are added or cells are combined.
package aggregate

import (
	"fmt"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/operator"
)

// Accumulator holds the state of one aggregate for many cells. Where a method
// takes two lists, they are pairs: the i-th of one goes into the i-th of cells.
type Accumulator interface {
	// Grow adds empty cells until there are this many.
	Grow(cells int)
	// Reset drops all cells.
	Reset()
	Add(cells []int32, in *Input, rows []int32) error
	// Combine adds cells of an accumulator of the same aggregate and leaves those
	// as they are. It may be the receiver, if no cell is in both lists.
	Combine(cells []int32, from Accumulator, fromCells []int32)
	// Finish returns the cells' results, in new memory. Its error is a *CellError.
	Finish(cells []int32) (batch.Column, error)
	// Save returns a row for each cell, in new memory. The columns are a stored format.
	Save(cells []int32) []batch.Column
	// Load combines saved rows into cells.
	Load(cells []int32, saved []batch.Column, rows []int32) error
}

// Remover is an Accumulator that can undo a Combine. One whose cells grow with
// their rows should be, or sliding windows keep a copy of them for every slide.
type Remover interface {
	Remove(cells []int32, from Accumulator, fromCells []int32)
}

// Input is a batch with the values of one aggregate's arguments.
type Input struct {
	Rows *batch.Batch
	Args []batch.Column
	// Serial, plus a row's place in the batch, is a number that no other row of its key has had.
	Serial int64

	// tiedTimes is what positionsAlone gave for the batch tiedFor.
	tiedFor   *batch.Batch
	tiedTimes []int64
}

// CellError is a cell that has no result.
type CellError struct {
	// Index is the cell's position in the list given to Finish.
	Index int
	Err   error
}

func (e *CellError) Error() string { return e.Err.Error() }
func (e *CellError) Unwrap() error { return e.Err }

// Function is an aggregate that job files can call.
type Function struct {
	// Usage shows a call, for errors.
	Usage            string
	MinArgs, MaxArgs int
	// Bind checks the arguments of one call on rows of the input schema.
	Bind func(args []*expression.Program, input batch.Schema) (Binding, error)
}

// Binding is a Function for known types.
type Binding struct {
	Result batch.Type
	New    func() Accumulator
	// BreaksTies is set if it needs rows' positions, and all the columns of those that have none.
	BreaksTies bool
	// stateNames names the saved columns, if an edit of the job can change their positions.
	stateNames []string
}

// Added is a Function that a program has added.
type Added struct {
	Name, Summary string
	// Params and Takes are as in an expression.Function.
	Params []batch.Type
	Takes  func(position int, given batch.Type) bool
	Function
}

// Signature tells SQL's planner, which cannot import this package, what to convert arguments to.
func (a Added) Signature() expression.Function {
	return expression.Function{Params: a.Params, Takes: a.Takes}
}

// Describe makes it an operator.Extension.
func (a Added) Describe() operator.Description {
	return operator.Description{Kind: operator.AggregateKind, Name: a.Name, Summary: a.Summary}
}

// Call is one aggregate of a job, with its arguments compiled.
type Call struct {
	Binding
	// Added is set unless the function is built in.
	Added    bool
	function string
	args     []*expression.Program
}

// Compile checks a call such as sum(price * quantity) against the input's columns.
func Compile(p *operator.Planner, text operator.Expression, input batch.Schema) (*Call, error) {
	name, arguments, err := expression.SplitCall(text)
	if err != nil {
		return nil, err
	}
	function, known := find(p, name)
	if !known {
		return nil, fmt.Errorf("there is no aggregate %q; %s", name, suggest.Remedy(name, Names(p)))
	}
	if len(arguments) < function.MinArgs || len(arguments) > function.MaxArgs {
		return nil, fmt.Errorf("%s has the wrong number of arguments; write %s", text, function.Usage)
	}
	call := &Call{Added: p.Extension(operator.AggregateKind, name) != nil, function: name, args: make([]*expression.Program, len(arguments))}
	for i, argument := range arguments {
		if call.args[i], err = expression.Compile(p, argument, input); err != nil {
			return nil, err
		}
	}
	if call.Binding, err = function.Bind(call.args, input); err != nil {
		return nil, fmt.Errorf("%s %w", name, err)
	}
	return call, nil
}

// String gives the call and its arguments' types in a canonical form, which
// checkpoints store.
func (c *Call) String() string {
	args := make([]string, len(c.args))
	for i, arg := range c.args {
		args[i] = arg.String() + ": " + arg.Type().String()
	}
	return c.function + "(" + strings.Join(args, ", ") + ")"
}

// Reads returns the positions of the columns that the arguments use.
func (c *Call) Reads() []int {
	var reads []int
	for _, arg := range c.args {
		reads = append(reads, arg.Reads()...)
	}
	return reads
}

// Evaluate fills in with the arguments' values, or returns a row for which one fails.
func (c *Call) Evaluate(in *Input, rows *batch.Batch) *expression.RowError {
	in.Rows, in.Args, in.tiedFor = rows, in.Args[:0], nil
	for _, arg := range c.args {
		values, failed := arg.Eval(rows)
		if len(failed) > 0 {
			return &failed[0]
		}
		in.Args = append(in.Args, values)
	}
	return nil
}

func isNumber(t batch.Type) bool {
	return t == batch.Int || t == batch.Float || t.Kind() == batch.KindDecimal
}

func needNumber(arg *expression.Program) error {
	if arg.Type().IsList() {
		return fmt.Errorf("needs a number, but %s has the type %s; give it one for each row, such as sum(%[1]s), or unnest the list first", arg, arg.Type())
	}
	if t := arg.Type(); !isNumber(t) {
		return fmt.Errorf("needs a number, but %s has the type %s; give it an int, a float or a decimal", arg, t)
	}
	return nil
}
