package coordinator

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/tidemark/tidemark/cluster/consensus"
	"github.com/tidemark/tidemark/cluster/jobstate"
	"github.com/tidemark/tidemark/cluster/storage"
	"github.com/tidemark/tidemark/cluster/transport"
	"github.com/tidemark/tidemark/proto/pb"
)

// reign is one unbroken time as the leader. Its jobs end with it, and the next reads them from the log.
type reign struct {
	ctx context.Context
	// log and id are nil for a coordinator that keeps no log.
	log *consensus.Reign
	id  *pb.Reign
	// submitting holds a channel for each request id that is being admitted, and closes it after.
	submitting sync.Map
}

func (r *reign) over() bool { return r.ctx.Err() != nil }

func (r *reign) write(entry *pb.LogEntry) error {
	if r.log == nil {
		return nil
	}
	return r.log.Write(entry)
}

func (r *reign) confirm() error {
	if r.log == nil {
		return nil
	}
	return r.log.Confirm()
}

// Lead takes over the log's jobs, until the reign ends.
func (c *Coordinator) Lead(log *consensus.Reign) {
	r := &reign{ctx: log.Context, log: log, id: &pb.Reign{Cluster: c.Replica.Cluster(), Number: log.Number}}
	c.service.Post(func() {
		c.chores.Go(func() {
			for _, stored := range log.Jobs {
				storage.MakePrivate(stored.GetHome())
			}
		})
		c.stepDown()
		c.reign.Store(r)
		context.AfterFunc(r.ctx, func() {
			c.service.Post(func() {
				if c.reign.Load() == r {
					c.stepDown()
				}
			})
		})
		// This ends the last leader's attempts, and finds the nodes that were lost with it.
		for _, n := range c.nodes {
			c.challenge(n)
		}
		for _, stored := range log.Jobs {
			j := c.inherit(r, stored)
			c.jobs = append(c.jobs, j)
			c.consoles.Store(j.id(), j.console())
		}
		c.stepAll()
	})
}

func (c *Coordinator) stepDown() {
	c.reign.Store(nil)
	for _, j := range c.jobs {
		if j.attempt != nil {
			j.attempt.stop(jobstate.Restarting)
		}
		j.claims.release()
	}
	c.jobs = nil
	c.answerIfPaused()
}

// Leading reports whether the coordinator takes requests itself.
func (c *Coordinator) Leading() bool {
	r := c.reign.Load()
	return r != nil && !r.over()
}

// during runs work with a context that also ends with the current reign.
func during[T any](ctx context.Context, c *Coordinator, work func(context.Context, *reign) (T, error)) (result T, err error) {
	r := c.reign.Load()
	if r == nil {
		return result, consensus.ErrNotLeader
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.ctx, cancel)()
	switch result, err = work(ctx, r); {
	case err == nil || !r.over():
		return result, err
	case r.log == nil:
		return result, transport.ErrStopped
	}
	if unwritable, ok := errors.AsType[consensus.LogError](context.Cause(r.ctx)); ok {
		return result, unwritable
	}
	return result, consensus.ErrNotLeader
}

// ask is transport.Ask for what only the leader can answer.
func ask[T any](ctx context.Context, c *Coordinator, work func(reply func(T, error))) (T, error) {
	return during(ctx, c, func(ctx context.Context, r *reign) (T, error) {
		return transport.Ask(ctx, c.service, func(reply func(T, error)) {
			if !r.over() {
				work(reply)
			}
		})
	})
}

// Pause stops every job at a checkpoint, for this coordinator's next start or another's reign to carry on with.
func (c *Coordinator) Pause(ctx context.Context) error {
	_, err := transport.Ask(ctx, c.service, func(reply func(struct{}, error)) {
		c.paused, c.whenPaused = true, append(c.whenPaused, reply)
		c.stepAll()
		c.answerIfPaused()
	})
	return err
}

func (c *Coordinator) answerIfPaused() {
	if len(c.whenPaused) == 0 || slices.ContainsFunc(c.jobs, func(j *job) bool { return j.attempt != nil || j.busy }) {
		return
	}
	for _, reply := range c.whenPaused {
		reply(struct{}{}, nil)
	}
	c.whenPaused = nil
}
