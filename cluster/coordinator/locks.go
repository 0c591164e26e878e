package coordinator

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tidemark/tidemark/internal/disk"
	"github.com/tidemark/tidemark/operator"
)

// locks holds what a job has reserved. Its methods may be called from any goroutine.
type locks struct {
	lock     sync.Mutex
	releases []func()
	released bool
	// takeover is set if an earlier leader may have held some of it.
	takeover atomic.Pointer[takeover]
}

// add gives up at once what comes after release.
func (c *locks) add(release func()) {
	c.lock.Lock()
	defer c.lock.Unlock()
	if c.released {
		release()
	} else {
		c.releases = append(c.releases, release)
	}
}

func (c *locks) release() {
	c.lock.Lock()
	defer c.lock.Unlock()
	for _, release := range slices.Backward(c.releases) {
		release()
	}
	c.releases, c.released = nil, true
}

func (c *locks) wanted() bool {
	c.lock.Lock()
	defer c.lock.Unlock()
	return !c.released
}

// claim reserves the job's destinations. A dry run goes first, so that a
// refusal by one sink never follows the removal of another's output.
func (j *job) claim(ctx context.Context, dryRun bool) error {
	request := operator.ClaimRequest{Job: j.id(), History: j.latest.History(), Overwrite: j.submission.Request.GetOverwrite(), DryRun: dryRun}
	if j.record.GetAttempt() > 0 {
		request.History[j.id()] = j.record.GetCheckpoint()
	}
	for _, node := range j.graph.Nodes {
		if node.Plan.Destination == nil {
			continue
		}
		release, err := node.Plan.Destination.Claim(ctx, request)
		// Whose lock it is, reclaim finds out.
		if err != nil && (!j.isResumed() || !errors.Is(err, disk.ErrLocked)) {
			return Refusal{node.Locate(err)}
		}
		if !dryRun {
			j.locks.add(release)
		}
	}
	return nil
}

// isResumed reports whether a cluster has run the job before, perhaps under another leader.
func (j *job) isResumed() bool { return j.submission.earlier != nil && j.submission.JobDir == "" }
