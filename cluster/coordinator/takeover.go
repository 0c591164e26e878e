package coordinator

import (
	"context"
	"errors"
	"math"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/tidemark/tidemark/internal/disk"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/graph"
)

const (
	reclaimPeriod = time.Second
	// releaseGrace covers a dying leader, whose locks go in no certain order.
	releaseGrace = 500 * time.Millisecond
)

// takeover claims the destinations of a job that an earlier leader has run. That one
// may be stalled rather than dead and still hold them, and the job does not wait for it.
//
// A leader locks a job's own folder before its destinations, and frees it after
// them. So once this one has that lock, a destination's can only be another job's.
type takeover struct {
	lock        sync.Mutex
	locks       *locks
	job, jobDir string
	history     map[string]uint64
	holdsJobDir bool
	awaited     []*graph.Node
	// refusal lasts, even if the other job goes.
	refusal error
}

// reclaim reserves what it can now, and the rest once it is free.
func (j *job) reclaim(ctx context.Context) error {
	t := &takeover{locks: &locks{}, job: j.id(), jobDir: j.jobDir.Location(""), history: j.latest.History()}
	for _, node := range j.graph.Nodes {
		if node.Plan.Destination != nil {
			t.awaited = append(t.awaited, node)
		}
	}
	if _, err := t.claim(ctx, j.record.GetCheckpoint()); err != nil {
		t.locks.release()
		return err
	}
	j.locks.add(t.locks.release)
	j.locks.takeover.Store(t)
	ctx = j.epoch.ctx
	j.coordinator.background.Go(func() {
		for done := false; !done; done, _ = t.claim(ctx, math.MaxUint64) {
			select {
			case <-ctx.Done():
				return
			case <-time.After(reclaimPeriod):
			}
		}
	})
	return nil
}

// checkOwnership comes before each step that lets sinks publish. The job is running by now, so all of its output is its own.
func (c *locks) checkOwnership(ctx context.Context) (err error) {
	if t := c.takeover.Load(); t != nil {
		_, err = t.claim(ctx, math.MaxUint64)
	}
	return err
}

// claim tries for what is still awaited, taking the job's output up to a checkpoint for its own.
func (t *takeover) claim(ctx context.Context, upTo uint64) (done bool, _ error) {
	t.lock.Lock()
	defer t.lock.Unlock()
	if t.refusal != nil || !t.locks.wanted() {
		return true, t.refusal
	}
	t.holdsJobDir = t.holdsJobDir || t.locks.holdJobDir(t.jobDir)
	t.history[t.job] = upTo
	for _, node := range slices.Clone(t.awaited) {
		request := operator.ClaimRequest{Job: t.job, History: t.history}
		release, err := node.Plan.Destination.Claim(ctx, request)
		if t.holdsJobDir && errors.Is(err, disk.ErrLocked) {
			time.Sleep(releaseGrace)
			release, err = node.Plan.Destination.Claim(ctx, request)
		}
		switch {
		case err == nil:
			t.locks.add(release)
			t.awaited = slices.DeleteFunc(t.awaited, func(other *graph.Node) bool { return other == node })
		case operator.IsTransient(err):
			return false, operator.Transient(node.Locate(err))
		case t.holdsJobDir || !errors.Is(err, disk.ErrLocked):
			t.refusal = node.Locate(err)
			return true, t.refusal
		}
	}
	return len(t.awaited) == 0 && (t.holdsJobDir || !filepath.IsAbs(t.jobDir)), nil
}

// holdJobDir locks a job's own folder, unless it is in S3 or cannot be had.
func (c *locks) holdJobDir(folder string) bool {
	if !filepath.IsAbs(folder) || disk.MakePrivateFolder(folder) != nil {
		return false
	}
	unlock, err := disk.LockFolder(folder)
	if err == nil {
		c.add(unlock)
	}
	return err == nil
}
