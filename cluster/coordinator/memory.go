package coordinator

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/proto/pb"
)

// watchMemory fails a job that a node has found too large, or that is so on all of them together.
func (a *attempt) watchMemory(p *peer, excess string) {
	if a.overLimit || a.outcome != "" {
		return
	}
	if excess != "" && len(a.peers) > 1 {
		excess = fmt.Sprintf("on node %s, %s", p.name(), excess)
	}
	if limit := a.graph.MemoryLimit; excess == "" && limit > 0 && stateBytes(a.reports) > limit {
		excess = memory.OverLimit(stateBytes(a.reports), limit)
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

func stateBytes(reports []*pb.InstanceReport) (total int64) {
	for _, report := range reports {
		total += report.GetStateBytes()
	}
	return total
}

func (a *attempt) outOfMemory(excess string) error {
	j, facts := a.job, a.job.facts()
	operators := facts.Status.GetOperators()
	largest := slices.MaxFunc(operators, func(a, b *pb.OperatorStatus) int { return cmp.Compare(a.GetStateBytes(), b.GetStateBytes()) })
	parts := []string{fmt.Sprintf("%s is out of memory: %s. Operator %q holds %s.", j.name(), excess, largest.GetId(), memory.Format(int64(largest.GetStateBytes())))}
	remedy := "Have it keep less, or give it more with memory_limit or more nodes"
	if f := facts.Holding(slices.Index(operators, largest)); f != nil && j.shown == a {
		if parts = append(parts, f.GetSummary()); f.GetStuck() {
			parts, remedy = append(parts, f.GetRemedy()), "Otherwise, give it more with memory_limit or more nodes"
		}
	}
	if j.latest.Manifest != nil {
		remedy += "; it can carry on from its last checkpoint"
	}
	return errors.New(strings.Join(append(parts, remedy), " "))
}
