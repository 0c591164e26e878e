package coordinator

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tidemark/tidemark/cluster/explain"
	"github.com/tidemark/tidemark/cluster/jobstate"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/advice"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/checkpoint"
	"github.com/tidemark/tidemark/runtime/graph"
	"github.com/tidemark/tidemark/runtime/task"
)

func (j *job) status() *pb.Job {
	var status *pb.Job
	if j.unloaded {
		status = j.inheritedStatus()
	} else {
		status = j.progress()
	}
	status.Id, status.Name, status.State, status.Message = j.id(), j.name(), string(j.state), j.message
	status.Attempt, status.Submitted, status.Restarts = uint32(j.record.GetAttempt()), timestamppb.New(j.submitted), slices.Clone(j.restarts)
	if j.edits != nil {
		status.Edits = j.edits
	}
	if j.state.Ended() {
		status.Ended = timestamppb.New(j.ended)
	}
	return status
}

// inheritedStatus mends the checkpoint, since each was logged with the status from just before it.
func (j *job) inheritedStatus() *pb.Job {
	status := proto.CloneOf(j.inherited.GetStatus())
	status.Hints = nil
	if len(status.GetWarningKeys()) == 0 {
		// Format 1 has none.
		status.WarningKeys = slices.Clone(status.GetWarnings())
	}
	for _, op := range status.GetOperators() {
		op.Counted = counted(op)
	}
	if number := j.record.GetCheckpoint(); number > 0 && j.store != nil {
		if status.GetCheckpoint().GetNumber() != uint32(number) {
			status.Checkpoint = &pb.CheckpointStatus{Number: uint32(number)}
		}
		status.Checkpoint.Location = j.store.Location(checkpoint.Folder(number))
	}
	return status
}

func (j *job) progress() *pb.Job {
	status := &pb.Job{Checkpoint: j.checkpointStatus()}
	warn := func(key, message string) {
		status.WarningKeys, status.Warnings = append(status.WarningKeys, key), append(status.Warnings, message)
	}
	if j.localTo != "" && j.coordinator.hasOtherCoordinators() {
		warn("local checkpoints", "the checkpoints are in one coordinator's --state folder, and would be lost with it; start every coordinator with the same --checkpoints")
	}
	if unshared := j.unshared(); unshared != "" && j.state != jobstate.Waiting && !j.state.Ended() {
		warn("unshared paths", unshared)
	}
	if j.state == jobstate.Running && j.attempt != nil {
		status.Hints = j.attempt.hints
	}
	a := j.shown
	if a == nil {
		a = &attempt{graph: j.graph, base: j.latest, reports: make([]*pb.InstanceReport, len(j.graph.Instances()))}
	}
	for position, node := range a.graph.Nodes {
		op := a.operatorStatus(position)
		status.Operators = append(status.Operators, op)
		status.Late, status.Skipped = status.Late+op.Late, status.Skipped+op.Skipped
		switch {
		case node.Plan.Source != nil:
			status.Read += op.RowsIn
		case len(node.Plan.Outputs) == 0 && a.graph.Output(node.Inputs[0]).Name != operator.TraceOutput.Name:
			status.Written += op.RowsIn
		}
		warnings := mergeWarnings(a.base.Operator(node.ID), a.reportsOf(position))
		for _, topic := range slices.Sorted(maps.Keys(warnings)) {
			key := node.ID + "/warning/" + topic
			if warnings[topic].GetOutage() {
				key = node.ID + "/outage/" + topic
			}
			warn(key, node.ID+": "+warnings[topic].GetMessage())
		}
		if nulled := totalCounts(a.base.Operator(node.ID), a.reportsOf(position), (*pb.InstanceReport).GetCounts)[operator.Nulled]; nulled > 0 {
			warn(node.ID+"/nulled", fmt.Sprintf("%s: %d of its rows had values that could not be read; they were kept with NULL for those, and are also in %s", node.ID, nulled, node.Subject().Say(advice.ErrorsOutput)))
		}
		if caveat := restartCaveat(node); caveat != "" && j.record.GetAttempt() > 1 {
			warn(node.ID+"/restarted", fmt.Sprintf("%s: the job has restarted, and %s", node.ID, caveat))
		}
	}
	return status
}

func restartCaveat(node *graph.Node) string {
	switch {
	case node.Plan.Source != nil && !node.Plan.Source.Replayable:
		return "this source cannot replay, so rows that it read after the last checkpoint are lost"
	case node.Plan.Source == nil && node.Plan.Console:
		return "rows printed after the last checkpoint, if there were any, are printed again"
	}
	return ""
}

func (j *job) checkpointStatus() *pb.CheckpointStatus {
	if j.latest.Manifest == nil {
		return nil
	}
	total, added := j.latest.Sizes()
	return &pb.CheckpointStatus{
		Number: uint32(j.latest.Manifest.GetCheckpoint()), Location: j.latest.Store.Location(""),
		Taken: timestamppb.New(time.UnixMicro(j.latest.Manifest.GetTakenUnixMicros())), Bytes: float64(total), NewBytes: float64(added),
	}
}

func (a *attempt) operatorStatus(position int) *pb.OperatorStatus {
	node, reports := a.graph.Nodes[position], a.reportsOf(position)
	counts := totalCounts(a.base.Operator(node.ID), reports, (*pb.InstanceReport).GetCounts)
	status := &pb.OperatorStatus{
		Id: node.ID, Type: node.Type,
		RowsIn: float64(counts[operator.RowsIn]), RowsOut: float64(counts[operator.RowsOut]),
		Late: float64(counts[operator.Late]), Skipped: float64(counts[operator.Skipped]), Filtered: float64(counts[operator.Filtered]),
		Unassigned: float64(counts[operator.Unassigned]), Duplicate: float64(counts[operator.Duplicate]), PassedOver: float64(counts[operator.PassedOver]),
	}
	status.Counted = counted(status)
	var all []eventtime.Progress
	for index, report := range reports {
		status.StateBytes += float64(report.GetStateBytes())
		status.DiskBytes += float64(report.GetDiskBytes())
		progress := task.DecodeProgress(report.GetProgress())
		own := totalCounts(nil, reports[index:index+1], (*pb.InstanceReport).GetCounts)
		instance := &pb.InstanceStatus{
			Index: uint32(index), State: instanceState(progress, report.GetBlocked()), Watermark: explain.Timestamp(progress.Watermark),
			RowsIn: float64(own[operator.RowsIn]), RowsOut: float64(own[operator.RowsOut]),
		}
		if a.deployment != nil {
			instance.Node = a.peers[a.deployment.GetPlacement()[a.firstInstance(position)+index]].name()
		}
		status.Instances, all = append(status.Instances, instance), append(all, progress)
	}
	status.Watermark = explain.Timestamp(eventtime.Combine(all).Watermark)
	return status
}

func instanceState(progress eventtime.Progress, blocked bool) string {
	switch {
	case blocked:
		return "blocked"
	case progress.State == eventtime.Idle || progress.State == eventtime.Finished:
		return progress.State.String()
	}
	return "running"
}

// counted is the rows that an operator did not set aside. Each of the others is in just one count.
func counted(op *pb.OperatorStatus) float64 {
	return op.GetRowsIn() - op.GetPassedOver() - op.GetFiltered() - op.GetSkipped() - op.GetLate() - op.GetUnassigned() - op.GetDuplicate()
}

// Alive is the state of a node that can be given work.
const Alive = "alive"

func (c *Coordinator) nodeStatuses() []*pb.Node {
	load := c.load()
	var statuses []*pb.Node
	for _, n := range c.nodes {
		status := &pb.Node{
			Name: n.name(), State: Alive, Coordinator: n.Meta.GetCoordinator(), Worker: n.Meta.GetWorker(),
			GossipAddress: n.GossipAddress, DataAddress: n.Meta.GetDataAddress(),
			Pid: n.Meta.GetPid(), Version: n.Meta.GetVersion(), Instances: uint32(load[n]), Extensions: n.pong.GetExtensions(),
		}
		switch {
		case n.Meta.GetLeaving():
			status.State = "leaving"
		case n.unreachable:
			status.State = "unreachable"
		case n.pong == nil:
			status.State = "joining"
		}
		statuses = append(statuses, status)
	}
	slices.SortFunc(statuses, func(a, b *pb.Node) int {
		return cmp.Or(cmp.Compare(len(a.Name), len(b.Name)), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Pid, b.Pid))
	})
	return statuses
}
