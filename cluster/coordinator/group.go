package coordinator

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tidemark/tidemark/cluster/consensus"
	"github.com/tidemark/tidemark/cluster/transport"
	"github.com/tidemark/tidemark/internal/suggest"
	"github.com/tidemark/tidemark/proto/pb"
)

const (
	regroupPoll    = 20 * time.Millisecond
	regroupTimeout = 30 * time.Second
)

func (c *Coordinator) hasOtherCoordinators() bool {
	for _, n := range c.nodes {
		if id := n.Meta.GetCoordinatorId(); id != "" && id != c.replicaID() {
			return true
		}
	}
	return false
}

// Coordinators lists them as this one sees them, leader or not.
func (c *Coordinator) Coordinators(ctx context.Context) (*pb.CoordinatorList, error) {
	if c.Replica == nil {
		return &pb.CoordinatorList{}, nil
	}
	list := c.Replica.Coordinators()
	return transport.Ask(ctx, c.service, func(reply func(*pb.CoordinatorList, error)) {
		// Gossip takes seconds to miss a node.
		answering := map[string]bool{c.replicaID(): true}
		for _, n := range c.nodes {
			answering[n.Meta.GetCoordinatorId()] = answering[n.Meta.GetCoordinatorId()] || !n.unreachable
		}
		for _, status := range list.GetCoordinators() {
			if status.GetState() == consensus.Follower && !answering[status.GetId()] {
				status.State = consensus.Unreachable
			}
		}
		reply(list, nil)
	})
}

// AddCoordinator gives a running coordinator that was removed its vote again. A new one gets a vote by joining.
func (c *Coordinator) AddCoordinator(ctx context.Context, name string) (*pb.CoordinatorList, error) {
	return c.regroup(ctx, name, true)
}

// RemoveCoordinator takes a coordinator's vote, whether it is running or not.
func (c *Coordinator) RemoveCoordinator(ctx context.Context, name string) (*pb.CoordinatorList, error) {
	return c.regroup(ctx, name, false)
}

func (c *Coordinator) regroup(ctx context.Context, name string, voter bool) (*pb.CoordinatorList, error) {
	chosen, err := during(ctx, c, func(ctx context.Context, e *epoch) (*pb.CoordinatorStatus, error) {
		list, err := c.Coordinators(ctx)
		if err != nil {
			return nil, err
		}
		chosen, err := findCoordinator(list, name)
		if err == nil && !voter {
			err = checkQuorumWithout(list, chosen)
		}
		if err != nil {
			return nil, err
		}
		if err = e.log.SetRemoved(chosen, !voter); errors.Is(err, consensus.ErrLastCoordinator) {
			err = Refusal{err}
		}
		return chosen, err
	})
	if err != nil {
		return nil, err
	}
	// A leader that removes itself ends its epoch by this.
	for deadline := time.Now().Add(regroupTimeout); time.Now().Before(deadline); time.Sleep(regroupPoll) {
		list, err := c.Coordinators(ctx)
		votes := slices.ContainsFunc(list.GetCoordinators(), func(s *pb.CoordinatorStatus) bool { return s.GetId() == chosen.GetId() && s.GetVoter() })
		if err != nil || votes == voter {
			c.Replica.Settle()
			return list, err
		}
	}
	return nil, errors.New("the change is recorded but has not yet taken effect; check that the coordinators can reach each other's --raft-port")
}

func findCoordinator(list *pb.CoordinatorList, name string) (*pb.CoordinatorStatus, error) {
	var found *pb.CoordinatorStatus
	var names, ids []string
	for _, status := range list.GetCoordinators() {
		if names = append(names, status.GetName()); status.GetName() == name || status.GetId() == name {
			found, ids = status, append(ids, status.GetId())
		}
	}
	switch {
	case found == nil:
		return nil, refuse("there is no coordinator %q, and a new one is added by starting it with node --coordinator --join; %s", name, suggest.Remedy(name, names))
	case len(ids) > 1:
		return nil, refuse("several coordinators are named %q; give one's id: %s", name, strings.Join(ids, ", "))
	}
	return found, nil
}

func checkQuorumWithout(list *pb.CoordinatorList, leaving *pb.CoordinatorStatus) error {
	var up, down []string
	for _, status := range list.GetCoordinators() {
		switch {
		case !status.GetVoter() || status == leaving:
		case status.GetState() == consensus.Unreachable:
			down = append(down, status.GetName())
		default:
			up = append(up, status.GetName())
		}
	}
	if len(down) > 0 && len(up) <= len(down) {
		return refuse("without %s, too few coordinators would be running for a quorum; first start or remove %s", leaving.GetName(), strings.Join(down, ", "))
	}
	return nil
}
