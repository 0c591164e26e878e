package rewrite

import (
	"slices"

	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
)

// innerIfFiltered makes an inner join of an outer one whose result would change, if some conditions drop all its unmatched rows.
func innerIfFiltered(n *logical.Node, conditions []*scalar.Expr) *logical.Node {
	join, ok := n.Op.(logical.Join)
	if !ok || len(conditions) == 0 || join.Kind == logical.Anti || n.Changes() == nil {
		return n
	}
	for side := range n.Inputs {
		missing := absence{n.Inputs, 1 - side, map[*scalar.Expr]bool{}}
		if join.Kind.KeepsUnmatched(side) && !slices.ContainsFunc(conditions, missing.fails) {
			return n
		}
	}
	join.Kind = logical.Inner
	return n.With(join, n.Inputs...)
}

// absence reasons about a joined row in which all the columns of one side are null.
type absence struct {
	inputs []*logical.Node
	side   int
	// known has the answers of makesNull, since an expression may share its parts.
	known map[*scalar.Expr]bool
}

// fails reports whether a condition cannot be true. It looks no deeper than an OR of ANDs.
func (a absence) fails(condition *scalar.Expr) bool {
	alternatives := []*scalar.Expr{condition}
	if condition.Is("OR") {
		alternatives = condition.Args
	}
	return !slices.ContainsFunc(alternatives, func(alternative *scalar.Expr) bool {
		return !slices.ContainsFunc(scalar.Conjuncts(alternative), func(e *scalar.Expr) bool {
			return a.makesNull(e) || e.Is("NOT") && e.Args[0].Is("IS NULL") && a.makesNull(e.Args[0].Args[0])
		})
	})
}

// nullIfAnyIs has operators and functions that give null for any null argument.
var nullIfAnyIs = []string{"=", "<>", "<", "<=", ">", ">=", "+", "-", "*", "/", "%", "||", "NOT", "FIELD", "CAST", "LIKE", "SIMILAR_TO"}

func (a absence) makesNull(e *scalar.Expr) bool {
	e = e.Bare()
	isNull, found := a.known[e]
	switch {
	case found:
	case e.Kind == scalar.Column:
		isNull = logical.Side(e, a.inputs) == a.side
	case e.Is("IN"):
		isNull = a.makesNull(e.Args[0])
	case e.Implicit || slices.Contains(nullIfAnyIs, e.Name):
		isNull = slices.ContainsFunc(e.Args, a.makesNull)
	}
	a.known[e] = isNull
	return isNull
}
