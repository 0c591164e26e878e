package coordinator

import (
	"cmp"
	"context"
	"errors"
	"io/fs"

	"github.com/tidemark/tidemark/cluster/confine"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

// findStart opens the snapshot that the job starts from, if any.
func (j *job) findStart(ctx context.Context) (err error) {
	switch {
	case j.record.GetCheckpoint() > 0:
		j.latest, err = checkpoint.OpenNumber(ctx, j.store, j.record.GetCheckpoint())
	case j.record.GetFrom() != "":
		if j.latest, err = j.coordinator.openSavepoint(ctx, j.record.GetFrom()); err == nil {
			// A job's folder stands for its latest checkpoint, which may change.
			j.record.From = j.latest.Store.Location("")
		}
	}
	if err != nil || j.latest.Manifest == nil {
		return err
	}
	// State is discarded only to make a job fit, so that repeating a command never discards it again.
	if j.latest.Fits(j.graph) != nil {
		if discard := j.submission.Request.GetDiscardState(); len(discard) > 0 {
			j.record.Discard = discard
		}
		if j.latest, err = j.latest.Without(j.record.GetDiscard()); err != nil {
			return Refusal{err}
		}
		if err := j.latest.Fits(j.graph); err != nil {
			return Refusal{err}
		}
	}
	j.checkpoints = max(j.checkpoints, j.latest.Manifest.GetCheckpoint())
	return nil
}

// openAllowed opens a place for snapshots that a request names: one that jobs may use, or among the cluster's own checkpoints.
func (c *Coordinator) openAllowed(location string) (checkpoint.Store, error) {
	store, err := c.OpenStore(location)
	if err != nil {
		return nil, err
	}
	location = store.Location("")
	if confine.Holds([]string{c.folderOf(""), c.Checkpoints}, location) {
		return store, nil
	}
	return store, c.Registry.Allowed(location)
}

// openSavepoint takes a savepoint, a checkpoint, or the folder of a job that has one.
func (c *Coordinator) openSavepoint(ctx context.Context, location string) (checkpoint.Snapshot, error) {
	store, err := c.openAllowed(location)
	if err != nil {
		return checkpoint.Snapshot{}, Refusal{err}
	}
	snapshot, err := checkpoint.Open(ctx, store)
	if !errors.Is(err, fs.ErrNotExist) {
		return snapshot, err
	}
	record, err := checkpoint.ReadRecord(ctx, store)
	if err != nil {
		return snapshot, err
	}
	if record.GetCheckpoint() == 0 {
		return snapshot, refuse("%s is not a savepoint, since there is no %s; give the folder that tidemark savepoint or suspend printed", location, store.Location("manifest"))
	}
	if store, err = c.openAllowed(cmp.Or(record.GetLocation(), location)); err != nil {
		return snapshot, Refusal{err}
	}
	return checkpoint.OpenNumber(ctx, store, record.GetCheckpoint())
}
