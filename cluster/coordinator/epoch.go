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

// epoch is one unbroken time as the leader. Its jobs end with it, and the next reads them from the log.
type epoch struct {
	ctx context.Context
	// log and id are nil for a coordinator that keeps no log.
	log *consensus.Epoch
	id  *pb.Epoch
	// submitting holds a channel for each request id that is being admitted, and closes it after.
	submitting sync.Map
}

func (e *epoch) over() bool { return e.ctx.Err() != nil }

func (e *epoch) write(entry *pb.LogEntry) error {
	if e.log == nil {
		return nil
	}
	return e.log.Write(entry)
}

func (e *epoch) confirm() error {
	if e.log == nil {
		return nil
	}
	return e.log.Confirm()
}

// Lead takes over the log's jobs, until the epoch ends.
func (c *Coordinator) Lead(log *consensus.Epoch) {
	e := &epoch{ctx: log.Context, log: log, id: &pb.Epoch{Cluster: c.Replica.Cluster(), Number: log.Number}}
	c.service.Post(func() {
		c.background.Go(func() {
			for _, stored := range log.Jobs {
				storage.MakePrivate(stored.GetJobDir())
			}
		})
		c.stepDown()
		c.epoch.Store(e)
		context.AfterFunc(e.ctx, func() {
			c.service.Post(func() {
				if c.epoch.Load() == e {
					c.stepDown()
				}
			})
		})
		// This ends the last leader's attempts, and finds the nodes that were lost with it.
		for _, n := range c.nodes {
			c.probe(n)
		}
		for _, stored := range log.Jobs {
			j := c.inherit(e, stored)
			c.jobs = append(c.jobs, j)
			c.consoles.Store(j.id(), j.console())
		}
		c.stepAll()
	})
}

func (c *Coordinator) stepDown() {
	c.epoch.Store(nil)
	for _, j := range c.jobs {
		if j.attempt != nil {
			j.attempt.stop(jobstate.Restarting)
		}
		j.locks.release()
	}
	c.jobs = nil
	c.answerIfPaused()
}

// Leading reports whether the coordinator takes requests itself.
func (c *Coordinator) Leading() bool {
	e := c.epoch.Load()
	return e != nil && !e.over()
}

// during runs work with a context that also ends with the current epoch.
func during[T any](ctx context.Context, c *Coordinator, work func(context.Context, *epoch) (T, error)) (result T, err error) {
	e := c.epoch.Load()
	if e == nil {
		return result, consensus.ErrNotLeader
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(e.ctx, cancel)()
	switch result, err = work(ctx, e); {
	case err == nil || !e.over():
		return result, err
	case e.log == nil:
		return result, transport.ErrStopped
	}
	if unwritable, ok := errors.AsType[consensus.LogError](context.Cause(e.ctx)); ok {
		return result, unwritable
	}
	return result, consensus.ErrNotLeader
}

// ask is transport.Ask for what only the leader can answer.
func ask[T any](ctx context.Context, c *Coordinator, work func(reply func(T, error))) (T, error) {
	return during(ctx, c, func(ctx context.Context, e *epoch) (T, error) {
		return transport.Ask(ctx, c.service, func(reply func(T, error)) {
			if !e.over() {
				work(reply)
			}
		})
	})
}

// Pause stops every job at a checkpoint, for this coordinator's next start or another's epoch to carry on with.
func (c *Coordinator) Pause(ctx context.Context) error {
	_, err := transport.Ask(ctx, c.service, func(reply func(struct{}, error)) {
		c.paused, c.whenPaused = true, append(c.whenPaused, reply)
		c.stepAll()
		c.answerIfPaused()
	})
	return err
}

func (c *Coordinator) answerIfPaused() {
	if len(c.whenPaused) == 0 || len(c.copying) > 0 || slices.ContainsFunc(c.jobs, func(j *job) bool { return j.attempt != nil || j.busy }) {
		return
	}
	for _, reply := range c.whenPaused {
		reply(struct{}{}, nil)
	}
	c.whenPaused = nil
}
