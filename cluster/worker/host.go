package worker

import (
	"sync"
	"time"

	"github.com/tidemark/tidemark/cluster/transport"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/graph"
	"github.com/tidemark/tidemark/runtime/task"
)

// host is the actor of one operator instance, and that task's task.Host.
type host struct {
	attempt *attempt
	// position is the instance's among all of the job's.
	position int
	self     transport.Ref
	task     *task.Task
	beside   sync.WaitGroup
}

func (h *host) receive(message any) {
	switch message := message.(type) {
	case task.Message:
		h.task.Deliver(message)
	case *pb.TaskMessage:
		// One that makes no sense counts as lost, which its channel notices.
		if decoded, err := task.Decode(message); err == nil {
			h.task.Deliver(decoded)
		}
	case transport.Stopping:
		h.task.Stop()
		go func() {
			h.beside.Wait()
			err := h.task.Close()
			h.attempt.worker.service.Post(func() { h.attempt.taskClosed(err) })
		}()
	}
}

func (h *host) Send(to graph.Instance, message task.Message) {
	if place := h.attempt.places[to]; place.node == "" {
		place.actor.Send(message)
	} else {
		place.actor.Send(task.Encode(message))
	}
}

func (h *host) NodeOf(peer graph.Instance) string { return h.attempt.places[peer].node }

func (h *host) Go(work func() task.Callback) {
	h.beside.Add(1)
	transport.Go(func() {
		defer h.beside.Done()
		h.self.Send(work())
	})
}

func (h *host) After(delay time.Duration, callback task.Callback) {
	self := h.self
	time.AfterFunc(delay, func() { self.Send(callback) })
}

func (h *host) Now() time.Time { return time.Now() }

func (h *host) Changed() { h.attempt.reportSoon() }
