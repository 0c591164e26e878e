package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/tidemark/tidemark/internal/cluster/api"
	"github.com/tidemark/tidemark/internal/cluster/local"
	"github.com/tidemark/tidemark/internal/cluster/node"
	"github.com/tidemark/tidemark/internal/cluster/storage"
	"github.com/tidemark/tidemark/internal/runtime/catalog"
	"github.com/tidemark/tidemark/operator"
)

const (
	defaultGossipPort = 7481
	defaultState      = ".tidemark"
	handOverTimeout   = 30 * time.Second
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
	name, address, logLevel                  string
	coordinator, coordinatorOnly, supervised bool
	founders                                 int
	network                                  node.Network
	recovery                                 recoveryFlags
}

func nodeCommand(registry *catalog.Registry) *cobra.Command {
	var f nodeFlags
	command := &cobra.Command{
		Use: "node", Short: "Run one cluster member: a worker, and a coordinator if asked", Args: cobra.NoArgs,
		Example: "  tidemark node --coordinator\n  tidemark node --join 127.0.0.1:7481\n" +
			"  tidemark node --coordinators 3 --bind 10.0.0.1 --join 10.0.0.1:7481,10.0.0.2:7481,10.0.0.3:7481 --checkpoints s3://bucket/jobs",
		RunE: func(command *cobra.Command, _ []string) error {
			if f.coordinator = f.coordinator || f.coordinatorOnly || f.founders != 0; f.coordinator && !command.Flags().Changed("gossip-port") {
				f.network.GossipPort = defaultGossipPort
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
	flags.StringVar(&f.logLevel, "log-level", "info", "the least that is logged: info, warn or error")
	flags.BoolVar(&f.supervised, "supervised", false, "be a child of run or cluster up")
	flags.Lookup("supervised").Hidden = true
	addAddress(command, &f.address, servedAddress)
	f.recovery.addTo(command, defaultState)
	return command
}

func (f *nodeFlags) config(registry *catalog.Registry) (node.Config, error) {
	var level slog.Level
	switch {
	case level.UnmarshalText([]byte(f.logLevel)) != nil:
		return node.Config{}, wrong(fmt.Errorf("--log-level is %q; choose info, warn or error", f.logLevel))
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
	if err := f.recovery.resolve(); err != nil {
		return node.Config{}, err
	}
	// Without the host's name, the process id is still of use.
	host, _ := os.Hostname()
	name := cmp.Or(f.name, fmt.Sprintf("%s-%d", cmp.Or(host, "node"), os.Getpid()))
	return node.Config{
		Name: name, Version: version(), Coordinator: f.coordinator, Worker: !f.coordinatorOnly, Network: &f.network,
		State: f.recovery.state, Checkpoints: f.recovery.checkpoints, FailureTimeout: f.recovery.failureTimeout,
		Registry: registry, OpenStore: storage.Open, Founders: f.founders, Terminal: operator.Console{Out: os.Stdout, Err: os.Stderr},
		Log: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: level})).With("on", name),
	}, nil
}

func (f *nodeFlags) run(registry *catalog.Registry) error {
	config, err := f.config(registry)
	if err != nil {
		return err
	}
	interrupted, impatient := interrupts()
	// A closed stdout should fail the job that prints, not the node.
	signal.Ignore(syscall.SIGPIPE)

	var server *api.Server
	var ready local.Ready
	if f.coordinator {
		if server, err = api.Listen(f.address); err != nil {
			return err
		}
		defer server.Close()
		ready.API, config.API = server.Address(), server.Address()
	}
	self, err := node.Start(config)
	if err != nil {
		return err
	}
	defer self.Stop()
	ready.Gossip = self.GossipAddress()
	if f.coordinator {
		server.Serve(self.Coordinator)
		config.Log.Info("serving the API", "address", ready.API, "state", config.State)
	}
	config.Log.Info("node started", "gossip", ready.Gossip)

	var orphaned <-chan struct{}
	if f.supervised {
		if orphaned, err = local.ReportReady(ready); err != nil {
			return err
		}
	}
	select {
	case <-orphaned:
		return nil
	case <-interrupted.Done():
	}
	ctx, cancel := context.WithTimeout(impatient, handOverTimeout)
	defer cancel()
	if err := self.HandOver(ctx); err != nil {
		config.Log.Warn("stopping before all work was handed over; jobs will go back to their last checkpoints", "error", err)
	}
	// cluster up stops its leader first, and no other should start the jobs again.
	if !f.supervised {
		self.Abdicate()
	}
	return nil
}
