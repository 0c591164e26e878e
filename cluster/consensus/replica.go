// Package consensus keeps the log of jobs that coordinators share through Raft,
// and says which of them leads.
package consensus

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"strconv"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"

	"github.com/tidemark/tidemark/cluster/membership"
	"github.com/tidemark/tidemark/cluster/secret"
	"github.com/tidemark/tidemark/proto/pb"
)

const (
	leastLeaderTimeout = 750 * time.Millisecond
	callTimeout        = 5 * time.Second
	// entriesKept bounds the log, which gets an entry for every checkpoint.
	entriesKept = 1024
)

// Config describes one coordinator.
type Config struct {
	// State is the absolute folder that its data goes in.
	State string
	// Listen is the host and port for other coordinators. They are told AdvertiseHost, and AdvertisePort if it is set.
	Listen, AdvertiseHost string
	AdvertisePort         int
	// Founders is how many new coordinators, with this one, form a new cluster. With
	// 0 it waits to be added to one. It does not matter once it is in a cluster.
	Founders int
	// FailureTimeout is the time within which a silent leader should be replaced.
	FailureTimeout time.Duration
	Gate           secret.Gate
	Log            *slog.Logger
}

// Replica is one coordinator's copy of the log. Its methods may be called from any goroutine.
type Replica struct {
	config    Config
	folder    *folder
	fsm       *fsm
	raft      *raft.Raft
	listener  net.Listener
	stream    stream
	forwarded *queue

	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
	// changed wakes the loop that looks after the set of coordinators.
	changed chan struct{}
	// news wakes the loop that tells gossip of this coordinator.
	news chan struct{}
	// regrouping is held while that set is changed.
	regrouping sync.Mutex

	lock    sync.Mutex
	cluster string
	// members holds the coordinators that gossip knows, by their lasting ids.
	members map[string]membership.Member
	epoch   *Epoch
	// writeFault is the error of the latest write to the log.
	writeFault error
}

// Open reads the coordinator's data and listens. It takes no part until Start.
func Open(config Config) (_ *Replica, err error) {
	r := &Replica{config: config, changed: make(chan struct{}, 1), news: make(chan struct{}, 1)}
	if r.folder, err = openFolder(config.State); err != nil {
		return nil, err
	}
	if r.listener, err = listenForPeers(config.Listen); err != nil {
		return nil, errors.Join(err, r.folder.close())
	}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	r.cluster, r.fsm = r.folder.identity.GetCluster(), &fsm{folder: r.folder.path, state: &pb.LogSnapshot{}}
	r.stream, r.forwarded = stream{r.newQueue(), r}, r.newQueue()
	transport := raft.NewNetworkTransportWithConfig(&raft.NetworkTransportConfig{
		Stream: r.stream, Logger: hclog.NewNullLogger(), MaxPool: 2, MaxRPCsInFlight: 1, Timeout: callTimeout, MsgpackUseNewTimeFormat: true,
	})
	store := watchedStore{r.folder.log, r}
	if r.raft, err = raft.NewRaft(r.raftConfig(), r.fsm, store, store, r.folder.snapshots, r.validating(transport)); err != nil {
		return nil, errors.Join(damaged(r.folder.path, err.Error()), transport.Close(), r.Close())
	}
	// Any other coordinator stores its cluster before its first entry.
	if r.cluster == "" && r.raft.LastIndex() > 0 {
		r.belongTo(r.ID())
	}
	return r, nil
}

// leaderTimeout is how long a leader and its followers wait for each other. An election takes up to three.
func (r *Replica) leaderTimeout() time.Duration {
	return max(r.config.FailureTimeout/5, leastLeaderTimeout)
}

func (r *Replica) raftConfig() *raft.Config {
	c, leaderTimeout := raft.DefaultConfig(), r.leaderTimeout()
	c.LocalID, c.Logger, c.ShutdownOnRemove, c.NoLegacyTelemetry = raft.ServerID(r.ID()), hclog.NewNullLogger(), false, true
	// See campaignNow for the extra millisecond.
	c.HeartbeatTimeout, c.ElectionTimeout, c.LeaderLeaseTimeout = leaderTimeout+time.Millisecond, leaderTimeout+time.Millisecond, leaderTimeout
	// Followers act on nothing, so they need not hear quickly that an entry counts.
	c.CommitTimeout, c.BatchApplyCh = leaderTimeout, true
	c.SnapshotInterval, c.SnapshotThreshold, c.TrailingLogs = 10*time.Second, entriesKept, entriesKept
	return c
}

// campaignNow skips the wait for a leader, as Raft does whenever that timeout is lowered.
func (r *Replica) campaignNow() error {
	config := r.raft.ReloadableConfig()
	config.HeartbeatTimeout = r.leaderTimeout()
	return r.raft.ReloadConfig(config)
}

// Start calls lead whenever this coordinator becomes the leader, and announce if it comes to be in a cluster or WhyUnwritable changes.
func (r *Replica) Start(lead func(*Epoch), announce func(cluster string)) {
	r.running.Go(r.acceptPeers)
	r.running.Go(func() { r.followElections(lead) })
	r.running.Go(r.maintainConfiguration)
	r.running.Go(func() {
		for {
			select {
			case <-r.news:
				announce(r.Cluster())
			case <-r.ctx.Done():
				return
			}
		}
	})
}

// Close leaves the coordinator in its cluster, to which it can come back.
func (r *Replica) Close() error {
	r.cancel()
	err := r.listener.Close()
	if r.raft != nil {
		err = errors.Join(err, r.raft.Shutdown().Error())
	}
	r.running.Wait()
	return errors.Join(err, r.folder.close())
}

// ID lasts as long as the coordinator's folder.
func (r *Replica) ID() string { return r.folder.identity.GetId() }

// Address is where other coordinators connect.
func (r *Replica) Address() string {
	return net.JoinHostPort(r.config.AdvertiseHost, strconv.Itoa(cmp.Or(r.config.AdvertisePort, r.listener.Addr().(*net.TCPAddr).Port)))
}

// Cluster is empty until the coordinator is in one.
func (r *Replica) Cluster() string {
	r.lock.Lock()
	defer r.lock.Unlock()
	return r.cluster
}

// belongTo joins a cluster for good, unless the coordinator is in another.
func (r *Replica) belongTo(cluster string) bool {
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.cluster == "" {
		if err := r.folder.writeIdentity(cluster); err != nil {
			r.config.Log.Error("cannot join the cluster", "error", err)
			return false
		}
		r.cluster = cluster
		signal(r.news)
	}
	return r.cluster == cluster
}

// Leader returns the id of the coordinator that this one takes to lead, if any.
func (r *Replica) Leader() string {
	_, id := r.raft.LeaderWithID()
	return string(id)
}

// SetMembers replaces the list of live nodes.
func (r *Replica) SetMembers(members []membership.Member) {
	byID := map[string]membership.Member{}
	for _, m := range members {
		if id := m.Meta.GetCoordinatorId(); id != "" && m.Meta.GetStartedUnixMicros() >= byID[id].Meta.GetStartedUnixMicros() {
			byID[id] = m
		}
	}
	r.lock.Lock()
	r.members = byID
	r.lock.Unlock()
	r.wake()
}

func (r *Replica) memberWithID(id string) membership.Member {
	r.lock.Lock()
	defer r.lock.Unlock()
	return r.members[id]
}

func (r *Replica) wake() { signal(r.changed) }

func signal(loop chan<- struct{}) {
	select {
	case loop <- struct{}{}:
	default:
	}
}

func (r *Replica) sleep(pause time.Duration) {
	select {
	case <-r.ctx.Done():
	case <-time.After(pause):
	}
}

// await waits for Raft, which never answers some calls that meet its shutdown, or that no majority can store.
func await(ctx context.Context, future raft.Future) error {
	answer := make(chan error, 1)
	go func() { answer <- future.Error() }()
	select {
	case err := <-answer:
		return err
	case <-ctx.Done():
		return raft.ErrRaftShutdown
	}
}
