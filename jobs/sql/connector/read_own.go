package connector

import (
	"errors"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/panics"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/jobs/document"
	"github.com/tidemark/tidemark/jobs/settings"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
	"github.com/tidemark/tidemark/operator"
)

// readOwn reads one of tidemark's sources, and matches the columns that it gives with the table's by name.
func readOwn(s *scalar.Session, o *options, wanted []int) Reading {
	r, shape := Reading{Operator: o.ownOperator()}, o.ownShape()
	if schema := settingOf(shape, "schema"); schema != nil && schema.Kind == settings.Named && r.Operator.Get("preset") == nil {
		supplySchema(o.table, r.Operator, schema.Item)
	}
	outputs := planOwn(s, o, r.Operator).Outputs
	r.SetsAside = slices.ContainsFunc(outputs, func(out operator.Output) bool { return out.Name == operator.ErrorsOutput.Name })
	given := outputs[0].Schema
	for _, field := range given {
		r.Fields = append(r.Fields, sqltype.Field{Name: field.Name, Type: sqltype.OfColumn(field.Type, sqltype.Timestamp)})
	}
	values := scalar.Each(o.table.Columns, func(column Column) *scalar.Expr {
		name := column.Name
		if column.Metadata != "" && given.Index(name) < 0 {
			name = column.Metadata
		}
		position := given.Index(name)
		if position < 0 {
			syntax.Fail(column.At, "%s gives no column %s; %s", o.own.Type, name, suggest.Remedy(name, given.Names()))
		}
		// A source's timestamps are taken as they are, whichever kind the table calls them.
		if column.Type.Holds(sqltype.TimestampLTZ) {
			r.Fields[position].Type = sqltype.OfColumn(given[position].Type, sqltype.TimestampLTZ)
		}
		if hasSQLTypes(r.Operator) && given[position].Type == column.Type.Column() {
			r.Fields[position].Type = column.Type
		}
		t := r.Fields[position].Type
		if t.Column() != column.Type.Column() && !scalar.Assignable(t, column.Type) && !t.IsText() {
			syntax.Fail(column.At, "%s gives %s as %s, which cannot be read as %s; give the column that type", o.own.Type, column.Name, t.Name(), column.Type.Name())
		}
		return declared(s, scalar.NewColumn(column.At, position, t), column)
	})
	r.Values = scalar.Each(wanted, func(position int) *scalar.Expr { return values[position] })
	return r
}

// hasSQLTypes reports whether a source is set to read as Flink does.
func hasSQLTypes(source *document.Node) bool {
	flink := source.Get("flink")
	return flink != nil && !strings.EqualFold(flink.Nearest("enabled").Text, "false")
}

func settingOf(shape *settings.Shape, name string) *settings.Shape {
	if i := slices.IndexFunc(shape.Fields, func(f settings.Field) bool { return f.Name == name }); i >= 0 {
		return shape.Fields[i].Shape
	}
	return nil
}

// supplySchema lists the table's columns, and keeps what options such as 'schema.ts' = 'timestamp(unix_ms)' say of them.
func supplySchema(t *Table, source *document.Node, entry *settings.Shape) {
	given := source.Get("schema")
	if given == nil {
		given = document.NewMapping(t.At)
		source.Add("schema", given)
	}
	schema, names := document.NewMapping(given.Offset), scalar.Each(t.Columns, func(c Column) string { return c.Name })
	for _, column := range given.Entries {
		if !slices.Contains(names, column.Key.Text) {
			syntax.Fail(column.Key.Offset, "%s has no column %s; %s", t.Name, column.Key.Text, suggest.Remedy(column.Key.Text, names))
		}
	}
	for _, column := range t.Columns {
		value, typeName := given.Get(column.Name), column.Type.Column().String()
		if hasSQLTypes(source) {
			typeName = column.Type.String()
		} else if column.Type.Kind == sqltype.Time {
			typeName = "string"
		}
		switch {
		case value == nil && column.Metadata != "" && settingOf(entry, "from") != nil:
			value = document.NewMapping(column.At).AddText("type", typeName).AddText("from", "$"+column.Metadata)
		case value == nil:
			value = document.NewScalar(column.At, typeName)
		case value.Kind == document.Mapping && value.Get("type") == nil:
			value.AddText("type", typeName)
		}
		schema.Add(column.Name, value)
	}
	*given = *schema
}

// planOwn finds out what a source gives. Planning touches nothing outside the process.
func planOwn(s *scalar.Session, o *options, source *document.Node) (plan *operator.Plan) {
	filled := o.own.Settings()
	for _, problem := range settings.DecodeRest(source, filled, "type", "parallelism") {
		syntax.Check(problem.Offset, problem.Err)
	}
	err := panics.Blame("checking its settings", func() (err error) {
		plan, err = filled.Plan(s.Planner)
		return err
	})
	if blamed, ok := errors.AsType[*operator.SettingError](err); ok {
		syntax.Check(source.Nearest(blamed.Path...).Offset, err)
	}
	if syntax.Check(o.table.At, err); plan == nil || len(plan.Outputs) == 0 {
		syntax.Fail(o.table.At, "%s plans no output; this is a bug in the operator", o.own.Type)
	}
	return plan
}
