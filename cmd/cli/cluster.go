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

	"connectrpc.com/connect"
	"github.com/spf13/cobra"

	"github.com/tidemark/tidemark/cluster/api"
	"github.com/tidemark/tidemark/cluster/consensus"
	"github.com/tidemark/tidemark/cluster/local"
	"github.com/tidemark/tidemark/cluster/spill"
	"github.com/tidemark/tidemark/proto/pb"
)

const mostLocalNodes = 64

type clusterFlags struct {
	nodes, coordinators, gossipPort int
	address                         string
	recovery                        recoveryFlags
	memory                          memoryFlags
	hosting                         hostingFlags
}

func clusterCommand() *cobra.Command {
	var f clusterFlags
	up := &cobra.Command{
		Use: "up", Short: "Run a cluster of real processes on this machine, until interrupted", Args: cobra.NoArgs,
		Example: "  tidemark cluster up --nodes 3\n  tidemark cluster up --nodes 5 --coordinators 3",
		RunE:    func(command *cobra.Command, _ []string) error { return f.up(command.Flags().Changed("log-level")) },
	}
	up.Flags().IntVarP(&f.nodes, "nodes", "n", 3, "how many nodes")
	up.Flags().IntVar(&f.coordinators, "coordinators", 0, "how many of them are also coordinators (default: as many as last time, or 1)")
	up.Flags().IntVar(&f.gossipPort, "gossip-port", 0, "the port by which more nodes can join (default: a free one)")
	addAddress(up, &f.address, servedAddress)
	f.recovery.addTo(up, defaultState)
	f.memory.addTo(up)
	f.hosting.addTo(up)
	command := &cobra.Command{
		Use: "cluster", Short: "Run a local cluster", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(up)
	return command
}

// stateOf gives each coordinator a folder. The first has the whole one, as a lone coordinator does.
func stateOf(cluster string, number int) string {
	if number == 1 {
		return cluster
	}
	return filepath.Join(cluster, nodeName(number))
}

func nodeName(number int) string { return fmt.Sprint("node-", number) }

func (f *clusterFlags) check() error {
	if err := cmp.Or(checkRange("--nodes", f.nodes, mostLocalNodes), f.recovery.resolve(), f.hosting.resolve()); err != nil {
		return err
	}
	if err := f.memory.resolve(f.nodes, f.recovery.state); err != nil {
		return err
	}
	if err := api.CheckSite(api.SiteConfig{Address: f.address, Flag: "--address", Gate: f.hosting.gate}); err != nil {
		return wrong(err)
	}
	before := 1
	for number := 2; number <= mostCoordinators; number++ {
		if consensus.UsedBefore(stateOf(f.recovery.state, number)) {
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

// nodeFlags are those that all of its nodes share.
func (f *clusterFlags) nodeFlags(logLevel string) []string {
	return append(slices.Concat(f.hosting.forChild(), f.memory.forChild()), "--log-level", logLevel, "--cluster-state", f.recovery.state, "--checkpoints", f.recovery.checkpoints)
}

func (f *clusterFlags) startCoordinator(started *localCoordinators) error {
	number, address, gossipPort := len(started.processes)+1, f.address, f.gossipPort
	if number > 1 {
		host, _, _ := net.SplitHostPort(started.apis[0]) // It came from a listener.
		address, gossipPort = net.JoinHostPort(host, "0"), 0
	}
	process, err := local.Start(nodeName(number), append(f.nodeFlags(f.hosting.logLevel), "--coordinators", fmt.Sprint(f.coordinators),
		"--join", strings.Join(started.gossip, ","), "--address", address, "--gossip-port", fmt.Sprint(gossipPort),
		"--state", stateOf(f.recovery.state, number), "--failure-timeout", f.recovery.failureTimeout.String())...)
	if err != nil {
		return err
	}
	err = process.AwaitReady()
	started.processes, started.apis, started.gossip = append(started.processes, process), append(started.apis, process.Ready.API), append(started.gossip, process.Ready.Gossip)
	return err
}

func (f *clusterFlags) up(hasLogLevel bool) error {
	if err := f.check(); err != nil {
		return err
	}
	interrupted, impatient := interrupts()
	defer spill.Sweep(f.memory.spillFolder)
	var coordinators localCoordinators
	defer func() { local.Kill(coordinators.processes) }()
	for range f.coordinators {
		if err := f.startCoordinator(&coordinators); err != nil {
			return err
		}
	}
	addresses, gossip := strings.Join(coordinators.apis, ","), strings.Join(coordinators.gossip, ",")
	workersLevel := "warn"
	if hasLogLevel {
		workersLevel = f.hosting.logLevel
	}
	workers, err := startWorkers(f.coordinators+1, f.nodes, gossip, f.recovery.failureTimeout, f.nodeFlags(workersLevel)...)
	defer local.Kill(workers)
	if err != nil {
		return err
	}
	client, err := api.NewClient(addresses, f.hosting.gate)
	if err != nil {
		return err
	}
	if err := f.awaitReady(client); err != nil {
		return err
	}
	f.announce(addresses, gossip, slices.Concat(coordinators.processes, workers))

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

func (f *clusterFlags) announce(addresses, gossip string, nodes []*local.Process) {
	exports, login := "  export TIDEMARK_ADDRESS="+addresses+"\n", ""
	if f.hosting.gate.Secret != nil {
		exports += "  export TIDEMARK_SECRET_FILE='" + strings.ReplaceAll(f.hosting.secretFile, "'", `'\''`) + "'\n"
		login = " (the password is what tidemark secret token prints)"
	}
	var metrics []string
	for _, node := range nodes {
		metrics = append(metrics, node.Ready.URL+"/metrics")
	}
	fmt.Fprintf(os.Stderr, "The cluster is up, with %d nodes. Ctrl-C stops it.\n%s  tidemark submit JOB --wait\n  tidemark node --join %s\nDashboard: %s/%s\nMetrics: %s\n",
		f.nodes, exports, gossip, nodes[0].Ready.URL, login, strings.Join(metrics, " "))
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
