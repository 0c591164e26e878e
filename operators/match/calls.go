package match

import (
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/expression/tree"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/aggregate"
)

// Names implements exprlang.Aggregates.
func (s *scope) Names() []string {
	return append(aggregate.Names(s.planner), "prev", "classifier", "match_time")
}

// Compile implements exprlang.Aggregates.
func (s *scope) Compile(call operator.Expression) (*tree.Node, error) {
	name, args, err := expression.SplitCall(call)
	switch {
	case err != nil:
		return nil, err
	case name == "first" || name == "last" || name == "prev":
		return s.navigate(call, name, args)
	case name != "classifier" && name != "match_time":
		return s.aggregate(call, name, args)
	case len(args) > 0:
		return nil, fmt.Errorf("%s takes no argument; write %[1]s()", name)
	case name == "classifier":
		return s.add(term{kind: classifierTerm, typ: batch.String}), nil
	}
	return s.add(term{kind: timeTerm, typ: batch.Timestamp}), nil
}

// mostOffset keeps sums of offsets and row numbers from overflowing.
const mostOffset = 1_000_000_000

// navigate moves each column of the argument, so last(A.x ?? 0) is 0 if A has no row.
func (s *scope) navigate(call operator.Expression, name string, args []operator.Expression) (*tree.Node, error) {
	if len(args) < 1 || len(args) > 2 {
		return nil, fmt.Errorf("%s has the wrong number of arguments; write %s(x) or %[2]s(x, 2)", call, name)
	}
	var offset int64
	if name == "prev" {
		offset = 1
	}
	if len(args) == 2 {
		n, _, err := s.read(args[1])
		if err != nil || n.Kind != tree.Literal || n.Type != batch.Int || n.Value.IsNull(0) || n.Value.Ints[0] < 0 || n.Value.Ints[0] > mostOffset {
			return nil, fmt.Errorf("in %s, %s is not a number of rows; write a whole number from 0 to %d", call, args[1], mostOffset)
		}
		offset = n.Value.Ints[0]
	}
	root, _, err := s.read(args[0])
	if err != nil {
		return nil, err
	}
	if _, err := s.variableOf(call, []*tree.Node{root}, name == "prev"); err != nil {
		return nil, err
	}
	return s.rewriteTerms(root, func(t term) *tree.Node {
		if t.navigated = true; name == "prev" {
			t.back += offset
		} else {
			t.fromFirst, t.offset = name == "first", offset
		}
		return s.add(t)
	}), nil
}

// variableOf returns the one variable whose columns the arguments of a call read.
func (s *scope) variableOf(call operator.Expression, args []*tree.Node, mayNavigate bool) (int, error) {
	var variables []int
	for _, arg := range args {
		for n := range arg.All() {
			if n.Kind != tree.Column {
				continue
			}
			t := s.terms[n.Position-len(s.columns)]
			if t.kind != columnTerm || t.navigated && !mayNavigate {
				return 0, fmt.Errorf("%s has a call such as last() or sum() inside it; give it plain columns, and combine the results outside", call)
			}
			variables = append(variables, t.variable)
		}
	}
	switch variables = slices.Compact(variables); len(variables) {
	case 0:
		return anyVariable, nil
	case 1:
		return variables[0], nil
	}
	return 0, fmt.Errorf("%s reads the rows of more than one variable; put the same variable before each column, or none before any", call)
}

func (s *scope) aggregate(call operator.Expression, name string, args []operator.Expression) (_ *tree.Node, err error) {
	f := s.folds[call]
	if f == nil {
		if f, err = s.newFold(call, name, args); err != nil {
			return nil, err
		}
		f.id, s.folds[call] = len(s.folds), f
	}
	return s.add(term{kind: aggregateTerm, typ: f.Result, navigation: navigation{variable: f.variable, offset: everyRow}, fold: f}), nil
}

// newFold compiles an aggregate against just the columns that it reads.
func (s *scope) newFold(call operator.Expression, name string, args []operator.Expression) (_ *fold, err error) {
	f := &fold{}
	if name == "count" && len(args) == 1 && slices.Contains(s.variables, string(args[0])) {
		f.variable = slices.Index(s.variables, string(args[0]))
		f.Call, err = aggregate.Compile(s.planner, "count()", nil)
		return f, err
	}
	roots := make([]*tree.Node, len(args))
	for i, arg := range args {
		if roots[i], _, err = s.read(arg); err != nil {
			return nil, err
		}
		for n := range roots[i].All() {
			if n.Kind == tree.Column {
				f.columns = append(f.columns, s.terms[n.Position-len(s.columns)].column)
			}
		}
	}
	if f.variable, err = s.variableOf(call, roots, false); err != nil {
		return nil, err
	}
	slices.Sort(f.columns)
	f.columns = slices.Compact(f.columns)
	schema := s.input.Pick(f.columns)
	if f.variable != anyVariable {
		f.row = batch.StructOf(schema...)
		schema = batch.Schema{{Name: s.variables[f.variable], Type: f.row}}
	}
	f.Call, err = aggregate.Compile(s.planner, call, schema)
	return f, err
}
