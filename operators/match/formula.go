package match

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

// formula is a condition or a measure. Its program reads a column for each term.
type formula struct {
	*expression.Program
	terms []term
	// label names it in errors.
	label string
}

type termKind uint8

const (
	columnTerm termKind = iota
	aggregateTerm
	classifierTerm
	timeTerm
)

// term is a value that a formula takes from a match.
type term struct {
	kind termKind
	typ  batch.Type
	// A column is read at back rows before the one that the navigation finds. An aggregate uses only its variable.
	navigation
	back   int64
	column int
	// navigated is set once first, last or prev has been applied.
	navigated bool
	fold      *fold
}

// scope compiles one formula. To exprlang a variable is a struct of the input's columns, and
// a call such as last(x) is an aggregate. Each term then stands in the tree as a further column.
type scope struct {
	planner   *operator.Planner
	input     batch.Schema
	variables []string
	// columns is the input's and then the variables.
	columns batch.Schema
	terms   []term
	folds   map[operator.Expression]*fold
}

func newScope(p *operator.Planner, input batch.Schema, variables []string) *scope {
	s := &scope{planner: p, input: input, variables: variables, columns: slices.Clone(input), folds: map[operator.Expression]*fold{}}
	if len(input) > 0 {
		row := batch.StructOf(input...)
		for _, name := range variables {
			s.columns = append(s.columns, batch.Field{Name: name, Type: row})
		}
	}
	return s
}

func (s *scope) formula(text operator.Expression, label string) (*formula, error) {
	root, canonical, err := s.read(text)
	if err != nil {
		return nil, err
	}
	f := &formula{label: label}
	var schema batch.Schema
	root = s.rewriteTerms(root, func(t term) *tree.Node {
		if t.navigated = false; !slices.Contains(f.terms, t) {
			f.terms, schema = append(f.terms, t), append(schema, batch.Field{Name: s.nameOf(t), Type: t.typ})
		}
		return tree.NewColumn(slices.Index(f.terms, t), t.typ)
	})
	f.Program, err = eval.Compile(root, canonical, schema)
	return f, err
}

func (s *scope) nameOf(t term) string {
	if t.kind == columnTerm {
		return s.input[t.column].Name
	}
	return ""
}

// read returns a tree whose columns are all terms.
func (s *scope) read(text operator.Expression) (*tree.Node, string, error) {
	root, canonical, err := exprlang.Read(text, exprlang.Scope{Planner: s.planner, Columns: s.columns, Aggregates: s})
	if err != nil {
		return nil, "", err
	}
	root = root.Rewrite(func(n *tree.Node) *tree.Node {
		if n.Kind == tree.Column && n.Position < len(s.input) {
			return s.add(term{typ: n.Type, navigation: navigation{variable: anyVariable}, column: n.Position})
		}
		if n.Kind == tree.Field && s.isVariable(n.Args[0]) {
			return s.add(term{typ: n.Type, navigation: navigation{variable: n.Args[0].Position - len(s.input)}, column: n.Position})
		}
		return n
	})
	for n := range root.All() {
		if s.isVariable(n) {
			name := s.columns[n.Position].Name
			return nil, "", fmt.Errorf("%s is a variable of the pattern, not a value; name one of its columns, as in %[1]s.%s, or write count(%[1]s)", name, s.input[0].Name)
		}
	}
	return root, canonical, nil
}

func (s *scope) isVariable(n *tree.Node) bool {
	return n.Kind == tree.Column && len(s.input) <= n.Position && n.Position < len(s.columns)
}

func (s *scope) add(t term) *tree.Node {
	s.terms = append(s.terms, t)
	return tree.NewColumn(len(s.columns)+len(s.terms)-1, t.typ)
}

func (s *scope) rewriteTerms(root *tree.Node, change func(term) *tree.Node) *tree.Node {
	return root.Rewrite(func(n *tree.Node) *tree.Node {
		if n.Kind == tree.Column {
			return change(s.terms[n.Position-len(s.columns)])
		}
		return n
	})
}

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

// navigate moves each column of the argument, as Flink does, so last(A.x ?? 0) is 0 if A has no row.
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
	return 0, errors.New(string(call) + " reads the rows of more than one variable; put the same variable before each column, or none before any")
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
