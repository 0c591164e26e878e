package worker

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/tidemark/tidemark/cluster/membership"
	"github.com/tidemark/tidemark/cluster/transport"
	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/jobs"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/checkpoint"
	"github.com/tidemark/tidemark/runtime/graph"
	"github.com/tidemark/tidemark/runtime/task"
)

const (
	batchRows   = 4096
	creditBytes = 1 << 20
)

// attempt is this node's part of one attempt at a job.
type attempt struct {
	worker       *Worker
	cluster, job string
	number       uint64
	coordinator  transport.Ref
	// conceal masks the passwords that an operator's message may quote.
	conceal func(string) string

	// places has an entry for every instance of the job. It never changes once tasks run.
	places   map[graph.Instance]place
	hosts    []*host
	unclosed int
	spread   bool
	// memory is nil until it is deployed.
	memory *memory.Account
	// round is the latest inspection that the tasks have been asked for.
	round uint64
	// Tasks get one in every stride of the worker's ticks.
	stride, ticks int

	assignment        task.Control
	started, stopping bool
	failure           error
	silentTicks       int
	reports           uint64
	reportQueued      atomic.Bool
}

type place struct {
	actor transport.Ref
	// node is empty for this one.
	node string
}

func newAttempt(w *Worker, assignment *pb.Assignment) *attempt {
	a := &attempt{
		worker: w, cluster: assignment.GetEpoch().GetCluster(), job: assignment.GetJob(), number: assignment.GetAttempt(),
		coordinator: w.Transport.Ref(assignment.GetCoordinator(), transport.CoordinatorName),
		conceal:     func(text string) string { return text },
	}
	switch {
	case assignment.GetStop():
	case assignment.GetDeployment() == nil:
		a.failure = operator.Transient(fmt.Errorf("node %s lost touch with the coordinator and dropped the job", membership.NameOf(w.ID)))
	default:
		if err := a.deploy(assignment.GetDeployment()); err != nil {
			a.failure = fmt.Errorf("node %s cannot run the job: %w", membership.NameOf(w.ID), err)
		}
	}
	return a
}

// actorName holds the attempt, so that no task ever gets an earlier one's messages.
func (a *attempt) actorName(instance graph.Instance) string {
	return fmt.Sprintf("%s/%d/%d/%d", a.job, a.number, instance.Node, instance.Index)
}

func (a *attempt) deploy(d *pb.Deployment) error {
	g, err := jobs.Compile(jobs.Decode(d.GetDefinition()).WithPlan(d.GetPlan()), a.worker.Registry)
	if err != nil {
		return err
	}
	a.conceal = g.Nodes[0].Conceal
	instances := g.Instances()
	if len(d.GetPlacement()) != len(instances) || int(slices.Max(d.GetPlacement())) >= len(d.GetPeers()) {
		return errors.New("its placement does not fit its graph; run the same release on every node")
	}
	store, err := a.open(d.GetLocation())
	if err != nil {
		return err
	}
	snapshot := checkpoint.Snapshot{Manifest: d.GetRestore()}
	if snapshot.Store, err = a.open(d.GetRestoreLocation()); err != nil {
		return err
	}
	a.stride = strideFor(g, a.worker.timeoutTicks)
	a.places, a.spread = make(map[graph.Instance]place, len(instances)), len(d.GetPeers()) > 1
	for position, instance := range instances {
		peer := d.GetPeers()[d.GetPlacement()[position]]
		p := place{actor: a.worker.Transport.Ref(peer.GetAddress(), a.actorName(instance))}
		if peer.GetName() != a.worker.ID {
			p.node = membership.NameOf(peer.GetName())
		}
		a.places[instance] = p
	}
	a.memory = a.worker.Memory.Open(g.MemoryLimit, a.reportSoon)
	a.memory.SpillAt(a.shareOfLimit(g))
	for position, instance := range instances {
		if a.places[instance].node != "" {
			continue
		}
		spec := a.spec(g, instance, d)
		spec.Store, spec.Restore = store, snapshot.Restore(g.Nodes[instance.Node], instance.Index)
		if err := a.spawn(position, spec); err != nil {
			return err
		}
	}
	return nil
}

// strideFor slows the ticks of a wide job. Each costs a message for every pair of
// instances, which at parallelism 64 would leave the nodes no time for rows.
func strideFor(g *graph.Graph, timeoutTicks int) int {
	const pairsPerTick, leastTicks = 256, 4
	widest := slices.MaxFunc(g.Nodes, func(a, b *graph.Node) int { return a.Parallelism - b.Parallelism }).Parallelism
	return max(min(widest*widest/pairsPerTick, timeoutTicks/leastTicks), 1)
}

func (a *attempt) open(location string) (checkpoint.Store, error) {
	if location == "" {
		return nil, nil
	}
	return a.worker.OpenStore(location)
}

func (a *attempt) spec(g *graph.Graph, instance graph.Instance, d *pb.Deployment) task.Spec {
	node := g.Nodes[instance.Node]
	spec := task.Spec{
		Graph: g, Self: instance, Memory: a.memory, Disk: a.worker.Disk, CreditBytes: creditBytes, TimeoutTicks: a.worker.timeoutTicks / a.stride,
		Instance: operator.Instance{
			Job: a.job, Attempt: a.number, Operator: node.ID, Index: instance.Index, Parallelism: node.Parallelism,
			BatchRows: batchRows, ExactWatermarks: g.ExactWatermarks(),
		},
	}
	if node.Plan.Console {
		spec.Instance.Console = a.worker.Console(a.job)
	}
	for _, name := range d.GetPartitions()[node.ID].GetNames() {
		spec.Partitions = append(spec.Partitions, string(name))
	}
	return spec
}

func (a *attempt) spawn(position int, spec task.Spec) error {
	h := &host{attempt: a, position: position, self: a.places[spec.Self].actor}
	h.task = task.New(spec, h)
	if err := a.worker.Transport.Spawn(a.actorName(spec.Self), h.receive); err != nil {
		return operator.Transient(err)
	}
	if a.unclosed++; a.unclosed == 1 {
		a.worker.unclosed++
	}
	a.hosts = append(a.hosts, h)
	return nil
}

// apply merges an assignment with those before, since a reconnection can reorder them.
func (a *attempt) apply(assignment *pb.Assignment) {
	a.silentTicks = 0
	if assignment.GetStop() {
		a.stop()
	}
	if a.stopping || !assignment.GetStart() {
		return
	}
	if round := assignment.GetInspect(); round > a.round {
		a.round = round
		for _, h := range a.hosts {
			h.task.Inspect(round)
		}
	}
	merged := a.assignment
	merged.Commit, merged.Drain = max(merged.Commit, assignment.GetCommit()), merged.Drain || assignment.GetDrain()
	if barrier := assignment.GetBarrier(); barrier.GetCheckpoint() > merged.Barrier.Checkpoint {
		merged.Barrier = task.Barrier{Checkpoint: barrier.GetCheckpoint(), Last: barrier.GetLast()}
	}
	if !a.started || merged != a.assignment {
		a.started, a.assignment = true, merged
		a.tell(merged)
	}
}

func (a *attempt) tick() {
	if a.ticks++; !a.spread || a.stopping || a.ticks%a.stride != 0 {
		return
	}
	for _, h := range a.hosts {
		if !h.task.HeartbeatIfBusy() {
			h.self.Send(task.Tick{})
		}
	}
}

func (a *attempt) tell(message task.Message) {
	for _, h := range a.hosts {
		h.self.Send(message)
	}
}

func (a *attempt) stop() {
	if !a.stopping {
		a.stopping = true
		if a.memory != nil {
			a.memory.Close()
		}
		for _, h := range a.hosts {
			h.self.Stop()
		}
	}
}

func (a *attempt) taskClosed(err error) {
	if err != nil {
		a.worker.Log.Warn("an operator did not close cleanly", "job", a.job, "error", a.conceal(err.Error()))
	}
	if a.unclosed--; a.unclosed == 0 {
		a.report()
		// Only the attempt's number is of use now; its operators' state can go.
		a.hosts = nil
		a.worker.unclosed--
		a.worker.answerIfIdle()
	}
}
