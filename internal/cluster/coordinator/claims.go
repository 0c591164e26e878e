package coordinator

import (
	"context"
	"errors"
	"math"
	"sync"
	"time"

	"github.com/tidemark/tidemark/internal/runtime/disk"
	"github.com/tidemark/tidemark/internal/runtime/graph"
	"github.com/tidemark/tidemark/operator"
)

const reclaimPeriod = time.Second

// claims holds what a job has reserved. Its methods may be called from any goroutine.
type claims struct {
	lock     sync.Mutex
	releases []func()
	released bool
}

// add gives up at once what comes after release.
func (c *claims) add(release func()) {
	c.lock.Lock()
	defer c.lock.Unlock()
	if c.released {
		release()
	} else {
		c.releases = append(c.releases, release)
	}
}

func (c *claims) release() {
	c.lock.Lock()
	defer c.lock.Unlock()
	for _, release := range c.releases {
		release()
	}
	c.releases, c.released = nil, true
}

func (c *claims) wanted() bool {
	c.lock.Lock()
	defer c.lock.Unlock()
	return !c.released
}

// claim reserves the job's destinations. A dry run goes first, so that a
// refusal by one sink never follows the removal of another's output.
func (j *job) claim(ctx context.Context, dryRun bool) error {
	request := operator.ClaimRequest{History: j.latest.History(), Overwrite: j.submission.Request.GetOverwrite(), DryRun: dryRun}
	if j.record.GetAttempt() > 0 {
		request.History[j.id()] = j.record.GetCheckpoint()
	}
	for _, node := range j.graph.Nodes {
		if node.Plan.Destination == nil {
			continue
		}
		release, err := node.Plan.Destination.Claim(ctx, request)
		if err != nil {
			return Refusal{node.Locate(err)}
		}
		if !dryRun {
			j.claims.add(release)
		}
	}
	return nil
}

// reclaim reserves an inherited job's destinations. The last leader may be
// stalled rather than dead and still hold them, and the job does not wait for that.
func (j *job) reclaim(ctx context.Context) error {
	for _, node := range j.graph.Nodes {
		destination := node.Plan.Destination
		if destination == nil {
			continue
		}
		// Only of a folder can it be told whether another holds it, or its contents are wrong.
		if destination.Folder == "" || isLocked(destination.Folder) {
			j.coordinator.chores.Go(func() { j.claimWhenFree(ctx, node) })
			continue
		}
		if err := j.claimOne(ctx, node, j.record.GetCheckpoint()); err != nil {
			return node.Locate(err)
		}
	}
	return nil
}

func (j *job) claimOne(ctx context.Context, node *graph.Node, upTo uint64) error {
	request := operator.ClaimRequest{History: j.latest.History()}
	request.History[j.id()] = upTo
	release, err := node.Plan.Destination.Claim(ctx, request)
	if err == nil {
		j.claims.add(release)
	}
	return err
}

// claimWhenFree takes all of the job's output for its own, since it is running by now.
func (j *job) claimWhenFree(ctx context.Context, node *graph.Node) {
	for j.claims.wanted() && j.claimOne(ctx, node, math.MaxUint64) != nil {
		select {
		case <-ctx.Done():
			return
		case <-time.After(reclaimPeriod):
		}
	}
}

func isLocked(folder string) bool {
	unlock, err := disk.LockFolder(folder)
	if err == nil {
		unlock()
	}
	return errors.Is(err, disk.ErrLocked)
}
