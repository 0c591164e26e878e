package cli

import (
	"context"
	"fmt"
	"slices"
	"time"

	"connectrpc.com/connect"

	"github.com/tidemark/tidemark/cluster/api"
	"github.com/tidemark/tidemark/cluster/consensus"
	"github.com/tidemark/tidemark/cluster/coordinator"
	"github.com/tidemark/tidemark/cluster/local"
	"github.com/tidemark/tidemark/proto/pb"
)

const (
	joinTimeout = 20 * time.Second
	joinPoll    = 2 * time.Millisecond
)

// startWorkers starts node-first to node-last. Even with an error, it returns those that need stopping.
func startWorkers(first, last int, gossip string, failureTimeout time.Duration, flags ...string) ([]*local.Process, error) {
	var workers []*local.Process
	for number := first; number <= last; number++ {
		worker, err := local.Start(nodeName(number), append([]string{"--join", gossip, "--failure-timeout", failureTimeout.String()}, flags...)...)
		if err != nil {
			return workers, err
		}
		workers = append(workers, worker)
	}
	for _, worker := range workers {
		if err := worker.AwaitReady(); err != nil {
			return workers, err
		}
	}
	return workers, nil
}

// awaitReady waits for every node to answer the leader, and for every coordinator to have its vote.
func (f *clusterFlags) awaitReady(client *api.Client) error {
	return awaitMembers(f.nodes, func(ctx context.Context) ([]*pb.Node, error) {
		coordinators, err := client.ListCoordinators(ctx, connect.NewRequest(&pb.ListCoordinatorsRequest{}))
		if err != nil {
			return nil, err
		}
		joining := func(c *pb.CoordinatorStatus) bool { return c.GetState() == consensus.Joining }
		if coordinators.Msg.GetMessage() != "" || slices.ContainsFunc(coordinators.Msg.GetCoordinators(), joining) {
			return nil, nil
		}
		nodes, err := client.ListNodes(ctx, connect.NewRequest(&pb.ListNodesRequest{}))
		if err != nil {
			return nil, err
		}
		return nodes.Msg.GetNodes(), nil
	})
}

func awaitMembers(count int, list func(context.Context) ([]*pb.Node, error)) error {
	ctx, cancel := context.WithTimeout(context.Background(), joinTimeout)
	defer cancel()
	for ; ; time.Sleep(joinPoll) {
		members, err := list(ctx)
		if err != nil {
			return fmt.Errorf("the nodes did not all join (%w); check that loopback connections are allowed", err)
		}
		if len(slices.DeleteFunc(members, func(n *pb.Node) bool { return n.GetState() != coordinator.Alive })) >= count {
			return nil
		}
	}
}
