package transport

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"time"
)

// TickPeriod is the heartbeat of everything between nodes. Timeouts count ticks
// rather than time, so a process that was itself paused blames nobody.
const TickPeriod = 250 * time.Millisecond

// The names of each node's two services.
const (
	WorkerName      = "worker"
	CoordinatorName = "coordinator"
)

// ErrStopped is the answer of a service whose node is shutting down.
var ErrStopped = errors.New("the node is shutting down")

// Ticks converts a timeout to a number of ticks.
func Ticks(timeout time.Duration) int { return max(int(timeout/TickPeriod), 2) }

// Service is a long-lived actor that gets ticks, and runs functions for other goroutines.
type Service struct {
	self    Ref
	stopped chan struct{}
}

// NewService returns a service that is not yet started.
func (t *Transport) NewService(name string) *Service {
	return &Service{self: t.Ref(t.Address(), name), stopped: make(chan struct{})}
}

// Start spawns the actor. All three of receive, tick and posted functions run inside it.
func (s *Service) Start(t *Transport, receive func(message any), tick func()) error {
	err := t.Spawn(s.self.pid.GetId(), func(message any) {
		defer crashOnPanic()
		switch message := message.(type) {
		case func():
			message()
		case Stopping:
			close(s.stopped)
		default:
			receive(message)
		}
	})
	if err == nil {
		go s.beat(tick)
	}
	return err
}

// crashOnPanic ends the process, which the cluster recovers from. The library
// would instead drop the message and carry on with state half changed.
func crashOnPanic() {
	if cause := recover(); cause != nil {
		report := fmt.Sprintf("%v\n%s", cause, debug.Stack())
		go panic(report)
		select {}
	}
}

func (s *Service) beat(tick func()) {
	ticker := time.NewTicker(TickPeriod)
	defer ticker.Stop()
	// A burst of ticks after a stall would look like silence from everyone else.
	var queued atomic.Bool
	for {
		select {
		case <-s.stopped:
			return
		case <-ticker.C:
			if !queued.Swap(true) {
				s.Post(func() {
					queued.Store(false)
					tick()
				})
			}
		}
	}
}

// Post runs a function inside the actor, later.
func (s *Service) Post(work func()) { s.self.Send(work) }

// Ask runs a function inside a service, and waits until it or a later one calls reply.
func Ask[T any](ctx context.Context, s *Service, work func(reply func(T, error))) (T, error) {
	type answer struct {
		value T
		err   error
	}
	answers := make(chan answer, 1)
	s.Post(func() { work(func(value T, err error) { answers <- answer{value, err} }) })
	var none T
	select {
	case a := <-answers:
		return a.value, a.err
	case <-ctx.Done():
		return none, ctx.Err()
	case <-s.stopped:
		return none, ErrStopped
	}
}

// Stop ends the actor, and waits for that.
func (s *Service) Stop() {
	s.self.Stop()
	<-s.stopped
}
