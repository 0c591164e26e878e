package operatortest

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/runtime/structs"
)

var partition = batch.Partition{Source: "test", Name: "rows"}

// runner plays the runtime's part for one run of a case.
type runner struct {
	Case
	mode
	harness *harness.Harness
	schemas map[int]batch.Schema
	// pending rows are for pendingInput, and wait to be joined by the next.
	pending      *batch.Batch
	pendingInput int
	lines        int64
	watermark    int64
	extent       eventtime.Extent
	checkpoint   uint64
	// checked counts each output's rows that steps have wanted.
	checked []int
	// failure is the operator's error, which stops it.
	failure error
}

func run(t testing.TB, c Case, m mode) {
	t.Helper()
	plan, err := c.plan(t.TempDir())
	if err != nil {
		if last := len(c.Steps) - 1; last < 0 || c.Steps[last].kind != wantError || !strings.Contains(err.Error(), c.Steps[last].text) {
			t.Fatal(err)
		}
		return
	}
	if m.condensing && !slices.ContainsFunc(plan.Routes, func(route operator.Route) bool { return route.Condenser != nil }) {
		return
	}
	instance := operator.Instance{}
	if m.oneRow {
		instance.BatchRows = 1
	}
	r := &runner{
		Case: c, mode: m, harness: harness.Start(t, plan, instance), schemas: map[int]batch.Schema{},
		watermark: eventtime.None, extent: eventtime.NoExtent, checked: make([]int, len(plan.Outputs)),
	}
	r.try(r.openPartition)
	for _, step := range c.Steps {
		if err := r.step(step); err != nil {
			t.Fatalf("%s: %v", step.place, err)
		}
		if step.kind == wantError {
			return
		}
	}
	if err := r.finish(); err != nil {
		t.Fatalf("after the last step: %v", err)
	}
}

// try runs something on the operator, unless it has failed.
func (r *runner) try(work func() error) {
	if r.failure == nil {
		r.failure = work()
	}
}

func (r *runner) step(s Step) error {
	if s.kind != feedRow {
		r.try(r.deliver)
	}
	switch s.kind {
	case feedRow:
		if err := r.add(s); err != nil {
			return err
		}
	case feedWatermark:
		r.try(func() error { return r.advance(s.at.UnixMicro()) })
	case feedSleep:
		r.try(r.harness.Settle)
		r.try(func() error { return r.harness.Sleep(s.sleep) })
	case feedCheckpoint:
		r.try(r.commit)
	case feedEnd:
		r.try(r.end)
	default:
		r.try(r.harness.Settle)
		return r.check(s)
	}
	if r.restoring && r.watermark != eventtime.End {
		r.try(r.crash)
	}
	return nil
}

func (r *runner) add(s Step) error {
	input := r.inputOf(s)
	if input < 0 {
		return fmt.Errorf("there is no input %q, only %s", s.name, strings.Join(r.Operator.Inputs, ", "))
	}
	layout, err := structs.OfRow(reflect.TypeOf(s.row))
	if err != nil {
		return err
	}
	row, err := encode(layout, s.row)
	if err != nil {
		return err
	}
	schema := layout.Schema
	if first, seen := r.schemas[input]; seen && !slices.Equal(first, schema) {
		return fmt.Errorf("this row has the columns %v, but its input's first had %v", schema, first)
	}
	r.schemas[input] = schema
	if input != r.pendingInput {
		r.try(r.deliver)
	}
	if r.lines++; r.pending == nil || r.failure != nil {
		r.pending, r.pendingInput = batch.New(schema), input
		r.pending.Origin = batch.Origin{Partition: partition, FirstLine: r.lines}
	}
	r.pending.AppendRow(row, 0)
	r.pending.Origin.AppendPosition(r.pending.Len-1, batch.Position{Partition: partition.Name, Row: r.lines})
	if !s.at.IsZero() {
		at, mark := s.at.UnixMicro(), eventtime.None
		if at < r.watermark {
			mark = r.watermark
		} else {
			r.extent = r.extent.Join(eventtime.Extent{First: at, Last: at})
		}
		r.pending.Times, r.pending.Marks = append(r.pending.Times, at), append(r.pending.Marks, mark)
	}
	if n := len(r.pending.Times); n > 0 && n < r.pending.Len {
		return errors.New("only some of this input's rows have an event time; use At on all of them, or on none")
	}
	if r.oneRow {
		r.try(r.deliver)
	}
	return nil
}

func (r *runner) deliver() error {
	rows := r.pending
	if r.pending = nil; rows == nil {
		return nil
	}
	if r.condensing && r.harness.Plan.Routes[r.pendingInput].Condenser != nil {
		return r.condense(rows)
	}
	return r.harness.Operator.Process(r.pendingInput, rows)
}

// condense delivers rows as a sender of their own would, which is what tests an aggregate's Merge.
func (r *runner) condense(rows *batch.Batch) error {
	condenser := r.harness.Plan.Routes[r.pendingInput].Condenser(operator.Instance{Parallelism: 1, BatchRows: rows.Len})
	rest, err := condenser.Absorb(rows, r.watermark)
	if err != nil {
		return err
	}
	for _, partial := range condenser.Release(eventtime.End) {
		if err := r.harness.Operator.(operator.Merger).Merge(r.pendingInput, partial); err != nil {
			return err
		}
	}
	if rest == nil {
		return nil
	}
	return r.harness.Operator.Process(r.pendingInput, rest)
}

func (r *runner) notice(kinds ...operator.PartitionEventKind) error {
	assigner, ok := r.harness.Operator.(operator.Assigner)
	for i := 0; ok && i < len(kinds); i++ {
		if err := assigner.Notice(operator.PartitionEvent{Kind: kinds[i], Partition: partition}); err != nil {
			return err
		}
	}
	return nil
}

func (r *runner) openPartition() error { return r.notice(operator.Opened, operator.AllKnown) }

func (r *runner) flush() error {
	if flusher, ok := r.harness.Operator.(operator.Flusher); ok {
		return flusher.Flush()
	}
	return nil
}

func (r *runner) reach() error {
	if spanner, ok := r.harness.Operator.(operator.Spanner); ok && r.harness.Plan.NeedsExtent && r.extent != eventtime.NoExtent {
		return spanner.Reach(r.extent)
	}
	return nil
}

func (r *runner) advance(watermark int64) error {
	r.watermark = max(r.watermark, watermark)
	switch r.harness.Operator.(type) {
	case operator.Advancer:
		return cmp.Or(r.reach(), r.harness.Advance(watermark))
	case operator.Assigner:
		return nil
	}
	err := r.flush()
	r.harness.Sent.Watermark = r.watermark
	return err
}

func (r *runner) end() error {
	r.try(r.flush)
	r.try(func() error { return r.notice(operator.Ended) })
	r.try(func() error { return r.advance(eventtime.End) })
	r.try(r.commit)
	return r.failure
}

func (r *runner) snapshot() []operator.Table {
	r.checkpoint++
	r.try(r.flush)
	r.try(r.reach)
	if committer, ok := r.harness.Operator.(operator.Committer); ok {
		r.try(func() error { return committer.Prepare(r.checkpoint) })
	}
	if r.failure != nil {
		return nil
	}
	return r.harness.Snapshot()
}

func (r *runner) commit() error {
	r.snapshot()
	if committer, ok := r.harness.Operator.(operator.Committer); ok && r.failure == nil {
		return committer.Commit(r.checkpoint)
	}
	return r.failure
}

// crash comes between the two phases, so a restored sink has to finish the commit.
func (r *runner) crash() error {
	tables := r.snapshot()
	if r.failure != nil {
		return r.failure
	}
	r.extent = eventtime.NoExtent
	r.harness.Restore(tables)
	return r.openPartition()
}
