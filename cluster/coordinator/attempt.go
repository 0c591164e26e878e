package coordinator

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tidemark/tidemark/cluster/jobstate"
	"github.com/tidemark/tidemark/cluster/transport"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/checkpoint"
	"github.com/tidemark/tidemark/runtime/graph"
	"github.com/tidemark/tidemark/runtime/task"
)

// stopTicks is how long nodes get to confirm a stop. One that does not can
// publish nothing anyway; the wait only lets the others tidy up.
const stopTicks = 4

// attempt is one start of a job, on one set of nodes.
type attempt struct {
	job    *job
	number uint64
	graph  *graph.Graph
	// base is what it started from.
	base       checkpoint.Snapshot
	deployment *pb.Deployment
	peers      []*peer
	// reports has an entry, nil at first, for each of the graph's instances.
	reports []*pb.InstanceReport
	insight
	// overLimit is set once it has too much state, and is about to fail.
	overLimit bool

	started, draining bool
	// moving is set once it is to end, so that the job is placed afresh.
	moving        bool
	barrier       *pb.Barrier
	commit        uint64
	triggered     time.Time
	checkpointDue bool
	// afterLast is the state that the job takes once the last checkpoint is committed.
	afterLast jobstate.State

	// outcome is set once the attempt is being stopped.
	outcome   jobstate.State
	failure   error
	ticksLeft int
}

type peer struct {
	*node
	// seq is that of its latest report.
	seq         uint64
	silentTicks int
	stopped     bool
}

func newAttempt(j *job, placement []*node) *attempt {
	a := &attempt{
		job: j, number: j.record.GetAttempt(), graph: j.graph, base: j.latest, reports: make([]*pb.InstanceReport, len(placement)),
		deployment: &pb.Deployment{Definition: j.definition, Plan: j.plan, Restore: j.latest.Manifest, Partitions: j.partitions},
	}
	a.inspections = make([]*pb.Inspection, len(placement))
	d := a.deployment
	if j.store != nil {
		d.Location = j.store.Location("")
	}
	if j.latest.Store != nil {
		d.RestoreLocation = j.latest.Store.Location("")
	}
	for _, n := range placement {
		position := slices.IndexFunc(a.peers, func(p *peer) bool { return p.node == n })
		if position < 0 {
			position = len(a.peers)
			a.peers = append(a.peers, &peer{node: n})
			d.Peers = append(d.Peers, &pb.Peer{Name: n.ID, Address: n.Meta.GetDataAddress()})
		}
		d.Placement = append(d.Placement, uint32(position))
	}
	a.sendAssignments()
	return a
}

func (a *attempt) sendAssignments() {
	for _, p := range a.peers {
		assignment := &pb.Assignment{
			Job: a.job.id(), Attempt: a.number, Coordinator: a.job.coordinator.Transport.Address(), Epoch: a.job.epoch.id,
			Start: a.started, Barrier: a.barrier, Commit: a.commit, Drain: a.draining, Stop: a.outcome != "", Inspect: a.round,
		}
		if p.seq == 0 && !assignment.Stop {
			assignment.Deployment = a.deployment
		}
		p.worker.Send(assignment)
	}
}

func (a *attempt) handleReport(report *pb.Report) {
	position := slices.IndexFunc(a.peers, func(p *peer) bool { return p.ID == report.GetNode() })
	if position < 0 {
		return
	}
	p := a.peers[position]
	// A worker that dropped the attempt counts from 1 again, and its failure must still be heard.
	if report.GetFailure() != "" {
		failure := errors.New(report.GetFailure())
		if report.GetTransient() {
			failure = operator.Transient(failure)
		}
		a.fail(failure)
	}
	p.silentTicks, p.stopped = 0, p.stopped || report.GetStopped()
	// Inspections come once, so even an overtaken report's count.
	defer a.handleInspections(report)
	if report.GetSeq() <= p.seq {
		return
	}
	p.seq = report.GetSeq()
	for _, instance := range report.GetInstances() {
		if int(instance.GetInstance()) < len(a.reports) {
			a.reports[instance.GetInstance()] = instance
		}
	}
	a.watchMemory(p, report.GetExcess())
	a.checkpointDue = a.checkpointDue || a.hasFullSink()
	if p.stopped {
		a.fail(operator.Transient(fmt.Errorf("node %s has shut down", p.name())))
	}
}

func (a *attempt) tick() {
	a.sendAssignments()
	if a.outcome != "" {
		a.ticksLeft--
		return
	}
	a.watchForHints()
	c := a.job.coordinator
	for _, p := range a.peers {
		// The coordinator's own node is as alive as it is.
		if p.silentTicks++; p.silentTicks > transport.Ticks(c.FailureTimeout) && p.ID != c.ID {
			c.lose(p.node, "has not answered for "+eventtime.FormatDuration(c.FailureTimeout))
		}
	}
}

// fail stops the attempt. Once it is stopping, only a fault that a restart
// cannot mend replaces an earlier cause.
func (a *attempt) fail(failure error) {
	if a.outcome == "" || a.failure != nil && operator.IsTransient(a.failure) && !operator.IsTransient(failure) {
		a.failure = failure
		a.stop(jobstate.Restarting)
	}
}

func (a *attempt) stop(outcome jobstate.State) {
	if a.outcome != "" {
		return
	}
	a.outcome, a.ticksLeft = outcome, stopTicks
	if a.job.state = jobstate.Stopping; outcome == jobstate.Restarting && (a.failure == nil || operator.IsTransient(a.failure)) {
		a.job.state = jobstate.Restarting
	}
	a.sendAssignments()
}

func (a *attempt) every(condition func(*pb.InstanceReport) bool) bool {
	return !slices.ContainsFunc(a.reports, func(r *pb.InstanceReport) bool { return !condition(r) })
}

func isFinished(r *pb.InstanceReport) bool {
	return task.DecodeProgress(r.GetProgress()).State == eventtime.Finished
}

// sinksFinished reports whether nothing more can be written, which after a limit may be so while sources still read.
func (a *attempt) sinksFinished() bool {
	reports := a.reports
	for _, node := range a.graph.Nodes {
		if len(node.Plan.Outputs) == 0 && slices.ContainsFunc(reports[:node.Parallelism], func(r *pb.InstanceReport) bool { return !isFinished(r) }) {
			return false
		}
		reports = reports[node.Parallelism:]
	}
	return true
}

func (a *attempt) step() {
	j := a.job
	if a.outcome == "" && !a.draining && (j.goal == drain || a.sinksFinished()) {
		a.draining = true
		a.sendAssignments()
	}
	switch number := a.barrier.GetCheckpoint(); {
	case a.outcome != "":
		if a.ticksLeft <= 0 || !slices.ContainsFunc(a.peers, func(p *peer) bool { return !p.stopped }) {
			j.attemptEnded(a)
		}
	case a.overLimit:
	case !a.started:
		if !slices.ContainsFunc(a.peers, func(p *peer) bool { return p.seq == 0 }) {
			a.start()
		}
	case number > a.commit:
		if a.every(func(r *pb.InstanceReport) bool { return r.GetSaved() == number }) {
			a.completeCheckpoint()
		}
	case a.barrier.GetLast():
		if a.every(func(r *pb.InstanceReport) bool { return r.GetCommitted() == number }) {
			a.conclude()
		}
	default:
		a.checkpointIfWanted()
	}
}

func (a *attempt) start() {
	j := a.job
	a.started, j.state, j.message = true, jobstate.Running, ""
	j.coordinator.Log.Info("job running", "job", j.id(), "attempt", a.number, "nodes", len(a.peers))
	a.scheduleCheckpoint(a.firstCheckpointDelay())
	a.sendAssignments()
}

// conclude stops an attempt whose last checkpoint is committed.
func (a *attempt) conclude() {
	if a.afterLast != jobstate.Finished {
		a.stop(a.afterLast)
		return
	}
	a.job.changeRecord(nil, func(record *pb.JobRecord) { record.Finished = true }, func(err error) {
		if err != nil {
			a.fail(err)
			return
		}
		// Whatever went wrong meanwhile, all output is published.
		a.stop(jobstate.Finished)
		a.outcome = jobstate.Finished
	})
}

// placement gives the node of each instance.
func (a *attempt) placement() []*node {
	nodes := make([]*node, len(a.reports))
	for i, position := range a.deployment.GetPlacement() {
		nodes[i] = a.peers[position].node
	}
	return nodes
}

// leavingPeer returns a node that has asked to hand its work over, or nil.
func (a *attempt) leavingPeer() *peer {
	for _, p := range a.peers {
		if p.Meta.GetLeaving() {
			return p
		}
	}
	return nil
}
