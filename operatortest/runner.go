package operatortest

import (
	"fmt"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
)

// runner plays the runtime's part for one run of a case.
type runner struct {
	Case
	mode
	progress
	harness *harness.Harness
	schemas map[int]batch.Schema
	// pending rows are for pendingInput, and wait to be joined by the next.
	pending      *batch.Batch
	pendingInput int
	extent       eventtime.Extent
	checkpoint   uint64
	// failure is the operator's error, which stops it.
	failure error

	disk *crashingDisk
	last recovery
	// replays is set if the disk may crash in the middle of a step.
	replays bool
	// repeated counts the steps that mode.repeating has dealt with.
	repeated int
}

// progress is how far a run has got.
type progress struct {
	// next is the position of the next step, and fed counts those that have fed the operator.
	next, fed        int
	lines, watermark int64
	// checked counts each output's rows that steps have wanted.
	checked []int
}

func newRunner(t testing.TB, c Case, m mode, plan *operator.Plan) *runner {
	t.Helper()
	r := &runner{
		Case: c, mode: m, progress: progress{watermark: eventtime.None, checked: make([]int, len(plan.Outputs))},
		schemas: map[int]batch.Schema{}, extent: eventtime.NoExtent,
	}
	var instance operator.Instance
	var limits harness.Limits
	if m.oneRow {
		instance.BatchRows = 1
	}
	if m.spilling {
		limits.Budget = spillingBudget
	}
	if m.crashing {
		r.disk, r.replays = newCrashingDisk(len(c.Steps)), c.replays()
		limits.Fault = r.disk.write
	}
	r.harness = harness.StartWith(t, plan, instance, limits)
	r.keep(r.harness.Moment(nil))
	if r.replays {
		r.disk.armed = true
	}
	return r
}

// play takes the steps, and returns the first that does not hold.
func (r *runner) play() error {
	r.try(r.openPartition)
	for {
		var err error
		place, last := "after the last step", r.next == len(r.Steps)
		if last {
			err = r.finish()
		} else {
			step := r.Steps[r.next]
			r.next++
			place, last, err = step.place, step.kind == wantError, r.step(step)
		}
		switch {
		case r.recovered():
		case err != nil:
			return fmt.Errorf("%s: %w", place, err)
		case last:
			return nil
		}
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
	r.disturb()
	return nil
}

// disturb does what the mode has between two steps.
func (r *runner) disturb() {
	switch r.fed++; {
	case r.repeating:
		r.repeatStep()
	case r.crashing:
		r.riskCrash()
	case r.spilling:
		r.spill()
	}
	if r.restoreEvery > 0 && r.fed%r.restoreEvery == 0 && r.watermark != eventtime.End {
		r.try(r.restart)
	}
}

func (r *runner) spill() {
	r.try(r.harness.Spill)
	r.try(r.harness.Tidy)
}
