package consensus

import (
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/hashicorp/raft"

	"github.com/tidemark/tidemark/cluster/jobstate"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

// table is what the log adds up to, and Raft's state machine. The messages in it are replaced, never changed.
type table struct {
	folder string

	lock  sync.Mutex
	state *pb.LogSnapshot
}

// Apply returns ErrNotLeader for an entry that has no effect.
func (t *table) Apply(log *raft.Log) any {
	entry := &pb.LogEntry{}
	if err := unseal(t.folder, log.Data, entry); err != nil {
		// Carrying on without it could publish results twice.
		panic(err)
	}
	t.lock.Lock()
	defer t.lock.Unlock()
	s := t.state
	if entry.GetReign() == 0 {
		s.Reign = log.Index
	} else if entry.GetReign() != s.GetReign() {
		return ErrNotLeader
	}
	switch change := entry.GetChange().(type) {
	case *pb.LogEntry_Job:
		t.putJob(change.Job)
	case *pb.LogEntry_Forget:
		s.Jobs = slices.DeleteFunc(s.Jobs, func(j *pb.StoredJob) bool { return j.GetRecord().GetJob() == change.Forget })
	case *pb.LogEntry_Coordinator:
		others := slices.DeleteFunc(s.Coordinators, func(c *pb.StoredCoordinator) bool { return c.GetId() == change.Coordinator.GetId() })
		s.Coordinators = append(others, change.Coordinator) //nolint:gocritic // others is the same slice.
	}
	return nil
}

func (t *table) putJob(job *pb.StoredJob) {
	i := slices.IndexFunc(t.state.Jobs, func(j *pb.StoredJob) bool { return j.GetRecord().GetJob() == job.GetRecord().GetJob() })
	if i < 0 {
		t.state.Jobs = append(t.state.Jobs, job)
		return
	}
	if job.Spec == nil && jobstate.Of(job.GetStatus()) != jobstate.Finished {
		job.Spec = t.state.Jobs[i].GetSpec()
	}
	t.state.Jobs[i] = job
}

func (t *table) read() *pb.LogSnapshot {
	t.lock.Lock()
	defer t.lock.Unlock()
	return &pb.LogSnapshot{Reign: t.state.GetReign(), Jobs: slices.Clone(t.state.GetJobs()), Coordinators: slices.Clone(t.state.GetCoordinators())}
}

func (t *table) Snapshot() (raft.FSMSnapshot, error) { return snapshot{t.read()}, nil }

func (t *table) Restore(from io.ReadCloser) error {
	data, err := io.ReadAll(from)
	if err != nil {
		return err
	}
	state := &pb.LogSnapshot{}
	if err := unseal(t.folder, data, state); err != nil {
		return err
	}
	t.lock.Lock()
	defer t.lock.Unlock()
	t.state = state
	return nil
}

type snapshot struct{ state *pb.LogSnapshot }

func (s snapshot) Persist(sink raft.SnapshotSink) error {
	data, err := checkpoint.SealForCoordinator(s.state)
	if err == nil {
		_, err = sink.Write(data)
	}
	if err != nil {
		return errors.Join(err, sink.Cancel())
	}
	return sink.Close()
}

func (snapshot) Release() {}
