package task

import (
	"context"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

func (d *operatorDriver) checkpoint(barrier Barrier) error {
	d.finishSnapshot()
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
		d.save(d.pass(barrier, d.watermark), nil)
		return nil
	}
	tables, err := snapshotter.Snapshot()
	if err != nil {
		return err
	}
	d.store.BeginSnapshot()
	d.saving = &gradualSnapshot{tables: tables, saved: d.pass(barrier, d.watermark)}
	d.continueSnapshot()
	return nil
}

// gradualSnapshot is a snapshot whose barrier has passed.
type gradualSnapshot struct {
	tables []operator.Table
	saved  Saved
	rested bool
}

func (d *operatorDriver) snapshotDue() bool {
	return d.saving != nil && d.saving.rested && !d.store.Backlogged()
}

func (d *operatorDriver) finishSnapshot() {
	for d.saving != nil {
		d.waitUntil(func() bool { return !d.store.Backlogged() })
		d.continueSnapshot()
	}
}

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
	d.store.EndSnapshot(saving.saved.Checkpoint, saving.saved.State, func() { d.save(saving.saved, saving.tables) })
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

// pass sends a barrier on. It returns the task's part of the checkpoint, which save completes.
func (t *Task) pass(barrier Barrier, watermark int64) Saved {
	t.outputs.sendToAll(Envelope{Barrier: &barrier, Extent: t.extent})
	t.halted = barrier.Last
	return Saved{Checkpoint: barrier.Checkpoint, Counts: t.status.Counts, State: &pb.InstanceState{Watermark: watermark}}
}

func (t *Task) save(saved Saved, tables []operator.Table) {
	acknowledge := func(err error) {
		t.fail(err)
		if err == nil {
			if saved.State.File != t.tablesFile {
				saved.State.NewBytes += saved.State.File.GetSize()
			}
			t.status.Saved, t.tablesFile, t.news = saved, saved.State.File, true
		}
	}
	if len(tables) == 0 || t.spec.Store == nil {
		acknowledge(nil)
		return
	}
	previous := t.tablesFile
	t.beside(func(ctx context.Context) (err error) {
		saved.State.File, err = checkpoint.WriteTables(ctx, t.spec.Store, saved.Checkpoint, t.spec.Instance, tables, previous)
		return err
	}, acknowledge)
}
