package coordinator

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/proto/pb"
)

// command applies a change to a job, if there is one to apply, and returns the
// job's status once it has reached the condition or ended.
func (c *Coordinator) command(ctx context.Context, name string, change func(*job) error, reached func(*job) bool) (*pb.Job, error) {
	return ask(ctx, c, func(reply func(*pb.Job, error)) {
		j, err := c.find(name)
		if err == nil && change != nil {
			err = j.change(change)
		}
		if err != nil {
			reply(nil, err)
			return
		}
		j.await(ctx, reached, reply)
	})
}

func (j *job) change(change func(*job) error) error {
	if j.resuming {
		return refuse("the job %s is being resumed; try again in a moment", j.id())
	}
	err := change(j)
	if err == nil {
		j.changes++
	}
	return err
}

// await replies once the job has reached the condition or ended, and the log has all that was asked of it so far.
func (j *job) await(ctx context.Context, reached func(*job) bool, reply func(*pb.Job, error)) {
	changes := j.changes
	j.waiters = append(j.waiters, func() bool {
		done := j.saved >= changes && (j.state.Ended() || reached != nil && reached(j))
		if done {
			reply(j.status(), nil)
		}
		return done || ctx.Err() != nil
	})
	j.step()
}

func atOnce(*job) bool { return true }

// find takes an id, or a name. Of the jobs with that name it picks the one that
// has not ended, or else the latest.
func (c *Coordinator) find(name string) (*job, error) {
	if j := c.jobWithID(name); j != nil {
		return j, nil
	}
	var latest *job
	var live, known []string
	for _, j := range c.jobs {
		known = append(known, j.id(), j.name())
		if j.name() != name {
			continue
		}
		if !j.state.Ended() {
			live = append(live, j.id())
		}
		latest = j
	}
	switch {
	case len(live) > 1:
		return nil, refuse("several running jobs are named %q; give one's id: %s", name, strings.Join(live, ", "))
	case len(live) == 1:
		return c.jobWithID(live[0]), nil
	case latest != nil:
		return latest, nil
	}
	slices.Sort(known)
	return nil, Refusal{fmt.Errorf("%w %q; %s", ErrNoSuchJob, name, suggest.Remedy(name, slices.Compact(known)))}
}
