// Package outage lets a sink wait for a service that is down, and say so meanwhile.
package outage

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/tidemark/tidemark/operator"
)

const (
	topic = "outage"
	// slow is how long a call may go unanswered before users are told.
	slow = 5 * time.Second
)

// Error is a failure that trying again may mend.
type Error struct {
	Cause error
	// Wait is the least time before the next try.
	Wait time.Duration
}

func (e *Error) Error() string { return e.Cause.Error() }
func (e *Error) Unwrap() error { return e.Cause }

// Caller makes one instance's calls to a service. It retries in place rather
// than restart the job, which a job that keeps no checkpoints could not survive.
type Caller struct {
	operator operator.Context
	service  string
	calls    context.Context
	cancel   context.CancelFunc
	running  sync.WaitGroup
}

// NewCaller takes the service's name as users may see it.
func NewCaller(ctx operator.Context, service string) *Caller {
	c := &Caller{operator: ctx, service: service}
	c.calls, c.cancel = context.WithCancel(context.Background())
	return c
}

// Do repeats a call until it returns anything but an *Error.
func (c *Caller) Do(call func(context.Context) error) error {
	for failures := 0; ; failures++ {
		err := c.try(call)
		failure, passing := errors.AsType[*Error](err)
		if !passing {
			c.operator.Warn(topic, "")
			return err
		}
		report(c.operator, fmt.Sprintf("waiting for %s, and trying again until it is back: %v", c.service, failure.Cause))
		if _, err := c.await(nil, time.After(max(failure.Wait, Backoff(failures)))); err != nil {
			return err
		}
	}
}

func (c *Caller) try(call func(context.Context) error) error {
	result := make(chan error, 1)
	c.running.Go(func() { result <- call(c.calls) })
	if timedOut, err := c.await(result, time.After(slow)); !timedOut {
		return err
	}
	report(c.operator, fmt.Sprintf("waiting for %s, which has not answered for over %v", c.service, slow))
	_, err := c.await(result, nil)
	return err
}

func (c *Caller) await(result <-chan error, timeout <-chan time.Time) (timedOut bool, err error) {
	err = c.operator.Await(func(ctx context.Context) error {
		select {
		case err := <-result:
			return err
		case <-timeout:
			timedOut = true
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	return timedOut, err
}

// Close cancels the call in progress, and returns once it has ended.
func (c *Caller) Close() {
	c.cancel()
	c.running.Wait()
}

func report(instance operator.Context, message string) {
	instance.Raise(topic, operator.Warning{Message: message, Outage: true})
}
