package ordered

import (
	"fmt"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format1"
	"github.com/tidemark/tidemark/operators/window/shape"
	"github.com/tidemark/tidemark/runtime/state"
)

type dedupeSettings struct {
	Key    []string       `setting:"key" doc:"The columns that make two rows duplicates. With none, all rows share one key."`
	Within *time.Duration `setting:"within" doc:"A row is dropped if it comes less than this after the last kept row of its key. Without it, only each key's first row is kept."`
	EitherOrder
}

const (
	// forever is longer than from any time to any other.
	forever = 2 * (eventtime.Latest - eventtime.Earliest)
	// foreverText stands for it in a Shape.
	foreverText = "forever"
)

func (s *dedupeSettings) Plan(p *operator.Planner) (*operator.Plan, error) {
	plan, how, err := s.PlanOrder(p.Inputs[0], s.Key)
	if err != nil {
		return nil, err
	}
	within := forever
	plan.Shape["within"], plan.Adapt["within"] = foreverText, s.adaptWithin
	if s.Within != nil {
		if err := shape.Positive(*s.Within, "within"); err != nil {
			return nil, err
		}
		within, plan.Shape["within"] = s.Within.Microseconds(), eventtime.FormatDuration(*s.Within)
		if !s.ByArrival() {
			plan.Span = *s.Within
		}
	}
	plan.New = func(ctx operator.Context) (operator.Operator, error) {
		d, err := newDedupe(ctx, how, within)
		if err == nil && s.ByArrival() {
			return AsTheyCome(ctx, d, eventtime.None), nil
		}
		return d, err
	}
	return plan, nil
}

func (s *dedupeSettings) adaptWithin(saved string) (outcome string, allowed bool) {
	outcome = "the keys that are remembered get the new length, counted from their last kept rows"
	if saved == foreverText {
		return outcome, true
	}
	before, err := eventtime.ParseDuration(saved)
	if err != nil {
		return "", false
	}
	if s.Within == nil || *s.Within > before {
		outcome += fmt.Sprintf("; those last kept %s or more before the watermark are already forgotten, so the next row of each is kept", saved)
	}
	return outcome, true
}

type dedupe struct {
	*Sorter
	key  []int
	kept *keptKeys
}

func newDedupe(ctx operator.Context, how Sorting, within int64) (d *dedupe, err error) {
	d = &dedupe{key: how.Key}
	if d.kept, err = openKept(state.Of(ctx), how.Schema.Pick(d.key), within); err != nil {
		return nil, err
	}
	if d.Sorter, err = how.Start(ctx); err != nil {
		return nil, err
	}
	d.store.Attach(d)
	if err := format1.Kept(ctx, d.kept.restore); err != nil {
		return nil, err
	}
	return d, format1.Waiting(ctx, d.waiting, inputSetting)
}

func (d *dedupe) Process(_ int, rows *batch.Batch) error {
	onTime := d.gate.Admit(rows, rows.Times, d.watermark)
	// Nothing can displace a kept row, so its duplicates need not wait.
	undecided := d.kept.withoutKnownDuplicates(rows.Pick(d.key), rows.Times, onTime)
	d.ctx.Count(operator.Duplicate, len(onTime)-len(undecided))
	d.waiting.Add(rows, undecided)
	return d.store.Grew(rows.Size())
}

func (d *dedupe) Advance(watermark int64) (int64, error) {
	passed, err := d.Release(watermark, func(rows *batch.Batch) error { return d.TakeNow(rows, rows.Times) })
	if err == nil {
		d.kept.expire(passed)
	}
	return passed, err
}

func (d *dedupe) TakeNow(rows *batch.Batch, clock []int64) error {
	d.kept.expire(clock[0])
	passed, err := d.kept.admit(rows.Pick(d.key), clock)
	if err != nil {
		return err
	}
	size := rows.Size()
	if duplicates := rows.Len - len(passed); duplicates > 0 {
		d.ctx.Count(operator.Duplicate, duplicates)
		rows = rows.Take(passed)
	}
	d.ctx.Emit(mainOutput, rows)
	return d.store.Grew(size)
}

func (d *dedupe) Snapshot() ([]operator.Table, error) {
	d.kept.save()
	return d.Sorter.Snapshot()
}

func (d *dedupe) Spill() error {
	d.kept.spill()
	return d.Sorter.Spill()
}
