package rewrite

import (
	"slices"

	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// joinVersions gives each join FOR SYSTEM_TIME AS OF an event time the stream of versions that its right side is made from.
func joinVersions(sinks []*logical.Node) []*logical.Node {
	return logical.Transform(sinks, func(n *logical.Node, inputs []*logical.Node) *logical.Node {
		join, ok := n.Op.(logical.Join)
		if !ok || join.AsOf == nil || logical.RoleOf(join.AsOf, inputs[0].Columns) != logical.EventTime {
			return rebuilt(n, inputs)
		}
		left := inputs[0]
		base, values, conditions := logical.Peel(inputs[1])
		versions, time, key, baseValues := versionsOf(n.At, base)
		toRight := func(e *scalar.Expr) *scalar.Expr {
			return e.Move(func(position int) int { return position + len(left.Columns) })
		}
		overVersions := func(e *scalar.Expr) *scalar.Expr { return toRight(e.Substitute(baseValues)) }
		values = append(left.AllColumns(), scalar.Each(values, overVersions)...)
		join.Condition = scalar.Connect("AND", append(scalar.Each(conditions, overVersions), join.Condition.Substitute(values))...)
		join.VersionTime, join.VersionKey = toRight(time), scalar.Each(key, toRight)
		for i, value := range values {
			if _, plain := value.Column(); !plain && join.Kind == logical.Left {
				missing := join.Session.Operation(n.At, "IS NULL", join.VersionTime)
				values[i] = join.Session.Operation(n.At, "CASE", missing, scalar.NewNull(n.At, value.Type), value)
			}
		}
		return n.With(logical.Project{Names: n.ColumnNames(), Values: values}, n.With(join, left, versions))
	})
}

// versionsOf returns the stream whose latest row for each key a node holds, and the node's columns as expressions over that.
func versionsOf(at int, n *logical.Node) (versions *logical.Node, time *scalar.Expr, key, values []*scalar.Expr) {
	switch op := n.Op.(type) {
	case logical.Watermark:
		if op.PrimaryKey != nil {
			return n, op.Time, op.PrimaryKey, n.AllColumns()
		}
	case logical.Over:
		if versions = n.Inputs[0]; op.KeepsLatest(versions.Columns) && logical.RoleOf(op.OrderBy[0].Value, versions.Columns) == logical.EventTime {
			return versions, op.OrderBy[0].Value, op.PartitionBy, append(slices.Clip(versions.AllColumns()), scalar.NewInt(at, op.Calls[0].Type, 1))
		}
	}
	syntax.Fail(at, "this table has no versions to choose from; give it a PRIMARY KEY and a WATERMARK, "+
		"or join a view that keeps the rows in which ROW_NUMBER() OVER (PARTITION BY key ORDER BY time DESC) is 1")
	return nil, nil, nil, nil
}
