package consensus

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/hashicorp/raft"
	raftboltdb "github.com/hashicorp/raft-boltdb/v2"

	"github.com/tidemark/tidemark/internal/disk"
)

// watchedStore tells the replica of failed writes, which Raft shows only as a lost election, or by a panic.
type watchedStore struct {
	*raftboltdb.BoltStore
	replica *Replica
}

func (s watchedStore) StoreLog(entry *raft.Log) error { return s.StoreLogs([]*raft.Log{entry}) }

func (s watchedStore) StoreLogs(entries []*raft.Log) error {
	write := func() error { return s.BoltStore.StoreLogs(entries) }
	// Raft never tries again to found a cluster, once it has stored the first term.
	if len(entries) == 1 && entries[0].Index == 1 {
		return s.insist(write)
	}
	return s.replica.noteWrite(write())
}

// SetUint64 stores terms. Raft stores the one that it has at every start, which must not take room.
func (s watchedStore) SetUint64(key []byte, value uint64) error {
	if stored, _ := s.GetUint64(key); stored == value { // One that is missing counts as 0.
		return nil
	}
	return s.insist(func() error { return s.BoltStore.SetUint64(key, value) })
}

func (s watchedStore) Set(key, value []byte) error {
	return s.insist(func() error { return s.BoltStore.Set(key, value) })
}

// insist holds Raft up until a write succeeds. A small one that succeeds at once is no sign of room for entries.
func (s watchedStore) insist(write func() error) error {
	for err := write(); err != nil; err = s.replica.noteWrite(write()) {
		_ = s.replica.noteWrite(err) // It returns err.
		if s.replica.sleep(redialPeriod); s.replica.ctx.Err() != nil {
			// Raft would panic on an error, and must not go on as if the write had been made.
			runtime.Goexit()
		}
	}
	return nil
}

// LogError means that coordinators cannot store what is asked of them. As with
// ErrNotLeader, which it wraps, a request may or may not have had its effect.
type LogError string

func (e LogError) Error() string { return string(e) }
func (LogError) Unwrap() error   { return ErrNotLeader }

func (r *Replica) logError(cause error) LogError {
	return LogError(fmt.Sprintf("the coordinator cannot write its log in %s: %v; make room on that disk or mend it, and the cluster carries on by itself",
		r.folder.path, disk.WithoutPath(cause)))
}

// noteWrite records how a write went, and returns its error.
func (r *Replica) noteWrite(err error) error {
	r.lock.Lock()
	defer r.lock.Unlock()
	changed := (err == nil) != (r.writeFault == nil)
	switch r.writeFault = err; {
	case !changed:
		return err
	case err == nil:
		r.config.Log.Info("the coordinator can write its log again", "folder", r.folder.path)
	default:
		r.config.Log.Error(r.logError(err).Error())
	}
	signal(r.news)
	return err
}

// WhyUnwritable returns a LogError for as long as this coordinator's latest write has failed.
func (r *Replica) WhyUnwritable() error {
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.writeFault == nil {
		return nil
	}
	return r.logError(r.writeFault)
}

// WhyStuck returns a LogError if failed writes, here or on the others, keep this coordinator from serving.
func (r *Replica) WhyStuck() error {
	if err := r.WhyUnwritable(); err != nil {
		return err
	}
	var unwritable []string
	voters := slices.DeleteFunc(r.replicaViews(), func(s replicaView) bool { return !s.voting })
	able := 0
	for _, s := range voters {
		if s.id != r.ID() && s.member.Meta.GetLogUnwritable() {
			unwritable = append(unwritable, s.name())
		} else if s.present {
			able++
		}
	}
	if len(unwritable) == 0 || able > len(voters)/2 {
		return nil
	}
	slices.Sort(unwritable)
	return LogError(fmt.Sprintf("the log cannot be written on %s, which leaves too few coordinators; make room on the disk of each one's --state folder or mend it, and the cluster carries on by itself",
		strings.Join(unwritable, ", ")))
}
