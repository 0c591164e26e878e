package ordered

import (
	"slices"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/operators/lateness"
	"github.com/tidemark/tidemark/operators/timeorder"
	"github.com/tidemark/tidemark/operators/window/shape"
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
	plan.New = func(ctx operator.Context) (operator.Operator, error) {
		d := &dedupe{
			ctx: ctx, schema: schema, key: key, within: s.Within.Microseconds(), grace: grace, batchRows: ctx.Instance().BatchRows,
			gate: lateness.NewGate(ctx, lateOutput, lateName, grace), watermark: eventtime.None,
		}
		d.load(ctx.Restored(keptTable), ctx.Restored(waitingTable))
		return d, nil
	}
	return plan, nil
}

// keptTable has a key's columns and then the time of its last kept row.
const keptTable = "kept"

type dedupe struct {
	ctx       operator.Context
	schema    batch.Schema
	key       []int
	within    int64
	grace     int64
	batchRows int
	gate      lateness.Gate
	// watermark is behind the input's by the grace.
	watermark int64

	waiting *timeorder.Buffer
	keys    held.Keys
	// lastKept has a time for each key, or eventtime.None.
	lastKept []int64
	// recent has, in order, the times of the kept rows that can still have duplicates.
	recent []int64

	passed []int32
}

func (d *dedupe) load(kept, waits []*batch.Batch) {
	d.waiting, d.keys = timeorder.New(d.schema), held.NewKeys(d.schema.Pick(d.key))
	d.lastKept, d.recent = nil, nil
	for _, part := range kept {
		times := part.Columns[len(d.key)].Ints
		for row, id := range d.idsOf(part.Columns[:len(d.key)], part.Len, held.All(part)) {
			d.lastKept[id] = times[row]
		}
		d.recent = append(d.recent, times...)
	}
	slices.Sort(d.recent)
	for _, part := range waits {
		all := held.All(part)
		d.waiting.Add(part, all, d.idsOf(part.Pick(d.key), part.Len, all))
	}
}

func (d *dedupe) idsOf(key []batch.Column, total int, rows []int32) []int32 {
	ids := d.keys.Add(key, total, rows)
	d.lastKept = held.Extend(d.lastKept, d.keys.Len(), eventtime.None)
	return ids
}

// covers reports whether a row kept at one time makes a duplicate of one at a later time.
func (d *dedupe) covers(kept, later int64) bool { return later < eventtime.Add(kept, d.within) }

func (d *dedupe) LateRule() lateness.Rule { return d.gate.Rule() }

func (d *dedupe) Process(_ int, rows *batch.Batch) error {
	onTime := d.gate.Admit(rows, rows.Times, d.watermark)
	ids := d.idsOf(rows.Pick(d.key), rows.Len, onTime)
	// Nothing can displace a kept row, so its duplicates need not wait.
	undecided := 0
	for i, row := range onTime {
		if !d.covers(d.lastKept[ids[i]], rows.Times[row]) {
			onTime[undecided], ids[undecided] = row, ids[i]
			undecided++
		}
	}
	d.ctx.Count(operator.Duplicate, len(onTime)-undecided)
	d.waiting.Add(rows, onTime[:undecided], ids[:undecided])
	return nil
}

func (d *dedupe) Advance(watermark int64) (int64, error) {
	watermark = eventtime.Add(watermark, -d.grace)
	d.watermark = watermark
	for d.waiting.Due(watermark) {
		for _, row := range d.waiting.Next() {
			d.decide(row)
		}
	}
	d.flush()
	for len(d.recent) > 0 && !d.covers(d.recent[0], watermark) {
		d.recent = d.recent[1:]
	}
	// A waiting row keeps itself alive, and at most one key.
	if held.Sparse(d.waiting.Rows.Len+d.keys.Len(), 2*d.waiting.Len()+len(d.recent), d.batchRows) {
		d.load([]*batch.Batch{d.kept().Rows}, []*batch.Batch{d.waiting.Table(waitingTable, d.key).Rows})
	}
	return watermark, nil
}

func (d *dedupe) decide(row int32) {
	at, last := d.waiting.Rows.Times[row], &d.lastKept[d.waiting.Keys[row]]
	if d.covers(*last, at) {
		d.ctx.Count(operator.Duplicate, 1)
		return
	}
	*last, d.recent = at, append(d.recent, at)
	if d.passed = append(d.passed, row); len(d.passed) == d.batchRows {
		d.flush()
	}
}

func (d *dedupe) flush() {
	if len(d.passed) > 0 {
		d.ctx.Emit(mainOutput, d.waiting.Rows.Take(d.passed))
		d.passed = d.passed[:0]
	}
}

func (d *dedupe) kept() operator.Table {
	var live []int32
	for id, at := range d.lastKept {
		if d.covers(at, d.watermark) {
			live = append(live, int32(id))
		}
	}
	all := batch.Batch{Columns: append(slices.Clip(d.keys.Keys()), batch.Column{Type: batch.Timestamp, Ints: d.lastKept})}
	table := operator.Table{Name: keptTable, Rows: all.Take(live)}
	for position := range d.key {
		table.Key = append(table.Key, position)
	}
	return table
}

func (d *dedupe) Snapshot() ([]operator.Table, error) {
	return []operator.Table{d.kept(), d.waiting.Table(waitingTable, d.key), d.gate.Table()}, nil
}
