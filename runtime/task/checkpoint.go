package task

import (
	"context"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

func (d *operatorDriver) checkpoint(barrier Barrier) error {
	for d.saving != nil {
		d.continueSnapshot()
	}
	if err := d.flush(); err != nil {
		return err
	}
	if committer, ok := d.operator.(operator.Committer); ok {
		if err := committer.Prepare(barrier.Checkpoint); err != nil {
			return err
		}
	}
	snapshotter, ok := d.operator.(operator.Snapshotter)
	if !ok || d.spec.Store == nil {
		d.pass(barrier, d.watermark)(nil)
		return nil
	}
	tables, err := snapshotter.Snapshot()
	if err != nil {
		return err
	}
	d.saving = &gradualSnapshot{tables: tables, save: d.pass(barrier, d.watermark)}
	d.continueSnapshot()
	return nil
}

// gradualSnapshot is a snapshot whose barrier has passed.
type gradualSnapshot struct {
	tables []operator.Table
	save   func([]operator.Table)
	rested bool
}

func (g *gradualSnapshot) due() bool { return g != nil && g.rested }

func (d *operatorDriver) continueSnapshot() {
	saving := d.saving
	if gradual, ok := d.operator.(operator.GradualSnapshotter); ok {
		began := d.host.Now()
		tables, done := gradual.ContinueSnapshot()
		if saving.tables = append(saving.tables, tables...); !done {
			// Steps taken back to back would keep every core from the tasks that rows pass through.
			saving.rested = false
			d.host.After(d.host.Now().Sub(began), func() { saving.rested = true })
			return
		}
	}
	d.saving = nil
	d.sizeBySnapshot(saving.tables)
	saving.save(saving.tables)
}

func (d *operatorDriver) commit(checkpoint uint64) error {
	if committer, ok := d.operator.(operator.Committer); ok {
		if err := committer.Commit(checkpoint); err != nil {
			return err
		}
	}
	d.status.Committed, d.news = checkpoint, true
	return nil
}

// pass sends a barrier on. It returns what saves the state that the task had at it.
func (t *Task) pass(barrier Barrier, watermark int64) func([]operator.Table) {
	t.outputs.sendToAll(Envelope{Barrier: &barrier, Extent: t.extent})
	t.halted = barrier.Last
	saved := Saved{Checkpoint: barrier.Checkpoint, Counts: t.status.Counts, State: &pb.InstanceState{Watermark: watermark}}
	return func(tables []operator.Table) { t.save(saved, tables) }
}

func (t *Task) save(saved Saved, tables []operator.Table) {
	acknowledge := func(err error) {
		t.fail(err)
		if err == nil {
			t.status.Saved, t.news = saved, true
		}
	}
	if len(tables) == 0 || t.spec.Store == nil {
		acknowledge(nil)
		return
	}
	t.beside(func(ctx context.Context) (err error) {
		saved.State.File, err = checkpoint.WriteTables(ctx, t.spec.Store, saved.Checkpoint, t.spec.Instance, tables)
		return err
	}, acknowledge)
}
