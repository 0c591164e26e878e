package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tidemark/tidemark/cluster/hostport"
	"github.com/tidemark/tidemark/cluster/node"
	"github.com/tidemark/tidemark/cluster/storage"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/catalog"
)

const (
	defaultGossipPort = 7481
	defaultState      = ".tidemark"
	// longestName keeps a node's gossip within one packet.
	longestName      = 100
	mostCoordinators = 7
	servedAddress    = "the `host:port` at which to serve the API"
)

// recoveryFlags are the flags of every command that starts a coordinator.
type recoveryFlags struct {
	state, checkpoints string
	failureTimeout     time.Duration
}

func (f *recoveryFlags) addTo(command *cobra.Command, state string) {
	flags := command.Flags()
	flags.StringVar(&f.state, "state", state, "the `folder` that keeps job records and checkpoints")
	flags.StringVar(&f.checkpoints, "checkpoints", "", "keep checkpoints at this `location` instead: a folder or s3://bucket/prefix")
	flags.DurationVar(&f.failureTimeout, "failure-timeout", 5*time.Second, "how long a node may be silent before its jobs restart without it")
}

// resolve checks the flags, and makes their paths absolute.
func (f *recoveryFlags) resolve() (err error) {
	if f.failureTimeout < time.Second {
		return wrong(fmt.Errorf("--failure-timeout is %s; choose 1s or more", f.failureTimeout))
	}
	if strings.Contains(f.state, "://") {
		return wrong(fmt.Errorf("--state %s is a URL; name a folder, and send checkpoints to S3 with --checkpoints", f.state))
	}
	if f.state, err = storage.Absolute(f.state); err != nil {
		return err
	}
	if f.checkpoints, err = storage.Absolute(f.checkpoints); err == nil && f.checkpoints != "" {
		_, err = storage.Open(f.checkpoints)
	}
	return wrong(err)
}

type nodeFlags struct {
	name, address, metricsAddress            string
	coordinator, coordinatorOnly, supervised bool
	founders                                 int
	network                                  node.Network
	recovery                                 recoveryFlags
	memory                                   memoryFlags
	hosting                                  hostingFlags
	// clusterState is that of the cluster up that started the node.
	clusterState string
}

func nodeCommand(registry *catalog.Registry) *cobra.Command {
	var f nodeFlags
	command := &cobra.Command{
		Use: "node", Short: "Run one cluster member: a worker, and a coordinator if asked", Args: cobra.NoArgs,
		Example: "  tidemark node --coordinator\n  tidemark node --join 127.0.0.1:7481\n" +
			"  tidemark node --secret-file cluster.secret --bind 10.0.0.4 --join 10.0.0.1:7481 --allow-path /data",
		RunE: func(command *cobra.Command, _ []string) error {
			if f.coordinator = f.coordinator || f.coordinatorOnly || f.founders != 0; f.coordinator && !command.Flags().Changed("gossip-port") {
				f.network.GossipPort = defaultGossipPort
			}
			// In a worker's environment, TIDEMARK_ADDRESS is most likely its coordinator's.
			if !f.coordinator && typed(command, "address") {
				f.metricsAddress = cmp.Or(f.metricsAddress, f.address)
			}
			return f.run(registry)
		},
	}
	flags := command.Flags()
	flags.StringVar(&f.name, "name", "", "what messages and status call this node (default: the host's name and the process id)")
	flags.BoolVar(&f.coordinator, "coordinator", false, "also take jobs, and place them on the cluster's nodes")
	flags.BoolVar(&f.coordinatorOnly, "coordinator-only", false, "be a coordinator that leaves the work to other nodes")
	flags.IntVar(&f.founders, "coordinators", 0, "be one of this `many` coordinators that form a new cluster together")
	flags.StringSliceVar(&f.network.Join, "join", nil, "the gossip `addresses` of nodes in the cluster")
	flags.StringVar(&f.network.Bind, "bind", node.Loopback, "the `host` on which to listen for other nodes")
	flags.StringVar(&f.network.Advertise, "advertise", "", "the `host` by which other nodes reach this one (default: that of --bind)")
	flags.IntVar(&f.network.GossipPort, "gossip-port", 0, fmt.Sprintf("the port for membership (default: %d on a coordinator, otherwise a free one)", defaultGossipPort))
	flags.IntVar(&f.network.DataPort, "data-port", 0, "the port for rows (default: a free one)")
	flags.IntVar(&f.network.AdvertiseDataPort, "advertise-data-port", 0, "the port that others send rows to, if a proxy is in front of --data-port")
	flags.IntVar(&f.network.RaftPort, "raft-port", 0, "a coordinator's port for the other coordinators (default: a free one)")
	flags.IntVar(&f.network.AdvertiseRaftPort, "advertise-raft-port", 0, "the port that other coordinators connect to, if a proxy is in front of --raft-port")
	flags.StringVar(&f.metricsAddress, "metrics-address", "", "the `host:port` for health and metrics (default: a coordinator's --address, or a free port on a worker)")
	flags.BoolVar(&f.supervised, "supervised", false, "be a child of run or cluster up")
	flags.StringVar(&f.clusterState, "cluster-state", "", "the state folder of cluster up")
	flags.Lookup("supervised").Hidden, flags.Lookup("cluster-state").Hidden = true, true
	f.memory.addTo(command)
	f.hosting.addTo(command)
	addAddress(command, &f.address, servedAddress)
	f.recovery.addTo(command, defaultState)
	return command
}

func (f *nodeFlags) config(registry *catalog.Registry) (node.Config, error) {
	switch {
	case !f.coordinator && len(f.network.Join) == 0:
		return node.Config{}, wrong(errors.New("this node would have no cluster; start one with --coordinator, or give a running node's gossip address with --join"))
	case len(f.name) > longestName:
		return node.Config{}, wrong(fmt.Errorf("--name is too long; keep it to %d bytes", longestName))
	case f.recovery.state == "":
		return node.Config{}, wrong(errors.New("--state is empty; name a folder"))
	case f.founders < 0 || f.founders > mostCoordinators:
		return node.Config{}, checkRange("--coordinators", f.founders, mostCoordinators)
	case f.founders > 1 && f.recovery.checkpoints == "":
		return node.Config{}, wrong(errors.New("checkpoints in one coordinator's --state folder would be lost with it; give every coordinator the same --checkpoints, a shared folder or s3://bucket/prefix"))
	}
	if err := cmp.Or(f.recovery.resolve(), f.hosting.resolve(), f.memory.resolve(1, f.recovery.state)); err != nil {
		return node.Config{}, err
	}
	f.network.Gate, f.network.Bind, f.network.Advertise = f.hosting.gate, hostport.Bare(f.network.Bind), hostport.Bare(f.network.Advertise)
	if err := f.network.Check(); err != nil {
		return node.Config{}, wrong(err)
	}
	states := []string{f.recovery.state}
	if f.clusterState != "" {
		states = nil
		for number := 1; number <= mostCoordinators; number++ {
			states = append(states, stateOf(f.clusterState, number))
		}
	}
	// Without the host's name, the process id is still of use.
	host, _ := os.Hostname()
	name := cmp.Or(f.name, fmt.Sprintf("%s-%d", cmp.Or(host, "node"), os.Getpid()))
	return node.Config{
		Name: name, Version: version(), Coordinator: f.coordinator, Worker: !f.coordinatorOnly, Network: &f.network,
		State: f.recovery.state, Checkpoints: f.recovery.checkpoints, FailureTimeout: f.recovery.failureTimeout,
		Registry: registry, OpenStore: storage.Open, Founders: f.founders, Terminal: operator.Console{Out: os.Stdout, Err: os.Stderr},
		Memory: f.memory.claim(), SpillFolder: f.memory.spillFolder,
		Guard: f.hosting.rules(states, f.recovery.checkpoints).Check, Log: f.hosting.logger().With("on", name),
	}, nil
}
