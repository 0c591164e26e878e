package task

import (
	"context"
	"errors"
	"io"
	"iter"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/arena"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/state"
)

// operatorDriver calls an operator from a coroutine. Where the operator would
// have to wait, for credit or for I/O, the coroutine is set aside and Deliver
// returns; so operators are straight-line code and the actor never blocks.
type operatorDriver struct {
	*Task
	inputs   *inputs
	pacer    *pacer
	operator operator.Operator
	store    *state.Store

	resume  func() (struct{}, bool)
	abandon func()
	yield   func(struct{}) bool

	restored  []operator.Table
	watermark int64
	// holdsRows is set once the operator may have state that a watermark would fire.
	holdsRows bool
	advancing bool
	allKnown  bool
	wakeAt    time.Time
	wakeDue   bool
	// saving is set while a snapshot is being taken in steps.
	saving *gradualSnapshot
	sizing sizing
	// emitted lists the arenas that are held until the operator returns.
	emitted []*arena.Arena

	// reading is the edge that the latest rows came on.
	reading           *inEdge
	results, lateRows samples
	lateSampled       int64
}

// unwind is the panic that takes the coroutine out of an operator's code.
type unwind struct{}

func newOperatorDriver(t *Task) *operatorDriver {
	d := &operatorDriver{Task: t, inputs: newInputs(t), pacer: newPacer(t), watermark: eventtime.None}
	d.store = state.New(state.Config{Instance: t.spec.Instance, Disk: t.spec.Disk, Memory: t.spec.Memory, Restore: t.spec.Restore, Checkpoints: t.spec.Store}, storeHost{d})
	return d
}

func (d *operatorDriver) handle(message Message) error {
	switch message := message.(type) {
	case *Envelope:
		return d.inputs.receive(message)
	case Probe:
		return d.inputs.answer(message)
	case Tick:
		if d.started {
			d.pacer.repeat()
		}
	}
	return nil
}

func (d *operatorDriver) run() {
	if d.resume == nil {
		d.resume, d.abandon = iter.Pull(func(yield func(struct{}) bool) {
			d.yield = yield
			err := guard(d.work)
			if d.ctx.Err() == nil {
				d.fail(err)
			}
		})
	}
	d.resume()
	if d.store.Attached() {
		d.status.StateBytes, d.status.DiskBytes, d.status.Spills = d.store.Resident(), d.store.DiskBytes(), true
		d.status.Activity = d.store.Activity
	}
}

func (d *operatorDriver) stop() {
	if d.abandon != nil {
		d.abandon()
	}
}

func (d *operatorDriver) close() error {
	err := d.store.Close()
	if closer, ok := d.operator.(io.Closer); ok {
		return errors.Join(closer.Close(), err)
	}
	return err
}

// waitUntil sets the coroutine aside until a later message makes the condition true.
func (d *operatorDriver) waitUntil(condition func() bool) {
	for !condition() {
		if !d.yield(struct{}{}) {
			panic(unwind{})
		}
	}
}

func (d *operatorDriver) work() error {
	d.setWorking(true)
	err := d.start()
	for err == nil {
		d.watchSize()
		if !d.hasWork() {
			d.setWorking(false)
			d.waitUntil(d.hasWork)
		} else if d.roundAsked.Load() != d.roundAnswered {
			// A long queue must not keep the coordinator waiting.
			d.publish()
		}
		d.setWorking(true)
		switch {
		case d.control.Commit > d.status.Committed:
			err = d.commit(d.control.Commit)
		case d.snapshotDue():
			d.continueSnapshot()
		case d.store.Crowded() && !d.halted:
			err = d.store.Spill()
		case d.wakeDue:
			err = d.wake()
		default:
			from, item := d.inputs.take()
			err = d.consume(from, item)
			d.inputs.done(from, item)
		}
	}
	return err
}

func (d *operatorDriver) hasWork() bool {
	return d.control.Commit > d.status.Committed || d.snapshotDue() || !d.halted && (d.wakeDue || d.store.Crowded() || d.inputs.ready.len() > 0)
}

func (d *operatorDriver) start() error {
	restore := d.spec.Restore
	if restore.HasState() {
		d.holdsRows = true
		err := d.Await(func(ctx context.Context) (err error) {
			d.restored, err = restore.Tables(ctx)
			return err
		})
		if err != nil {
			return err
		}
	}
	if restore.MayReadNulls(d.spec.Graph, d.node) {
		err := d.Await(func(ctx context.Context) (err error) {
			restore, err = restore.WithNulls(ctx, d.spec.Graph, d.node)
			return err
		})
		if err != nil {
			return err
		}
		d.store.Restore = restore
	}
	made, err := d.node.Plan.New(d)
	if err != nil {
		return err
	}
	d.operator, d.restored = made, nil
	d.waitUntil(func() bool { return !d.spec.Instance.Rehearsal })
	if advancer, ok := d.operator.(operator.Advancer); ok && d.node.Plan.Retiming == nil {
		return d.advance(advancer, eventtime.Progress{Watermark: restore.Watermark()})
	}
	return nil
}

func (d *operatorDriver) consume(from *receiver, item *Envelope) error {
	if err := d.reach(item); err != nil {
		return err
	}
	switch {
	case item.Absorbed != nil && item.Rows != nil:
		d.holdsRows = true
		d.status.Counts[operator.RowsIn] += *item.Absorbed
		return d.operator.(operator.Merger).Merge(from.edge.Input, item.Rows)
	case item.Rows != nil:
		d.holdsRows = true
		if !from.edge.table {
			d.status.Counts[operator.RowsIn] += int64(item.Rows.Len)
		}
		if d.reading = from.edge; len(d.node.Plan.Outputs) == 0 {
			d.results.keep(sampled{item.Rows, d.spec.Graph.Output(from.edge.Edge).Schema, from.edge.reads(), d.busy.at})
		}
		return d.process(from.edge.Input, item.Rows)
	case item.Progress != nil:
		return d.progress(d.inputs.advance(from, *item.Progress))
	case item.Event != nil:
		if assigner, ok := d.operator.(operator.Assigner); ok {
			return assigner.Notice(*item.Event)
		}
		if err := d.flush(); err != nil {
			return err
		}
		d.outputs.sendEvent(*item.Event)
	case d.inputs.align(from):
		return d.checkpoint(*item.Barrier)
	}
	return nil
}

func (d *operatorDriver) flush() error {
	if flusher, ok := d.operator.(operator.Flusher); ok {
		return flusher.Flush()
	}
	return nil
}

func (d *operatorDriver) progress(combined eventtime.Progress) error {
	// Only an Advancer can hold a watermark back until its rows are out.
	if _, holds := d.operator.(operator.Advancer); !holds || combined.State != eventtime.Active {
		if err := d.flush(); err != nil {
			return err
		}
	}
	switch op := d.operator.(type) {
	case operator.Assigner:
		// Sources carry no clock, so they turn vacant once they have named their partitions.
		if combined.State >= eventtime.Vacant && !d.allKnown {
			d.allKnown = true
			d.pacer.begin()
			if err := op.Notice(operator.PartitionEvent{Kind: operator.AllKnown}); err != nil {
				return err
			}
		}
		if combined.State == eventtime.Finished {
			d.announce(combined)
		}
	case operator.Advancer:
		return d.advance(op, combined)
	default:
		if !d.node.OnWallClock() || combined.State == eventtime.Finished {
			d.announce(combined)
		}
	}
	return nil
}

func (d *operatorDriver) advance(op operator.Advancer, combined eventtime.Progress) error {
	passed := eventtime.Progress{Watermark: eventtime.None, State: combined.State}
	if combined.Watermark > d.watermark {
		d.watermark, d.holdsRows, d.advancing = combined.Watermark, true, true
		var err error
		if passed.Watermark, err = op.Advance(d.watermark); err != nil {
			return err
		}
		d.advancing = false
	}
	_, keepsState := op.(operator.Snapshotter)
	switch {
	case passed.State == eventtime.Finished:
		passed.Watermark = eventtime.End
	case passed.State == eventtime.Vacant && d.holdsRows && keepsState:
		// Readers must keep waiting for the results that are still to fire.
		passed.State = eventtime.Active
	}
	d.announce(passed)
	return nil
}

func (d *operatorDriver) wake() error {
	d.wakeDue = false
	if waker, ok := d.operator.(operator.Waker); ok && d.status.Progress.State != eventtime.Finished {
		return waker.Wake(d.host.Now())
	}
	return nil
}
