package bind

import (
	"slices"
	"strings"

	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

func (q *queryBinder) join(at int, join logical.Join, left, right *logical.Node) *logical.Node {
	join.Forget, join.Session = q.settings.duration(stateTTLKey), q.session
	return q.stateful(at, "join", join, left, right)
}

func (q *queryBinder) joined(s *syntax.Join) relation {
	left, join := q.from(s.Left), logical.Join{Kind: logical.JoinKind(strings.ToLower(s.Kind))}
	if q.expansionOf(s.Right) != nil {
		return q.joinItems(left, s)
	}
	source := s.Right
	if versioned, ok := source.(*syntax.Versioned); ok {
		source, join.AsOf = versioned.Source, q.asOf(left, versioned, join.Kind)
	}
	// Only LATERAL may read the left side, but any other query that does so can mean nothing else.
	lateral := q.correlated(left)
	right := lateral.from(source)
	if lateral.outer.values != nil {
		return q.joinLateral(s, left, right, lateral.outer)
	}
	both := relation{&logical.Node{Columns: slices.Concat(left.node.Columns, right.node.Columns)}, slices.Concat(left.columns, right.columns)}
	checkAliases(s.Right.Start(), left, right)
	if s.Using != nil || s.Natural {
		return q.joinUsing(s, join, left, right, both)
	}
	if s.On != nil {
		join.Condition = q.over(both, "ON").Condition(s.On)
	}
	return relation{q.join(s.At, join, left.node, right.node), both.columns}
}

func checkAliases(at int, left, right relation) {
	if table := right.columns[0].table; table != nil && slices.ContainsFunc(left.columns, func(v visible) bool { return slices.Equal(v.table, table) }) {
		syntax.Fail(at, "the FROM has two tables called %s; give each an alias of its own, with AS", table[len(table)-1])
	}
}

func (q *queryBinder) asOf(left relation, s *syntax.Versioned, kind logical.JoinKind) *scalar.Expr {
	if kind != logical.Inner && kind != logical.Left {
		syntax.Fail(s.At, "FOR SYSTEM_TIME AS OF goes only with JOIN and LEFT JOIN; use one of those")
	}
	time := q.over(left, "FOR SYSTEM_TIME AS OF").Bind(s.AsOf)
	requireTime(time, left.node, "FOR SYSTEM_TIME AS OF")
	return time
}

// requireTime refuses a value that is not a time attribute.
func requireTime(e *scalar.Expr, of *logical.Node, what string) {
	if logical.ColumnOf("", e, of.Columns).IsTime() {
		return
	}
	remedy := "declare WATERMARK FOR it in its table, and pass it on unchanged, or use the window_time of a window"
	if i := slices.IndexFunc(of.Columns, logical.Column.IsTime); i >= 0 {
		remedy = "use " + of.Columns[i].Name
	}
	syntax.Fail(e.At, "%s needs a time attribute, and %s is not one; %s", what, e.Show(func(position int) string { return of.Columns[position].Name }), remedy)
}

func (q *queryBinder) joinItems(left relation, s *syntax.Join) relation {
	if s.Kind != "INNER" && s.Kind != "LEFT" || s.Using != nil || s.Natural {
		syntax.Fail(s.At, "UNNEST and table functions go only with CROSS JOIN, JOIN ... ON and LEFT JOIN ... ON TRUE; use one of those")
	}
	r := q.expand(left, s.Right, s.Kind == "LEFT")
	if s.On == nil {
		return r
	}
	condition := q.over(r, "ON").Condition(s.On)
	if s.Kind == "LEFT" && len(scalar.Conjuncts(condition)) > 0 {
		syntax.Unsupported(s.On.Start(), "a LEFT JOIN to items on any condition but TRUE", "nor is it in Flink, so write ON TRUE, and filter in the WHERE")
	}
	return relation{logical.Filtered(q.origin(s.At), r.node, condition), r.columns}
}

func (q *queryBinder) joinLateral(s *syntax.Join, left, right relation, outer *correlation) relation {
	if s.Kind != "INNER" || s.Using != nil || s.Natural {
		syntax.Unsupported(s.At, "an outer join to a LATERAL subquery", "move the subquery's conditions on the left side to the ON")
	}
	base, values, conditions := decorrelate(right.node, outer.values, len(left.columns))
	n := left.node
	if rows, ok := base.Op.(logical.Values); ok && rows.Fields == nil {
		n = logical.Filtered(q.origin(s.At), n, conditions...)
	} else {
		n = q.join(s.At, logical.Join{Kind: logical.Inner, Condition: scalar.Connect("AND", conditions...)}, n, base)
	}
	n = q.project(s.At, n, append(left.node.ColumnNames(), right.node.ColumnNames()...), append(left.node.AllColumns(), values...))
	r := relation{n, slices.Concat(left.columns, right.columns)}
	if s.On != nil {
		r.node = logical.Filtered(q.origin(s.At), n, q.over(r, "ON").Condition(s.On))
	}
	return r
}

// joinUsing puts first one column for each that both sides have.
func (q *queryBinder) joinUsing(s *syntax.Join, join logical.Join, left, right, both relation) relation {
	names := s.Using
	for _, name := range left.names(nil) {
		if s.Natural && slices.Contains(right.names(nil), name) {
			names = append(names, syntax.Name{At: s.At, Text: name})
		}
	}
	var pairs [][2]int
	for _, name := range names {
		var pair [2]int
		for side, r := range []relation{left, right} {
			column, _ := r.lookUp(syntax.Path{name})
			if column == nil {
				r.missing(syntax.Path{name})
			}
			pair[side] = column.Position + side*len(left.columns)
			both.columns[pair[side]].merged = true
		}
		join.Condition = scalar.Connect("AND", join.Condition, q.session.Operation(name.At, "=", both.column(name.At, pair[0]), both.column(name.At, pair[1])))
		pairs = append(pairs, pair)
	}
	n := q.join(s.At, join, left.node, right.node)
	merged := scalar.Each(pairs, func(pair [2]int) *scalar.Expr {
		switch join.Kind {
		case logical.Full:
			return q.session.Operation(s.At, "COALESCE", n.Column(pair[0]), n.Column(pair[1]))
		case logical.Right:
			return n.Column(pair[1])
		default:
			return n.Column(pair[0])
		}
	})
	return relation{
		q.project(s.At, n, append(syntax.Texts(names), n.ColumnNames()...), append(merged, n.AllColumns()...)),
		append(scalar.Each(names, func(name syntax.Name) visible { return visible{name: name.Text} }), both.columns...),
	}
}
