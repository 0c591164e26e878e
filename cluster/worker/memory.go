package worker

import (
	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/runtime/graph"
)

// shareOfLimit is this node's part of the job's memory_limit, by how many of the instances that hold state it has.
func (a *attempt) shareOfLimit(g *graph.Graph) int64 {
	var here, all int64
	for instance, place := range a.places {
		if holdsState(g.Nodes[instance.Node]) {
			if all++; place.node == "" {
				here++
			}
		}
	}
	if all == 0 || g.MemoryLimit == 0 {
		return g.MemoryLimit
	}
	return max(g.MemoryLimit/all*max(here, 1), memory.LeastBudget)
}

// holdsState leaves out sources, sinks and watermarks, whose state is small or never spills.
func holdsState(node *graph.Node) bool {
	plan := node.Plan
	return plan.Source == nil && plan.Assigner == nil && len(plan.Outputs) > 0 && (node.Keyed() || len(plan.Shape) > 0)
}
