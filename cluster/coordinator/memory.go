package coordinator

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/proto/pb"
)

// watchMemory fails a job whose state that cannot spill is too large for a node, or for its own limit on all of them together.
func (a *attempt) watchMemory(p *peer, excess string) {
	if a.overLimit || a.outcome != "" {
		return
	}
	if excess != "" && len(a.peers) > 1 {
		excess = fmt.Sprintf("on node %s, %s", p.name(), excess)
	}
	if limit := a.graph.MemoryLimit; excess == "" && limit > 0 && pinnedBytes(a.reports) > limit {
		excess = memory.OverLimit(pinnedBytes(a.reports), limit)
	}
	if a.overLimit = excess != ""; a.overLimit {
		a.inspect(func() { a.fail(a.outOfMemory(excess)) })
	}
}

// hasFullSink reports whether an instance holds too many rows that only a new checkpoint can release.
func (a *attempt) hasFullSink() bool {
	for position, node := range a.graph.Nodes {
		if most := node.Plan.CheckpointAtBytes; most > 0 && slices.ContainsFunc(a.reportsOf(position), func(r *pb.InstanceReport) bool {
			return r.GetStateBytes() > most && r.GetCommitted() == a.barrier.GetCheckpoint()
		}) {
			return true
		}
	}
	return false
}

// pinnedBytes is the size of the state that cannot spill.
func pinnedBytes(reports []*pb.InstanceReport) (total int64) {
	for _, report := range reports {
		if !report.GetSpills() {
			total += report.GetStateBytes()
		}
	}
	return total
}

func (a *attempt) outOfMemory(excess string) error {
	j, largest := a.job, 0
	for position := range a.graph.Nodes {
		if pinnedBytes(a.reportsOf(position)) > pinnedBytes(a.reportsOf(largest)) {
			largest = position
		}
	}
	parts := []string{fmt.Sprintf("%s is out of memory: %s. Operator %q holds %s.", j.name(), excess, a.graph.Nodes[largest].ID, memory.Format(pinnedBytes(a.reportsOf(largest))))}
	more := "give it more with --memory or more nodes"
	if a.graph.MemoryLimit > 0 {
		more = "give it more with memory_limit, --memory or more nodes"
	}
	remedy := "Have it keep less, or " + more
	if j.shown == a {
		if f := j.facts().Holding(largest); f != nil {
			if parts = append(parts, f.GetSummary()); f.GetStuck() {
				parts, remedy = append(parts, f.GetRemedy()), "Otherwise, "+more
			}
		}
	}
	if j.latest.Manifest != nil {
		remedy += "; it can carry on from its last checkpoint"
	}
	return errors.New(strings.Join(append(parts, remedy), " "))
}
