package consensus

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hashicorp/raft"

	"github.com/tidemark/tidemark/cluster/jobstate"
	"github.com/tidemark/tidemark/cluster/membership"
	"github.com/tidemark/tidemark/proto/pb"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// group stands in for gossip, and collects its replicas' epochs.
type group struct {
	t      *testing.T
	epochs chan *Epoch

	lock     sync.Mutex
	replicas map[string]*Replica
}

func newGroup(t *testing.T) *group {
	g := &group{t: t, epochs: make(chan *Epoch, 100), replicas: map[string]*Replica{}}
	t.Cleanup(func() {
		for state := range g.replicas {
			g.stop(state)
		}
	})
	return g
}

func open(state string, founders int) (*Replica, error) {
	return Open(Config{State: state, Listen: "127.0.0.1:0", AdvertiseHost: "127.0.0.1", Founders: founders, Log: slog.New(slog.DiscardHandler)})
}

func (g *group) start(state string, founders int) *Replica {
	r, err := open(state, founders)
	must(g.t, err)
	g.gossip(func() { g.replicas[state] = r })
	r.Start(func(epoch *Epoch) { g.epochs <- epoch }, func(string) { g.gossip(func() {}) })
	return r
}

func (g *group) stop(state string) {
	r := g.replicas[state]
	g.gossip(func() { delete(g.replicas, state) })
	must(g.t, r.Close())
}

func (g *group) gossip(change func()) {
	g.lock.Lock()
	defer g.lock.Unlock()
	change()
	var members []membership.Member
	for state, r := range g.replicas {
		members = append(members, membership.Member{ID: filepath.Base(state) + "/x", Meta: &pb.NodeMeta{CoordinatorId: r.ID(), Cluster: r.Cluster(), RaftAddress: r.Address()}})
	}
	for _, r := range g.replicas {
		r.SetMembers(members)
	}
}

func (g *group) nextEpoch() *Epoch {
	select {
	case epoch := <-g.epochs:
		return epoch
	case <-time.After(time.Minute):
		g.t.Fatal("nobody leads")
		return nil
	}
}

func eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func job(id string, checkpoint uint64, text, state string) *pb.LogEntry {
	stored := &pb.StoredJob{Record: &pb.JobRecord{Job: id, Checkpoint: checkpoint}, Status: &pb.Job{State: state}}
	if text != "" {
		stored.Spec = &pb.JobSpec{Definition: &pb.JobDefinition{Text: text}}
	}
	return &pb.LogEntry{Change: &pb.LogEntry_Job{Job: stored}}
}

func summary(jobs []*pb.StoredJob) string {
	var parts []string
	for _, j := range jobs {
		parts = append(parts, fmt.Sprint(j.GetRecord().GetJob(), ":", j.GetRecord().GetCheckpoint(), ":", j.GetSpec().GetDefinition().GetText()))
	}
	return strings.Join(parts, " ")
}

func TestAnEarlierEpochCanWriteNothing(t *testing.T) {
	g := newGroup(t)
	r := g.start(t.TempDir(), 1)
	old := g.nextEpoch()
	must(t, old.Write(job("a", 1, "text", "running")))
	old.end()
	current := g.nextEpoch()
	if err := old.Write(job("a", 2, "", "running")); !errors.Is(err, ErrNotLeader) {
		t.Errorf("a write after the epoch gave %v", err)
	}
	// This one was on its way when its epoch ended, and finds the same coordinator leading again.
	late := job("a", 3, "", "running")
	late.Epoch = old.Number
	if _, err := r.apply(late); !errors.Is(err, ErrNotLeader) {
		t.Errorf("a late write gave %v", err)
	}
	if got := summary(r.fsm.read().GetJobs()); got != "a:1:text" || current.Number <= old.Number {
		t.Errorf("epoch %d, after %d, has %s", current.Number, old.Number, got)
	}
}

// compacted leaves a stopped coordinator's folder with a snapshot, and entries after it.
func compacted(g *group) (state, want string) {
	state = g.t.TempDir()
	r := g.start(state, 1)
	epoch := g.nextEpoch()
	config := r.raft.ReloadableConfig()
	config.TrailingLogs = 1
	must(g.t, r.raft.ReloadConfig(config))
	for _, entry := range []*pb.LogEntry{
		job("a", 0, "kept", "starting"), job("b", 0, "password", "starting"), job("c", 0, "old", "cancelled"), nil,
		job("a", 7, "", "running"), job("b", 1, "", string(jobstate.Finished)), {Change: &pb.LogEntry_Forget{Forget: "c"}}, job("d", 0, "the last entry", "starting"),
	} {
		if entry == nil {
			must(g.t, r.raft.Snapshot().Error())
		} else {
			must(g.t, epoch.Write(entry))
		}
	}
	g.stop(state)
	return state, "a:7:kept b:1: d:0:the last entry"
}

func TestTheLogSurvivesCompactionAndReachesANewcomer(t *testing.T) {
	g := newGroup(t)
	state, want := compacted(g)
	first := g.start(state, 0)
	if got := summary(g.nextEpoch().Jobs); got != want {
		t.Fatalf("after a restart the jobs are %s", got)
	}
	newcomer := g.start(t.TempDir(), 0)
	eventually(t, "the newcomer to catch up and vote", func() bool {
		votes := slices.ContainsFunc(first.raft.GetConfiguration().Configuration().Servers, func(s raft.Server) bool {
			return string(s.ID) == newcomer.ID() && s.Suffrage == raft.Voter
		})
		return votes && summary(newcomer.fsm.read().GetJobs()) == want
	})
}

func TestANewCoordinatorReplacesALostOneOfItsName(t *testing.T) {
	g, dir := newGroup(t), t.TempDir()
	for _, name := range []string{"a", "b", "c"} {
		g.start(filepath.Join(dir, name), 3)
	}
	leader, lost := g.nextEpoch().replica, filepath.Join(dir, "a")
	if g.replicas[lost] == leader {
		lost = filepath.Join(dir, "b")
	}
	eventually(t, "their names to be logged", func() bool { return len(leader.fsm.read().GetCoordinators()) == 3 })
	// Gossip takes a while to miss the old one, which this stands in for.
	old := g.replicas[lost]
	newcomer := g.start(filepath.Join(t.TempDir(), filepath.Base(lost)), 3)
	eventually(t, "it to be reached", func() bool { return newcomer.Cluster() == leader.Cluster() })
	for range 20 {
		g.gossip(func() {})
		time.Sleep(10 * time.Millisecond)
		if slices.ContainsFunc(leader.replicaViews(), func(s replicaView) bool { return s.id == newcomer.ID() && s.voting }) {
			t.Fatalf("it votes beside %s", old.ID())
		}
	}
	g.stop(lost)
	eventually(t, "it to take the old one's replicaView", func() bool {
		listed := leader.Coordinators().GetCoordinators()
		return len(listed) == 3 && slices.ContainsFunc(listed, func(c *pb.CoordinatorStatus) bool { return c.GetId() == newcomer.ID() && c.GetVoter() })
	})
}

func TestAFolderThatCannotBeTrustedIsRefused(t *testing.T) {
	g := newGroup(t)
	state, want := compacted(g)
	refused := func(state string, says ...string) {
		t.Helper()
		r, err := open(state, 1)
		if err == nil {
			must(t, r.Close())
		}
		for _, part := range says {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("%q is missing from the error: %v", part, err)
			}
		}
	}
	changes := map[string]func([]byte) []byte{
		"cut":     func(data []byte) []byte { return data[:len(data)/8] },
		"emptied": func([]byte) []byte { return []byte{} },
		"removed": func([]byte) []byte { return nil },
		"altered": func(data []byte) []byte {
			return []byte(strings.NewReplacer("the last entry", "the lost entry", "TIDEMARKC\x02", "TIDEMARKC\x01").Replace(string(data)))
		},
	}
	for _, pattern := range []string{identityName, logName, "snapshots/*/state.bin"} {
		for name, change := range changes {
			t.Log(pattern, name)
			spoilt := t.TempDir()
			must(t, os.CopyFS(spoilt, os.DirFS(state)))
			files, err := filepath.Glob(filepath.Join(spoilt, folderName, pattern))
			must(t, err)
			data, err := os.ReadFile(files[0])
			must(t, err)
			if data = change(data); data == nil {
				must(t, os.Remove(files[0]))
			} else {
				must(t, os.WriteFile(files[0], data, 0o600))
			}
			refused(spoilt, spoilt, "damaged", "--join")
		}
	}

	g.start(state, 1)
	refused(state, "another coordinator is using", "--state")
	if got := summary(g.nextEpoch().Jobs); got != want {
		t.Errorf("the jobs are %s", got)
	}
	info, err := os.Stat(filepath.Join(state, folderName))
	must(t, err)
	if info.Mode().Perm() != 0o700 {
		t.Errorf("the folder's mode is %v", info.Mode())
	}
}
