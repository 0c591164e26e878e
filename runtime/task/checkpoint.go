package task

import "github.com/tidemark/tidemark/operator"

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
