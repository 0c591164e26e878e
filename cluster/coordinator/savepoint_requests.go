package coordinator

import (
	"context"
	"fmt"
	"time"

	"github.com/tidemark/tidemark/cluster/jobstate"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

type savepointRequest struct {
	// target is nil for a folder beside the job's checkpoints.
	target checkpoint.Store
	// after is the last checkpoint that began before the request.
	after uint64
	reply func(location string, err error)
}

// serveSavepoints copies the latest checkpoint for the oldest request, once it
// is new enough or the job will take no more. The job carries on meanwhile.
func (j *job) serveSavepoints() {
	c, id := j.coordinator, j.id()
	if _, copying := c.copying[id]; copying || len(j.savepoints) == 0 {
		return
	}
	request, snapshot, number := j.savepoints[0], j.latest, j.record.GetCheckpoint()
	if !j.state.Ended() && j.state != jobstate.Waiting && number <= request.after {
		return
	}
	j.savepoints = j.savepoints[1:]
	if snapshot.Manifest == nil && number == 0 {
		request.reply("", refuse("the job %s is %s, and has no checkpoint to save", id, j.state))
		return
	}
	store, target := j.store, request.target
	if target == nil {
		target = store.Sub(fmt.Sprintf("savepoint-%s", time.Now().UTC().Format("20060102-150405.000")))
	}
	save := func(ctx context.Context) (err error) {
		// A job that had ended before this leader took over has not been opened.
		if snapshot.Manifest == nil {
			if snapshot, err = checkpoint.OpenNumber(ctx, store, number); err != nil {
				return err
			}
		}
		return snapshot.CopyTo(ctx, target)
	}
	c.copying[id] = number
	c.background.Go(func() {
		err := save(j.epoch.ctx)
		c.service.Post(func() {
			if delete(c.copying, id); !j.epoch.over() {
				request.reply(target.Location(""), err)
			}
			c.stepAll()
			c.answerIfPaused()
		})
	})
}

// wantsSavepoint reports whether a request still waits for a checkpoint.
func (j *job) wantsSavepoint() bool {
	return len(j.savepoints) > 0 && j.record.GetCheckpoint() <= j.savepoints[len(j.savepoints)-1].after
}
