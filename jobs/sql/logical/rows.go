package logical

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
)

// Project computes a column for each value.
type Project struct {
	Names  []string
	Values []*scalar.Expr
}

func (p Project) Map(change func(*scalar.Expr) *scalar.Expr) Op {
	return Project{p.Names, scalar.Each(p.Values, change)}
}

func (p Project) Describe(show func(*scalar.Expr) string) string {
	items := scalar.Each(p.Values, show)
	for i, name := range p.Names {
		if items[i] != name {
			items[i] += " AS " + name
		}
	}
	return "Project " + strings.Join(items, ", ")
}

func (p Project) columns(inputs []*Node) (columns []Column) {
	for i, value := range p.Values {
		columns = append(columns, ColumnOf(p.Names[i], value, inputs[0].Columns))
	}
	return columns
}

// IsVolatile reports whether a value must be computed once and no more. A processing time is read wherever it is used.
func IsVolatile(e *scalar.Expr) bool { return e.Volatile && e.Bare().Name != "PROCTIME" }

// Filter keeps the rows for which a condition is true.
type Filter struct{ Condition *scalar.Expr }

func (f Filter) Map(change func(*scalar.Expr) *scalar.Expr) Op { return Filter{change(f.Condition)} }
func (f Filter) Describe(show func(*scalar.Expr) string) string {
	return "Filter " + show(f.Condition)
}
func (Filter) columns(inputs []*Node) []Column { return inputs[0].Columns }

// Filtered returns the input itself if there is no condition.
func Filtered(origin Origin, input *Node, conditions ...*scalar.Expr) *Node {
	if condition := scalar.Connect("AND", conditions...); len(scalar.Conjuncts(condition)) > 0 {
		return New(origin, Filter{condition}, input)
	}
	return input
}

// Peel takes off the projections and filters above some other node. It returns that, and the
// node's columns and the conditions on its rows as expressions over that.
func Peel(n *Node) (base *Node, values, conditions []*scalar.Expr) {
	switch op := n.Op.(type) {
	case Project:
		if !slices.ContainsFunc(op.Values, IsVolatile) {
			base, values, conditions = Peel(n.Inputs[0])
			return base, scalar.Each(op.Values, func(e *scalar.Expr) *scalar.Expr { return e.Substitute(values) }), conditions
		}
	case Filter:
		base, values, conditions = Peel(n.Inputs[0])
		return base, values, append(conditions, scalar.Conjuncts(op.Condition.Substitute(values))...)
	}
	return n, n.AllColumns(), nil
}

// Unnest adds to its input an array's item or a map's key and value, and then the item's index from 0.
type Unnest struct {
	Items *scalar.Expr
	// KeepEmpty gives a row with nulls where there is no item.
	KeepEmpty bool
}

func (u Unnest) Map(change func(*scalar.Expr) *scalar.Expr) Op {
	return Unnest{change(u.Items), u.KeepEmpty}
}

func (u Unnest) Describe(show func(*scalar.Expr) string) string {
	if u.KeepEmpty {
		return "Unnest or keep " + show(u.Items)
	}
	return "Unnest " + show(u.Items)
}

func (u Unnest) columns(inputs []*Node) []Column {
	added := []sqltype.Field{{Name: "item", Type: u.Items.Type.Item()}}
	if u.Items.Type.Kind == sqltype.Map {
		added = []sqltype.Field{{Name: "key", Type: u.Items.Type.Item()}, {Name: "value", Type: u.Items.Type.Value()}}
	}
	columns := columnsOf(inputs)
	for _, field := range append(added, sqltype.Field{Name: "index", Type: sqltype.Of(sqltype.Int).WithNotNull(true)}) {
		field.Type.NotNull = field.Type.NotNull && !u.KeepEmpty
		columns = append(columns, Column{Field: field})
	}
	return columns
}

// Union has all the rows of its inputs, whose columns have the same types.
type Union struct{}

func (u Union) Map(func(*scalar.Expr) *scalar.Expr) Op  { return u }
func (Union) Describe(func(*scalar.Expr) string) string { return "Union" }

func (Union) columns(inputs []*Node) []Column {
	columns := slices.Clone(inputs[0].Columns)
	for _, input := range inputs[1:] {
		for i, other := range input.Columns {
			c := &columns[i]
			c.IsJSON = c.IsJSON && other.IsJSON
			if c.Type.NotNull = c.Type.NotNull && other.Type.NotNull; c.Role != other.Role || isBound(*c) && *c.Shape != *other.Shape {
				c.Role = Plain
			}
			if c.Role == Plain || c.Shape == nil || other.Shape == nil || *c.Shape != *other.Shape {
				c.Shape = nil
			}
		}
	}
	return columns
}

// SortKey is one term of an order.
type SortKey struct {
	Value                  *scalar.Expr
	Descending, NullsFirst bool
}

func mapOrder(order []SortKey, change func(*scalar.Expr) *scalar.Expr) []SortKey {
	return scalar.Each(order, func(key SortKey) SortKey { return SortKey{change(key.Value), key.Descending, key.NullsFirst} })
}

// ShowOrder writes an order as a script would.
func ShowOrder(show func(*scalar.Expr) string, order []SortKey) string {
	return strings.Join(scalar.Each(order, func(key SortKey) string {
		return show(key.Value) + map[[2]bool]string{
			{false, false}: " NULLS LAST", {true, false}: " DESC", {true, true}: " DESC NULLS FIRST",
		}[[2]bool{key.Descending, key.NullsFirst}]
	}), ", ")
}

// InTimeOrder reports whether an order starts with a rising time attribute.
func InTimeOrder(order []SortKey, input []Column) bool {
	return len(order) > 0 && !order[0].Descending && ColumnOf("", order[0].Value, input).IsTime()
}

// Sort is ORDER BY.
type Sort struct{ OrderBy []SortKey }

func (s Sort) Map(change func(*scalar.Expr) *scalar.Expr) Op {
	return Sort{mapOrder(s.OrderBy, change)}
}
func (s Sort) Describe(show func(*scalar.Expr) string) string {
	return "Sort " + ShowOrder(show, s.OrderBy)
}
func (Sort) columns(inputs []*Node) []Column { return withoutRoles(inputs[0].Columns, isBound) }

// Limit passes over some rows and keeps the next few.
type Limit struct{ Skip, Rows int64 }

func (l Limit) Map(func(*scalar.Expr) *scalar.Expr) Op { return l }
func (l Limit) Describe(func(*scalar.Expr) string) string {
	return fmt.Sprintf("Limit %d after %d", l.Rows, l.Skip)
}
func (Limit) columns(inputs []*Node) []Column { return withoutRoles(inputs[0].Columns, isNotClock) }

// NoLimit stands for any number of rows.
const NoLimit = 1 << 62
