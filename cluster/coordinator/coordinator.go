// Package coordinator admits jobs, places them on nodes, takes their
// checkpoints and restarts them when something fails.
//
// All state belongs to one actor. Jobs and attempts are state machines inside
// it, which reach the world through the few methods of their Coordinator. Only
// the leader has jobs, and it acts on nothing until the log has it.
package coordinator

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidemark/tidemark/cluster/consensus"
	"github.com/tidemark/tidemark/cluster/jobstate"
	"github.com/tidemark/tidemark/cluster/storage"
	"github.com/tidemark/tidemark/cluster/transport"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/catalog"
)

// endedJobsKept bounds the finished and cancelled jobs that are still listed.
const endedJobsKept = 500

// Config is what a coordinator needs from its node.
type Config struct {
	// ID is the node's membership ID.
	ID        string
	Registry  *catalog.Registry
	Transport *transport.Transport
	OpenStore storage.Opener
	// Replica is nil for a coordinator that keeps no log, and leads from start to end.
	Replica *consensus.Replica
	// Terminal is where a job prints if it has no console of its own and nobody watches it.
	Terminal operator.Console
	// State is the absolute folder in which each job gets one of its own. If it is
	// empty, only a Submission with a JobDir is checkpointed.
	State string
	// Checkpoints, if set, is where checkpoints go instead, unless a job names a place.
	Checkpoints string
	// FailureTimeout is how long a node may be silent before its jobs restart without it.
	FailureTimeout time.Duration
	Log            *slog.Logger
}

// Coordinator's exported methods may be called from any goroutine.
type Coordinator struct {
	Config
	service *transport.Service
	nodes   map[string]*node
	// jobs is in the order submitted.
	jobs []*job
	// epoch is nil on a follower. Only the actor changes it.
	epoch  atomic.Pointer[epoch]
	checks map[string]*pathCheck
	// copying holds, by job id, the checkpoint that a savepoint is being made of. It outlasts a job that is resumed meanwhile.
	copying map[string]uint64
	ticks   int
	// paused is set once the node is shutting down.
	paused     bool
	whenPaused []func(struct{}, error)

	ctx        context.Context
	cancel     context.CancelFunc
	background sync.WaitGroup
	// consoles holds each job's operator.Console by id, for the node's worker.
	consoles sync.Map
}

// Start spawns the coordinator's actor.
func Start(config Config) (*Coordinator, error) {
	c := &Coordinator{
		Config: config, service: config.Transport.NewService(transport.CoordinatorName),
		nodes: map[string]*node{}, checks: map[string]*pathCheck{}, copying: map[string]uint64{},
	}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	if config.Replica == nil {
		c.epoch.Store(&epoch{ctx: c.ctx})
	} else {
		// These folders also hold jobs that the log has forgotten.
		c.background.Go(func() {
			storage.MakeAllPrivate(c.folderOf(""))
			storage.MakeAllPrivate(c.Checkpoints)
		})
	}
	config.Transport.OnConnectionLost(func(address string) { c.service.Post(func() { c.suspect(address) }) })
	return c, c.service.Start(config.Transport, c.receive, c.tick)
}

// Stop abandons the jobs that still run. Their checkpoints stay.
func (c *Coordinator) Stop() {
	c.service.Stop()
	c.cancel()
	c.background.Wait()
	for _, j := range c.jobs {
		j.locks.release()
	}
}

// Console returns the terminal of a job's submitter.
func (c *Coordinator) Console(job string) operator.Console {
	stored, _ := c.consoles.Load(job)
	console, _ := stored.(operator.Console)
	return console
}

func (c *Coordinator) receive(message any) {
	switch message := message.(type) {
	case *pb.Report:
		c.heardFrom(message.GetNode())
		if j := c.jobWithID(message.GetJob()); j != nil && j.attempt != nil && j.attempt.number == message.GetAttempt() {
			j.attempt.handleReport(message)
			j.step()
		}
	case *pb.Pong:
		c.handlePong(message)
	case *pb.PathReport:
		c.handlePathReport(message)
	}
}

func (c *Coordinator) tick() {
	c.ticks++
	c.watchNodes()
	c.watchChecks()
	for _, j := range c.jobs {
		if j.attempt != nil {
			j.attempt.tick()
		}
		j.step()
	}
}

func (c *Coordinator) stepAll() {
	for _, j := range c.jobs {
		j.step()
	}
}

// after runs a function inside the actor once the time has passed.
func (c *Coordinator) after(delay time.Duration, work func()) {
	time.AfterFunc(delay, func() { c.service.Post(work) })
}

func (c *Coordinator) jobWithID(id string) *job {
	if i := slices.IndexFunc(c.jobs, func(j *job) bool { return j.id() == id }); i >= 0 {
		return c.jobs[i]
	}
	return nil
}

// add lists an admitted job, in place of its earlier self if it is being resumed.
func (c *Coordinator) add(j *job) {
	if earlier := c.jobWithID(j.id()); earlier != nil {
		j.submitted, j.restarts, j.requestID, j.requestHash = earlier.submitted, earlier.restarts, earlier.requestID, earlier.requestHash
		j.checkpointLog, j.savepoints = earlier.checkpointLog, earlier.savepoints
		c.jobs[slices.Index(c.jobs, earlier)] = j
	} else {
		c.jobs = append(c.jobs, j)
	}
	c.consoles.Store(j.id(), j.console())
	c.forgetOldest(j.epoch)
}

func (c *Coordinator) forgetOldest(e *epoch) {
	ended := 0
	for i, old := range slices.Backward(c.jobs) {
		if old.state != jobstate.Finished && old.state != jobstate.Cancelled || old.busy || old.resuming {
			continue
		}
		if ended++; ended > endedJobsKept {
			c.consoles.Delete(old.id())
			c.jobs = slices.Delete(c.jobs, i, i+1)
			// If this fails, the next leader has one more to forget.
			c.background.Go(func() { _ = e.write(&pb.LogEntry{Change: &pb.LogEntry_Forget{Forget: old.id()}}) })
		}
	}
}
