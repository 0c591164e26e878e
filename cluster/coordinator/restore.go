package coordinator

import (
	"context"
	"slices"

	"github.com/tidemark/tidemark/cluster/confine"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

// findStart opens the snapshot that the job starts from, if any.
func (j *job) findStart(ctx context.Context) (err error) {
	switch {
	case j.record.GetCheckpoint() > 0:
		j.latest, err = checkpoint.OpenNumber(ctx, j.store, j.record.GetCheckpoint())
	case j.record.GetFrom() != "":
		if j.latest, err = openSavepoint(ctx, j.coordinator.openAllowed, j.record.GetFrom()); err == nil {
			// A job's folder stands for its latest checkpoint, which may change.
			j.record.From = j.latest.Store.Location("")
		}
	}
	if err != nil || j.latest.Manifest == nil {
		return err
	}
	discard := j.submission.Request.GetDiscardState()
	if len(discard) == 0 {
		discard = j.record.GetDiscard()
	}
	carried, err := carry(ctx, j.latest, j.graph, discard)
	if err != nil {
		return err
	}
	j.latest, j.record.Discard = carried.Snapshot, carried.Discarded
	j.edits = encodeFates(slices.DeleteFunc(carried.Verdicts, func(verdict checkpoint.Verdict) bool { return verdict.Outcome == "" }))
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
