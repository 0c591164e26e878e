package cli

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"connectrpc.com/connect"
	"github.com/spf13/cobra"

	"github.com/tidemark/tidemark/internal/cluster/api"
	"github.com/tidemark/tidemark/internal/cluster/consensus"
	"github.com/tidemark/tidemark/internal/cluster/coordinator"
	"github.com/tidemark/tidemark/internal/cluster/local"
	"github.com/tidemark/tidemark/internal/proto/pb"
)

const (
	mostLocalNodes = 64
	joinTimeout    = 20 * time.Second
	joinPoll       = 2 * time.Millisecond
)

type clusterFlags struct {
	nodes, coordinators, gossipPort int
	address                         string
	recovery                        recoveryFlags
}

func clusterCommand() *cobra.Command {
	var f clusterFlags
	up := &cobra.Command{
		Use: "up", Short: "Run a cluster of real processes on this machine, until interrupted", Args: cobra.NoArgs,
		Example: "  tidemark cluster up --nodes 3\n  tidemark cluster up --nodes 5 --coordinators 3",
		RunE:    func(*cobra.Command, []string) error { return f.up() },
	}
	up.Flags().IntVarP(&f.nodes, "nodes", "n", 3, "how many nodes")
	up.Flags().IntVar(&f.coordinators, "coordinators", 0, "how many of them are also coordinators (default: as many as last time, or 1)")
	up.Flags().IntVar(&f.gossipPort, "gossip-port", 0, "the port by which more nodes can join (default: a free one)")
	addAddress(up, &f.address, servedAddress)
	f.recovery.addTo(up, defaultState)
	command := &cobra.Command{
		Use: "cluster", Short: "Run a local cluster", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(up)
	return command
}

// stateOf gives each coordinator a folder. The first has the whole one, as a lone coordinator does.
func (f *clusterFlags) stateOf(number int) string {
	if number == 1 {
		return f.recovery.state
	}
	return filepath.Join(f.recovery.state, nodeName(number))
}

func nodeName(number int) string { return fmt.Sprint("node-", number) }

func (f *clusterFlags) check() error {
	if err := cmp.Or(checkRange("--nodes", f.nodes, mostLocalNodes), f.recovery.resolve()); err != nil {
		return err
	}
	before := 1
	for number := 2; number <= mostCoordinators; number++ {
		if consensus.UsedBefore(f.stateOf(number)) {
			before = number
		}
	}
	f.coordinators = cmp.Or(f.coordinators, before)
	switch err := checkRange("--coordinators", f.coordinators, mostCoordinators); {
	case err != nil:
		return err
	case f.coordinators < before:
		return wrong(fmt.Errorf("the cluster in %s has %d coordinators; start it with that many, or choose another --state", f.recovery.state, before))
	case f.coordinators > f.nodes:
		return wrong(fmt.Errorf("%d coordinators do not fit in %d nodes; raise --nodes", f.coordinators, f.nodes))
	}
	if f.coordinators > 1 {
		f.recovery.checkpoints = cmp.Or(f.recovery.checkpoints, filepath.Join(f.recovery.state, "jobs"))
	}
	return nil
}

// localCoordinators holds the processes, and their addresses in the same order.
type localCoordinators struct {
	processes    []*local.Process
	apis, gossip []string
}

func (f *clusterFlags) startCoordinator(started *localCoordinators) error {
	number, address, gossipPort := len(started.processes)+1, f.address, f.gossipPort
	if number > 1 {
		host, _, _ := net.SplitHostPort(started.apis[0]) // It came from a listener.
		address, gossipPort = net.JoinHostPort(host, "0"), 0
	}
	process, err := local.Start(nodeName(number), "--coordinators", fmt.Sprint(f.coordinators), "--join", strings.Join(started.gossip, ","),
		"--address", address, "--gossip-port", fmt.Sprint(gossipPort), "--state", f.stateOf(number),
		"--checkpoints", f.recovery.checkpoints, "--failure-timeout", f.recovery.failureTimeout.String())
	if err != nil {
		return err
	}
	ready, err := process.AwaitReady()
	started.processes, started.apis, started.gossip = append(started.processes, process), append(started.apis, ready.API), append(started.gossip, ready.Gossip)
	return err
}

func (f *clusterFlags) up() error {
	if err := f.check(); err != nil {
		return err
	}
	interrupted, impatient := interrupts()
	var coordinators localCoordinators
	defer func() { local.Kill(coordinators.processes) }()
	for range f.coordinators {
		if err := f.startCoordinator(&coordinators); err != nil {
			return err
		}
	}
	addresses, gossip := strings.Join(coordinators.apis, ","), strings.Join(coordinators.gossip, ",")
	workers, err := startWorkers(f.coordinators+1, f.nodes, gossip, f.recovery.failureTimeout, "--log-level", "warn")
	defer local.Kill(workers)
	if err != nil {
		return err
	}
	client, err := api.NewClient(addresses)
	if err != nil {
		return err
	}
	if err := f.awaitReady(client); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "The cluster is up, with %d nodes. Ctrl-C stops it.\n  export TIDEMARK_ADDRESS=%s\n  tidemark submit JOB --wait\n  tidemark node --join %s\n",
		f.nodes, addresses, gossip)

	select {
	case <-local.AllExited(coordinators.processes):
		return fmt.Errorf("no coordinator is left (%s: %s); start the cluster again, and its jobs carry on", nodeName(1), coordinators.processes[0].Outcome())
	case <-interrupted.Done():
	}
	// The others stay until the leader has stopped its jobs at a checkpoint.
	if leader := coordinators.leader(impatient, client); leader != nil {
		leader.Signal(syscall.SIGTERM)
		select {
		case <-leader.Exited:
		case <-impatient.Done():
		}
	}
	fmt.Fprintf(os.Stderr, "The cluster has stopped. Jobs that were running carry on when it is started again with the state in %s.\n", f.recovery.state)
	return nil
}

// leader returns nil if none of them leads.
func (c localCoordinators) leader(ctx context.Context, client *api.Client) *local.Process {
	response, err := client.ListCoordinators(ctx, connect.NewRequest(&pb.ListCoordinatorsRequest{}))
	if err != nil {
		return nil
	}
	for _, status := range response.Msg.GetCoordinators() {
		if i := slices.Index(c.apis, status.GetAddress()); i >= 0 && status.GetState() == consensus.Leader {
			return c.processes[i]
		}
	}
	return nil
}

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
		if _, err := worker.AwaitReady(); err != nil {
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
