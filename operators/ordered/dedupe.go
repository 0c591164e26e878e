package ordered

import (
	"fmt"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format1"
	"github.com/tidemark/tidemark/operators/lateness"
	"github.com/tidemark/tidemark/operators/timeorder"
	"github.com/tidemark/tidemark/operators/window/shape"
	"github.com/tidemark/tidemark/runtime/state"
)

type dedupeSettings struct {
	Key    []string      `setting:"key" doc:"The columns that make two rows duplicates. With none, all rows share one key."`
	Within time.Duration `setting:"within,required" doc:"A row is dropped if it comes less than this after the last kept row of its key."`
	lateness.Allowance
}

func (s *dedupeSettings) Plan(p *operator.Planner) (*operator.Plan, error) {
	if err := shape.Positive(s.Within, "within"); err != nil {
		return nil, err
	}
	schema := p.Inputs[0].Schema
	plan, key, err := keyedPlan(p.Inputs[0], s.Key, schema)
	if err != nil {
		return nil, err
	}
	grace, err := s.Grace(plan)
	if err != nil {
		return nil, err
	}
	plan.Span, plan.Shape["within"] = s.Within, eventtime.FormatDuration(s.Within)
	plan.NeedsPositions = true
	plan.Adapt["within"] = s.adaptWithin
	plan.New = func(ctx operator.Context) (operator.Operator, error) {
		d := &dedupe{
			ctx: ctx, store: state.Of(ctx), key: key, grace: grace,
			gate: lateness.NewGate(ctx, lateOutput, lateName, grace), watermark: eventtime.None,
		}
		return d, d.open(schema, s.Within.Microseconds())
	}
	return plan, nil
}

func (s *dedupeSettings) adaptWithin(saved string) (outcome string, allowed bool) {
	before, err := eventtime.ParseDuration(saved)
	if err != nil {
		return "", false
	}
	outcome = "the keys that are remembered get the new length, counted from their last kept rows"
	if s.Within > before {
		outcome += fmt.Sprintf("; those last kept %s or more before the watermark are already forgotten, so the next row of each is kept", saved)
	}
	return outcome, true
}

type dedupe struct {
	ctx   operator.Context
	store *state.Store
	key   []int
	grace int64
	gate  lateness.Gate
	// watermark is behind the input's by the grace.
	watermark int64

	waiting *timeorder.Buffer
	kept    *keptKeys
}

func (d *dedupe) open(schema batch.Schema, within int64) (err error) {
	if d.kept, err = openKept(d.store, schema.Pick(d.key), within); err != nil {
		return err
	}
	if d.waiting, err = timeorder.Open(d.store, timeorder.Spec{Name: waitingTable, Schema: schema, Key: d.key}); err != nil {
		return err
	}
	d.store.Attach(d)
	if err := format1.Kept(d.ctx, d.kept.restore); err != nil {
		return err
	}
	return format1.Waiting(d.ctx, d.waiting, inputSetting)
}

func (d *dedupe) LateRule() lateness.Rule { return d.gate.Rule() }

func (d *dedupe) Process(_ int, rows *batch.Batch) error {
	onTime := d.gate.Admit(rows, rows.Times, d.watermark)
	// Nothing can displace a kept row, so its duplicates need not wait.
	undecided := d.kept.withoutKnownDuplicates(rows.Pick(d.key), rows.Times, onTime)
	d.ctx.Count(operator.Duplicate, len(onTime)-len(undecided))
	d.waiting.Add(rows, undecided)
	return d.store.Grew(rows.Size())
}

func (d *dedupe) Advance(watermark int64) (int64, error) {
	d.watermark = eventtime.Add(watermark, -d.grace)
	for chunk, err := range timeorder.Due(d.watermark, d.waiting) {
		if err == nil {
			err = d.decide(chunk.Batch)
		}
		if err != nil {
			return 0, err
		}
	}
	d.kept.expire(d.watermark)
	return d.watermark, nil
}

func (d *dedupe) decide(rows *batch.Batch) error {
	d.kept.expire(rows.Times[0])
	passed, err := d.kept.admit(rows.Pick(d.key), rows.Times)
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
	d.waiting.Save()
	return []operator.Table{d.gate.Table()}, nil
}

func (d *dedupe) Spill() error {
	d.kept.spill()
	d.waiting.Spill()
	return nil
}
