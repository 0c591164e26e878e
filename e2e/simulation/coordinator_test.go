package simulation

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/jobs"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/checkpoint"
	"github.com/tidemark/tidemark/runtime/graph"
	"github.com/tidemark/tidemark/runtime/task"
)

const (
	tickEvery = 250 * time.Millisecond
	patience  = 20
)

// coordinator is the least that can start, checkpoint and restart a job.
type coordinator struct {
	// current is nil while the job is not running.
	current *attempt
	// latest is the last complete checkpoint.
	latest                checkpoint.Snapshot
	attempts, checkpoints uint64
	// unclosed counts the attempts whose tasks are yet to be closed.
	unclosed int
	draining bool
	polling  bool

	finished bool
	failure  error
	// setbacks holds the errors that the job was restarted for.
	setbacks []error
}

type attempt struct {
	graph *graph.Graph
	// hosts is by node, and then by index.
	hosts   [][]*host
	from    checkpoint.Snapshot
	control task.Control
	// final is set once the checkpoint that ends the job has begun.
	final   bool
	stopped bool
	// working counts the calls of Host.Go that have not returned.
	working int
	// accounts is by the name of the node.
	accounts map[string]*memory.Account
	// crashed is set once no more of its writes succeed.
	crashed bool
	pruner  checkpoint.Pruner
	tidying lane
}

func (a *attempt) host(instance graph.Instance) *host { return a.hosts[instance.Node][instance.Index] }

func (a *attempt) all(condition func(task.Status) bool) bool {
	for _, hosts := range a.hosts {
		for _, h := range hosts {
			if !condition(h.task.Status()) {
				return false
			}
		}
	}
	return true
}

func (a *attempt) committed() bool {
	return a.all(func(s task.Status) bool { return s.Committed == a.control.Commit })
}

// start begins an attempt from the latest checkpoint.
func (w *world) start() {
	partitions, err := jobs.ListPartitions(w.t.Context(), w.job)
	w.must(err)
	_, err = w.latest.Carry(w.job, nil)
	w.must(err)
	w.attempts++
	w.unclosed++
	a := &attempt{graph: w.job, hosts: make([][]*host, len(w.job.Nodes)), from: w.latest, control: task.Control{Drain: w.draining}, accounts: map[string]*memory.Account{}}
	a.pruner.Job = w.checkpointStore(a)
	from := checkpoint.Snapshot{Store: w.checkpointStore(a).Sub(checkpoint.Folder(w.latest.Manifest.GetCheckpoint())), Manifest: w.latest.Manifest}
	for _, instance := range w.job.Instances() {
		h := &host{
			world: w, attempt: a, self: instance, node: fmt.Sprint("node-", w.random.IntN(w.nodes)), slow: w.oneIn(6),
			lanes: map[*host]*lane{}, channels: map[task.Channel]*channel{},
		}
		h.control.slow = h.slow
		a.hosts[instance.Node] = append(a.hosts[instance.Node], h)
	}
	for _, h := range slices.Concat(a.hosts...) {
		node := w.job.Nodes[h.self.Node]
		h.disk = w.spillDisk(a)
		h.task = task.New(task.Spec{
			Graph: w.job, Self: h.self, Partitions: partitions[node.ID], CreditBytes: w.creditBytes, TimeoutTicks: patience,
			Restore: from.Restore(node, h.self.Index), Store: w.checkpointStore(a), Memory: w.account(a, h.node), Disk: h.disk,
			Instance: operator.Instance{
				Job: "job", Attempt: w.attempts, Operator: node.ID, Index: h.self.Index, Parallelism: node.Parallelism,
				BatchRows: w.batchRows, ExactWatermarks: w.job.ExactWatermarks(),
			},
		}, h)
	}
	w.current, w.lastMoved = a, w.elapsed
	w.removeUnfinished(a)
	w.sendOrders()
}

func (w *world) stop() {
	a := w.current
	if a == nil {
		return
	}
	for _, h := range slices.Concat(a.hosts...) {
		h.task.Stop()
	}
	w.current, a.stopped = nil, true
	w.closeIfQuiet(a)
}

func (w *world) closeIfQuiet(a *attempt) {
	if a.stopped && a.working == 0 {
		for _, h := range slices.Concat(a.hosts...) {
			h.close()
		}
		for _, account := range a.accounts {
			account.Close()
		}
		w.unclosed--
	}
}

func (w *world) crash() {
	w.stop()
	w.start()
}

// recover follows a fault in a file system, as a user would who resumes the job.
func (w *world) recover() {
	if w.seen.crashes++; w.oneIn(2) {
		w.rescaleAtRandom()
	}
	w.crash()
}

func (w *world) drain() {
	w.draining, w.current.control.Drain = true, true
	w.sendOrders()
}

func (w *world) suspend() {
	w.t.Helper()
	w.runUntil(func() bool { return !w.checkpointing() })
	w.beginCheckpoint(true)
	w.finish()
}

func (w *world) sendOrders() {
	control := w.current.control
	for _, h := range slices.Concat(w.current.hosts...) {
		w.push(&h.control, func() { h.task.Deliver(control) })
	}
}

func (w *world) tick() {
	w.after(tickEvery, w.tick)
	if w.current != nil && w.nodes > 1 {
		for _, h := range slices.Concat(w.current.hosts...) {
			w.push(&h.control, func() { h.task.Deliver(task.Tick{}) })
		}
	}
}

func (w *world) checkpointing() bool {
	return w.current != nil && w.current.control.Barrier.Checkpoint > w.current.control.Commit
}

// beginCheckpoint does nothing while one is under way, or after the last.
func (w *world) beginCheckpoint(last bool) {
	if w.current != nil && !w.checkpointing() && !w.current.control.Barrier.Last {
		w.checkpoints++
		w.current.control.Barrier = task.Barrier{Checkpoint: w.checkpoints, Last: last}
		w.sendOrders()
	}
}

func (w *world) pollSoon() {
	if !w.polling {
		w.polling = true
		w.push(&lane{slow: true}, w.poll)
	}
}

// poll runs only after Host.Changed, so news that a task keeps to itself shows as a deadlock.
func (w *world) poll() {
	w.polling = false
	a := w.current
	if a == nil {
		return
	}
	var err error
	a.all(func(s task.Status) bool {
		err = s.Err
		return err == nil
	})
	if err == nil && w.checkpointing() && a.all(func(s task.Status) bool { return s.Saved.Checkpoint == a.control.Barrier.Checkpoint }) {
		err = w.completeCheckpoint(a)
	}
	switch {
	case errors.Is(err, errDisk):
		w.recover()
	case operator.IsTransient(err):
		w.setbacks = append(w.setbacks, err)
		w.crash()
	case err != nil:
		w.failure = err
		w.stop()
	case w.checkpointing():
	case a.control.Barrier.Last:
		if a.committed() {
			w.finished = a.final
			w.stop()
		}
	case a.all(func(s task.Status) bool { return s.Progress.State == eventtime.Finished }):
		a.final = true
		w.beginCheckpoint(true)
	}
}

func (w *world) completeCheckpoint(a *attempt) error {
	number := a.control.Barrier.Checkpoint
	manifest := &pb.Manifest{Job: "job", Checkpoint: number, Previous: w.latest.Manifest.GetCheckpoint()}
	for position, node := range a.graph.Nodes {
		saved := &pb.OperatorState{Id: node.ID, Type: node.Type, Shape: node.Plan.Shape, Counts: make([]int64, operator.Counters), Warnings: map[string]*pb.Warning{}}
		copy(saved.Counts, a.from.Operator(node.ID).GetCounts())
		for _, h := range a.hosts[position] {
			status := h.task.Status()
			saved.Instances = append(saved.Instances, status.Saved.State)
			for topic, warning := range status.Warnings {
				saved.Warnings[topic] = &pb.Warning{Message: strings.ToValidUTF8(warning.Message, "?")}
			}
			for counter, rows := range status.Saved.Counts {
				saved.Counts[counter] += rows
			}
		}
		manifest.Operators = append(manifest.Operators, saved)
	}
	store := w.checkpointStore(a)
	if err := (checkpoint.Snapshot{Store: store.Sub(checkpoint.Folder(number)), Manifest: manifest}).Complete(w.t.Context(), w.latest, w.attempts); err != nil {
		return err
	}
	sealed, err := checkpoint.OpenNumber(w.t.Context(), store, number)
	if err != nil {
		return err
	}
	sealed.Store = w.store.Sub(checkpoint.Folder(number))
	w.latest, a.control.Commit = sealed, number
	w.retain(a, number)
	w.sendOrders()
	return nil
}

// counts returns an operator's totals at the latest checkpoint.
func (w *world) counts(id string) (counts task.Counts) {
	copy(counts[:], w.latest.Operator(id).GetCounts())
	return counts
}
