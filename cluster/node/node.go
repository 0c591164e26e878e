// Package node puts one cluster member together: its transport, gossip, worker and coordinator.
package node

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidemark/tidemark/cluster/consensus"
	"github.com/tidemark/tidemark/cluster/coordinator"
	"github.com/tidemark/tidemark/cluster/membership"
	"github.com/tidemark/tidemark/cluster/metrics"
	"github.com/tidemark/tidemark/cluster/spill"
	"github.com/tidemark/tidemark/cluster/storage"
	"github.com/tidemark/tidemark/cluster/transport"
	"github.com/tidemark/tidemark/cluster/worker"
	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/catalog"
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
	// State and Checkpoints are as in coordinator.Config. With a Network, a coordinator also keeps its log in State.
	State, Checkpoints string
	// Founders is how many new coordinators form a new cluster. By default, one
	// with nothing to join does so alone, and any other waits to be added.
	Founders int
	// API is the address at which the caller serves the coordinator, for listings.
	API string
	// Terminal is as in coordinator.Config.
	Terminal       operator.Console
	FailureTimeout time.Duration
	Registry       *catalog.Registry
	// Guard, if set, refuses the paths and URLs that jobs may not use here.
	Guard     func(path string) error
	OpenStore storage.Opener
	// Memory is the budget for its jobs' state. Nodes that have none share the process's default.
	Memory *memory.Ledger
	// SpillFolder is where it makes a folder for the state that goes to disk. It may be empty.
	SpillFolder string
	Log         *slog.Logger
}

var defaultLedger = sync.OnceValue(func() *memory.Ledger { return memory.NewLedger(memory.DefaultBudget()) })

// Node is a running member.
type Node struct {
	// Coordinator is nil on a node that is only a worker.
	Coordinator *coordinator.Coordinator

	log       *slog.Logger
	transport *transport.Transport
	worker    *worker.Worker
	spilled   *spill.Folder
	gossip    *membership.Gossip
	replica   *consensus.Replica
	leaving   atomic.Bool
	// led is set while gossip knows of a coordinator.
	led     atomic.Bool
	metrics metrics.Node
}

// Start returns once the node listens. It joins its cluster in the background. A
// coordinator that keeps a log takes jobs only while it is Leading.
func Start(config Config) (_ *Node, err error) {
	n := &Node{log: config.Log}
	config.Registry = config.Registry.Guarded(config.Guard)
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
	if config.Coordinator && config.Network != nil && config.State != "" {
		if n.replica, err = network.openReplica(config); err != nil {
			return nil, err
		}
	}
	id := membership.NewID(config.Name)
	if err := n.startServices(id, config); err != nil {
		return nil, err
	}
	n.metrics = metrics.Node{Name: config.Name, Version: config.Version, Worker: n.worker, Coordinator: n.Coordinator, Ready: n.Ready}
	meta := &pb.NodeMeta{
		DataAddress: n.transport.Address(), Coordinator: config.Coordinator, Worker: config.Worker,
		Pid: uint32(os.Getpid()), Version: config.Version, Protocol: membership.Protocol,
	}
	if r := n.replica; r != nil {
		meta.CoordinatorId, meta.Cluster, meta.RaftAddress, meta.ApiAddress = r.ID(), r.Cluster(), r.Address(), config.API
		meta.StartedUnixMicros = time.Now().UnixMicro()
	}
	if config.Network == nil {
		n.membersChanged([]membership.Member{{ID: id, Meta: meta}})
		return n, nil
	}
	n.gossip, err = membership.Start(membership.Config{
		ID: id, Host: network.Bind, Advertise: network.Advertise, Port: network.GossipPort, Seeds: network.Join,
		Meta: meta, Gate: network.Gate, Changed: n.membersChanged, Log: config.Log,
	})
	if err != nil {
		return nil, err
	}
	n.transport.OnConnectionLost(n.gossip.Doubt)
	if n.replica != nil {
		n.replica.Start(n.Coordinator.Lead, func(cluster string) {
			n.gossip.Announce(func(meta *pb.NodeMeta) { meta.Cluster, meta.LogUnwritable = cluster, n.replica.WhyUnwritable() != nil })
		})
	}
	return n, nil
}

func (n *Node) startServices(id string, config Config) (err error) {
	console := func(string) operator.Console { return operator.Console{} }
	if config.Coordinator {
		n.Coordinator, err = coordinator.Start(coordinator.Config{
			ID: id, Registry: config.Registry, Transport: n.transport, OpenStore: config.OpenStore,
			Replica: n.replica, Terminal: config.Terminal,
			State: config.State, Checkpoints: config.Checkpoints, FailureTimeout: config.FailureTimeout, Log: config.Log,
		})
		if err != nil {
			return err
		}
		console = n.Coordinator.Console
	}
	parent, err := spill.Parent(config.SpillFolder, config.State)
	if err != nil {
		return err
	}
	n.spilled = spill.In(parent)
	if config.Memory == nil {
		config.Memory = defaultLedger()
	}
	n.worker, err = worker.Start(worker.Config{
		ID: id, Registry: config.Registry, Transport: n.transport, OpenStore: config.OpenStore,
		Memory: config.Memory, Disk: n.spilled.Disk(),
		Console: console, FailureTimeout: config.FailureTimeout, Log: config.Log,
	})
	return err
}

func (n *Node) membersChanged(members []membership.Member) {
	n.led.Store(slices.ContainsFunc(members, func(m membership.Member) bool { return m.Meta.GetCoordinator() }))
	if n.Coordinator != nil {
		n.Coordinator.SetMembers(members)
	}
	if n.replica != nil {
		n.replica.SetMembers(members)
	}
}

// Ready says why the node is of no use to its cluster just now, if it is not.
func (n *Node) Ready() error {
	switch {
	case n.leaving.Load():
		return transport.ErrStopped
	case !n.led.Load():
		return errors.New("this node has found no coordinator; check --join and --secret-file")
	case n.replica != nil && n.replica.Leader() == "":
		return n.replica.WhyLeaderless()
	case n.replica != nil:
		return n.replica.WhyStuck()
	}
	return nil
}

// Metrics serves them to Prometheus.
func (n *Node) Metrics() http.Handler { return metrics.Handler(n.metrics) }

// GossipAddress is what other nodes join by.
func (n *Node) GossipAddress() string { return n.gossip.Address() }

// HandOver returns once stopping the node would repeat no work: its part of each
// job has moved to other nodes, and the jobs that it leads are stopped at a checkpoint.
func (n *Node) HandOver(ctx context.Context) error {
	n.leaving.Store(true)
	if n.Coordinator != nil {
		if err := n.Coordinator.Pause(ctx); err != nil {
			return err
		}
	}
	if n.gossip != nil {
		n.gossip.Announce(func(meta *pb.NodeMeta) { meta.Leaving = true })
	}
	return n.worker.AwaitIdle(ctx)
}

// TransferLeadership has another coordinator lead, if this one does and there is another.
func (n *Node) TransferLeadership() {
	if n.replica != nil {
		n.replica.TransferLeadership()
	}
}

// Stop abandons whatever the node still runs.
func (n *Node) Stop() {
	if n.gossip != nil {
		if err := n.gossip.Leave(n.leaving.Load()); err != nil {
			n.log.Warn("gossip did not stop cleanly", "error", err)
		}
	}
	if n.worker != nil {
		ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
		defer cancel()
		n.worker.Stop(ctx)
	}
	if n.replica != nil {
		if err := n.replica.Close(); err != nil {
			n.log.Warn("the coordinator's log did not close cleanly", "error", err)
		}
	}
	if n.Coordinator != nil {
		n.Coordinator.Stop()
	}
	n.transport.Close()
	if n.spilled != nil {
		if err := n.spilled.Close(); err != nil {
			n.log.Warn("the spill folder was not removed", "error", err)
		}
	}
}
