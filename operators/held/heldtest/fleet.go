// Package heldtest runs operators that hold rows on many instances, on random
// input and on endless input, for tests and benchmarks.
package heldtest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/runtime/keys"
)

// Fleet is all the instances of one operator, through restores and rescales.
type Fleet struct {
	t         testing.TB
	plan      *operator.Plan
	batchRows int
	limits    harness.Limits
	watermark int64
	// all ends with the running instances.
	all, running []*harness.Harness
	// open is the snapshot that is under way, if there is one.
	open *barrier
}

// Launch starts one instance, which may emit batches of up to batchRows.
func Launch(t testing.TB, plan *operator.Plan, batchRows int) *Fleet {
	return LaunchWith(t, plan, batchRows, harness.Limits{})
}

// LaunchWith is Launch for instances that each have these limits.
func LaunchWith(t testing.TB, plan *operator.Plan, batchRows int, limits harness.Limits) *Fleet {
	f := &Fleet{t: t, plan: plan, batchRows: batchRows, limits: limits, watermark: eventtime.None}
	f.start(1, nil, eventtime.Start)
	return f
}

// start replaces the instances with new ones.
func (f *Fleet) start(parallelism int, saved []operator.Table, sent eventtime.Progress) {
	f.t.Helper()
	if f.plan.Single {
		parallelism = 1
	}
	f.running = nil
	for index := range parallelism {
		h := harness.StartWith(f.t, f.plan, operator.Instance{Index: index, Parallelism: parallelism, BatchRows: f.batchRows}, f.limits)
		own := slices.Clone(saved)
		for i, table := range own {
			own[i].Rows = share(table.Rows, table.Key, index, parallelism)
		}
		h.Sent = sent
		h.Restore(own)
		f.all, f.running = append(f.all, h), append(f.running, h)
	}
	f.Advance(f.watermark)
}

// share returns the rows that an instance owns, which is all of them if there is no key.
func share(rows *batch.Batch, key []int, index, parallelism int) *batch.Batch {
	var owned []int32
	for row, hash := range keys.Hash(nil, rows.Pick(key), rows.Len) {
		if len(key) == 0 || keys.Owner(keys.Group(hash), parallelism) == index {
			owned = append(owned, int32(row))
		}
	}
	return rows.Take(owned)
}

// Send routes rows as the runtime does. The last instance gets those that any may take.
func (f *Fleet) Send(input int, rows *batch.Batch) {
	f.t.Helper()
	f.remember(func() { f.Send(input, rows) })
	var route operator.Route
	if f.plan.Routes != nil {
		route = f.plan.Routes[input]
	}
	for index, h := range f.running {
		own := share(rows, route.Key, index, len(f.running))
		if own.Len == 0 || len(route.Key) == 0 && !route.Table && index < len(f.running)-1 {
			continue
		}
		if err := h.Operator.Process(input, own); err != nil {
			f.t.Fatal(err)
		}
	}
}

// Advance raises every instance's watermark.
func (f *Fleet) Advance(watermark int64) {
	f.t.Helper()
	f.remember(func() { f.Advance(watermark) })
	f.watermark = max(f.watermark, watermark)
	for _, h := range f.running {
		if err := h.Advance(f.watermark); err != nil {
			f.t.Fatal(err)
		}
	}
}

// Sleep moves every instance's wall clock on.
func (f *Fleet) Sleep(d time.Duration) {
	f.t.Helper()
	f.remember(func() { f.Sleep(d) })
	for _, h := range f.running {
		f.must(h.Sleep(d))
	}
}

// First returns the first running instance.
func (f *Fleet) First() *harness.Harness { return f.running[0] }

// Count adds up a counter over all instances that there have been.
func (f *Fleet) Count(counter operator.Counter) (total int) {
	for _, h := range f.all {
		total += h.Counts[counter]
	}
	return total
}

// Lines is InOrder, sorted.
func (f *Fleet) Lines(output int) []string {
	f.t.Helper()
	return slices.Sorted(slices.Values(f.InOrder(output)))
}

// InOrder returns an output's rows, instance by instance, each as Line writes it. It fails the
// test if an operator that acts on watermarks emitted too large a batch of results.
func (f *Fleet) InOrder(output int) []string {
	f.t.Helper()
	var lines []string
	for _, h := range f.all {
		for _, rows := range h.Outputs[output] {
			if output == 0 && f.plan.NeedsTime && rows.Len > f.batchRows {
				f.t.Fatalf("a batch has %d rows, and the most is %d", rows.Len, f.batchRows)
			}
			for row, object := range harness.Lines(f.plan.Outputs[output].Schema, rows) {
				if rows.Times != nil {
					object = Line(object, rows.Times[row])
				}
				lines = append(lines, object)
			}
		}
	}
	return lines
}

// Line writes a row's JSON and its time in microseconds.
func Line(object string, time int64) string { return fmt.Sprintf("%s @%d", object, time) }

// Expect fails the test unless an output has just these rows, in any order.
func (f *Fleet) Expect(output int, want ...string) {
	f.t.Helper()
	if diff := cmp.Diff(slices.Sorted(slices.Values(want)), f.Lines(output)); diff != "" {
		f.t.Fatalf("output %d (-want +got):\n%s", output, diff)
	}
}

// Refused fails the test unless err blames the setting at this dotted path and holds this text.
func Refused(t testing.TB, err error, path, text string) {
	t.Helper()
	blame, ok := errors.AsType[*operator.SettingError](err)
	if !ok || strings.Join(blame.Path, ".") != path || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v (%#v), want an error at %s with %q", err, blame, path, text)
	}
}
