package coordinator

import (
	"context"
	"fmt"
	"time"

	"github.com/tidemark/tidemark/cluster/jobstate"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

// firstCheckpointDelay is zero if a source waits for its start to be recorded.
func (a *attempt) firstCheckpointDelay() time.Duration {
	for _, node := range a.graph.Nodes {
		if source := node.Plan.Source; source != nil && source.Anchored && a.job.store != nil && a.base.Operator(node.ID) == nil {
			return 0
		}
	}
	return a.graph.Checkpoint.Interval
}

func (a *attempt) scheduleCheckpoint(delay time.Duration) {
	number := a.barrier.GetCheckpoint()
	a.job.coordinator.after(delay, func() {
		a.checkpointDue = a.checkpointDue || number == a.barrier.GetCheckpoint()
		a.job.step()
	})
}

// checkpointIfWanted is called when no checkpoint is under way. Every orderly
// end of an attempt, whatever its reason, is a last checkpoint.
func (a *attempt) checkpointIfWanted() {
	j, leaving := a.job, a.leavingPeer()
	switch {
	case a.every(isFinished):
		a.afterLast = jobstate.Finished
	case j.goal == suspend:
		a.afterLast = jobstate.Suspended
	case leaving != nil && j.cannotRestart() != "":
		a.fail(operator.Transient(fmt.Errorf("node %s is shutting down", leaving.name())))
		return
	case leaving != nil || j.graph != a.graph || a.moving || j.coordinator.paused:
		a.afterLast = jobstate.Restarting
	case !a.checkpointDue && !j.wantsSavepoint():
		return
	}
	j.checkpoints++
	a.barrier = &pb.Barrier{Checkpoint: j.checkpoints, Last: a.afterLast != ""}
	a.checkpointDue, a.triggered = false, time.Now()
	if a.afterLast.Ended() {
		// This leaves something to observe.
		a.inspect(func() {})
	}
	a.sendAssignments()
}

// completeCheckpoint writes the manifest, then the record, and only then lets
// sinks publish. A crash between any two of these loses and repeats nothing.
func (a *attempt) completeCheckpoint() {
	j, number := a.job, a.barrier.GetCheckpoint()
	snapshot := checkpoint.Snapshot{Manifest: a.manifest()}
	if j.store != nil {
		snapshot.Store = j.store.Sub(checkpoint.Folder(number))
	}
	previous := j.latest
	j.changeRecord(func(ctx context.Context) error { return snapshot.Complete(ctx, previous, a.number) }, func(record *pb.JobRecord) {
		record.Checkpoint, record.From, record.Discard = number, "", nil
	}, func(err error) {
		if err != nil {
			a.fail(err)
			return
		}
		a.commit, j.failures = number, 0
		a.sendAssignments()
		// Slow checkpoints still leave the job some time between them.
		interval := a.graph.Checkpoint.Interval
		a.scheduleCheckpoint(max(interval-time.Since(a.triggered), interval/2))
		if j.store != nil {
			j.latest = snapshot
			j.prune()
		}
		a.logCheckpoint()
	})
}

func (a *attempt) manifest() *pb.Manifest {
	manifest := &pb.Manifest{
		Job: a.job.id(), Name: a.graph.Name, Checkpoint: a.barrier.GetCheckpoint(), Previous: a.job.record.GetCheckpoint(),
		TakenUnixMicros: a.triggered.UnixMicro(), Ancestors: a.base.History(), Plan: a.job.plan,
	}
	delete(manifest.Ancestors, a.job.id())
	for position, node := range a.graph.Nodes {
		reports, base := a.reportsOf(position), a.base.Operator(node.ID)
		saved := &pb.OperatorState{
			Id: node.ID, Type: node.Type, Shape: checkpoint.ShapeOf(node),
			Counts: totalCounts(base, reports, (*pb.InstanceReport).GetSavedCounts), Warnings: mergeWarnings(base, reports).Lasting(),
		}
		if node.Origin != nil {
			saved.Names, saved.Does = checkpoint.NamesOf(node), fmt.Appendf(nil, "%.300s", node.Origin.Does)
		}
		for _, report := range reports {
			saved.Instances = append(saved.Instances, report.GetSavedState())
		}
		manifest.Operators = append(manifest.Operators, saved)
	}
	return manifest
}

func (a *attempt) firstInstance(position int) int {
	first := 0
	for _, node := range a.graph.Nodes[:position] {
		first += node.Parallelism
	}
	return first
}

func (a *attempt) reportsOf(position int) []*pb.InstanceReport {
	return a.reports[a.firstInstance(position):][:a.graph.Nodes[position].Parallelism]
}

func totalCounts(base *pb.OperatorState, reports []*pb.InstanceReport, countsOf func(*pb.InstanceReport) []int64) []int64 {
	total := make([]int64, operator.Counters)
	copy(total, base.GetCounts())
	for _, report := range reports {
		for counter, count := range countsOf(report) {
			if counter < len(total) {
				total[counter] += count
			}
		}
	}
	return total
}

func mergeWarnings(base *pb.OperatorState, reports []*pb.InstanceReport) checkpoint.Warnings {
	raised := make([]checkpoint.Warnings, len(reports))
	for i, report := range reports {
		raised[i] = report.GetWarnings()
	}
	return checkpoint.Warnings(base.GetWarnings()).Merge(raised)
}
