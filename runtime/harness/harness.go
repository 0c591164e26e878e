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
	"github.com/tidemark/tidemark/runtime/codec"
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

	t         testing.TB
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
		t: t, instance: instance, watermark: eventtime.None, now: time.Unix(1_800_000_000, 0),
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

// Snapshot returns a copy of the operator's state, made through its stored form.
func (h *Harness) Snapshot() []operator.Table {
	h.t.Helper()
	snapshotter, ok := h.Operator.(operator.Snapshotter)
	if !ok {
		return nil
	}
	tables, err := snapshotter.Snapshot()
	if err != nil {
		h.t.Fatalf("snapshot: %v", err)
	}
	gradual, more := h.Operator.(operator.GradualSnapshotter)
	for more {
		rest, done := gradual.ContinueSnapshot()
		tables, more = append(tables, rest...), !done
	}
	for i, table := range tables {
		if tables[i].Rows, err = codec.Decode(codec.Encode(table.Rows)); err != nil {
			h.t.Fatalf("table %s: %v", table.Name, err)
		}
	}
	return tables
}

// Restore replaces the operator with a new attempt's, made from these tables
// and advanced to the current watermark.
func (h *Harness) Restore(tables []operator.Table) {
	h.t.Helper()
	h.close()
	h.instance.Attempt++
	h.restored, h.wake, h.beside = tables, time.Time{}, nil
	var err error
	if h.Operator, err = h.Plan.New(harnessContext{h}); err != nil {
		h.t.Fatalf("start: %v", err)
	}
	watermark := h.watermark
	h.restored, h.watermark = nil, eventtime.None
	if err := h.Advance(watermark); err != nil {
		h.t.Fatalf("advance after a restore: %v", err)
	}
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
	h.Operator = nil
}

type harnessContext struct{ h *Harness }

func (c harnessContext) Instance() operator.Instance           { return c.h.instance }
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
