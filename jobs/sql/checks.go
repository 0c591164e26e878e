package sql

import (
	"slices"

	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/physical"
	"github.com/tidemark/tidemark/jobs/sql/rewrite"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// operatorsOf checks the plan after its rewrite, which drops what no sink needs.
func operatorsOf(sinks []*logical.Node) []*physical.Operator {
	sinks = rewrite.Plan(sinks)
	nodes := logical.Sorted(sinks...)
	var expressions []*scalar.Expr
	for _, n := range nodes {
		refuseHalfWindow(n)
		expressions = append(expressions, n.Expressions()...)
	}
	if !slices.ContainsFunc(nodes, mayPassNoRow) {
		scalar.RefuseUnreadable(expressions...)
	}
	return physical.Plan(sinks)
}

// mayPassNoRow is true of a condition that reads no column, and so may guard the rest of its query.
func mayPassNoRow(n *logical.Node) bool {
	filter, ok := n.Op.(logical.Filter)
	return ok && scalar.MayAlwaysBe(false, scalar.Conjuncts(filter.Condition))
}

// refuseHalfWindow explains a grouping by only one of a window's bounds.
func refuseHalfWindow(n *logical.Node) {
	aggregate, ok := n.Op.(logical.Aggregate)
	if !ok || n.Changes() == nil {
		return
	}
	input := n.InputColumns()
	roles := scalar.Each(aggregate.Keys, func(key *scalar.Expr) logical.Role { return logical.RoleOf(key, input) })
	if start := slices.Contains(roles, logical.WindowStart); start != slices.Contains(roles, logical.WindowEnd) {
		missing := map[bool]string{true: "window_end", false: "window_start"}[start]
		syntax.Fail(n.At, "%s is missing from this GROUP BY, so its result would change as rows arrive, which is not supported yet; group by both window_start and window_end", missing)
	}
}
