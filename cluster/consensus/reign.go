package consensus

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hashicorp/raft"

	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

// ErrNotLeader means that a request was cut short, and may or may not have had its effect.
var ErrNotLeader = errors.New("the leader has changed; try again")

var lossesOfOffice = []error{raft.ErrNotLeader, raft.ErrLeadershipLost, raft.ErrLeadershipTransferInProgress, raft.ErrRaftShutdown}

// Reign is one unbroken time as the leader, and the right to write to the log.
type Reign struct {
	// Number is higher than that of every earlier reign in the cluster.
	Number uint64
	// Jobs is what the log held when the reign began. The messages must not be changed.
	Jobs []*pb.StoredJob
	// Context ends with the reign. Its cause is a LogError if failed writes ended it.
	Context context.Context

	replica *Replica
	cancel  context.CancelCauseFunc
}

func (g *Reign) end() { g.cancel(g.replica.WhyStuck()) }

func (r *Replica) followElections(lead func(*Reign)) {
	for r.ctx.Err() == nil {
		var ended <-chan struct{}
		reign := r.beginReign()
		if reign != nil {
			r.config.Log.Info("leading the cluster", "reign", reign.Number)
			ended = reign.Context.Done()
			lead(reign)
			r.running.Go(reign.endIfStuck)
			r.wake()
		}
		select {
		case <-r.raft.LeaderCh():
		case <-ended:
		case <-r.ctx.Done():
		}
		if reign != nil {
			reign.end()
			if r.ctx.Err() == nil {
				r.config.Log.Warn("no longer leading the cluster")
			}
		}
	}
}

// endIfStuck is needed since followers that store nothing still answer, so that Raft would wait for them for ever.
func (g *Reign) endIfStuck() {
	for stuck := false; !stuck; stuck = g.replica.WhyStuck() != nil {
		select {
		case <-g.Context.Done():
			return
		case <-time.After(g.replica.leaderTimeout()):
		}
	}
	g.end()
}

// beginReign writes the entry that voids all later ones from earlier reigns. Once
// it is applied, so is everything before it. It returns nil on a follower.
func (r *Replica) beginReign() *Reign {
	if r.raft.State() != raft.Leader {
		return nil
	}
	// The news of this election must not end the reign.
	select {
	case <-r.raft.LeaderCh():
	default:
	}
	number, err := r.apply(&pb.LogEntry{})
	if err != nil {
		return nil
	}
	reign := &Reign{Number: number, Jobs: r.table.read().GetJobs(), replica: r}
	reign.Context, reign.cancel = context.WithCancelCause(r.ctx)
	r.lock.Lock()
	defer r.lock.Unlock()
	r.reign = reign
	return reign
}

func (r *Replica) currentReign() *Reign {
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.reign == nil || r.reign.Context.Err() != nil {
		return nil
	}
	return r.reign
}

func (r *Replica) apply(entry *pb.LogEntry) (index uint64, err error) {
	return r.applyWithin(r.ctx, entry)
}

func (r *Replica) applyWithin(ctx context.Context, entry *pb.LogEntry) (index uint64, err error) {
	data, err := checkpoint.SealForCoordinator(entry)
	if err != nil {
		return 0, err
	}
	future := r.raft.Apply(data, 0)
	switch err := await(ctx, future); {
	case err == nil && future.Response() == nil:
		return future.Index(), nil
	case err != nil && !slices.Contains(lossesOfOffice, err):
		return 0, r.logError(err)
	}
	return 0, ErrNotLeader
}

// Write returns once a majority has stored the entry. After ErrNotLeader nobody
// knows whether it will count, so the reign ends and the next one reads the log.
func (g *Reign) Write(entry *pb.LogEntry) error {
	if g.Context.Err() != nil {
		return ErrNotLeader
	}
	entry.Reign = g.Number
	_, err := g.replica.applyWithin(g.Context, entry)
	if errors.Is(err, ErrNotLeader) {
		g.cancel(cmp.Or(g.replica.WhyStuck(), err))
	}
	return err
}

// Confirm returns once a majority has agreed that the reign still lasts.
func (g *Reign) Confirm() error { return g.Write(&pb.LogEntry{}) }

// Abdicate has another coordinator lead, which spares the cluster the wait for an election.
func (r *Replica) Abdicate() {
	if r.raft.State() == raft.Leader {
		// If none can, there is an election after all.
		_ = await(r.ctx, r.raft.LeadershipTransfer())
	}
}
