// Package worker runs the operator instances that coordinators place on a node.
package worker

import (
	"context"
	"log/slog"
	"time"

	"github.com/tidemark/tidemark/cluster/storage"
	"github.com/tidemark/tidemark/cluster/transport"
	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/catalog"
	"github.com/tidemark/tidemark/runtime/state"
)

// Config is what a worker needs from its node.
type Config struct {
	// ID is the node's membership ID.
	ID        string
	Registry  *catalog.Registry
	Transport *transport.Transport
	OpenStore storage.Opener
	// Memory and Disk hold the state of all its jobs.
	Memory *memory.Ledger
	Disk   *state.Disk
	// Console returns the terminal of a job that this node coordinates.
	Console func(job string) operator.Console
	// FailureTimeout is how long the coordinator waits for a silent node. The
	// worker waits twice that, so that the coordinator is the one to name it.
	FailureTimeout time.Duration
	Log            *slog.Logger
}

// Worker does what its latest assignments say, and answers each with a report.
type Worker struct {
	Config
	service      *transport.Service
	timeoutTicks int
	// attempts holds each job's latest, and keeps a stopped one for a while so
	// that an overtaken assignment cannot bring it back.
	attempts map[string]*attempt
	// epochs holds, by cluster, the latest that it has heard of.
	epochs map[string]uint64
	pong   *pb.Pong
	// checking holds the ids of the path checks that are under way.
	checking map[string]bool
	// unclosed counts the attempts whose tasks have not all closed.
	unclosed int
	whenIdle []func(struct{}, error)
}

// Start spawns the worker's actor.
func Start(config Config) (*Worker, error) {
	w := &Worker{
		Config: config, service: config.Transport.NewService(transport.WorkerName),
		timeoutTicks: transport.Ticks(2 * config.FailureTimeout), attempts: map[string]*attempt{},
		epochs: map[string]uint64{}, checking: map[string]bool{},
		pong: &pb.Pong{Node: config.ID, Capabilities: config.Registry.Capabilities(), Extensions: config.Registry.Added()},
	}
	return w, w.service.Start(config.Transport, w.receive, w.tick)
}

func (w *Worker) receive(message any) {
	switch message := message.(type) {
	case *pb.Assignment:
		if w.acknowledge(message.GetEpoch()) {
			w.apply(message)
		}
	case *pb.Ping:
		w.acknowledge(message.GetEpoch())
		w.Transport.Ref(message.GetCoordinator(), transport.CoordinatorName).Send(w.pong)
	case *pb.PathCheck:
		w.check(message)
	}
}

// acknowledge reports whether an epoch is its cluster's latest. A new one ends the attempts of all before it.
func (w *Worker) acknowledge(epoch *pb.Epoch) bool {
	cluster, number := epoch.GetCluster(), epoch.GetNumber()
	if number > w.epochs[cluster] {
		w.epochs[cluster] = number
		for _, a := range w.attempts {
			if a.cluster == cluster {
				a.stop()
			}
		}
	}
	return number == w.epochs[cluster]
}

func (w *Worker) apply(assignment *pb.Assignment) {
	a := w.attempts[assignment.GetJob()]
	if a != nil && a.number > assignment.GetAttempt() {
		return
	}
	if a == nil || a.number < assignment.GetAttempt() {
		if a != nil {
			a.stop()
		}
		a = newAttempt(w, assignment)
		w.attempts[assignment.GetJob()] = a
	}
	a.apply(assignment)
	a.report()
}

func (w *Worker) tick() {
	for job, a := range w.attempts {
		if a.silentTicks++; a.silentTicks <= w.timeoutTicks {
			a.tick()
			continue
		}
		if !a.stopping {
			w.Log.Warn("dropped a job whose coordinator has gone silent", "job", job, "attempt", a.number)
		}
		a.stop()
		delete(w.attempts, job)
	}
}

func (w *Worker) answerIfIdle() {
	if w.unclosed > 0 {
		return
	}
	for _, reply := range w.whenIdle {
		reply(struct{}{}, nil)
	}
	w.whenIdle = nil
}

// AwaitIdle returns once the node runs no part of any job.
func (w *Worker) AwaitIdle(ctx context.Context) error {
	_, err := transport.Ask(ctx, w.service, func(reply func(struct{}, error)) {
		w.whenIdle = append(w.whenIdle, reply)
		w.answerIfIdle()
	})
	return err
}

// Stop abandons all work, and waits for it to close until ctx ends.
func (w *Worker) Stop(ctx context.Context) {
	w.service.Post(func() {
		for _, a := range w.attempts {
			a.stop()
		}
	})
	// A write that is stuck, as to a full pipe, must not keep the process alive.
	_ = w.AwaitIdle(ctx)
	w.service.Stop()
}
