package window

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/expression/eval"
	"github.com/tidemark/tidemark/expression/exprlang"
	"github.com/tidemark/tidemark/expression/tree"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/aggregate"
)

// formula fills one column of the result. It reads the key's columns, the window's
// bounds, and then a column for each of the window's calls.
type formula struct {
	name string
	*expression.Program
}

// formulaScope gives each aggregate call in a formula its column.
type formulaScope struct {
	*spec
	planner *operator.Planner
	// visible is the key's columns and the bounds.
	visible batch.Schema
	// column is the one being compiled.
	column string
}

// planAggregates adds to the result, which holds the key and the bounds. Equal calls share an accumulator.
func (s *spec) planAggregates(p *operator.Planner, entries operator.Named[operator.Expression], reserved batch.Schema) error {
	scope := &formulaScope{spec: s, planner: p, visible: slices.Clone(s.result)}
	plain := make([]*tree.Node, len(entries))
	for i, entry := range entries {
		// Any fault shows below, where the entry is read as a formula.
		if call, err := aggregate.Compile(p, entry.Value, s.input); err == nil {
			scope.column = entry.Name
			plain[i], s.listed = scope.add(call), append(s.listed, call.String())
		}
	}
	for i, entry := range entries {
		at := operator.At("aggregate", entry.Name)
		if s.result.Index(entry.Name) >= 0 || reserved.Index(entry.Name) >= 0 {
			return at.Errorf("the result already has a column %q; give this aggregate another name", entry.Name)
		}
		scope.column = entry.Name
		program, err := scope.program(entry.Value, plain[i])
		if err != nil {
			return at.Wrap(err)
		}
		s.formulas = append(s.formulas, formula{entry.Name, program})
		s.result = append(s.result, batch.Field{Name: entry.Name, Type: program.Type()})
	}
	return nil
}

// program reads the text unless its tree is known.
func (f *formulaScope) program(text operator.Expression, root *tree.Node) (_ *expression.Program, err error) {
	canonical := string(text)
	if root == nil {
		root, canonical, err = exprlang.Read(text, exprlang.Scope{Planner: f.planner, Columns: f.visible, Aggregates: f})
	}
	if unknown, ok := errors.AsType[*exprlang.UnknownColumnError](err); ok {
		switch {
		case f.input.Index(unknown.Name) >= 0:
			err = fmt.Errorf("%q may differ between a window's rows; put it inside an aggregate, as in last(%[1]s), or add it to the key", unknown.Name)
		case f.result.Index(unknown.Name) >= 0 && f.visible.Index(unknown.Name) < 0:
			err = fmt.Errorf("%q is another column of the result; repeat its expression here, since equal calls are computed once", unknown.Name)
		}
	}
	if err != nil {
		return nil, err
	}
	return eval.Compile(root, canonical, f.visible)
}

func (f *formulaScope) Names() []string { return aggregate.Names(f.planner) }

func (f *formulaScope) Compile(text operator.Expression) (*tree.Node, error) {
	call, err := aggregate.Compile(f.planner, text, f.input)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(f.listed, call.String()) {
		f.listed = append(f.listed, call.String())
	}
	return f.add(call), nil
}

func (f *formulaScope) add(call *aggregate.Call) *tree.Node {
	if known := slices.IndexFunc(f.calls, func(other *aggregate.Call) bool { return other.String() == call.String() }); known >= 0 {
		return f.columnOf(known)
	}
	f.names, f.calls = append(f.names, f.column), append(f.calls, call)
	return f.columnOf(len(f.calls) - 1)
}

func (f *formulaScope) columnOf(call int) *tree.Node {
	return tree.NewColumn(len(f.visible)+call, f.calls[call].Result)
}
