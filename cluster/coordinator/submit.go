package coordinator

import (
	"bytes"
	"context"
	"crypto/sha256"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tidemark/tidemark/cluster/jobstate"
	"github.com/tidemark/tidemark/cluster/transport"
	"github.com/tidemark/tidemark/proto/pb"
)

const longestRequestID = 200

// Submit admits a job and starts it. With a JobDir whose job has finished, or a
// request id that has made a job before, it only returns that job.
func (c *Coordinator) Submit(ctx context.Context, submission Submission) (*pb.Job, error) {
	return during(ctx, c, func(ctx context.Context, e *epoch) (*pb.Job, error) {
		id := submission.Request.GetRequestId()
		if id == "" {
			return c.start(ctx, e, submission, nil)
		}
		if len(id) > longestRequestID {
			return nil, refuse("the request id is too long; keep it to %d bytes", longestRequestID)
		}
		encoded, err := proto.MarshalOptions{Deterministic: true}.Marshal(submission.Request)
		if err != nil {
			return nil, Refusal{err}
		}
		hash := sha256.Sum256(encoded)
		defer e.takeTurn(id)()
		if status, err := c.submittedAs(ctx, id, hash[:]); status != nil || err != nil {
			return status, err
		}
		return c.start(ctx, e, submission, hash[:])
	})
}

// takeTurn waits for any other submission with this request id.
func (e *epoch) takeTurn(id string) (done func()) {
	mine := make(chan struct{})
	for {
		other, taken := e.submitting.LoadOrStore(id, mine)
		if !taken {
			return func() {
				e.submitting.Delete(id)
				close(mine)
			}
		}
		<-other.(chan struct{})
	}
}

func (c *Coordinator) submittedAs(ctx context.Context, id string, hash []byte) (*pb.Job, error) {
	return ask(ctx, c, func(reply func(*pb.Job, error)) {
		switch i := slices.IndexFunc(c.jobs, func(j *job) bool { return j.requestID == id }); {
		case i < 0:
			reply(nil, nil)
		case !bytes.Equal(c.jobs[i].requestHash, hash):
			reply(nil, refuse("the request id %q made the job %s, from a different request; give each submission an id of its own", id, c.jobs[i].id()))
		default:
			c.jobs[i].await(ctx, atOnce, c.jobs[i].withAnswers(reply))
		}
	})
}

func (c *Coordinator) start(ctx context.Context, e *epoch, submission Submission, hash []byte) (*pb.Job, error) {
	j, err := c.admit(ctx, e, submission)
	if err != nil {
		return nil, err
	}
	if len(j.graph.Nodes) == 0 {
		return answersOnly(j.graph), nil
	}
	j.requestID, j.requestHash, j.changes = submission.Request.GetRequestId(), hash, 1
	// From here the job holds locks, and must be listed even if the caller has gone.
	status, err := transport.Ask(e.ctx, c.service, func(reply func(*pb.Job, error)) {
		if !e.over() {
			c.add(j)
			j.await(e.ctx, atOnce, j.withAnswers(reply))
		}
	})
	if err != nil {
		j.locks.release()
	}
	return status, err
}

// Resume starts a suspended, failed or cancelled job from its last checkpoint.
func (c *Coordinator) Resume(ctx context.Context, name string) (*pb.Job, error) {
	return c.resume(ctx, name, keepRunning, func(j *job) bool { return j.state == jobstate.Running || j.state == jobstate.Waiting })
}

func (c *Coordinator) resume(ctx context.Context, name string, g goal, reached func(*job) bool) (*pb.Job, error) {
	return during(ctx, c, func(ctx context.Context, e *epoch) (*pb.Job, error) {
		var old *job
		var submission Submission
		defer c.service.Post(func() {
			if old != nil {
				old.resuming = false
			}
		})
		// This returns once the old job has written its last to the log.
		_, err := c.command(ctx, name, func(j *job) error {
			if !j.state.Ended() || j.state == jobstate.Finished || j.jobDir == nil && j.inherited == nil {
				return refuse("the job %s is %s; only one that is suspended, failed or cancelled can be resumed", j.id(), j.state)
			}
			old, j.resuming, submission = j, true, j.submission
			submission.Request, submission.printer, submission.earlier = &pb.SubmitRequest{Definition: j.definition}, j.printer, j.stored(j.record)
			submission.plan, submission.earlier.Goal, submission.earlier.Reserved = j.plan, uint32(g), j.checkpoints
			return nil
		}, atOnce)
		if err != nil {
			return nil, err
		}
		status, err := c.start(ctx, e, submission, nil)
		if err != nil {
			return nil, err
		}
		return c.command(ctx, status.GetId(), nil, reached)
	})
}
