package checkpoint

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
)

// Pruner removes what a job no longer needs. It remembers the checkpoints that stay, so that each manifest is read at most once.
//
// A checkpoint names only files that the one before it named, and files with its own number. So whatever
// has a number up to that of a complete checkpoint, and is not in it, is in no later one. A Pruner touches
// nothing else, and is therefore safe on a leader that has been deposed.
type Pruner struct {
	// Job is the job's folder.
	Job Store
	// previous leads from each checkpoint that stays to the complete one before it, or to 0.
	previous map[uint64]uint64
	// lastUse gives the latest of them that names each file of the pool.
	lastUse map[string]uint64
}

// Retention says which complete checkpoints stay.
type Retention struct {
	// Keep counts the latest too.
	Keep int
	// InUse holds those that are being read. They stay, as do all after them.
	InUse []uint64
}

// Prune must be given a checkpoint that the job's record has named.
func (p *Pruner) Prune(ctx context.Context, latest Snapshot, retention Retention) error {
	number := latest.Manifest.GetCheckpoint()
	kept, err := p.retain(ctx, latest, retention)
	if err != nil {
		return err
	}
	// Manifests go first, so that none is left without its files.
	folders, err := Numbers(ctx, p.Job)
	for _, folder := range folders {
		if err == nil && folder < number && !kept[folder] {
			err = p.Job.Remove(ctx, Folder(folder))
		}
	}
	if err != nil {
		return err
	}
	maps.DeleteFunc(p.previous, func(checkpoint, _ uint64) bool { return !kept[checkpoint] })
	maps.DeleteFunc(p.lastUse, func(_ string, checkpoint uint64) bool { return !kept[checkpoint] })
	return deleteFromPool(ctx, p.Job, func(name string, addedFor, _ uint64) bool { return addedFor <= number && p.lastUse[name] == 0 })
}

// retain follows the manifests back, since one may have been written for a checkpoint that never counted.
func (p *Pruner) retain(ctx context.Context, latest Snapshot, retention Retention) (map[uint64]bool, error) {
	p.note(latest)
	number, kept := latest.Manifest.GetCheckpoint(), map[uint64]bool{}
	oldestInUse := slices.Min(append([]uint64{number}, retention.InUse...))
	for ; number > 0 && !kept[number] && (len(kept) < retention.Keep || number >= oldestInUse); number = p.previous[number] {
		if _, known := p.previous[number]; !known {
			snapshot, err := Open(ctx, p.Job.Sub(Folder(number)))
			if _, damaged := errors.AsType[*DamageError](err); damaged || errors.Is(err, fs.ErrNotExist) {
				break
			} else if err != nil {
				return nil, err
			}
			p.note(snapshot)
		}
		kept[number] = true
	}
	return kept, nil
}

func (p *Pruner) note(snapshot Snapshot) {
	if p.previous == nil {
		p.previous, p.lastUse = map[uint64]uint64{}, map[string]uint64{}
	}
	number := snapshot.Manifest.GetCheckpoint()
	p.previous[number] = snapshot.Manifest.GetPrevious()
	for _, file := range snapshot.Files() {
		if file.GetPooled() {
			p.lastUse[file.GetName()] = max(p.lastUse[file.GetName()], number)
		}
	}
}

// RemoveUnfinished frees what earlier attempts wrote for checkpoints after the latest, which may be what
// fills the disk. The job's record must have named this attempt together with this checkpoint.
func RemoveUnfinished(ctx context.Context, job Store, latest, attempt uint64) error {
	return deleteFromPool(ctx, job, func(_ string, number, addedBy uint64) bool { return number > latest && addedBy < attempt })
}

func deleteFromPool(ctx context.Context, job Store, unwanted func(name string, number, attempt uint64) bool) error {
	names, err := Pool(job).List(ctx)
	if err != nil {
		return err
	}
	return Pool(job).Delete(ctx, slices.DeleteFunc(names, func(name string) bool {
		number, attempt, ok := poolOrigin(name)
		return !ok || !unwanted(name, number, attempt)
	}))
}

// RemoveRecordDrafts deletes those that crashes left. Once it has found them, it asks
// whether the job is still the caller's, since one could otherwise be a successor's.
func RemoveRecordDrafts(ctx context.Context, job Store, confirm func() error) error {
	names, err := job.List(ctx)
	if names = slices.DeleteFunc(names, func(name string) bool { return !recordDraft.MatchString(name) }); err != nil || len(names) == 0 {
		return err
	}
	if err := confirm(); err != nil {
		return err
	}
	return job.Delete(ctx, names)
}
