package aggregate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/expression/eval"
	"github.com/tidemark/tidemark/expression/exprlang"
	"github.com/tidemark/tidemark/expression/tree"
	"github.com/tidemark/tidemark/operator"
)

// Formula fills one column of a result. It reads the visible columns, and then a column for each call.
type Formula struct {
	Name string
	*expression.Program
	firstCall int
}

// Formulas are the entries of an operator's aggregate setting.
type Formulas struct {
	Entries []Formula
	// Calls all differ. Users gives the first entry that uses each.
	Calls []*Call
	Users []string
	// Listed has the text of each entry that is a plain call, and then of each other call that is new.
	Listed []string
}

// Scope is what formulas can name.
type Scope struct {
	Planner *operator.Planner
	// Calls' arguments read Input, and the rest of a formula reads Visible, with which the result starts.
	Input, Visible batch.Schema
	// Reserved has the result's other columns.
	Reserved batch.Schema
	// Expand, unless nil, gives the formula that a call is short for, or else nothing.
	Expand func(call operator.Expression) operator.Expression
}

// formulaScope gives each call in a formula its column.
type formulaScope struct {
	Scope
	Formulas
	// column is the one being compiled.
	column string
}

// Compile checks the entries. Equal calls share an accumulator.
func (s Scope) Compile(entries operator.Named[operator.Expression]) (Formulas, error) {
	f := &formulaScope{Scope: s}
	plain := make([]*tree.Node, len(entries))
	for i, entry := range entries {
		// Any fault shows below, where the entry is read as a formula.
		if call, err := Compile(s.Planner, entry.Value, s.Input); err == nil {
			f.column = entry.Name
			plain[i], f.Listed = f.add(call), append(f.Listed, call.String())
		}
	}
	for i, entry := range entries {
		at := operator.At("aggregate", entry.Name)
		if slices.Concat(s.Visible, f.Schema(), s.Reserved).Index(entry.Name) >= 0 {
			return Formulas{}, at.Errorf("the result already has a column %q; give this aggregate another name", entry.Name)
		}
		f.column = entry.Name
		program, err := f.program(entry.Value, plain[i])
		if err != nil {
			return Formulas{}, at.Wrap(err)
		}
		f.Entries = append(f.Entries, Formula{entry.Name, program, len(s.Visible)})
	}
	return f.Formulas, nil
}

// program reads the text unless its tree is known.
func (f *formulaScope) program(text operator.Expression, root *tree.Node) (_ *expression.Program, err error) {
	canonical := string(text)
	if root == nil {
		root, canonical, err = f.read(text)
	}
	if unknown, ok := errors.AsType[*exprlang.UnknownColumnError](err); ok {
		switch {
		case f.Input.Index(unknown.Name) >= 0:
			err = fmt.Errorf("%q may differ between a window's rows; put it inside an aggregate, as in last(%[1]s), or add it to the key", unknown.Name)
		case f.Schema().Index(unknown.Name) >= 0:
			err = fmt.Errorf("%q is another column of the result; repeat its expression here, since equal calls are computed once", unknown.Name)
		}
	}
	if err != nil {
		return nil, err
	}
	return eval.Compile(root, canonical, f.Visible)
}

func (f *formulaScope) read(text operator.Expression) (root *tree.Node, canonical string, err error) {
	return exprlang.Read(text, exprlang.Scope{Planner: f.Planner, Columns: f.Visible, Aggregates: f})
}

func (f *formulaScope) Names() []string { return Names(f.Planner) }

func (f *formulaScope) Compile(text operator.Expression) (*tree.Node, error) {
	if f.Expand != nil {
		if long := f.Expand(text); long != "" {
			root, _, err := f.read(long)
			return root, err
		}
	}
	call, err := Compile(f.Planner, text, f.Input)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(f.Listed, call.String()) {
		f.Listed = append(f.Listed, call.String())
	}
	return f.add(call), nil
}

func (f *formulaScope) add(call *Call) *tree.Node {
	position := slices.IndexFunc(f.Calls, func(other *Call) bool { return other.String() == call.String() })
	if position < 0 {
		position, f.Users, f.Calls = len(f.Calls), append(f.Users, f.column), append(f.Calls, call)
	}
	return tree.NewColumn(len(f.Visible)+position, call.Result)
}

// Schema returns a column for each entry.
func (f *Formulas) Schema() batch.Schema {
	schema := make(batch.Schema, len(f.Entries))
	for i, entry := range f.Entries {
		schema[i] = batch.Field{Name: entry.Name, Type: entry.Type()}
	}
	return schema
}

// Shape gives the calls for a Plan.Shape, and so its text is a stored format. It leaves out the entries' names, which may change.
func (f *Formulas) Shape() string { return strings.Join(f.Listed, ", ") }

// Adds reports whether there is a call that a saved Shape lacks.
func (f *Formulas) Adds(saved string) bool {
	before := SplitCalls(saved)
	return slices.ContainsFunc(f.Listed, func(call string) bool { return !slices.Contains(before, call) })
}

// DescribeEdit says which calls have come and gone since a saved Shape. ifNew says what becomes of one that has come.
func (f *Formulas) DescribeEdit(saved string, ifNew func(*Call) string) string {
	before := SplitCalls(saved)
	var outcomes []string
	for _, call := range f.Calls {
		if !slices.Contains(before, call.String()) {
			outcomes = append(outcomes, call.String()+" is new, and "+ifNew(call))
		}
	}
	for i, call := range before {
		if !slices.Contains(f.Listed, call) && !slices.Contains(before[:i], call) {
			outcomes = append(outcomes, call+" is dropped")
		}
	}
	return strings.Join(outcomes, "; ")
}

// Compute is Eval, but gives null, whatever the formula says, where one of its calls lacks some rows. lacks is nil if none does.
func (f Formula) Compute(operands *batch.Batch, lacks func(call, row int) bool) (batch.Column, []expression.RowError) {
	values, failed := f.Eval(operands)
	if lacks == nil {
		return values, failed
	}
	reads, known := f.Reads(), batch.Column{Type: values.Type}
	lacksAny := func(row int) bool {
		return slices.ContainsFunc(reads, func(read int) bool { return read >= f.firstCall && lacks(read-f.firstCall, row) })
	}
	for row := range operands.Len {
		if lacksAny(row) {
			known.AppendNull()
		} else {
			known.AppendFrom(&values, row)
		}
	}
	return known, slices.DeleteFunc(failed, func(e expression.RowError) bool { return lacksAny(e.Row) })
}
