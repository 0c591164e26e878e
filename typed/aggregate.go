package typed

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/aggregate"
	"github.com/tidemark/tidemark/runtime/structs"
)

// Accumulator is a pointer to an aggregate's state, whose zero value holds no rows.
// The result must not depend on the order of Adds and Merges.
type Accumulator[State, Args, Result any] interface {
	*State
	// Add takes in one row: its one argument, or a struct with a field for each in
	// order. Rows with a null argument are skipped, unless its Go type can be nil.
	Add(Args)
	// Merge takes in the rows of another, which is used again: copy its slices and maps, and never keep or change them.
	Merge(other *State)
	// Result may be followed by more rows. With no rows, the result is null instead.
	Result() Result
}

// Aggregate defines an aggregate for windows of every shape, as in
// Aggregate[*spread]("spread", "..."). A call may end with one more argument, a
// condition that picks the rows. It panics if the types cannot be stored.
func Aggregate[P Accumulator[State, Args, Result], State, Args, Result any](name, summary string, options ...ResultOption) operator.Extension {
	args, result := signature[Args, Result](name, options)
	mustFit(name, structs.CheckStorable[State]())
	usage := name + "(" + strings.Join(args.Schema.Names(), ", ") + ")"
	bind := func(programs []*expression.Program, _ batch.Schema) (aggregate.Binding, error) {
		count := len(args.Schema)
		if len(programs) > count && programs[count].Type() != batch.Bool {
			return aggregate.Binding{}, fmt.Errorf("has too many arguments, since %s is not a condition; write %s", programs[count], usage)
		}
		given := make(batch.Schema, count)
		for i, program := range programs[:count] {
			given[i] = batch.Field{Name: program.String(), Type: program.Type()}
		}
		bound, err := args.InOrder(given)
		if err != nil {
			return aggregate.Binding{}, fmt.Errorf("cannot take these arguments: %w", err)
		}
		return aggregate.Binding{Result: result.Schema[0].Type, New: func() aggregate.Accumulator {
			return &accumulators[State, Args, Result, P]{args: bound, result: result}
		}}, nil
	}
	return aggregate.Added{Name: name, Summary: summary, Params: typesOf(args.Schema), Takes: args.Reads, Function: aggregate.Function{
		Usage: usage, MinArgs: len(args.Schema), MaxArgs: len(args.Schema) + 1, Bind: bind,
	}}
}

type accumulators[State, Args, Result any, P Accumulator[State, Args, Result]] struct {
	args, result *structs.Layout
	// cells holds nil where there are no rows.
	cells []P
}

func (a *accumulators[State, Args, Result, P]) Grow(cells int) {
	a.cells = append(a.cells, make([]P, max(cells-len(a.cells), 0))...)
}

func (a *accumulators[State, Args, Result, P]) Reset() {
	a.cells = slices.Delete(a.cells, 0, len(a.cells))
}

func (a *accumulators[State, Args, Result, P]) cell(i int32) P {
	if a.cells[i] == nil {
		a.cells[i] = new(State)
	}
	return a.cells[i]
}

func (a *accumulators[State, Args, Result, P]) Add(cells []int32, in *aggregate.Input, rows []int32) error {
	var args Args
	values, conditions := in.Args[:len(a.args.Schema)], in.Args[len(a.args.Schema):]
	for i, row := range rows {
		if len(conditions) > 0 && (conditions[0].IsNull(int(row)) || conditions[0].Ints[row] == 0) {
			continue
		}
		if err := a.args.Read(&args, values, int(row)); err == nil {
			a.cell(cells[i]).Add(args)
		} else if !errors.Is(err, structs.ErrNull) {
			return err
		}
	}
	return nil
}

func (a *accumulators[State, Args, Result, P]) Combine(cells []int32, from aggregate.Accumulator, fromCells []int32) {
	others := from.(*accumulators[State, Args, Result, P]).cells
	for i, other := range fromCells {
		if others[other] != nil {
			a.cell(cells[i]).Merge(others[other])
		}
	}
}

func (a *accumulators[State, Args, Result, P]) Finish(cells []int32) (batch.Column, error) {
	results := batch.New(a.result.Schema)
	var result Result
	for i, cell := range cells {
		if a.cells[cell] == nil {
			results.Columns[0].AppendNull()
			results.Len++
			continue
		}
		result = a.cells[cell].Result()
		if err := a.result.Append(results, &result); err != nil {
			return batch.Column{}, &aggregate.CellError{Index: i, Err: err}
		}
	}
	return results.Columns[0], nil
}

func (a *accumulators[State, Args, Result, P]) Save(cells []int32) []batch.Column {
	saved := batch.Column{Type: batch.String}
	for _, cell := range cells {
		if a.cells[cell] == nil {
			saved.AppendNull()
			continue
		}
		content, err := structs.Save[*State](a.cells[cell])
		if err != nil {
			// Only the user's own marshaller can fail, and the runtime reports this as it would a panic there.
			panic(err)
		}
		saved.AppendText(content)
	}
	return []batch.Column{saved}
}

func (a *accumulators[State, Args, Result, P]) Load(cells []int32, saved []batch.Column, rows []int32) error {
	for i, row := range rows {
		if saved[0].IsNull(int(row)) {
			continue
		}
		state, err := structs.Load[State](saved[0].Text(int(row)))
		if err != nil {
			return err
		}
		a.cell(cells[i]).Merge(&state)
	}
	return nil
}
