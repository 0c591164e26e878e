package coordinator

import (
	"context"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tidemark/tidemark/internal/proto/pb"
	"github.com/tidemark/tidemark/internal/runtime/checkpoint"
	"github.com/tidemark/tidemark/internal/runtime/graph"
	"github.com/tidemark/tidemark/operator"
)

// State is where a job is in its life. Its text is part of the API.
type State string

// The states of a job.
const (
	Waiting    State = "waiting"
	Starting   State = "starting"
	Running    State = "running"
	Restarting State = "restarting"
	Stopping   State = "stopping"
	Suspended  State = "suspended"
	Finished   State = "finished"
	Failed     State = "failed"
	Cancelled  State = "cancelled"
)

// Ended reports whether the job has stopped, and stays so unless it is resumed.
func (s State) Ended() bool { return s == Suspended || s == Finished || s == Failed || s == Cancelled }

const (
	firstBackoff, longestBackoff = 100 * time.Millisecond, 5 * time.Second
	restartsKept                 = 10
)

// goal is what users have asked of a job. A later one overrides an earlier.
type goal uint8

const (
	keepRunning goal = iota
	drain
	suspend
	cancel
)

type job struct {
	coordinator *Coordinator
	submission  Submission
	definition  *pb.JobDefinition
	graph       *graph.Graph
	partitions  map[string][]string
	// home holds the record and store the checkpoints. Both are nil if nothing is stored.
	home, store checkpoint.Store
	releases    []func()

	record *pb.JobRecord
	// latest is what the next attempt starts from.
	latest checkpoint.Snapshot
	// checkpoints is the number of the last one begun.
	checkpoints uint64

	state   State
	message string
	goal    goal
	// attempt is the current one, and shown the last that there was.
	attempt, shown *attempt
	// busy is set during a chore. A job has one at a time, so its files never race.
	busy       bool
	failures   int
	backingOff bool
	savepoints []*savepointRequest
	// waiters are called after each step, until they return true.
	waiters []func() bool

	submitted, ended time.Time
	restarts         []*pb.Restart
}

func (j *job) id() string { return j.record.GetJob() }

// step does whatever the job's state now calls for. It is safe to call at any time.
func (j *job) step() {
	if j.attempt != nil && j.goal == cancel {
		j.attempt.stop(Cancelled)
	}
	if !j.busy {
		j.serveSavepoints()
	}
	if !j.busy && j.attempt != nil {
		j.attempt.step()
	}
	if !j.busy && j.attempt == nil && !j.state.Ended() {
		j.proceed()
	}
	j.waiters = slices.DeleteFunc(j.waiters, func(done func() bool) bool { return done() })
}

func (j *job) chore(work func(context.Context) error, done func(error)) {
	j.busy = true
	j.coordinator.chore(work, func(err error) {
		j.busy = false
		done(err)
		j.step()
	})
}

// changeRecord stores a change to the record, after any work that must come
// first. The change is in force only once done is called with no error.
func (j *job) changeRecord(first func(context.Context) error, change func(*pb.JobRecord), done func(error)) {
	record := proto.CloneOf(j.record)
	change(record)
	j.chore(func(ctx context.Context) error {
		if j.home == nil {
			return nil
		}
		if first != nil {
			if err := first(ctx); err != nil {
				return err
			}
		}
		return checkpoint.WriteRecord(ctx, j.home, record)
	}, func(err error) {
		if err == nil {
			j.record = record
		}
		done(err)
	})
}

// proceed moves on a job that has no attempt.
func (j *job) proceed() {
	switch {
	case j.goal == cancel:
		j.end(Cancelled)
	case j.goal == suspend:
		j.end(Suspended)
	case j.backingOff:
	case j.coordinator.place(j.graph) == nil:
		j.state, j.message = Waiting, "no worker node is available; start one with tidemark node --join"
	default:
		// The number is stored first, so that no two attempts ever share one.
		j.changeRecord(nil, func(record *pb.JobRecord) { record.Attempt++ }, j.begin)
	}
}

func (j *job) begin(err error) {
	if err != nil {
		j.recoverFrom(err)
		return
	}
	if placement := j.coordinator.place(j.graph); placement != nil && j.goal < suspend {
		if j.state == Waiting {
			j.state, j.message = Starting, ""
		}
		j.attempt = newAttempt(j, placement)
		j.shown = j.attempt
	}
}

// attemptEnded is called once an attempt's nodes have stopped it, or have been given up on.
func (j *job) attemptEnded(a *attempt) {
	j.attempt = nil
	switch {
	case a.failure != nil && a.outcome != Finished && a.outcome != Cancelled:
		j.recoverFrom(a.failure)
	case a.outcome.Ended():
		j.end(a.outcome)
	}
}

func (j *job) recoverFrom(failure error) {
	j.message = failure.Error()
	if !operator.IsTransient(failure) {
		j.end(Failed)
		return
	}
	if obstacle := j.cannotRestart(); obstacle != "" {
		j.message += "; the job cannot restart, since " + obstacle
		j.end(Failed)
		return
	}
	j.coordinator.Log.Warn("restarting a job from its last checkpoint", "job", j.id(), "cause", j.message)
	j.restarts = append(j.restarts[max(0, len(j.restarts)-restartsKept+1):], &pb.Restart{Time: timestamppb.Now(), Cause: j.message})
	j.state, j.backingOff = Restarting, true
	j.coordinator.after(min(firstBackoff<<min(j.failures, 10), longestBackoff), func() {
		j.backingOff = false
		j.step()
	})
	j.failures++
}

func (j *job) cannotRestart() string {
	if source := StdinSource(j.graph); source != nil {
		return fmt.Sprintf("%q cannot read stdin again", source.ID)
	}
	if j.store == nil {
		return "it keeps no checkpoints; run it with --state DIR to survive this"
	}
	return ""
}

func (j *job) end(state State) {
	j.state, j.ended = state, time.Now()
	if state == Failed {
		j.coordinator.Log.Error("job failed", "job", j.id(), "cause", j.message)
	} else {
		j.message = ""
		j.coordinator.Log.Info("job "+string(state), "job", j.id())
	}
	j.release()
}

func (j *job) release() {
	for _, release := range j.releases {
		release()
	}
	j.releases = nil
}
