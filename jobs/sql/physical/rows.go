package physical

import (
	"slices"
	"strconv"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
)

func (p *planner) project(n *logical.Node, op logical.Project, s stream) stream {
	if s.columns = s.columnsFor(op.Values...); slices.ContainsFunc(op.Values, logical.IsVolatile) {
		return p.materialize(n, p.assigned(s), 0, false)
	}
	return s
}

// filter takes a condition on fields.
func (p *planner) filter(n *logical.Node, s stream, condition *scalar.Expr) stream {
	if s.source != nil && !condition.Volatile && s.source.Settings.Get("where") == nil {
		s.source.Settings.Add("where", p.expression(condition))
		s.source.Does += " where " + p.show(condition)
		return s
	}
	o, s := p.after(n, p.assignedFor(s, &condition), "filter")
	o.Settings.Add("where", p.expression(condition))
	o.Does = "passes on rows where " + p.show(condition)
	return s
}

// unnest adds the columns that logical.Unnest does.
func (p *planner) unnest(n *logical.Node, s stream, items *scalar.Expr, keepEmpty bool) stream {
	o, s := p.after(n, p.assignedFor(s, &items), "unnest")
	o.Settings.Add("items", p.expression(items))
	if _, own := n.Op.(logical.Unnest); own {
		s = s.only(n.Columns)
	}
	s.fields = s.needs()
	o.setList("keep", p.namesOf(s.fields))
	added := []sqltype.Field{{Name: "item", Type: items.Type.Item()}}
	if items.Type.Kind == sqltype.Map {
		added = []sqltype.Field{{Name: "key", Type: items.Type.Item()}, {Name: "value", Type: items.Type.Value()}}
	}
	kept, source := len(s.fields), p.nameFor(items)
	if items.Is("ARRAY") {
		source = "a list"
	}
	for _, field := range append(added, sqltype.Field{Name: "index", Type: sqltype.Of(sqltype.Int)}) {
		s.fields = append(s.fields, p.addField(field.Name+" of "+source, field.Type, s.fields))
		s.columns = append(slices.Clip(s.columns), p.columnOf(items.At, s.fields[len(s.fields)-1]))
	}
	names := p.namesOf(s.fields[kept:])
	o.setList("as", names[:len(added)])
	o.Settings.AddText("index", names[len(added)])
	if o.Does = "gives a row for each item of " + p.show(items); keepEmpty {
		o.Settings.AddText("keep_empty", "true")
		o.Does += ", or one with nulls"
	}
	return s
}

// values gives its rows as the items of one.
func (p *planner) values(n *logical.Node, op logical.Values) stream {
	o := p.add(n, "generator-source", "values")
	o.Settings.AddText("rows", "1")
	o.Does = "gives one row"
	s := stream{outputs: []string{o.ID}, fields: []int{
		p.newField("key", sqltype.String), p.newField("ts", logical.BoundType), p.newField("value", sqltype.Of(sqltype.BigInt)), p.newField("seq", sqltype.Of(sqltype.BigInt)),
	}}
	names := n.ColumnNames()
	if len(op.Rows) == 1 {
		return p.project(n, logical.Project{Names: names, Values: op.Rows[0]}, s)
	}
	rows := scalar.Each(op.Rows, func(row []*scalar.Expr) *scalar.Expr {
		if len(row) == 0 {
			return scalar.NewBool(n.At, true)
		}
		return scalar.Row(n.At, names, row)
	})
	s = p.unnest(n, s, scalar.New(scalar.Expr{Kind: scalar.Operator, Name: "ARRAY", Type: sqltype.ArrayOf(rows[0].Type), At: n.At, Args: rows}), false)
	item := s.columns[0].value
	s.columns = nil
	for i := range names {
		s.columns = append(s.columns, column{value: scalar.Field(n.At, item, i)})
	}
	return s
}

func (p *planner) union(n *logical.Node, inputs []stream) stream {
	var result stream
	inputs = scalar.Each(inputs, p.assigned)
	if slices.ContainsFunc(inputs, func(s stream) bool { return s.zone != inputs[0].zone }) {
		inputs = scalar.Each(inputs, func(s stream) stream { return p.inInstants(n, s) })
	}
	for i, c := range n.Columns {
		result.fields = append(result.fields, p.addField(c.Name, c.Type, result.fields))
		result.columns = append(result.columns, p.columnOf(n.At, result.fields[i]))
		result.columns[i].offset = widest(scalar.Each(inputs, func(s stream) *offset { return s.columns[i].offset }))
	}
	for _, s := range inputs {
		for _, r := range s.riders {
			if !slices.ContainsFunc(result.riders, func(other rider) bool { return other.of == r.of }) {
				result.fields = append(result.fields, p.addField(p.name(r.field), p.fields[r.field].Type.WithNotNull(false), result.fields))
				result.riders = append(result.riders, rider{r.of, result.fields[len(result.fields)-1]})
			}
		}
	}
	if result.zone = inputs[0].zone; result.fields == nil {
		result.fields = []int{p.newField("present", sqltype.Of(sqltype.Boolean))}
	}
	for _, s := range inputs {
		values := scalar.Each(s.columns, func(c column) *scalar.Expr { return c.value })
		for _, field := range result.fields[len(values):] {
			values = append(values, scalar.NewNull(n.At, p.fields[field].Type))
		}
		for _, r := range s.riders {
			values[len(s.columns)+slices.IndexFunc(result.riders, func(other rider) bool { return other.of == r.of })] = p.read(n.At, r.field)
		}
		// An operator may list an output only once.
		if slices.ContainsFunc(s.outputs, func(output string) bool { return slices.Contains(result.outputs, output) }) {
			s = p.mapEach(n, s, result.fields, values)
		} else {
			s = p.conform(n, s, result.fields, values)
		}
		result.outputs = append(result.outputs, s.outputs...)
	}
	return result
}

func (p *planner) limit(n *logical.Node, op logical.Limit, s stream) stream {
	o, s := p.after(n, p.settleAround(n, s), "limit")
	o.Settings.Add("n", document.NewScalar(n.At, strconv.FormatInt(op.Rows, 10))).AddText("skip", strconv.FormatInt(op.Skip, 10))
	o.Does = "passes on " + strconv.FormatInt(op.Rows, 10) + " rows, after the first " + strconv.FormatInt(op.Skip, 10)
	o.Keeps, o.FreedBy = "that many rows at most", "until its input ends"
	return s.untimed()
}
