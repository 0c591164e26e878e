// Package task runs one operator instance: its channels, credits, watermarks
// and barriers. A Task is a state machine that never blocks and reaches the
// world only through its Host, which is an actor in production and a seeded
// scheduler in tests.
package task

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/internal/panics"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/checkpoint"
	"github.com/tidemark/tidemark/runtime/graph"
	"github.com/tidemark/tidemark/runtime/state"
)

// Host is what a Task needs from its surroundings.
type Host interface {
	// Send hands a message to another task, in order, unless the network loses it.
	// Task.HeartbeatIfBusy calls it, and NodeOf, from outside the task.
	Send(to graph.Instance, message Message)
	// NodeOf names the cluster node that another task is on, or is empty for this one.
	NodeOf(peer graph.Instance) string
	// Go runs blocking work beside the task, and delivers its result.
	Go(work func() Callback)
	// After delivers a callback once the time has passed. Task.Inspect calls it from outside the task.
	After(delay time.Duration, callback Callback)
	Now() time.Time
	// Changed says that Status holds news that the coordinator is waiting for.
	Changed()
}

// Spec says what a Task runs.
type Spec struct {
	Graph    *graph.Graph
	Self     graph.Instance
	Instance operator.Instance
	// Partitions lists all of a source's partitions, not only this instance's.
	Partitions []string
	// CreditBytes is how much one edge may have in flight from this instance.
	CreditBytes int
	// TimeoutTicks is how many Ticks a peer on another node may leave unanswered.
	TimeoutTicks int
	// Restore is where the instance starts from. Its zero value is a fresh start.
	Restore checkpoint.Restore
	// Store takes snapshots. Without one, checkpoints only commit sinks.
	Store checkpoint.Store
	// Memory is charged with the operator's state, and Disk takes what does not fit.
	Memory *memory.Account
	Disk   *state.Disk
}

// driver is the part of a task that differs between sources and other operators.
type driver interface {
	// run does all the work that is possible now.
	run()
	// handle takes the messages that only this kind of task gets.
	handle(message Message) error
	inspect(into *pb.Inspection)
	stop()
	close() error
}

// Task is one operator instance in one attempt.
type Task struct {
	spec    Spec
	node    *graph.Node
	host    Host
	outputs *outputs
	driver  driver

	ctx     context.Context
	cancel  context.CancelFunc
	started bool
	control Control
	// halted is set once the last barrier has passed.
	halted bool
	status Status
	// tablesFile holds the tables of the last snapshot.
	tablesFile *pb.StateFile
	// extent is what the task tells operator.Spanners downstream. It is nil until there is one.
	extent *eventtime.Extent
	// measures is set if it starts event time afresh, and its rows' extent is needed.
	measures bool

	publishedLock sync.Mutex
	published     Status
	news          bool

	// turns rises as each Deliver begins and ends, so it is odd during one.
	turns       atomic.Uint64
	turnsAtTick uint64

	busy          meter
	workingSince  atomic.Int64
	roundAsked    atomic.Uint64
	roundAnswered uint64
	inspection    atomic.Pointer[pb.Inspection]
}

// New returns a task that queues what it is sent until its first Control.
func New(spec Spec, host Host) *Task {
	t := &Task{spec: spec, node: spec.Graph.Nodes[spec.Self.Node], host: host, busy: newMeter()}
	t.ctx, t.cancel = context.WithCancel(context.Background())
	t.status.Progress = eventtime.Start
	t.published = t.status
	t.tablesFile = spec.Restore.TablesFile(spec.Store, spec.Self.Index)
	t.measures = t.startsTime() && spec.Graph.NeedsExtent()
	t.outputs = newOutputs(t)
	if t.node.Plan.Source != nil {
		t.driver = newSourceDriver(t)
	} else {
		t.driver = newOperatorDriver(t)
	}
	return t
}

// OperatorID may be called from any goroutine.
func (t *Task) OperatorID() string { return t.node.ID }

// Deliver hands the task one message. Calls must not overlap.
func (t *Task) Deliver(message Message) {
	if t.ctx.Err() != nil {
		return
	}
	t.turns.Add(1)
	defer t.turns.Add(1)
	t.fail(guard(func() error {
		if err := t.handle(message); err != nil {
			return err
		}
		if t.started && t.status.Err == nil {
			t.driver.run()
		}
		return nil
	}))
	if t.status.Err != nil {
		t.Stop()
	}
	t.publish()
}

func (t *Task) handle(message Message) error {
	switch message := message.(type) {
	case Callback:
		message()
	case Credit:
		t.outputs.credit(message)
	case Control:
		t.started, t.control = true, message
	case Tick:
		if err := t.outputs.probe(); err != nil {
			return err
		}
		return t.driver.handle(message)
	default:
		return t.driver.handle(message)
	}
	return nil
}

// Stop abandons the task's work. It must not overlap a Deliver.
func (t *Task) Stop() {
	t.cancel()
	t.driver.stop()
}

// Close frees what the operator holds. Call it after Stop, once all of Host.Go's work has returned.
// After the last barrier, an error is also put among the status's warnings.
func (t *Task) Close() error {
	err := guard(t.driver.close)
	if err != nil && t.halted {
		unclean := fmt.Errorf("did not close cleanly: %w", err)
		if t.warn("close", unclean.Error()); !operator.IsTransient(err) {
			t.status.CloseErr = unclean
		}
		// Not publish, which might inspect the closed operator.
		t.publishedLock.Lock()
		defer t.publishedLock.Unlock()
		t.published.Warnings, t.published.CloseErr = t.status.Warnings, t.status.CloseErr
	}
	return err
}

// beside runs work outside the task, and then done inside it.
func (t *Task) beside(work func(context.Context) error, done func(error)) {
	t.host.Go(func() Callback {
		err := guard(func() error { return work(t.ctx) })
		return func() { done(err) }
	})
}

// guard turns a panic into an error, and an unwinding into a cancellation.
func guard(work func() error) error {
	err := panics.Catch(work)
	if caught, ok := errors.AsType[*panics.Panic](err); ok && caught.Cause == (unwind{}) {
		return context.Canceled
	}
	return err
}
