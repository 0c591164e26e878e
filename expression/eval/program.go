// Package eval runs a tree on batches. Of its names, only Program's methods are stable API.
package eval

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/kernel"
	"github.com/tidemark/tidemark/expression/tree"
	"github.com/tidemark/tidemark/internal/arena"
)

// Program is expression.Program.
type Program struct {
	root   step
	typ    batch.Type
	text   string
	column int
	slots  int
	reads  []int
}

// Compile makes a program of a tree over an input. The text is its String, which checkpoints may store.
func Compile(root *tree.Node, text string, input batch.Schema) (*Program, error) {
	switch root.Type {
	case kernel.Null:
		return nil, errors.New("nil alone has no type; give it one, as in int(nil) or string(nil)")
	case kernel.EmptyList, kernel.EmptyMap:
		return nil, fmt.Errorf(`%s alone has no type; give it one, as in cast([], "list<int>") or cast({}, "map<string, int>")`, text)
	case kernel.Duration:
		return nil, fmt.Errorf("%s is a duration, which a column cannot hold; make it a number, as in (%[1]s).Seconds()", text)
	default:
	}
	outermost := newScope(root, input)
	run, err := outermost.compile(root)
	if err != nil {
		return nil, err
	}
	program := &Program{root: run, typ: root.Type, text: text, column: -1, slots: outermost.slots, reads: columnsRead(root, input)}
	if root.Kind == tree.Column {
		program.column = root.Position
	}
	return program, nil
}

func columnsRead(root *tree.Node, input batch.Schema) (reads []int) {
	for n := range root.All() {
		if n.Kind == tree.Column {
			reads = append(reads, n.Position)
		}
		for position := 0; n.Function.User != nil && position < len(input); position++ {
			reads = append(reads, position)
		}
	}
	slices.Sort(reads)
	return slices.Compact(reads)
}

// Type returns the type of the result.
func (p *Program) Type() batch.Type { return p.typ }

// Column reports whether the expression is just a column, and which.
func (p *Program) Column() (position int, ok bool) { return p.column, p.column >= 0 }

// Reads returns the positions of the columns that the result may depend on, in order.
func (p *Program) Reads() []int { return slices.Clone(p.reads) }

// String returns the expression in a form that does not depend on its spacing.
func (p *Program) String() string { return p.text }

// Eval computes a value for every row. The result may share the input's memory
// and must not be changed. A row that fails is null in it, and has one entry in
// the errors, which are in row order.
func (p *Program) Eval(rows *batch.Batch) (batch.Column, []kernel.RowError) {
	var budget kernel.Budget
	column, failed := p.EvalWithin(&budget, rows)
	if !budget.TooSmall() {
		return column, failed
	}
	column = batch.Column{Type: p.Type()}
	for _, half := range []*batch.Batch{rows.Slice(0, rows.Len/2), rows.Slice(rows.Len/2, rows.Len)} {
		values, faults := p.Eval(half)
		for _, fault := range faults {
			failed = append(failed, kernel.RowError{Row: column.Len() + fault.Row, Err: fault.Err})
		}
		for row := range half.Len {
			column.AppendFrom(&values, row)
		}
	}
	return column, failed
}

// EvalWithin is Eval for a caller that can take the rows fewer at a time, if the budget is too small.
func (p *Program) EvalWithin(budget *kernel.Budget, rows *batch.Batch) (batch.Column, []kernel.RowError) {
	if position, ok := p.Column(); ok {
		return rows.Columns[position], nil
	}
	if rows.Len == 0 {
		return batch.Column{Type: p.Type()}, nil
	}
	var scratch *arena.Arena
	// A nested value's parts could be anywhere in the scratch memory.
	if !p.typ.IsNested() {
		scratch = new(arena.Arena)
	}
	scratch.Hold()
	defer scratch.Release()
	f := &frame{Frame: kernel.NewFrame(rows, scratch, budget), shared: make([]*kernel.Vector, p.slots)}
	result := p.root(f)
	column, _ := f.Spread(result)
	if budget.TooSmall() {
		return batch.Column{}, nil
	}
	arena.Move(column.Ints, scratch, rows.Arena)
	arena.Move(column.Floats, scratch, rows.Arena)
	if !slices.Contains(column.Nulls, true) {
		column.Nulls = nil
	}
	return column, kernel.Failures(result)
}
