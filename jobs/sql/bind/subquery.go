package bind

import (
	"slices"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// Names of expressions of the kind scalar.Pending.
const (
	// outerValue is one of a correlation's values.
	outerValue = "outer"
	// subqueryTest has as its arguments those values, and then any that IN looks for.
	subqueryTest = "subquery"
)

// correlation gathers what a subquery reads of the query around it.
type correlation struct {
	query  *queryBinder
	around relation
	values []*scalar.Expr
}

func (q *queryBinder) correlated(around relation) *queryBinder {
	inner := *q
	inner.outer = &correlation{query: q, around: around}
	return &inner
}

func (c *correlation) find(path syntax.Path) *scalar.Expr {
	if c == nil {
		return nil
	}
	value := c.query.find(c.around, path)
	if value == nil {
		return nil
	}
	c.values = append(c.values, value)
	return scalar.New(scalar.Expr{Kind: scalar.Pending, Name: outerValue, Type: value.Type, At: value.At, Position: len(c.values) - 1})
}

func (c *correlation) hasTable(name string) bool {
	return c != nil && (c.around.of([]string{name}) != nil || c.query.outer.hasTable(name))
}

func refuseSubquery(at int) {
	syntax.Unsupported(at, "a subquery here", "its result changes as rows arrive, so make it a join, or a whole condition of WHERE with IN or EXISTS")
}

// decorrelate returns a node that reads nothing of the query around it. It gives a subquery's columns and
// conditions as expressions over the outer row, which is this wide, and then that node's.
func decorrelate(subquery *logical.Node, outer []*scalar.Expr, width int) (base *logical.Node, values, conditions []*scalar.Expr) {
	base, values, conditions = logical.Peel(subquery)
	for _, n := range logical.Sorted(base) {
		for _, e := range n.Expressions() {
			for part := range e.All() {
				if part.Kind == scalar.Pending && part.Name == outerValue {
					syntax.Unsupported(part.At, "a column of the outer query below a subquery's join, aggregate or window", "compare it in the subquery's outermost WHERE")
				}
			}
		}
	}
	resolve := func(e *scalar.Expr) *scalar.Expr {
		return e.Replace(func(part *scalar.Expr) *scalar.Expr {
			switch {
			case part.Kind == scalar.Column:
				return scalar.NewColumn(part.At, width+part.Position, part.Type)
			case part.Kind == scalar.Pending && part.Name == outerValue:
				return outer[part.Position]
			}
			return nil
		})
	}
	return base, scalar.Each(values, resolve), scalar.Each(conditions, resolve)
}

// subquery is one that a condition tests.
type subquery struct {
	node *logical.Node
	// reads counts the values that it reads of the query around it.
	reads int
}

func (s *selectBinder) subquery(b *scalar.Binder, e *syntax.Subquery) *scalar.Expr {
	if e.Kind != syntax.ExistsSubquery && e.Kind != syntax.InSubquery {
		refuseSubquery(e.At)
	}
	inner := s.correlated(s.input)
	n := inner.query(unordered(e.Query))
	args := inner.outer.values
	s.subqueries = append(s.subqueries, subquery{n, len(args)})
	if e.Kind == syntax.InSubquery {
		wanted := []*scalar.Expr{b.Bind(e.Value)}
		if wanted[0].Is("ROW") && len(n.Columns) > 1 {
			wanted = wanted[0].Args
		}
		if len(wanted) != len(n.Columns) {
			syntax.Fail(e.Query.Start(), "the subquery has %d columns, and %d values are before IN; make them the same in number", len(n.Columns), len(wanted))
		}
		args = append(args, wanted...)
	}
	return scalar.New(scalar.Expr{Kind: scalar.Pending, Name: subqueryTest, Type: sqltype.Of(sqltype.Boolean), At: e.At, Position: len(s.subqueries) - 1, Args: args})
}

func isSubquery(e *scalar.Expr) bool { return e.Kind == scalar.Pending && e.Name == subqueryTest }

func refuseSubqueries(all ...*scalar.Expr) {
	for _, e := range all {
		for part := range e.All() {
			if isSubquery(part) {
				refuseSubquery(part.At)
			}
		}
	}
}

// filter keeps the rows for which a condition, which may be nil, is true. Each IN or EXISTS becomes a join.
func (s *selectBinder) filter(n *logical.Node, condition *scalar.Expr) *logical.Node {
	var tests []*scalar.Expr
	plain := slices.DeleteFunc(scalar.Conjuncts(condition), func(e *scalar.Expr) bool {
		tested := isSubquery(e) || e.Is("NOT") && isSubquery(e.Args[0])
		if tested {
			tests = append(tests, e)
		}
		return tested
	})
	if refuseSubqueries(plain...); len(plain) > 0 {
		n = logical.Filtered(s.origin(plain[0].At), n, plain...)
	}
	for _, test := range tests {
		kind := logical.Semi
		if test.Is("NOT") {
			kind, test = logical.Anti, test.Args[0]
		}
		refuseSubqueries(test.Args...)
		inner := s.subqueries[test.Position]
		base, values, conditions := decorrelate(inner.node, test.Args, len(n.Columns))
		for i, wanted := range test.Args[inner.reads:] {
			equal := s.session.Operation(test.At, "=", wanted, values[i])
			if kind == logical.Anti && !equal.Type.NotNull {
				// NOT IN is true only if every row is known to differ.
				equal = s.session.Operation(test.At, "NOT", s.session.Operation(test.At, "IS FALSE", equal))
			}
			conditions = append(conditions, equal)
		}
		n = s.join(test.At, logical.Join{Kind: kind, Condition: scalar.Connect("AND", conditions...)}, n, base)
	}
	return n
}
