package bind

import (
	"maps"
	"slices"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
	"github.com/tidemark/tidemark/operator"
)

func (q *queryBinder) from(source syntax.Source) relation {
	if q.expansionOf(source) != nil {
		return q.expand(relationOf(q.oneRow(source.Start()), nil), source, false)
	}
	switch s := source.(type) {
	case *syntax.TableName:
		return q.tableOrView(s)
	case *syntax.Derived:
		return relationOf(q.query(unordered(s.Query)), nil)
	case *syntax.TableCall:
		return q.windowFunction(s.Call)
	case *syntax.Aliased:
		return relationOf(q.renamed(q.from(s.Source).node, s.Columns), []string{s.Alias.Text})
	case *syntax.Join:
		return q.joined(s)
	case *syntax.Match:
		return relationOf(q.match(s), nil)
	}
	syntax.Fail(source.Start(), "FOR SYSTEM_TIME AS OF is for the right side of a JOIN; join this table to a stream, or remove it")
	return relation{}
}

func (q *queryBinder) tableOrView(s *syntax.TableName) relation {
	if named := q.named[s.Path[0].Text]; named != nil && len(s.Path) == 1 {
		return relationOf(named, syntax.Texts(s.Path))
	}
	if aside := q.setAside(s); aside != nil {
		return relationOf(aside, syntax.Texts(s.Path))
	}
	name, e := q.catalog.find(q.space, s.Path, slices.Sorted(maps.Keys(q.named))...)
	path := []string{name.space[0], name.space[1], name.name}
	if e.table != nil {
		return relationOf(q.readTable(e.table, s.Hints), path)
	}
	if i := slices.IndexFunc(s.Hints, func(h syntax.Hint) bool { return h.Name.Text == "OPTIONS" }); i >= 0 {
		syntax.Fail(s.Hints[i].Name.At, "%s is a view, and only tables have options; move the hint into the view", s.Path)
	}
	return relationOf(q.readView(s.At, e.view), path)
}

// expansionOf returns the UNNEST or the call of a user's table function that a source is, or nil.
func (q *queryBinder) expansionOf(source syntax.Source) *syntax.Unnest {
	switch s := source.(type) {
	case *syntax.Aliased:
		if _, nested := s.Source.(*syntax.Aliased); !nested {
			return q.expansionOf(s.Source)
		}
	case *syntax.Unnest:
		return s
	case *syntax.TableCall:
		if _, added := q.session.Added(operator.FunctionKind, q.declared(s.Call).Written); added || windowFunctions[s.Call.Name] == nil {
			return &syntax.Unnest{Place: s.Place, Items: s.Call}
		}
	}
	return nil
}

// expand joins each row to the items that it gives for a source that has an expansionOf.
func (q *queryBinder) expand(left relation, source syntax.Source, keepEmpty bool) relation {
	s := q.expansionOf(source)
	b := q.over(left, "UNNEST")
	items := b.Bind(s.Items)
	switch items.Type.Kind {
	case sqltype.Array, sqltype.Map:
	case sqltype.Multiset:
		items = b.Call(s.At, "MULTISET_ITEMS", items)
	default:
		syntax.Fail(s.Items.Start(), "this is of type %s, which has no items; give an ARRAY, a MAP or a MULTISET, as from SPLIT(s, ',')", items.Type.Name())
	}
	n := q.node(s.At, logical.Unnest{Items: items, KeepEmpty: keepEmpty}, left.node)
	width, index := len(left.columns), n.Column(len(n.Columns)-1)
	names, values := []string{unnamed(0)}, n.AllColumns()[width:len(n.Columns)-1]
	aliased, isAliased := source.(*syntax.Aliased)
	switch item := values[0]; {
	case items.Type.Kind == sqltype.Map:
		names = []string{"KEY", "VALUE"}
	case item.Type.Kind == sqltype.Row:
		names, values = nil, nil
		for i, field := range item.Type.Fields {
			names, values = append(names, field.Name), append(values, scalar.Field(s.At, item, i))
		}
	case isAliased:
		names[0] = aliased.Alias.Text
	}
	if s.Ordinal {
		names, values = append(names, "ORDINALITY"), append(values, b.Operation(s.At, "+", index, scalar.NewInt(s.At, index.Type, 1)))
	}
	var table []string
	if isAliased {
		if table = []string{aliased.Alias.Text}; aliased.Columns != nil && len(aliased.Columns) != len(names) {
			syntax.Fail(aliased.Columns[0].At, "this names %d columns, and there are %d (%s); name them all", len(aliased.Columns), len(names), brief(names))
		} else if aliased.Columns != nil {
			names = syntax.Texts(aliased.Columns)
		}
	}
	return relation{
		q.project(s.At, n, slices.Concat(left.node.ColumnNames(), names), slices.Concat(n.AllColumns()[:width], values)),
		slices.Concat(left.columns, scalar.Each(names, func(name string) visible { return visible{name: name, table: table} })),
	}
}
