package rewrite

import (
	"slices"

	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/scalar"
)

// dropUnusedWatermarks removes those that nothing acts on, so that filters can reach the source.
func dropUnusedWatermarks(sinks []*logical.Node) []*logical.Node {
	timed := map[*logical.Node]bool{}
	for _, n := range slices.Backward(logical.Sorted(sinks...)) {
		if timed[n] || usesEventTime(n) {
			for _, input := range n.Inputs {
				timed[input] = true
			}
		}
	}
	return logical.Transform(sinks, func(n *logical.Node, inputs []*logical.Node) *logical.Node {
		if _, isWatermark := n.Op.(logical.Watermark); isWatermark && !timed[n] {
			return inputs[0]
		}
		return rebuilt(n, inputs)
	})
}

func usesEventTime(n *logical.Node) bool {
	var time *scalar.Expr
	switch op := n.Op.(type) {
	case logical.LateRows:
		return true
	case logical.Windows:
		time = op.Time
	case logical.Over:
		time = op.OrderBy[0].Value
	case logical.Match:
		time = op.OrderBy[0].Value
	case logical.Sort:
		time = op.OrderBy[0].Value
	case logical.Join:
		if time = op.AsOf; op.Terms(n.Inputs).Bounds != nil {
			time = op.Terms(n.Inputs).Bounds.Times[0]
		}
	}
	return time != nil && logical.RoleOf(time, n.InputColumns()) == logical.EventTime || n.ReadsWatermark()
}
