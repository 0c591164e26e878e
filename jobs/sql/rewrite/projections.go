package rewrite

import (
	"slices"

	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
)

// mergeProjections makes each run of projections and filters its filters and then one projection.
// It works from the sources up, so that no expression is rebuilt once for each view above it.
func mergeProjections(sinks []*logical.Node) []*logical.Node {
	return logical.Transform(sinks, func(n *logical.Node, inputs []*logical.Node) *logical.Node {
		if len(inputs) != 1 {
			return rebuilt(n, inputs)
		}
		below, ok := inputs[0].Op.(logical.Project)
		if !ok || slices.ContainsFunc(below.Values, logical.IsVolatile) {
			return rebuilt(n, inputs)
		}
		substituted := func(e *scalar.Expr) *scalar.Expr { return e.Substitute(below.Values) }
		switch n.Op.(type) {
		case logical.Project:
			return n.With(n.Op.Map(substituted), inputs[0].Inputs...)
		case logical.Filter:
			return inputs[0].With(below, n.With(n.Op.Map(substituted), inputs[0].Inputs...))
		}
		return rebuilt(n, inputs)
	})
}
