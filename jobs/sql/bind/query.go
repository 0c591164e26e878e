package bind

import (
	"maps"
	"slices"
	"strconv"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// Limits on the columns of one relation, and of all that a script has, which can double with each view.
const mostColumns, mostColumnsInAll = 4096, 1_000_000

// queryBinder is what one query can see.
type queryBinder struct {
	*binder
	owner *owner
	space space
	// named has the common table expressions.
	named map[string]*logical.Node
	// outer is nil but in a subquery.
	outer *correlation
}

func (b *binder) within(o *owner, in space) *queryBinder {
	return &queryBinder{binder: b, owner: o, space: in}
}

func (q *queryBinder) origin(at int) logical.Origin {
	return logical.Origin{At: at, Names: []string{q.owner.name}, View: q.owner.view}
}

func (q *queryBinder) node(at int, op logical.Op, inputs ...*logical.Node) *logical.Node {
	n := logical.New(q.origin(at), op, inputs...)
	if len(n.Columns) > mostColumns {
		syntax.Fail(at, "this has %d columns, and the limit is %d; select fewer", len(n.Columns), mostColumns)
	}
	if q.columns += len(n.Columns) + len(inputs); q.columns > mostColumnsInAll {
		syntax.Fail(at, "the script's queries have over %d columns in all; select fewer, or split the script", mostColumnsInAll)
	}
	return n
}

// stateful is node for one of a kind that may keep state, and so needs a name that lasts.
func (q *queryBinder) stateful(at int, kind string, op logical.Op, inputs ...*logical.Node) *logical.Node {
	if aggregate, ok := op.(logical.Aggregate); ok {
		q.refuseGaps(aggregate.Keys, inputs[0])
	}
	n := q.node(at, op, inputs...)
	n.Names = []string{q.owner.nameFor(kind, inputs[0])}
	return n
}

func (q *queryBinder) project(at int, input *logical.Node, names []string, values []*scalar.Expr) *logical.Node {
	return q.node(at, logical.Project{Names: distinctNames(names), Values: values}, input)
}

// distinctNames numbers a name that comes again from 0, as Flink does.
func distinctNames(names []string) []string {
	taken, tries := map[string]bool{}, map[string]int{}
	return scalar.Each(names, func(name string) string {
		chosen := name
		for ; taken[chosen]; tries[name]++ {
			chosen = name + strconv.Itoa(tries[name])
		}
		taken[chosen] = true
		return chosen
	})
}

func (q *queryBinder) query(query syntax.Query) *logical.Node {
	switch s := query.(type) {
	case *syntax.Select:
		return q.selection(s, nil)
	case *syntax.Values:
		return q.values(s)
	case *syntax.SetOperation:
		return q.setOperation(s)
	case *syntax.Ordered:
		return q.ordered(s)
	}
	with, inner := query.(*syntax.With), *q
	inner.named = map[string]*logical.Node{}
	maps.Copy(inner.named, q.named)
	for _, table := range with.Tables {
		own := inner
		own.owner = &owner{q.owner.name + "-" + table.Name.Text, q.owner.view, q.owner.counts}
		table.Query = unordered(table.Query)
		inner.named[table.Name.Text] = own.namedQuery(table)
	}
	return inner.query(with.Query)
}

// unordered drops the ORDER BY of a query within another, where it means nothing unless rows are counted.
func unordered(query syntax.Query) syntax.Query {
	switch s := query.(type) {
	case *syntax.With:
		return &syntax.With{Place: s.Place, Tables: s.Tables, Query: unordered(s.Query)}
	case *syntax.Ordered:
		if s.Limit < 0 && s.Offset == 0 {
			return unordered(s.Query)
		}
	}
	return query
}

func (q *queryBinder) namedQuery(named syntax.NamedQuery) *logical.Node {
	return q.renamed(q.query(named.Query), named.Columns)
}

func (q *queryBinder) renamed(n *logical.Node, names []syntax.Name) *logical.Node {
	if names == nil {
		return n
	}
	if len(names) != len(n.Columns) {
		syntax.Fail(names[0].At, "this names %d columns, and there are %d (%s); name them all", len(names), len(n.Columns), brief(n.ColumnNames()))
	}
	for i, name := range distinctNames(syntax.Texts(names)) {
		if name != names[i].Text {
			syntax.Fail(names[i].At, "the name %s is here twice; change one", names[i].Text)
		}
	}
	return q.project(names[0].At, n, syntax.Texts(names), n.AllColumns())
}

func (q *queryBinder) oneRow(at int) *logical.Node {
	return q.node(at, logical.Values{Rows: [][]*scalar.Expr{nil}})
}

func (q *queryBinder) values(s *syntax.Values) *logical.Node {
	b := q.over(relation{}, "VALUES")
	v := logical.Values{Rows: scalar.Each(s.Rows, func(row []syntax.Expr) []*scalar.Expr {
		if len(row) != len(s.Rows[0]) {
			syntax.Fail(row[0].Start(), "this row has %d values, and the first has %d; give each row the same number", len(row), len(s.Rows[0]))
		}
		return scalar.Each(row, b.Bind)
	})}
	for i := range v.Rows[0] {
		column, t := b.Unify(s.At, "the values of column "+strconv.Itoa(i+1), scalar.Each(v.Rows, func(row []*scalar.Expr) *scalar.Expr { return row[i] })...)
		v.Fields = append(v.Fields, sqltype.Field{Name: unnamed(i), Type: t})
		for row, value := range column {
			v.Rows[row][i] = value
		}
	}
	return q.node(s.At, v)
}

func unnamed(position int) string { return "EXPR$" + strconv.Itoa(position) }

func (q *queryBinder) setOperation(s *syntax.SetOperation) *logical.Node {
	inputs := scalar.Each(scalar.Each(s.Queries, unordered), q.query)
	types := make([]sqltype.Type, len(inputs[0].Columns))
	for i, input := range inputs {
		if len(input.Columns) != len(types) {
			syntax.Fail(s.Queries[i].Start(), "this query has %d columns, and the first of the %s has %d; select the same number", len(input.Columns), s.Name, len(types))
		}
		for j, column := range input.Columns {
			if i == 0 {
				types[j] = column.Type
			}
			types[j] = scalar.CommonType(placeOf(input, j), "the queries' values for "+inputs[0].Columns[j].Name, types[j], column.Type)
		}
	}
	for i, input := range inputs {
		values := input.AllColumns()
		for j, value := range values {
			values[j] = q.session.Convert(value, types[j])
		}
		inputs[i] = q.project(input.At, input, inputs[0].ColumnNames(), values)
	}
	result := inputs[0]
	switch {
	case s.Name == "UNION":
		result = q.node(s.At, logical.Union{}, inputs...)
	case s.All:
		syntax.Unsupported(s.At, s.Name+" ALL", "its result changes as rows arrive, so leave out ALL")
	default:
		for _, other := range inputs[1:] {
			result = q.keepIfIn(s, result, other)
		}
	}
	if s.All {
		return result
	}
	return q.distinct(s.At, s.Name, result)
}

func (q *queryBinder) keepIfIn(s *syntax.SetOperation, left, right *logical.Node) *logical.Node {
	join := logical.Join{Kind: map[string]logical.JoinKind{"INTERSECT": logical.Semi, "EXCEPT": logical.Anti}[s.Name]}
	var equal []*scalar.Expr
	for i, column := range right.Columns {
		partner := scalar.NewColumn(s.At, len(left.Columns)+i, column.Type)
		if left.Columns[i].Type.NotNull && column.Type.NotNull {
			equal = append(equal, q.session.Operation(s.At, "=", left.Column(i), partner))
		} else {
			equal = append(equal, q.session.Operation(s.At, "NOT", q.session.Operation(s.At, "IS DISTINCT FROM", left.Column(i), partner)))
		}
	}
	join.Condition = scalar.Connect("AND", equal...)
	return q.join(s.At, join, left, right)
}

func (q *queryBinder) distinct(at int, what string, input *logical.Node) *logical.Node {
	return q.stateful(at, "aggregate", logical.Aggregate{Keys: input.AllColumns(), What: what, Forget: q.settings.duration(stateTTLKey)}, input)
}

func (q *queryBinder) ordered(s *syntax.Ordered) *logical.Node {
	if inner, ok := s.Query.(*syntax.Ordered); ok && s.OrderBy == nil && inner.Limit < 0 && inner.Offset == 0 {
		return q.ordered(&syntax.Ordered{Place: s.Place, Query: inner.Query, OrderBy: inner.OrderBy, Limit: s.Limit, Offset: s.Offset})
	}
	selection, ok := s.Query.(*syntax.Select)
	if !ok {
		selection = &syntax.Select{Place: s.Place, Items: []syntax.SelectItem{{Value: &syntax.Star{Place: s.Place}}}, From: &syntax.Derived{Place: s.Place, Query: s.Query}}
	}
	n := q.selection(selection, slices.Clip(s.OrderBy))
	if s.Limit < 0 && s.Offset == 0 {
		return n
	}
	limit := logical.Limit{Skip: int64(s.Offset), Rows: int64(s.Limit)}
	if s.Limit < 0 {
		limit.Rows = logical.NoLimit
	}
	return q.stateful(s.At, "limit", limit, n)
}
