// Package harness runs one operator instance without the runtime, for tests.
package harness

import (
	"context"
	"io"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/state"
)

// Harness drives one instance and records what it does. It fails the test if
// the operator emits rows that do not fit their output, or a result that is late.
type Harness struct {
	Plan     *operator.Plan
	Operator operator.Operator
	// Outputs holds what was emitted on each output, through restarts.
	Outputs [][]*batch.Batch
	// Sent is the last progress passed on or announced.
	Sent     eventtime.Progress
	Counts   [operator.Counters]int
	Warnings map[string]string
	// Paces holds an Assigner's last pace for each partition, by name.
	Paces map[string]int64

	// Store is the running instance's.
	Store *state.Store

	t testing.TB
	storage
	instance  operator.Instance
	restored  []operator.Table
	watermark int64
	now, wake time.Time
	// beside has the result of each call of Context.Go that the operator has not been woken for.
	beside []chan error
}

// Start makes an instance of a plan. Zero fields of instance get usual values.
func Start(t testing.TB, plan *operator.Plan, instance operator.Instance) *Harness {
	t.Helper()
	return StartWith(t, plan, instance, Limits{})
}

// StartWith is Start for an instance that is short of memory, or whose disk fails.
func StartWith(t testing.TB, plan *operator.Plan, instance operator.Instance, limits Limits) *Harness {
	t.Helper()
	if instance.Job == "" {
		instance.Job, instance.Operator = "job", "tested"
	}
	if instance.BatchRows == 0 {
		instance.BatchRows = 4096
	}
	instance.Parallelism = max(instance.Parallelism, 1)
	h := &Harness{
		Plan: plan, Outputs: make([][]*batch.Batch, len(plan.Outputs)), Sent: eventtime.Start,
		Warnings: map[string]string{}, Paces: map[string]int64{},
		t: t, storage: storage{Limits: limits}, instance: instance, watermark: eventtime.None, now: time.Unix(1_800_000_000, 0),
	}
	h.Restore(nil)
	t.Cleanup(h.close)
	return h
}

// Advance raises the watermark. Lower ones are ignored, as the runtime ignores them.
func (h *Harness) Advance(watermark int64) error {
	advancer, ok := h.Operator.(operator.Advancer)
	if !ok || watermark <= h.watermark {
		return nil
	}
	h.watermark = watermark
	passed, err := advancer.Advance(watermark)
	h.Sent.Watermark = max(h.Sent.Watermark, passed)
	return err
}

// Settle waits for the work beside the operator, and wakes it for each.
func (h *Harness) Settle() error {
	for len(h.beside) > 0 {
		err := <-h.beside[0]
		h.beside = h.beside[1:]
		if waker, ok := h.Operator.(operator.Waker); ok && err == nil {
			err = waker.Wake(h.now)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Sleep moves the wall clock on, waking the operator whenever it asked to be.
func (h *Harness) Sleep(d time.Duration) error {
	until := h.now.Add(d)
	for !h.wake.IsZero() && !h.wake.After(until) {
		if h.wake.After(h.now) {
			h.now = h.wake
		}
		h.wake = time.Time{}
		if err := h.Operator.(operator.Waker).Wake(h.now); err != nil {
			return err
		}
	}
	h.now = until
	return nil
}

// Lines renders the rows emitted on an output as JSON objects.
func (h *Harness) Lines(output int) []string {
	return Lines(h.Plan.Outputs[output].Schema, h.Outputs[output]...)
}

func (h *Harness) close() {
	if closer, ok := h.Operator.(io.Closer); ok {
		if err := closer.Close(); err != nil {
			h.t.Errorf("close: %v", err)
		}
	}
	if h.Store != nil {
		h.account.Close()
		if err := h.Store.Close(); err != nil && h.Fault == nil {
			h.t.Errorf("close the store: %v", err)
		}
	}
	h.Operator, h.Store = nil, nil
}

type harnessContext struct{ h *Harness }

func (c harnessContext) Instance() operator.Instance           { return c.h.instance }
func (c harnessContext) State() *state.Store                   { return c.h.Store }
func (c harnessContext) IsRead(int) bool                       { return true }
func (c harnessContext) Now() time.Time                        { return c.h.now }
func (c harnessContext) Announce(progress eventtime.Progress)  { c.h.Sent = progress }
func (c harnessContext) Count(counter operator.Counter, n int) { c.h.Counts[counter] += n }

func (c harnessContext) Raise(topic string, warning operator.Warning) { c.Warn(topic, warning.Message) }

func (c harnessContext) Warn(topic, message string) {
	if c.h.Warnings[topic] = message; message == "" {
		delete(c.h.Warnings, topic)
	}
}

func (c harnessContext) Pace(partition batch.Partition, watermark int64) {
	c.h.Paces[partition.Name] = watermark
}

func (c harnessContext) Await(work func(context.Context) error) error { return work(c.h.t.Context()) }

func (c harnessContext) Go(work func(context.Context) error) {
	result := make(chan error, 1)
	c.h.beside = append(c.h.beside, result)
	go func() { result <- work(c.h.t.Context()) }()
}

func (c harnessContext) Pass(watermark int64) {
	c.h.Sent.Watermark = max(c.h.Sent.Watermark, min(watermark, c.h.watermark))
}

func (c harnessContext) WakeAt(when time.Time) {
	if c.h.wake.IsZero() || when.Before(c.h.wake) {
		c.h.wake = when
	}
}

func (c harnessContext) Restored(name string) []*batch.Batch {
	var parts []*batch.Batch
	for _, table := range c.h.restored {
		if table.Name == name && table.Rows.Len > 0 {
			parts = append(parts, table.Rows)
		}
	}
	return parts
}

func (c harnessContext) Emit(position int, rows *batch.Batch) {
	if rows == nil || rows.Len == 0 {
		return
	}
	h, output := c.h, c.h.Plan.Outputs[position]
	if err := output.Check(rows); err != nil {
		h.t.Fatal(err)
	}
	if position == 0 && output.Timed && !output.Revised {
		for row, at := range rows.Times {
			if at < h.Sent.Watermark && rows.Mark(row) == eventtime.None {
				h.t.Fatalf("a row at %s follows the watermark %s", eventtime.Format(at), eventtime.Format(h.Sent.Watermark))
			}
		}
	}
	h.Outputs[position] = append(h.Outputs[position], rows)
}
