package operatortest

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/structs"
)

var partition = batch.Partition{Source: "test", Name: "rows"}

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
	tables, err := r.harness.TrySnapshot()
	r.failure = err
	return tables
}

func (r *runner) commit() error {
	r.snapshot()
	if committer, ok := r.harness.Operator.(operator.Committer); ok && r.failure == nil {
		return committer.Commit(r.checkpoint)
	}
	return r.failure
}

// restart comes between the two phases, so a restored sink has to finish the commit.
func (r *runner) restart() error {
	tables := r.snapshot()
	if r.failure != nil {
		return r.failure
	}
	r.extent = eventtime.NoExtent
	if err := r.harness.TryRestore(tables); err != nil {
		return err
	}
	return r.openPartition()
}
