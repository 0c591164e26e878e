package cli

import (
	"context"
	"fmt"
	"os"
	"syscall"
	"time"

	"connectrpc.com/connect"
	"github.com/spf13/cobra"

	"github.com/tidemark/tidemark/internal/cluster/api"
	"github.com/tidemark/tidemark/internal/cluster/local"
	"github.com/tidemark/tidemark/internal/proto/pb"
)

const (
	mostLocalNodes = 64
	joinTimeout    = 20 * time.Second
	joinPoll       = 2 * time.Millisecond
)

type clusterFlags struct {
	nodes, gossipPort int
	address           string
	recovery          recoveryFlags
}

func clusterCommand() *cobra.Command {
	var f clusterFlags
	up := &cobra.Command{
		Use: "up", Short: "Run a cluster of real processes on this machine, until interrupted", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return f.up() },
	}
	up.Flags().IntVarP(&f.nodes, "nodes", "n", 3, "how many nodes; the first is also the coordinator")
	up.Flags().IntVar(&f.gossipPort, "gossip-port", 0, "the port by which more nodes can join (default: a free one)")
	addAddress(up, &f.address)
	f.recovery.addTo(up, defaultState)
	command := &cobra.Command{
		Use: "cluster", Short: "Run a local cluster", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(up)
	return command
}

func (f *clusterFlags) up() error {
	if err := checkRange("--nodes", f.nodes, mostLocalNodes); err != nil {
		return err
	}
	if err := f.recovery.resolve(); err != nil {
		return err
	}
	interrupted, impatient := interrupts()
	first, err := local.Start("node-1", "--coordinator", "--address", f.address, "--gossip-port", fmt.Sprint(f.gossipPort),
		"--state", f.recovery.state, "--checkpoints", f.recovery.checkpoints, "--failure-timeout", f.recovery.failureTimeout.String())
	if err != nil {
		return err
	}
	defer local.Kill([]*local.Process{first})
	ready, err := first.AwaitReady()
	if err != nil {
		return err
	}
	workers, err := startWorkers(2, f.nodes, ready.Gossip, f.recovery.failureTimeout, "--log-level", "warn")
	defer local.Kill(workers)
	if err != nil {
		return err
	}
	if err := awaitListed(ready.API, f.nodes); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "The cluster is up, with %d nodes. Ctrl-C stops it.\n  export TIDEMARK_ADDRESS=%s\n  tidemark submit JOB --wait\n  tidemark node --join %s\n",
		f.nodes, ready.API, ready.Gossip)

	select {
	case <-first.Exited:
		return fmt.Errorf("the coordinator, %s, has died (%s); start the cluster again, and submit each job with --from and its folder under %s",
			first.Name, first.Outcome(), f.recovery.state)
	case <-interrupted.Done():
	}
	// The workers stay until the coordinator has suspended its jobs.
	first.Signal(syscall.SIGTERM)
	select {
	case <-first.Exited:
	case <-impatient.Done():
	}
	return nil
}

// startWorkers starts node-first to node-last. Even with an error, it returns those that need stopping.
func startWorkers(first, last int, gossip string, failureTimeout time.Duration, flags ...string) ([]*local.Process, error) {
	var workers []*local.Process
	for number := first; number <= last; number++ {
		worker, err := local.Start(fmt.Sprintf("node-%d", number), append([]string{"--join", gossip, "--failure-timeout", failureTimeout.String()}, flags...)...)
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

func awaitListed(address string, count int) error {
	client, err := api.NewClient(address)
	if err != nil {
		return err
	}
	return awaitMembers(count, func(ctx context.Context) ([]*pb.Node, error) {
		response, err := client.ListNodes(ctx, connect.NewRequest(&pb.ListNodesRequest{}))
		if err != nil {
			return nil, err
		}
		return response.Msg.GetNodes(), nil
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
		if len(members) >= count {
			return nil
		}
	}
}
