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

// fsm is what the log adds up to, and Raft's state machine. The messages in it are replaced, never changed.
type fsm struct {
	folder string

	lock  sync.Mutex
	state *pb.LogSnapshot
}

// Apply returns ErrNotLeader for an entry that has no effect.
func (f *fsm) Apply(log *raft.Log) any {
	entry := &pb.LogEntry{}
	if err := decodeRecord(f.folder, log.Data, entry); err != nil {
		// Carrying on without it could publish results twice.
		panic(err)
	}
	f.lock.Lock()
	defer f.lock.Unlock()
	s := f.state
	if entry.GetEpoch() == 0 {
		s.Epoch = log.Index
	} else if entry.GetEpoch() != s.GetEpoch() {
		return ErrNotLeader
	}
	switch change := entry.GetChange().(type) {
	case *pb.LogEntry_Job:
		f.putJob(change.Job)
	case *pb.LogEntry_Forget:
		s.Jobs = slices.DeleteFunc(s.Jobs, func(j *pb.StoredJob) bool { return j.GetRecord().GetJob() == change.Forget })
	case *pb.LogEntry_Coordinator:
		others := slices.DeleteFunc(s.Coordinators, func(c *pb.StoredCoordinator) bool { return c.GetId() == change.Coordinator.GetId() })
		s.Coordinators = append(others, change.Coordinator) //nolint:gocritic // others is the same slice.
	}
	return nil
}

func (f *fsm) putJob(job *pb.StoredJob) {
	i := slices.IndexFunc(f.state.Jobs, func(j *pb.StoredJob) bool { return j.GetRecord().GetJob() == job.GetRecord().GetJob() })
	if i < 0 {
		f.state.Jobs = append(f.state.Jobs, job)
		return
	}
	if job.Spec == nil && jobstate.Of(job.GetStatus()) != jobstate.Finished {
		job.Spec = f.state.Jobs[i].GetSpec()
	}
	f.state.Jobs[i] = job
}

func (f *fsm) read() *pb.LogSnapshot {
	f.lock.Lock()
	defer f.lock.Unlock()
	return &pb.LogSnapshot{Epoch: f.state.GetEpoch(), Jobs: slices.Clone(f.state.GetJobs()), Coordinators: slices.Clone(f.state.GetCoordinators())}
}

func (f *fsm) Snapshot() (raft.FSMSnapshot, error) { return snapshot{f.read()}, nil }

func (f *fsm) Restore(from io.ReadCloser) error {
	data, err := io.ReadAll(from)
	if err != nil {
		return err
	}
	state := &pb.LogSnapshot{}
	if err := decodeRecord(f.folder, data, state); err != nil {
		return err
	}
	f.lock.Lock()
	defer f.lock.Unlock()
	f.state = state
	return nil
}

type snapshot struct{ state *pb.LogSnapshot }

func (s snapshot) Persist(sink raft.SnapshotSink) error {
	data, err := checkpoint.EncodeLogRecord(s.state)
	if err == nil {
		_, err = sink.Write(data)
	}
	if err != nil {
		return errors.Join(err, sink.Cancel())
	}
	return sink.Close()
}

func (snapshot) Release() {}
