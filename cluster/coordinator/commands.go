package coordinator

import (
	"context"
	"errors"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tidemark/tidemark/cluster/jobstate"
	"github.com/tidemark/tidemark/cluster/transport"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/graph"
	"github.com/tidemark/tidemark/runtime/keys"
)

// ErrNoSuchJob is wrapped in the Refusal of a job that is not known.
var ErrNoSuchJob = errors.New("there is no job")

// Jobs lists the jobs, without their operators.
func (c *Coordinator) Jobs(ctx context.Context) ([]*pb.Job, error) {
	return ask(ctx, c, func(reply func([]*pb.Job, error)) {
		listed := make([]*pb.Job, len(c.jobs))
		for i, j := range c.jobs {
			listed[i] = j.status()
			listed[i].Operators = nil
		}
		reply(listed, nil)
	})
}

// Nodes lists the members by name.
func (c *Coordinator) Nodes(ctx context.Context) ([]*pb.Node, error) {
	return ask(ctx, c, func(reply func([]*pb.Node, error)) { reply(c.nodeStatuses(), nil) })
}

// Job returns the status of the job with this id or name.
func (c *Coordinator) Job(ctx context.Context, name string) (*pb.Job, error) {
	return c.command(ctx, name, nil, atOnce)
}

// Follow returns once a job has ended, and shows its status a few times a second until then.
func (c *Coordinator) Follow(ctx context.Context, id string, show func(*pb.Job)) (*pb.Job, error) {
	for {
		due := time.Now().Add(transport.TickPeriod / 2)
		status, err := c.command(ctx, id, nil, func(*job) bool { return time.Now().After(due) })
		if err != nil || jobstate.Of(status).Ended() {
			return status, err
		}
		show(status)
	}
}

// Cancel stops a job at once. Results since its last checkpoint are not published.
func (c *Coordinator) Cancel(ctx context.Context, name string) (*pb.Job, error) {
	return c.command(ctx, name, func(j *job) error {
		if j.state == jobstate.Suspended {
			j.end(jobstate.Cancelled)
		}
		return j.aimAt(cancel, jobstate.Cancelled)
	}, nil)
}

// Suspend stops a job at a checkpoint, with its windows open, unless it must drain.
func (c *Coordinator) Suspend(ctx context.Context, name string) (*pb.Job, error) {
	return c.command(ctx, name, func(j *job) error {
		if j.mustDrain() {
			return j.aimAt(drain, jobstate.Finished)
		}
		return j.aimAt(suspend, jobstate.Suspended)
	}, nil)
}

// mustDrain reports whether open windows may hold answered rows, which the job has nowhere to keep.
func (j *job) mustDrain() bool {
	return j.store == nil && j.inherited == nil && AnswersSenders(j.graph)
}

// AnswersSenders reports whether a source tells those who send it rows that they are safe.
func AnswersSenders(g *graph.Graph) bool {
	return slices.ContainsFunc(g.Nodes, func(node *graph.Node) bool { return node.Plan.Source != nil && node.Plan.Source.Spooled })
}

// interruptTimeout is how long Interrupt waits for a last checkpoint.
const interruptTimeout = 5 * time.Second

// Interrupt suspends a job if it can be, soon and before ctx ends, and otherwise cancels it.
// One that must drain gets as long as it needs.
func (c *Coordinator) Interrupt(ctx context.Context, name string) {
	patient, cancel := context.WithTimeout(ctx, interruptTimeout)
	defer cancel()
	// Suspend meets any error again.
	if mustDrain, _ := ask(patient, c, func(reply func(bool, error)) {
		j, err := c.find(name)
		reply(err == nil && j.mustDrain(), err)
	}); mustDrain {
		patient = ctx
	}
	if _, err := c.Suspend(patient, name); err != nil {
		// An error only says that the job has ended by itself.
		_, _ = c.Cancel(context.WithoutCancel(ctx), name)
	}
}

// Drain ends a job's sources, so that every window fires and the job finishes.
func (c *Coordinator) Drain(ctx context.Context, name string) (*pb.Job, error) {
	status, err := c.Job(ctx, name)
	if err == nil && jobstate.Of(status) == jobstate.Suspended {
		status, err = c.resume(ctx, status.GetId(), drain, func(j *job) bool { return j.state == jobstate.Waiting })
		if jobstate.Of(status) == jobstate.Waiting {
			return nil, refuse("the job %s has been resumed, and will drain once it can run, but is waiting: %s", status.GetId(), status.GetMessage())
		}
		return status, err
	}
	return c.command(ctx, name, func(j *job) error {
		// A drain that is asked again, as after an election, is under way already.
		if j.state == jobstate.Waiting && j.goal != drain {
			return refuse("the job %s cannot be drained while it is waiting: %s", j.id(), j.message)
		}
		return j.aimAt(drain, jobstate.Finished)
	}, nil)
}

func (j *job) aimAt(g goal, reached jobstate.State) error {
	if j.state.Ended() && j.state != reached {
		return refuse("the job %s is already %s", j.id(), j.state)
	}
	j.goal = max(j.goal, g)
	return nil
}

// Rescale restarts a job from a fresh checkpoint at another parallelism.
func (c *Coordinator) Rescale(ctx context.Context, name string, parallelism int) (*pb.Job, error) {
	if parallelism < 1 || parallelism > keys.Groups {
		return nil, refuse("a parallelism of %d is out of range; choose from 1 to %d", parallelism, keys.Groups)
	}
	return c.command(ctx, name, func(j *job) error {
		if j.state == jobstate.Finished {
			return refuse("the job %s is already %s", j.id(), j.state)
		}
		if obstacle := j.cannotRestart(); obstacle != "" {
			return refuse("the job %s cannot be rescaled, since %s", j.id(), obstacle)
		}
		definition := proto.CloneOf(j.definition)
		definition.Parallelism = uint32(parallelism)
		g, err := c.compile(definition, j.plan)
		if err == nil {
			j.definition, j.graph = definition, g
		}
		return err
	}, func(j *job) bool {
		return j.state == jobstate.Waiting || j.state == jobstate.Running && j.attempt.graph == j.graph
	})
}

// Savepoint copies a fresh checkpoint to a location, and returns where it is.
func (c *Coordinator) Savepoint(ctx context.Context, name, location string) (string, error) {
	request := &savepointRequest{}
	if location != "" {
		var err error
		if request.target, err = c.openAllowed(location); err != nil {
			return "", Refusal{err}
		}
	}
	return ask(ctx, c, func(reply func(string, error)) {
		j, err := c.find(name)
		if err == nil && j.store == nil {
			err = refuse("the job %s keeps no checkpoints", j.id())
		}
		if err != nil {
			reply("", err)
			return
		}
		request.after, request.reply = j.checkpoints, reply
		j.savepoints = append(j.savepoints, request)
		j.step()
	})
}
