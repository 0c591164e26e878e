package match

import (
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/expression/eval"
	"github.com/tidemark/tidemark/expression/exprlang"
	"github.com/tidemark/tidemark/expression/tree"
	"github.com/tidemark/tidemark/operator"
)

// formula is a condition or a measure. Its program reads a column for each term.
type formula struct {
	*expression.Program
	terms []term
	// label names it in errors.
	label string
	at    operator.SettingPath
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

func (s *scope) formula(text operator.Expression, label string, at operator.SettingPath) (*formula, error) {
	root, canonical, err := s.read(text)
	if err != nil {
		return nil, err
	}
	f := &formula{label: label, at: at}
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
