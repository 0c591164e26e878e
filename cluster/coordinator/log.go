package coordinator

import (
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tidemark/tidemark/cluster/jobstate"
	"github.com/tidemark/tidemark/cluster/membership"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

// stored returns the job as the log keeps it.
func (j *job) stored(record *pb.JobRecord) *pb.StoredJob {
	stored := &pb.StoredJob{
		Record: record, Status: j.status(), JobDir: j.inherited.GetJobDir(), LocalTo: j.localTo, Goal: uint32(j.goal),
		RequestId: j.requestID, RequestHash: j.requestHash,
		// Every checkpoint follows an entry, that of its attempt or of the checkpoint before.
		Reserved: j.checkpoints + 1,
	}
	if j.jobDir != nil {
		stored.JobDir = j.jobDir.Location("")
	}
	if j.ending != "" {
		stored.Status.State, stored.Status.Ended = string(j.ending), timestamppb.New(j.ended)
	} else if !j.state.Ended() {
		stored.Status.Operators = nil
	}
	if j.definition != j.loggedDefinition {
		stored.Spec = &pb.JobSpec{Definition: j.definition, Plan: j.plan, Partitions: j.partitions}
	}
	if j.printer != nil {
		stored.Watched, stored.Printed = j.printer.watched.Load(), j.printer.printed.Load()
	}
	return stored
}

// logging returns the work that adds the job as it is now to the log, and what to call once that is done.
func (j *job) logging(record *pb.JobRecord) (write func() error, written func()) {
	changes, definition := j.changes, j.definition
	var entry *pb.LogEntry
	if j.epoch.log != nil {
		entry = &pb.LogEntry{Change: &pb.LogEntry_Job{Job: j.stored(record)}}
	}
	return func() error { return j.epoch.write(entry) }, func() { j.saved, j.loggedDefinition = changes, definition }
}

// save logs what users have asked of the job, and its end.
func (j *job) save() {
	write, written := j.logging(j.record)
	ending := j.ending
	done := func(err error) {
		if err != nil {
			j.coordinator.Log.Error("cannot add a job to the log", "job", j.id(), "error", err)
		}
		if written(); ending != "" {
			j.hasEnded()
		}
	}
	if j.epoch.log == nil {
		done(nil)
		return
	}
	j.inBackground(func(context.Context) error { return write() }, done)
}

// changeRecord stores a change to the record, after any work that must come
// first. The change is in force only once done is called with no error.
//
// With a log, the record's file is only a copy, by which --from can read the job's folder.
func (j *job) changeRecord(first func(context.Context) error, change func(*pb.JobRecord), done func(error)) {
	record := proto.CloneOf(j.record)
	change(record)
	write, written := j.logging(record)
	j.inBackground(func(ctx context.Context) error {
		if j.jobDir == nil {
			return nil
		}
		if err := j.locks.checkOwnership(ctx); err != nil {
			return err
		}
		if first != nil {
			if err := first(ctx); err != nil {
				return err
			}
		}
		if err := write(); err != nil {
			return err
		}
		return checkpoint.WriteRecord(ctx, j.jobDir, record)
	}, func(err error) {
		if err == nil {
			j.record = record
			written()
		}
		done(err)
	})
}

// inherit makes an unloaded job of one in the log.
func (c *Coordinator) inherit(e *epoch, stored *pb.StoredJob) *job {
	status, definition := stored.GetStatus(), stored.GetSpec().GetDefinition()
	j := &job{
		coordinator: c, epoch: e, inherited: stored, unloaded: true, locks: &locks{},
		definition: definition, loggedDefinition: definition, plan: stored.GetSpec().GetPlan(), partitions: stored.GetSpec().GetPartitions(),
		requestID: stored.GetRequestId(), requestHash: stored.GetRequestHash(), goal: goal(stored.GetGoal()), checkpoints: stored.GetReserved(),
		state: jobstate.Of(status), message: status.GetMessage(), restarts: slices.Clone(status.GetRestarts()),
		submitted: status.GetSubmitted().AsTime(), ended: status.GetEnded().AsTime(),
		printer: newPrinter(e, c.Terminal, stored.GetPrinted(), stored.GetWatched()),
	}
	// Reviving or resuming the job opens its stores again, and reports any error.
	_ = j.openStored(stored)
	if !j.state.Ended() {
		j.owesCommit = j.goal == suspend && j.record.GetCheckpoint() > 0
		j.state, j.message = jobstate.Restarting, fmt.Sprintf("the coordinator %s has taken the job over", membership.NameOf(c.ID))
		if j.record.GetAttempt() > 0 {
			j.noteRestart(j.message)
		}
	}
	return j
}

// load readies an unloaded job for its next attempt.
func (j *job) load() {
	c := j.coordinator
	g, err := c.compile(j.definition, j.plan)
	if err != nil {
		// Another coordinator may yet run it, so it has not failed.
		j.state, j.backingOff = jobstate.Waiting, true
		j.message = fmt.Sprintf("the leader, %s, cannot run the job; run the same binary on every coordinator: %v", membership.NameOf(c.ID), err)
		return
	}
	j.graph = g
	opened := &job{coordinator: c, epoch: j.epoch, graph: g, locks: j.locks}
	j.inBackground(func(ctx context.Context) error {
		if err := opened.openStored(j.inherited); err != nil {
			return err
		}
		if err := opened.findStart(ctx); err != nil {
			return err
		}
		return opened.reclaim(ctx)
	}, func(err error) {
		if err != nil {
			j.recoverFrom(err)
			return
		}
		j.jobDir, j.store, j.latest, j.unloaded = opened.jobDir, opened.store, opened.latest, false
	})
}
