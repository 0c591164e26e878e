// Package expression checks expressions in expr-lang's syntax against a schema
// and compiles them to kernels that work on whole columns.
package expression

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/arena"
	"github.com/tidemark/tidemark/operator"
)

// Program is a compiled expression. Many goroutines may use one at once.
type Program struct {
	root   node
	text   string
	column int
	slots  int
	reads  []int
}

// RowError says why an expression has no value for one row.
type RowError struct {
	Row int
	Err error
}

// Compile checks an expression against the columns that it may name. The planner,
// which may be nil, supplies the Functions that the program has added.
func Compile(p *operator.Planner, text operator.Expression, schema batch.Schema) (*Program, error) {
	tree, err := parse(text)
	if err != nil {
		return nil, err
	}
	c := &compiler{planner: p, schema: schema, source: string(text)}
	root, err := c.compile(tree)
	switch {
	case err != nil:
		return nil, err
	case root.typ == nilType:
		return nil, errors.New("nil alone has no type; give it one, as in int(nil) or string(nil)")
	case root.typ == durationType:
		return nil, fmt.Errorf("%s is a duration, which a column cannot hold; make it a number, as in %s.Seconds()", canonical(tree), operand(tree))
	}
	program := &Program{root: root, text: canonical(tree), column: -1, slots: c.slots, reads: slices.Compact(slices.Sorted(slices.Values(c.reads)))}
	if name, ok := columnName(tree); ok {
		program.column = schema.Index(name)
	}
	return program, nil
}

// CompileCondition is Compile for an expression that must be true or false.
func CompileCondition(p *operator.Planner, text operator.Expression, schema batch.Schema) (*Program, error) {
	program, err := Compile(p, text, schema)
	if err == nil && program.Type() != batch.Bool {
		return nil, fmt.Errorf("%s is of type %s, not a condition; compare it with something, using ==, != or >", program, program.Type())
	}
	return program, err
}

// Type returns the type of the result.
func (p *Program) Type() batch.Type { return p.root.typ }

// Column reports whether the expression is just a column, and which.
func (p *Program) Column() (position int, ok bool) { return p.column, p.column >= 0 }

// Reads returns the positions of the columns that the result may depend on, in order.
func (p *Program) Reads() []int { return slices.Clone(p.reads) }

// String returns the expression in a form that does not depend on its spacing.
func (p *Program) String() string { return p.text }

// Eval computes a value for every row. The result may share the input's memory
// and must not be changed. A row that fails is null in it, and has one entry in
// the errors, which are in row order.
func (p *Program) Eval(rows *batch.Batch) (batch.Column, []RowError) {
	var budget Budget
	column, failed := p.EvalWithin(&budget, rows)
	if !budget.TooSmall() {
		return column, failed
	}
	column = batch.Column{Type: p.Type()}
	for _, half := range []*batch.Batch{rows.Slice(0, rows.Len/2), rows.Slice(rows.Len/2, rows.Len)} {
		values, faults := p.Eval(half)
		for _, fault := range faults {
			failed = append(failed, RowError{column.Len() + fault.Row, fault.Err})
		}
		for row := range half.Len {
			column.AppendFrom(&values, row)
		}
	}
	return column, failed
}

// EvalWithin is Eval for a caller that can take the rows fewer at a time, if the budget is too small.
func (p *Program) EvalWithin(budget *Budget, rows *batch.Batch) (batch.Column, []RowError) {
	if position, ok := p.Column(); ok {
		return rows.Columns[position], nil
	}
	if rows.Len == 0 {
		return batch.Column{Type: p.Type()}, nil
	}
	f := &frame{rows: rows, shared: make([]*vector, p.slots), budget: budget}
	// A list's items could be anywhere in the scratch memory.
	if !p.Type().IsList() {
		f.scratch = new(arena.Arena)
	}
	f.scratch.Hold()
	defer f.scratch.Release()
	result := p.root.eval(f)
	column := f.spread(result)
	if budget.tooSmall {
		return batch.Column{}, nil
	}
	arena.Move(column.Ints, f.scratch, rows.Arena)
	arena.Move(column.Floats, f.scratch, rows.Arena)
	if !slices.Contains(column.Nulls, true) {
		column.Nulls = nil
	}
	var failed []RowError
	for _, failure := range result.failures {
		failed = append(failed, RowError{failure.row, failure.explain()})
	}
	return column, failed
}
