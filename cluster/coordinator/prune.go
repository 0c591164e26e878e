package coordinator

import (
	"context"
	"errors"
	"slices"

	"github.com/tidemark/tidemark/runtime/checkpoint"
)

// prune follows each complete checkpoint.
func (j *job) prune() {
	if j.pruner == nil {
		j.pruner = &checkpoint.Pruner{Job: j.store}
	}
	latest, retention := j.latest, checkpoint.Retention{Keep: j.graph.Checkpoint.Keep, InUse: j.checkpointsInUse()}
	j.spared = retention.InUse
	j.tidy(func(ctx context.Context) error { return j.pruner.Prune(ctx, latest, retention) })
}

// pruneIfFreed is for a job that has ended, and so has no next checkpoint to do it.
func (j *job) pruneIfFreed() {
	if len(j.spared) > 0 && j.state.Ended() && !j.resuming && !slices.Equal(j.spared, j.checkpointsInUse()) {
		j.prune()
	}
}

// checkpointsInUse lists those that a savepoint is being copied from, or that another job is starting from.
func (j *job) checkpointsInUse() (numbers []uint64) {
	if number := j.coordinator.copying[j.id()]; number > 0 {
		numbers = append(numbers, number)
	}
	for _, other := range j.coordinator.jobs {
		number := other.latest.Manifest.GetCheckpoint()
		if number > 0 && !other.state.Ended() && other.record.GetFrom() == j.store.Location(checkpoint.Folder(number)) {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// removeLeftovers follows the start of an attempt, so that the room is there for its first checkpoint.
func (j *job) removeLeftovers() {
	latest, attempt := j.record.GetCheckpoint(), j.record.GetAttempt()
	if j.store == nil || attempt == 1 {
		return
	}
	j.tidy(func(ctx context.Context) error {
		return errors.Join(checkpoint.RemoveUnfinished(ctx, j.store, latest, attempt), checkpoint.RemoveRecordDrafts(ctx, j.jobDir, j.epoch.confirm))
	})
}

func (j *job) tidy(work func(context.Context) error) {
	j.inBackground(work, func(err error) {
		if err != nil {
			j.coordinator.Log.Warn("cannot remove old checkpoints yet", "job", j.id(), "error", err)
		}
	})
}
