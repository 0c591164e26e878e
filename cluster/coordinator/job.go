package coordinator

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tidemark/tidemark/cluster/jobstate"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/checkpoint"
	"github.com/tidemark/tidemark/runtime/graph"
)

const (
	firstBackoff, longestBackoff = 100 * time.Millisecond, 5 * time.Second
	restartsKept                 = 10
)

// goal is what users have asked of a job. A later one overrides an earlier. The log stores these numbers.
type goal uint8

const (
	keepRunning goal = iota
	drain
	suspend
	cancel
)

type job struct {
	coordinator *Coordinator
	epoch       *epoch
	submission  Submission
	definition  *pb.JobDefinition
	// plan is a script's, by which its definition is always compiled.
	plan       []byte
	graph      *graph.Graph
	partitions map[string]*pb.PartitionNames
	// printer is nil if the submission has a console.
	printer *printer
	// jobDir holds the record and store the checkpoints. Both are nil if nothing is stored.
	jobDir, store checkpoint.Store
	// localTo, requestID and requestHash are as in pb.StoredJob.
	localTo, requestID string
	requestHash        []byte
	locks              *locks
	mounts             mounts

	// inherited is set for a job that was read from the log. It has no graph,
	// snapshot or locks while it is unloaded.
	inherited *pb.StoredJob
	unloaded  bool
	// changes counts what users have asked, and saved how many of those the log has.
	changes, saved int
	// loggedDefinition is the one that the log has.
	loggedDefinition *pb.JobDefinition

	record *pb.JobRecord
	// latest is what the next attempt starts from.
	latest checkpoint.Snapshot
	// edits tells of the operators whose state did not carry over as it was.
	edits []*pb.OperatorFate
	// checkpoints is the number of the last one begun.
	checkpoints uint64
	pruner      *checkpoint.Pruner
	// spared holds the checkpoints that were in use when it last pruned.
	spared []uint64

	// ending is the state that it takes once the log has that.
	state, ending jobstate.State
	resuming      bool
	message       string
	goal          goal
	// owesCommit is set if a suspension's checkpoint may be complete but not yet published, which takes another attempt.
	owesCommit bool
	// attempt is the current one, and shown the last that there was.
	attempt, shown *attempt
	// busy is set during background work. A job has one at a time, so its files never race.
	busy       bool
	failures   int
	backingOff bool
	savepoints []*savepointRequest
	// waiters are called after each step, until they return true.
	waiters []func() bool

	submitted, ended time.Time
	restarts         []*pb.Restart
	checkpointLog    []*pb.CheckpointRecord
}

func (j *job) id() string { return j.record.GetJob() }

func (j *job) name() string { return j.record.GetName() }

// step does whatever the job's state now calls for. It is safe to call at any time.
func (j *job) step() {
	if j.epoch.over() {
		return
	}
	if j.attempt != nil && j.goal == cancel {
		j.attempt.stop(jobstate.Cancelled)
	}
	if !j.busy && (j.saved < j.changes || j.ending != "") {
		j.save()
	}
	if !j.busy {
		j.serveSavepoints()
	}
	if !j.busy {
		j.pruneIfFreed()
	}
	if !j.busy && j.attempt != nil {
		j.attempt.step()
	}
	j.checkMounts()
	if !j.busy && j.attempt == nil && !j.state.Ended() {
		j.proceed()
	}
	j.waiters = slices.DeleteFunc(j.waiters, func(done func() bool) bool { return done() })
	j.coordinator.answerIfPaused()
}

// inBackground runs blocking work beside the actor, and then done inside it, unless the epoch has ended.
func (j *job) inBackground(work func(context.Context) error, done func(error)) {
	j.busy = true
	c := j.coordinator
	c.background.Go(func() {
		err := work(j.epoch.ctx)
		c.service.Post(func() {
			if j.busy = false; !j.epoch.over() {
				done(err)
				j.step()
			}
		})
	})
}

// proceed moves on a job that has no attempt.
func (j *job) proceed() {
	switch {
	case j.record.GetFinished():
		j.end(jobstate.Finished)
	case j.goal == cancel:
		j.end(jobstate.Cancelled)
	case j.goal == suspend && !j.owesCommit:
		j.end(jobstate.Suspended)
	case j.backingOff:
	case j.unloaded:
		j.load()
	default:
		switch placement, obstacle := j.coordinator.place(j); {
		case placement != nil:
			// The number is stored first, so that no two attempts ever share one.
			j.changeRecord(nil, func(record *pb.JobRecord) { record.Attempt++ }, j.begin)
		case obstacle != "":
			j.state, j.message = jobstate.Waiting, obstacle
		}
	}
}

func (j *job) begin(err error) {
	if err != nil {
		j.recoverFrom(err)
		return
	}
	if placement, _ := j.coordinator.place(j); placement != nil && (j.goal < suspend || j.goal == suspend && j.owesCommit) {
		if j.state == jobstate.Waiting {
			j.state, j.message = jobstate.Starting, ""
		}
		j.attempt = newAttempt(j, placement)
		j.shown = j.attempt
		j.removeLeftovers()
	}
}

// attemptEnded is called once an attempt's nodes have stopped it, or have been given up on.
func (j *job) attemptEnded(a *attempt) {
	j.attempt = nil
	switch closing := a.closeFailure(); {
	case a.failure != nil && a.outcome != jobstate.Finished && a.outcome != jobstate.Cancelled:
		j.owesCommit = j.owesCommit || j.goal == suspend && a.commit > 0
		j.recoverFrom(a.failure)
	case (a.outcome == jobstate.Finished || a.outcome == jobstate.Suspended) && closing != nil:
		j.recoverFrom(closing)
	case a.outcome.Ended():
		j.end(a.outcome)
	}
}

func (j *job) recoverFrom(failure error) {
	j.message = strings.ToValidUTF8(failure.Error(), "\uFFFD")
	if !operator.IsTransient(failure) {
		j.end(jobstate.Failed)
		return
	}
	if obstacle := j.cannotRestart(); obstacle != "" {
		j.message += "; the job cannot restart, since " + obstacle
		j.end(jobstate.Failed)
		return
	}
	j.coordinator.Log.Warn("restarting a job from its last checkpoint", "job", j.id(), "cause", j.message)
	j.noteRestart(j.message)
	j.state, j.backingOff = jobstate.Restarting, true
	j.coordinator.after(min(firstBackoff<<min(j.failures, 10), longestBackoff), func() {
		j.backingOff = false
		j.step()
	})
	j.failures++
}

func (j *job) noteRestart(cause string) {
	j.restarts = append(j.restarts[max(0, len(j.restarts)-restartsKept+1):], &pb.Restart{Time: timestamppb.Now(), Cause: cause})
}

func (j *job) cannotRestart() string {
	if j.inherited != nil {
		return ""
	}
	if source := StdinSource(j.graph); source != nil {
		return fmt.Sprintf("%q cannot read stdin again", source.ID)
	}
	if j.store == nil {
		return "it keeps no checkpoints; run it with --state DIR to survive this"
	}
	return ""
}

// end shows nobody the state until the log has it, since the next leader would otherwise run the job again.
func (j *job) end(state jobstate.State) {
	j.state, j.ending, j.ended = jobstate.Stopping, state, time.Now()
	if state != jobstate.Failed {
		j.message = ""
	}
	if !j.busy {
		j.save()
	}
}

func (j *job) hasEnded() {
	j.state, j.ending = j.ending, ""
	if j.state == jobstate.Failed {
		j.coordinator.Log.Error("job failed", "job", j.id(), "cause", j.message)
	} else {
		j.coordinator.Log.Info("job "+string(j.state), "job", j.id())
	}
	j.locks.release()
}

func (j *job) console() operator.Console {
	if j.printer == nil {
		return j.submission.Console
	}
	return j.printer.console()
}
