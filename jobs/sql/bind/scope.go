package bind

import (
	"slices"
	"strings"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// relation is what a FROM gives: a node, and how each of its columns may be named. Its zero value has none.
type relation struct {
	node    *logical.Node
	columns []visible
}

// longestQualifier is catalog.database.table.
const longestQualifier = 3

type visible struct {
	name string
	// table is an alias, or a table's full name, of which the last parts may qualify the column.
	table []string
	// merged columns have given way to one of USING, and need their table's name.
	merged bool
}

func relationOf(n *logical.Node, table []string) relation {
	return relation{n, scalar.Each(n.Columns, func(c logical.Column) visible { return visible{name: c.Name, table: table} })}
}

func (v visible) isOf(qualifier []string) bool {
	if len(qualifier) == 0 {
		return !v.merged
	}
	return len(qualifier) <= len(v.table) && slices.Equal(v.table[len(v.table)-len(qualifier):], qualifier)
}

func (r relation) column(at, position int) *scalar.Expr { return r.node.ColumnAt(at, position) }

// of lists the positions of the columns that a qualifier, which may be empty, stands for.
func (r relation) of(qualifier []string) (positions []int) {
	for position, column := range r.columns {
		if column.isOf(qualifier) {
			positions = append(positions, position)
		}
	}
	return positions
}

// lookUp returns the column that a path starts with, and the names of fields that follow. It returns nil if there is none.
func (r relation) lookUp(path syntax.Path) (_ *scalar.Expr, fields syntax.Path) {
	for length := min(len(path)-1, longestQualifier); length >= 0; length-- {
		qualifier, name, found := syntax.Texts(path[:length]), path[length], -1
		for position, column := range r.columns {
			if column.name != name.Text || !column.isOf(qualifier) {
				continue
			}
			if found >= 0 {
				syntax.Fail(name.At, "more than one table has a column %s; write %s or %s", name.Text, r.columns[found].qualified(), column.qualified())
			}
			found = position
		}
		if found >= 0 {
			return r.column(path[0].At, found), path[length+1:]
		}
	}
	return nil, nil
}

// lookUpNested is lookUp for a path that leaves out the rows around a field, as Flink allows. The least nested one is meant.
func (r relation) lookUpNested(path syntax.Path) (_ *scalar.Expr, fields syntax.Path) {
	for length := min(len(path)-1, longestQualifier); length >= 0; length-- {
		name := path[length]
		rows := scalar.Each(r.of(syntax.Texts(path[:length])), func(position int) *scalar.Expr { return r.column(path[0].At, position) })
		for len(rows) > 0 {
			var found, inner []*scalar.Expr
			for _, row := range slices.DeleteFunc(rows, func(e *scalar.Expr) bool { return e.Type.Kind != sqltype.Row }) {
				for i, field := range row.Type.Fields {
					if field.Name == name.Text {
						found = append(found, scalar.Field(name.At, row, i))
					} else if field.Type.Kind == sqltype.Row {
						inner = append(inner, scalar.Field(name.At, row, i))
					}
				}
			}
			if len(found) > 1 {
				syntax.Fail(name.At, "more than one ROW has a field %s; put its column's name before it, with a dot", name.Text)
			}
			if rows = inner; found != nil {
				return found[0], path[length+1:]
			}
		}
	}
	return nil, nil
}

func (v visible) qualified() string {
	if len(v.table) == 0 {
		return "t." + v.name + ", with the alias t for its table"
	}
	return v.table[len(v.table)-1] + "." + v.name
}

func (r relation) names(qualifier []string) []string {
	return scalar.Each(r.of(qualifier), func(position int) string { return r.columns[position].name })
}

// missing says why a path names nothing.
func (r relation) missing(path syntax.Path) {
	name, known := path[0], r.names(nil)
	if len(path) > 1 {
		if own := r.names([]string{name.Text}); own != nil {
			syntax.Fail(path[1].At, "%s has no column %s; %s", name.Text, path[1].Text, nameRemedy(path[1].Text, own))
		}
		var tables []string
		for _, column := range r.columns {
			if len(column.table) > 0 {
				tables = append(tables, column.table[len(column.table)-1])
			}
		}
		if _, near := suggest.Closest(name.Text, known); !near || name.Text == strings.ToLower(name.Text) && len(name.Text) < 3 {
			syntax.Fail(name.At, "no table in the FROM is called %s; %s", name.Text, suggest.Remedy(name.Text, slices.Compact(tables)))
		}
	}
	if len(known) == 0 {
		syntax.Fail(name.At, "there is no column %s, nor any other here; write text in single quotes, or add a FROM", name.Text)
	}
	if (name.Text == "window_start" || name.Text == "window_end" || name.Text == "window_time") && !slices.Contains(known, "window_start") {
		syntax.Fail(name.At, "there is no column %s; a window function adds it, as in FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' MINUTE)", name.Text)
	}
	syntax.Fail(name.At, "there is no column %s; %s", name.Text, nameRemedy(name.Text, known))
}

func nameRemedy(name string, known []string) string {
	if slices.ContainsFunc(known, func(other string) bool { return strings.EqualFold(other, name) }) {
		return "names go by their case, so " + suggest.Remedy(name, known)
	}
	return suggest.Remedy(name, known)
}

// find returns nil if neither the relation nor a query around it has the column.
func (q *queryBinder) find(r relation, path syntax.Path) *scalar.Expr {
	value, fields := r.lookUp(path)
	if value == nil && (len(path) == 1 || !q.outer.hasTable(path[0].Text)) {
		value, fields = r.lookUpNested(path)
	}
	if value == nil {
		return q.outer.find(path)
	}
	for _, field := range fields {
		value = q.session.FieldNamed(field.At, value, field.Text)
	}
	return value
}

// over binds expressions on the rows of a relation, in a clause that takes no aggregates.
func (q *queryBinder) over(r relation, clause string) *scalar.Binder {
	return q.session.In(func(b *scalar.Binder, e syntax.Expr) *scalar.Expr { return q.resolve(b, r, clause, e) })
}

func (q *queryBinder) resolve(b *scalar.Binder, r relation, clause string, e syntax.Expr) *scalar.Expr {
	switch e := e.(type) {
	case *syntax.Reference:
		if value := q.find(r, e.Path); value != nil {
			return value
		}
		if value := b.Niladic(e); value != nil {
			return value
		}
		if !e.Quoted && len(e.Path) == 1 && slices.Contains([]string{"CURRENT_DATABASE", "CURRENT_CATALOG"}, strings.ToUpper(e.Path[0].Text)) {
			return q.resolve(b, r, clause, &syntax.Call{Place: e.Place, Name: strings.ToUpper(e.Path[0].Text)})
		}
		r.missing(e.Path)
	case *syntax.Subquery:
		refuseSubquery(e.At)
	case *syntax.Call:
		return q.resolveCall(b, r, clause, e)
	}
	return nil
}

// declared returns a call of what a CREATE FUNCTION has given another name.
func (q *queryBinder) declared(c *syntax.Call) *syntax.Call {
	if added, found := q.catalog.functions[c.Name]; found && added != c.Written {
		renamed := *c
		renamed.Name, renamed.Written = strings.ToUpper(added), added
		return &renamed
	}
	return c
}

func (q *queryBinder) resolveCall(b *scalar.Binder, r relation, clause string, c *syntax.Call) *scalar.Expr {
	switch renamed := q.declared(c); {
	case renamed != c:
		return b.Bind(renamed)
	case c.Over != nil:
		syntax.Fail(c.At, "OVER cannot be in %s; select it in a subquery, or filter by it with QUALIFY", clause)
	case isWindowOnly(c.Name):
		syntax.Fail(c.At, "%s needs a window; add OVER (PARTITION BY key ORDER BY time)", c.Name)
	case b.IsAggregate(c), isGrouping(c.Name):
		syntax.Fail(c.At, "the aggregate %s cannot be in %s; use it after SELECT or in HAVING, and not within another", c.Written, clause)
	case windowFunctions[c.Name] != nil, windowParts[c.Name].kind != "":
		syntax.Fail(c.At, "%s cannot be in %s; put a window function after FROM, or group by the older %s(time, ...)", c.Name, clause, strings.Split(c.Name, "_")[0])
	case c.Name == "CURRENT_DATABASE" && c.Args == nil:
		return scalar.NewText(c.At, sqltype.String, q.catalog.current[1])
	case c.Name == "CURRENT_CATALOG" && c.Args == nil:
		return scalar.NewText(c.At, sqltype.String, q.catalog.current[0])
	case c.Name == logical.CurrentWatermark:
		args := scalar.Each(c.Args, b.Bind)
		if len(args) != 1 || r.node == nil || logical.RoleOf(args[0], r.node.Columns) != logical.EventTime {
			syntax.Fail(c.At, "CURRENT_WATERMARK takes the column that has the WATERMARK; name that")
		}
		return scalar.New(scalar.Expr{Kind: scalar.Pending, Name: c.Name, Type: args[0].Type.WithNotNull(false), At: c.At, Args: args, Volatile: true})
	}
	return nil
}
