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

var leadershipErrors = []error{raft.ErrNotLeader, raft.ErrLeadershipLost, raft.ErrLeadershipTransferInProgress, raft.ErrRaftShutdown}

// Epoch is one unbroken time as the leader, and the right to write to the log.
type Epoch struct {
	// Number is higher than that of every earlier epoch in the cluster.
	Number uint64
	// Jobs is what the log held when the epoch began. The messages must not be changed.
	Jobs []*pb.StoredJob
	// Context ends with the epoch. Its cause is a LogError if failed writes ended it.
	Context context.Context

	replica *Replica
	cancel  context.CancelCauseFunc
}

func (e *Epoch) end() { e.cancel(e.replica.WhyStuck()) }

func (r *Replica) followElections(lead func(*Epoch)) {
	for r.ctx.Err() == nil {
		var ended <-chan struct{}
		epoch := r.beginEpoch()
		if epoch != nil {
			r.config.Log.Info("leading the cluster", "epoch", epoch.Number)
			ended = epoch.Context.Done()
			lead(epoch)
			r.running.Go(epoch.endIfStuck)
			r.wake()
		}
		select {
		case <-r.raft.LeaderCh():
		case <-ended:
		case <-r.ctx.Done():
		}
		if epoch != nil {
			epoch.end()
			if r.ctx.Err() == nil {
				r.config.Log.Warn("no longer leading the cluster")
			}
		}
	}
}

// endIfStuck is needed since followers that store nothing still answer, so that Raft would wait for them for ever.
func (e *Epoch) endIfStuck() {
	for stuck := false; !stuck; stuck = e.replica.WhyStuck() != nil {
		select {
		case <-e.Context.Done():
			return
		case <-time.After(e.replica.leaderTimeout()):
		}
	}
	e.end()
}

// beginEpoch writes the entry that voids all later ones from earlier epochs. Once
// it is applied, so is everything before it. It returns nil on a follower.
func (r *Replica) beginEpoch() *Epoch {
	if r.raft.State() != raft.Leader {
		return nil
	}
	// The news of this election must not end the epoch.
	select {
	case <-r.raft.LeaderCh():
	default:
	}
	number, err := r.apply(&pb.LogEntry{})
	if err != nil {
		return nil
	}
	epoch := &Epoch{Number: number, Jobs: r.fsm.read().GetJobs(), replica: r}
	epoch.Context, epoch.cancel = context.WithCancelCause(r.ctx)
	r.lock.Lock()
	defer r.lock.Unlock()
	r.epoch = epoch
	return epoch
}

func (r *Replica) currentEpoch() *Epoch {
	r.lock.Lock()
	defer r.lock.Unlock()
	if r.epoch == nil || r.epoch.Context.Err() != nil {
		return nil
	}
	return r.epoch
}

func (r *Replica) apply(entry *pb.LogEntry) (index uint64, err error) {
	return r.applyWithin(r.ctx, entry)
}

func (r *Replica) applyWithin(ctx context.Context, entry *pb.LogEntry) (index uint64, err error) {
	data, err := checkpoint.EncodeLogRecord(entry)
	if err != nil {
		return 0, err
	}
	future := r.raft.Apply(data, 0)
	switch err := await(ctx, future); {
	case err == nil && future.Response() == nil:
		return future.Index(), nil
	case err != nil && !slices.Contains(leadershipErrors, err):
		return 0, r.logError(err)
	}
	return 0, ErrNotLeader
}

// Write returns once a majority has stored the entry. After ErrNotLeader nobody
// knows whether it will count, so the epoch ends and the next one reads the log.
func (e *Epoch) Write(entry *pb.LogEntry) error {
	if e.Context.Err() != nil {
		return ErrNotLeader
	}
	entry.Epoch = e.Number
	_, err := e.replica.applyWithin(e.Context, entry)
	if errors.Is(err, ErrNotLeader) {
		e.cancel(cmp.Or(e.replica.WhyStuck(), err))
	}
	return err
}

// Confirm returns once a majority has agreed that the epoch still lasts.
func (e *Epoch) Confirm() error { return e.Write(&pb.LogEntry{}) }

// TransferLeadership has another coordinator lead, which spares the cluster the wait for an election.
func (r *Replica) TransferLeadership() {
	if r.raft.State() == raft.Leader {
		// If none can, there is an election after all.
		_ = await(r.ctx, r.raft.LeadershipTransfer())
	}
}
