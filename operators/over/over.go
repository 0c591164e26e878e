package over

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/aggregate"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/operators/ordered"
	"github.com/tidemark/tidemark/runtime/state"
)

// over is one instance.
type over struct {
	*spec
	*ordered.Sorter
	ctx       operator.Context
	store     *state.Store
	batchRows int

	heads *heads
	// frameRows has the arguments of the rows in each key's frame, if frames slide. stacks and running may be nil too.
	frameRows *log
	stacks    *stacks
	running   *running
	distincts []*distinct
	lags      []*lag
	// frameParts are the parts that have nothing of a key whose frame is empty.
	frameParts []part
	// spillers can let go of their memory in the middle of a step.
	spillers []spiller
	// busy is set while keys must keep their ids. unreported is what has been added meanwhile.
	busy       bool
	unreported int

	// expiring has a range's tables. deletes is set if there are others, from which a forgotten key's rows must be deleted.
	expiring                     []*state.Table
	deletes                      bool
	nextEmptying, nextForgetting int64

	// editions and newcomers have an entry for each call. The latter is nil unless an edit has added it.
	editions      []aggregate.Edition
	newcomers     []*newcomer
	editionsTable operator.Table
	latest        int64

	// unsent has the times and marks of the rows in TakeNow that have yet to come out.
	unsent *batch.Batch

	stepper
}

// spiller has a table of its own.
type spiller interface {
	spill() error
	// clear drops all its rows, in memory and in the table.
	clear()
}

func (s *spec) start(ctx operator.Context) (_ operator.Operator, err error) {
	o := &over{spec: s, ctx: ctx, store: state.Of(ctx), batchRows: ctx.Instance().BatchRows, nextEmptying: eventtime.None, nextForgetting: eventtime.None}
	if o.Sorter, err = s.Start(ctx); err != nil {
		return nil, err
	}
	o.restoreEditions()
	o.heads = &heads{Keys: held.NewKeys(s.Schema.Pick(s.Key)), store: o.store}
	o.openFrames()
	o.heads.open(slices.Concat(o.frameParts, o.openFrameless()))
	o.startSteps()
	if o.store.Attach(o); s.byArrival {
		return ordered.AsTheyCome(ctx, o, o.latest), nil
	}
	return o, nil
}

func (o *over) openFrames() {
	uses := func(wanted method) bool {
		return slices.ContainsFunc(o.calls, func(c call) bool { return c.method == wanted })
	}
	if o.slides() {
		var columns batch.Schema
		for _, arg := range o.arguments[:o.ofTheFrames] {
			columns = append(columns, batch.Field{Name: aggregate.Digest(arg.String() + ": " + arg.Type().String()), Type: arg.Type()})
		}
		o.frameRows = o.openLog("frames", columns, o.ranged)
		o.frameParts = append(o.frameParts, o.frameRows)
	}
	// An edit may add a call, which then needs the rest of the state to be right.
	if o.slides() || uses(byStacks) {
		o.stacks = o.newStacks()
		o.frameParts = append(o.frameParts, o.stacks)
	}
	if uses(byAdding) {
		o.running = o.newRunning()
		o.frameParts = append(o.frameParts, o.running)
	}
	for position, c := range o.calls {
		if c.method == byLastRows {
			d := &distinct{o: o, call: c, position: position, values: o.openLastRows("distinct "+o.editions[position].Name, c.Args()[0].Type())}
			o.distincts, o.frameParts = append(o.distincts, d), append(o.frameParts, d)
		}
	}
}

func (o *over) openFrameless() (parts []part) {
	o.newcomers = make([]*newcomer, len(o.calls))
	for position, c := range o.calls {
		edition := o.editions[position]
		if c.method == byLag {
			l := &lag{log: o.openLog("lag "+edition.Name, batch.Schema{{Name: "value", Type: c.Result}}, false), call: c, position: position}
			o.lags, parts = append(o.lags, l), append(parts, l)
		}
		if edition.Added && c.method <= byLag {
			o.newcomers[position] = &newcomer{Edition: edition, heads: o.heads}
			parts = append(parts, o.newcomers[position])
		}
	}
	return parts
}

func (o *over) openLog(name string, columns batch.Schema, timed bool) *log {
	l := openLog(o.heads, name, columns, timed)
	o.note(l.table, l)
	return l
}

// note takes each table beside that of the heads.
func (o *over) note(table *state.Table, owner spiller) {
	if o.spillers = append(o.spillers, owner); table.Expiry != "" {
		o.expiring = append(o.expiring, table)
	} else {
		o.deletes = true
	}
}

func (o *over) Process(input int, rows *batch.Batch) error {
	for _, at := range rows.Times {
		o.latest = max(o.latest, at)
	}
	return o.Sorter.Process(input, rows)
}

func (o *over) TakeNow(rows *batch.Batch, clock []int64) error {
	stamped := *rows
	stamped.Times, stamped.Marks = clock, nil
	o.latest, o.unsent = max(o.latest, clock[0]), &batch.Batch{Len: rows.Len, Times: rows.Times, Marks: rows.Marks}
	defer func() { o.lastRow, o.unsent = nil, nil }()
	return o.take(&stamped)
}

func (o *over) Advance(watermark int64) (int64, error) {
	passed, err := o.Release(watermark, o.take)
	if err == nil {
		err = o.releasePeers()
	}
	if o.lastRow = nil; err != nil {
		return 0, err
	}
	return passed, o.expire(passed)
}

// grewMidStep lets a step spill, if it reads or makes much more than its own rows.
func (o *over) grewMidStep(bytes int) error {
	if o.unreported += bytes; o.unreported < o.store.WorkBytes()/4 {
		return nil
	}
	bytes, o.unreported = o.unreported, 0
	return o.store.Grew(bytes)
}

func (o *over) save() error {
	for _, d := range o.distincts {
		if err := d.values.save(); err != nil {
			return err
		}
	}
	return o.heads.save()
}

func (o *over) Snapshot() ([]operator.Table, error) {
	if err := o.save(); err != nil {
		return nil, err
	}
	tables, err := o.Sorter.Snapshot()
	return append(tables, o.editTables()...), err
}

func (o *over) Spill() error {
	if !o.busy {
		if err := o.save(); err != nil {
			return err
		}
	}
	for _, s := range o.spillers {
		if err := s.spill(); err != nil {
			return err
		}
	}
	if !o.busy {
		o.heads.keep(nil)
	}
	return o.Sorter.Spill()
}

func (o *over) StateBytes() int64 {
	var tally memory.Tally
	// The parts point back at the instance, and through that at the whole task.
	tally.Skip(o)
	tally.Add(o.heads)
	return tally.Bytes + o.Sorter.StateBytes()
}
