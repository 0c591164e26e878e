package consensus

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/raft"

	"github.com/tidemark/tidemark/cluster/membership"
	"github.com/tidemark/tidemark/proto/pb"
)

// The states of a coordinator. Their text is part of the API.
const (
	Leader      = "leader"
	Follower    = "follower"
	Unreachable = "unreachable"
	Joining     = "joining"
	Removed     = "removed"
)

// replicaView is all that is known of one coordinator. Any of its parts may be absent.
type replicaView struct {
	id             string
	member         membership.Member
	stored         *pb.StoredCoordinator
	present        bool
	seated, voting bool
}

func (s replicaView) name() string {
	return cmp.Or(membership.NameOf(s.member.ID), s.stored.GetName(), s.id)
}

func (s replicaView) removed() bool { return s.stored.GetRemoved() && !s.voting }

// seats lists the coordinators that Raft or gossip knows, by id.
func (r *Replica) replicaViews() []replicaView {
	byID := map[string]replicaView{}
	r.lock.Lock()
	for id, m := range r.members {
		byID[id] = replicaView{id: id, member: m, present: true}
	}
	r.lock.Unlock()
	for _, server := range r.raft.GetConfiguration().Configuration().Servers {
		s := byID[string(server.ID)]
		s.id, s.seated, s.voting = string(server.ID), true, server.Suffrage == raft.Voter
		byID[s.id] = s
	}
	for _, stored := range r.fsm.read().GetCoordinators() {
		if s, known := byID[stored.GetId()]; known {
			s.stored = stored
			byID[s.id] = s
		}
	}
	return slices.SortedFunc(maps.Values(byID), func(a, b replicaView) int { return cmp.Compare(a.id, b.id) })
}

// Coordinators lists them as this one sees them.
func (r *Replica) Coordinators() *pb.CoordinatorList {
	list, leader := &pb.CoordinatorList{}, r.Leader()
	replicaViews := r.replicaViews()
	for _, s := range replicaViews {
		// Gossip takes seconds to miss one that has been replaced.
		if !s.seated && s.removed() && slices.ContainsFunc(replicaViews, func(other replicaView) bool { return other.name() == s.name() && !other.removed() }) {
			continue
		}
		status := &pb.CoordinatorStatus{Id: s.id, Name: s.name(), State: Follower, Voter: s.voting, Address: s.member.Meta.GetApiAddress()}
		switch {
		case s.id == leader:
			status.State = Leader
		case !s.present:
			status.State = Unreachable
		case s.removed():
			status.State = Removed
		case !s.voting:
			status.State = Joining
		}
		list.Coordinators = append(list.Coordinators, status)
	}
	slices.SortStableFunc(list.Coordinators, func(a, b *pb.CoordinatorStatus) int { return cmp.Compare(a.GetName(), b.GetName()) })
	if leader == "" {
		list.Message = r.WhyLeaderless().Error()
	} else if err := r.WhyStuck(); err != nil {
		list.Message = err.Error()
	}
	return list
}

// Removed reports whether this coordinator knows that it has been.
func (r *Replica) Removed() bool {
	return slices.ContainsFunc(r.replicaViews(), func(s replicaView) bool { return s.id == r.ID() && s.removed() })
}

// Settle waits for a change to the coordinators that is under way, which they list before a majority has it.
func (r *Replica) Settle() {
	r.regrouping.Lock()
	defer r.regrouping.Unlock()
}

// WhyLeaderless explains why this coordinator can neither answer a request nor pass it on.
func (r *Replica) WhyLeaderless() error {
	if err := r.WhyStuck(); err != nil {
		return err
	}
	var voters []string
	var self replicaView
	for _, s := range r.replicaViews() {
		if s.voting {
			voters = append(voters, s.name())
		}
		if s.id == r.ID() {
			self = s
		}
	}
	slices.Sort(voters)
	switch {
	case len(voters) == 0 && r.config.Founders > 1:
		return fmt.Errorf("%s has no quorum, since it waits for exactly %d new coordinators to form a cluster; start the others with --join", self.name(), r.config.Founders)
	case len(voters) == 0:
		return fmt.Errorf("%s has no quorum, since no leader has added it to a cluster; check its --join, or form a new cluster by giving each coordinator --coordinators N", self.name())
	case self.removed():
		return fmt.Errorf("%s has been removed from the coordinators; talk to one of %s", self.name(), strings.Join(voters, ", "))
	}
	return fmt.Errorf("%s has no quorum: it takes %d of the coordinators %s to lead the cluster; start those that are down, or mend the network between them",
		self.name(), len(voters)/2+1, strings.Join(voters, ", "))
}

// maintainConfiguration founds the cluster, and on the leader keeps Raft's members in step with gossip.
func (r *Replica) maintainConfiguration() {
	for {
		var err error
		r.regrouping.Lock()
		switch replicaViews, epoch := r.replicaViews(), r.currentEpoch(); {
		case epoch != nil:
			err = epoch.reconfigure(replicaViews)
		case r.Cluster() == "":
			err = r.bootstrap(replicaViews)
		case !slices.ContainsFunc(replicaViews, func(s replicaView) bool { return s.voting != (s.id == r.ID()) }):
			err = r.campaignNow()
		}
		r.regrouping.Unlock()
		if err != nil && r.ctx.Err() == nil {
			r.config.Log.Warn("cannot change the coordinators yet", "error", err)
		}
		select {
		case <-r.ctx.Done():
			return
		case <-r.changed:
		case <-time.After(time.Second):
		}
	}
}

// bootstrap is done by the first of the founders, once it sees them all and no cluster.
func (r *Replica) bootstrap(replicaViews []replicaView) error {
	if len(replicaViews) == 0 || len(replicaViews) != r.config.Founders || replicaViews[0].id != r.ID() {
		return nil
	}
	var founders raft.Configuration
	for _, s := range replicaViews {
		if s.member.Meta.GetCluster() != "" {
			return nil
		}
		founders.Servers = append(founders.Servers, raft.Server{ID: raft.ServerID(s.id), Address: raft.ServerAddress(s.id)})
	}
	if err := await(r.ctx, r.raft.BootstrapCluster(founders)); err != nil && !errors.Is(err, raft.ErrCantBootstrap) {
		return err
	}
	r.belongTo(r.ID())
	return r.campaignNow()
}

// reconfigure makes one change at most, and asks to be called again if it did.
func (e *Epoch) reconfigure(replicaViews []replicaView) error {
	r := e.replica
	for _, s := range replicaViews {
		id, address := raft.ServerID(s.id), raft.ServerAddress(s.id)
		replaced := !s.present && slices.ContainsFunc(replicaViews, func(other replicaView) bool { return other.present && other.seated && other.name() == s.name() })
		// With both voting, the loss of the newcomer too would cost the quorum for good.
		awaitsSeat := slices.ContainsFunc(replicaViews, func(other replicaView) bool { return other.voting && other.name() == s.name() })
		var err error
		switch {
		case s.seated && (s.stored.GetRemoved() || replaced):
			r.config.Log.Info("removing a coordinator", "coordinator", s.name(), "id", s.id)
			err = await(r.ctx, r.raft.RemoveServer(id, 0, 0))
		case s.stored.GetRemoved() || !s.present:
			continue
		case s.stored.GetName() != s.name():
			err = e.Write(&pb.LogEntry{Change: &pb.LogEntry_Coordinator{Coordinator: &pb.StoredCoordinator{Id: s.id, Name: s.name()}}})
		case !s.seated:
			err = await(r.ctx, r.raft.AddNonvoter(id, address, 0, 0))
		// It names the cluster once Raft has reached it. A vote before that could cost the quorum.
		case !s.voting && !awaitsSeat && s.member.Meta.GetCluster() == r.Cluster():
			r.config.Log.Info("adding a coordinator", "coordinator", s.name(), "id", s.id)
			err = await(r.ctx, r.raft.AddVoter(id, address, 0, 0))
		default:
			continue
		}
		if err == nil {
			r.wake()
		}
		return err
	}
	return nil
}

// SetRemoved records that a coordinator is to lose its vote, or may have one again. The change follows shortly.
func (e *Epoch) SetRemoved(coordinator *pb.CoordinatorStatus, removed bool) error {
	r := e.replica
	r.regrouping.Lock()
	defer r.regrouping.Unlock()
	defer r.wake()
	stays := func(s replicaView) bool { return s.voting && !s.stored.GetRemoved() && s.id != coordinator.GetId() }
	if removed && !slices.ContainsFunc(r.replicaViews(), stays) {
		return ErrLastCoordinator
	}
	return e.Write(&pb.LogEntry{Change: &pb.LogEntry_Coordinator{
		Coordinator: &pb.StoredCoordinator{Id: coordinator.GetId(), Name: coordinator.GetName(), Removed: removed},
	}})
}

// ErrLastCoordinator refuses the removal of the only one.
var ErrLastCoordinator = errors.New("a cluster cannot lose its last coordinator; start another with tidemark node --coordinator --join first")
