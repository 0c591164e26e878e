// Package node puts one cluster member together: its transport, gossip, worker and coordinator.
package node

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/tidemark/tidemark/internal/cluster/coordinator"
	"github.com/tidemark/tidemark/internal/cluster/membership"
	"github.com/tidemark/tidemark/internal/cluster/storage"
	"github.com/tidemark/tidemark/internal/cluster/transport"
	"github.com/tidemark/tidemark/internal/cluster/worker"
	"github.com/tidemark/tidemark/internal/proto/pb"
	"github.com/tidemark/tidemark/internal/runtime/catalog"
	"github.com/tidemark/tidemark/operator"
)

// closeTimeout is how long operators get to close when a node stops.
const closeTimeout = time.Second

// Config describes a node.
type Config struct {
	Name, Version string
	// A coordinator that is no Worker still runs the operators that need its console.
	Coordinator, Worker bool
	// Network is nil for a cluster of one, which opens no sockets.
	Network *Network
	// State and Checkpoints are as in coordinator.Config.
	State, Checkpoints string
	FailureTimeout     time.Duration
	Registry           *catalog.Registry
	OpenStore          storage.Opener
	Log                *slog.Logger
}

// Node is a running member.
type Node struct {
	// Coordinator is nil on a node that is only a worker.
	Coordinator *coordinator.Coordinator

	log       *slog.Logger
	transport *transport.Transport
	worker    *worker.Worker
	gossip    *membership.Gossip
	leaving   bool
}

// Start returns once the node listens. It joins its cluster in the background.
func Start(config Config) (_ *Node, err error) {
	n := &Node{log: config.Log}
	var network Network
	if config.Network == nil {
		n.transport = transport.Local()
	} else if network, err = config.Network.resolved(); err != nil {
		return nil, err
	} else if n.transport, err = network.listen(); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			n.Stop()
		}
	}()
	id := membership.NewID(config.Name)
	if err := n.startServices(id, config); err != nil {
		return nil, err
	}
	meta := &pb.NodeMeta{
		DataAddress: n.transport.Address(), Coordinator: config.Coordinator, Worker: config.Worker,
		Pid: uint32(os.Getpid()), Version: config.Version,
	}
	if config.Network == nil {
		n.membersChanged([]membership.Member{{ID: id, Meta: meta}})
		return n, nil
	}
	n.gossip, err = membership.Start(membership.Config{
		ID: id, Host: network.Bind, Advertise: network.Advertise, Port: network.GossipPort, Seeds: network.Join,
		Meta: meta, Changed: n.membersChanged, Log: config.Log,
	})
	return n, err
}

func (n *Node) startServices(id string, config Config) (err error) {
	console := func(string) operator.Console { return operator.Console{} }
	if config.Coordinator {
		n.Coordinator, err = coordinator.Start(coordinator.Config{
			ID: id, Registry: config.Registry, Transport: n.transport, OpenStore: config.OpenStore,
			State: config.State, Checkpoints: config.Checkpoints, FailureTimeout: config.FailureTimeout, Log: config.Log,
		})
		if err != nil {
			return err
		}
		console = n.Coordinator.Console
	}
	n.worker, err = worker.Start(worker.Config{
		ID: id, Registry: config.Registry, Transport: n.transport, OpenStore: config.OpenStore,
		Console: console, FailureTimeout: config.FailureTimeout, Log: config.Log,
	})
	return err
}

func (n *Node) membersChanged(members []membership.Member) {
	if n.Coordinator != nil {
		n.Coordinator.SetMembers(members)
	}
}

// GossipAddress is what other nodes join by.
func (n *Node) GossipAddress() string { return n.gossip.Address() }

// HandOver returns once stopping the node would repeat no work: a worker's jobs
// have moved to other nodes, and a coordinator's are suspended.
func (n *Node) HandOver(ctx context.Context) error {
	n.leaving = true
	if n.Coordinator != nil {
		return n.suspendJobs(ctx)
	}
	n.gossip.AnnounceLeaving()
	return n.worker.AwaitIdle(ctx)
}

func (n *Node) suspendJobs(ctx context.Context) error {
	jobs, err := n.Coordinator.Jobs(ctx)
	failures := make([]error, len(jobs))
	var suspending sync.WaitGroup
	for i, job := range jobs {
		if coordinator.State(job.GetState()).Ended() {
			continue
		}
		suspending.Go(func() {
			job, failures[i] = n.Coordinator.Suspend(ctx, job.GetId())
			if coordinator.State(job.GetState()) == coordinator.Suspended && job.GetCheckpoint() != nil {
				n.log.Info("to carry on with this job, submit it again with --from", "job", job.GetId(), "from", job.GetCheckpoint().GetLocation())
			}
		})
	}
	suspending.Wait()
	return errors.Join(append(failures, err)...)
}

// Stop abandons whatever the node still runs.
func (n *Node) Stop() {
	if n.gossip != nil {
		if err := n.gossip.Leave(n.leaving); err != nil {
			n.log.Warn("gossip did not stop cleanly", "error", err)
		}
	}
	if n.worker != nil {
		ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
		defer cancel()
		n.worker.Stop(ctx)
	}
	if n.Coordinator != nil {
		n.Coordinator.Stop()
	}
	n.transport.Close()
}
