package bind

import (
	"slices"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// selectBinder binds all of a SELECT's expressions on the rows of its FROM. It then takes the
// aggregates out of them into a node of their own, and likewise the calls with OVER.
type selectBinder struct {
	*queryBinder
	*syntax.Select
	input      relation
	subqueries []subquery
	frames     []overWindow
	// groupWindow is the older kind of window in its GROUP BY, if any.
	groupWindow *logical.Windows

	names []string
	// pending has the selected values, and then any that it is ordered by.
	pending         []*scalar.Expr
	having, qualify *scalar.Expr
}

func (q *queryBinder) selection(query *syntax.Select, orderBy []syntax.OrderItem) *logical.Node {
	s := &selectBinder{queryBinder: q, Select: query}
	if query.From == nil {
		s.input = relationOf(q.oneRow(query.At), nil)
	} else {
		s.input = q.from(query.From)
	}
	if query.Where != nil {
		s.input.node = s.filter(s.input.node, s.binderFor("WHERE").Condition(query.Where))
	}
	groups := s.groups()
	b := s.binderFor("")
	for i, item := range query.Items {
		s.selectItem(b, i, item)
	}
	if query.Having != nil {
		s.having = b.Condition(query.Having)
	}
	if query.Qualify != nil {
		s.qualify = s.withAliases().Condition(query.Qualify)
	}
	order := scalar.Each(orderBy, s.sortKey)
	n := s.input.node
	if groups != nil || s.having != nil || s.hasAggregate() {
		n = s.aggregate(groups)
		n = s.filter(n, s.having)
	}
	n = s.addOverColumns(n)
	n = s.filter(n, s.qualify)
	refuseSubqueries(s.pending...)
	return s.finish(n, order)
}

// binderFor takes a clause that allows no aggregates, or else none.
func (s *selectBinder) binderFor(clause string) *scalar.Binder {
	return s.session.In(func(b *scalar.Binder, e syntax.Expr) *scalar.Expr { return s.resolveIn(b, clause, e) })
}

func (s *selectBinder) resolveIn(b *scalar.Binder, clause string, e syntax.Expr) *scalar.Expr {
	switch e := e.(type) {
	case *syntax.Subquery:
		return s.subquery(b, e)
	case *syntax.Reference:
		s.refuseAlias(e)
	case *syntax.Call:
		switch {
		case clause != "" || s.declared(e) != e:
		case e.Over != nil:
			return s.overCall(b, e)
		case b.IsAggregate(e):
			return s.binderFor("an aggregate").Aggregate(e, func(call *scalar.Expr) *scalar.Expr { return call })
		case isGrouping(e.Name):
			return scalar.New(scalar.Expr{Kind: scalar.Pending, Name: e.Name, Type: sqltype.Of(sqltype.BigInt).WithNotNull(true), At: e.At, Args: scalar.Each(e.Args, b.Bind)})
		case windowParts[e.Name].kind != "":
			return s.windowPart(e)
		}
	}
	if clause == "" {
		clause = "this place"
	}
	return s.resolve(b, s.input, clause, e)
}

// refuseAlias explains a name that only the SELECT's result has.
func (s *selectBinder) refuseAlias(r *syntax.Reference) {
	name := r.Path[0].Text
	isAlias := slices.ContainsFunc(s.Items, func(item syntax.SelectItem) bool { return item.Alias.Text == name && item.Value != syntax.Expr(r) })
	if len(r.Path) == 1 && isAlias && s.outer == nil && s.find(s.input, r.Path) == nil {
		syntax.Fail(r.At, "%s is a name that this SELECT gives, and so cannot be used here; repeat its expression, or put the SELECT in a subquery", name)
	}
}

// withAliases is for the clauses that follow the selection, and so may use its names.
func (s *selectBinder) withAliases() *scalar.Binder {
	return s.session.In(func(b *scalar.Binder, e syntax.Expr) *scalar.Expr {
		if r, ok := e.(*syntax.Reference); ok && len(r.Path) == 1 && slices.Contains(s.names, r.Path[0].Text) {
			return s.pending[slices.Index(s.names, r.Path[0].Text)]
		}
		return s.resolveIn(b, "", e)
	})
}

func (s *selectBinder) selectItem(b *scalar.Binder, position int, item syntax.SelectItem) {
	add := func(name string, value *scalar.Expr) {
		s.names, s.pending = append(s.names, name), append(s.pending, value)
	}
	star, isStar := item.Value.(*syntax.Star)
	if !isStar {
		add(nameOf(item, max(position, len(s.names))), b.Bind(item.Value))
		return
	}
	positions := s.input.of(syntax.Texts(star.Qualifier))
	for _, position := range positions {
		add(s.input.columns[position].name, s.input.column(star.At, position))
	}
	switch {
	case len(s.names) > mostColumns:
		syntax.Fail(star.At, "this has over %d columns; select fewer", mostColumns)
	case positions != nil:
	case star.Qualifier == nil:
		syntax.Fail(star.At, "* stands for no column here; add a FROM")
	default:
		row := s.find(s.input, star.Qualifier)
		if row == nil || row.Type.Kind != sqltype.Row {
			s.input.missing(append(slices.Clip(star.Qualifier), syntax.Name{At: star.At, Text: "*"}))
		}
		for i, field := range row.Type.Fields {
			add(field.Name, scalar.Field(star.At, row, i))
		}
	}
}

func nameOf(item syntax.SelectItem, position int) string {
	if item.Alias.Text != "" {
		return item.Alias.Text
	}
	switch e := item.Value.(type) {
	case *syntax.Reference:
		return e.Path.Last().Text
	case *syntax.Field:
		if _, indexed := e.Of.(*syntax.Operation); !indexed {
			return e.Name
		}
	}
	return unnamed(position)
}

// sortKey has as its Value a column of pending.
func (s *selectBinder) sortKey(item syntax.OrderItem) logical.SortKey {
	value := s.withAliases().Bind(item.Value)
	if _, isLiteral := item.Value.(*syntax.Literal); isLiteral && value.Type.IsInteger() {
		n, _ := value.Int()
		if n < 1 || n > int64(len(s.names)) {
			syntax.Fail(value.At, "there is no column %d; give a number from 1 to %d, or a name", n, len(s.names))
		}
		value = s.pending[n-1]
	}
	position := slices.IndexFunc(s.pending, func(e *scalar.Expr) bool { return e.Key() == value.Key() })
	if position < 0 {
		if position, s.pending = len(s.pending), append(s.pending, value); s.Distinct {
			syntax.Fail(value.At, "after SELECT DISTINCT, rows can be ordered only by what is selected; select this too")
		}
	}
	return logical.SortKey{Value: scalar.NewColumn(item.Value.Start(), position, value.Type), Descending: item.Descending, NullsFirst: item.NullsFirst}
}

// change replaces parts of all the expressions that are still to be computed.
func (s *selectBinder) change(replacement func(*scalar.Expr) *scalar.Expr) {
	s.pending = scalar.Each(s.pending, func(e *scalar.Expr) *scalar.Expr { return e.Replace(replacement) })
	s.having, s.qualify = s.having.Replace(replacement), s.qualify.Replace(replacement)
}

func (s *selectBinder) hasAggregate() (found bool) {
	s.change(func(e *scalar.Expr) *scalar.Expr {
		found = found || e.Kind == scalar.Aggregate
		return nil
	})
	return found
}

func (s *selectBinder) finish(n *logical.Node, order []logical.SortKey) *logical.Node {
	names := slices.Clone(s.names)
	for len(names) < len(s.pending) {
		names = append(names, unnamed(len(names)))
	}
	if n = s.project(s.At, n, names, s.pending); s.Distinct {
		n = s.distinct(s.At, "DISTINCT", n)
	}
	if order == nil {
		return n
	}
	n = s.stateful(order[0].Value.At, "sort", logical.Sort{OrderBy: order}, n)
	return s.project(s.At, n, s.names, n.AllColumns()[:len(s.names)])
}
