// Package rewrite turns a logical plan into one that gives the same rows with less work and less state.
// It reports with syntax.Fail.
package rewrite

import (
	"github.com/tidemark/tidemark/jobs/sql/logical"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

// mostExpanded bounds a plan with every view written out wherever it is used. Rows take each of those paths.
const mostExpanded = 50_000

// Plan applies every rewrite to the plan that leads to some sinks.
func Plan(sinks []*logical.Node) []*logical.Node {
	checkExpansion(sinks)
	for _, step := range []func([]*logical.Node) []*logical.Node{addDigests, mergeProjections, limitRanks, pushFilters, joinVersions, share, dropUnusedWatermarks, prune} {
		sinks = step(sinks)
	}
	return sinks
}

func checkExpansion(sinks []*logical.Node) {
	sizes, total := map[*logical.Node]int{}, 0
	for _, n := range logical.Sorted(sinks...) {
		sizes[n] = 1
		for _, input := range n.Inputs {
			sizes[n] += sizes[input]
		}
		if _, isSink := n.Op.(logical.Sink); isSink {
			total += sizes[n]
		}
		if max(sizes[n], total) > mostExpanded {
			syntax.Fail(n.At, "with its views written out wherever they are used, the script has over %d parts; use each view fewer times, or split the script", mostExpanded)
		}
	}
}

// rebuilt is the change that leaves a node as it is.
func rebuilt(n *logical.Node, inputs []*logical.Node) *logical.Node { return n.With(n.Op, inputs...) }
