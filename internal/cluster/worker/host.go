package worker

import (
	"sync"
	"time"

	"github.com/tidemark/tidemark/internal/cluster/transport"
	"github.com/tidemark/tidemark/internal/proto/pb"
	"github.com/tidemark/tidemark/internal/runtime/graph"
	"github.com/tidemark/tidemark/internal/runtime/task"
)

// host is the actor of one operator instance, and that task's task.Host.
type host struct {
	attempt *attempt
	// position is the instance's among all of the job's.
	position int
	self     transport.Ref
	task     *task.Task
	beside   sync.WaitGroup
	// floors holds the last one sent to each source on another node.
	floors map[graph.Instance]sentFloor
}

// floorRepeats is how many repeats of a floor go by for each that is sent.
const floorRepeats = 20

type sentFloor struct {
	floor   int64
	skipped int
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
	} else if !h.skipsRepeat(to, message) {
		place.actor.Send(task.Encode(message))
	}
}

// skipsRepeat thins out the floors that every assigner repeats to every source on
// each tick, in case one was lost. At parallelism 64 they are 16,000 messages a second.
func (h *host) skipsRepeat(to graph.Instance, message task.Message) bool {
	pace, isPace := message.(task.Pace)
	if !isPace || pace.Partition != "" {
		return false
	}
	if last, sent := h.floors[to]; sent && last.floor == pace.Floor && last.skipped < floorRepeats {
		h.floors[to] = sentFloor{last.floor, last.skipped + 1}
		return true
	}
	h.floors[to] = sentFloor{floor: pace.Floor}
	return false
}

func (h *host) NodeOf(peer graph.Instance) string { return h.attempt.places[peer].node }

func (h *host) Go(work func() task.Callback) { h.beside.Go(func() { h.self.Send(work()) }) }

func (h *host) After(delay time.Duration, callback task.Callback) {
	self := h.self
	time.AfterFunc(delay, func() { self.Send(callback) })
}

func (h *host) Now() time.Time { return time.Now() }

func (h *host) Changed() { h.attempt.reportSoon() }
