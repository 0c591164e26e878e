package cli

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"os/signal"
	"syscall"
	"time"

	"github.com/tidemark/tidemark/cluster/api"
	"github.com/tidemark/tidemark/cluster/dashboard"
	"github.com/tidemark/tidemark/cluster/local"
	"github.com/tidemark/tidemark/cluster/node"
	"github.com/tidemark/tidemark/runtime/catalog"
)

const handOverTimeout = 30 * time.Second

func (f *nodeFlags) openSite(flag, address string, log *slog.Logger) (*api.Site, error) {
	return api.OpenSite(api.SiteConfig{
		Address: address, Flag: flag, Gate: f.hosting.gate, Log: log,
		Names: append([]string{cmp.Or(f.network.Advertise, f.network.Bind)}, f.hosting.names...),
	})
}

func (f *nodeFlags) run(registry *catalog.Registry) error {
	config, err := f.config(registry)
	if err != nil {
		return err
	}
	interrupted, impatient := interrupts()
	// A closed stdout should fail the job that prints, not the node.
	signal.Ignore(syscall.SIGPIPE)

	var apiSite, metricsSite *api.Site
	if f.coordinator {
		if apiSite, err = f.openSite("--address", f.address, config.Log); err != nil {
			return err
		}
		defer apiSite.Close()
		config.API = apiSite.Address()
	}
	// The workers of run are private, and open no more ports than they must.
	if private := f.supervised && f.clusterState == ""; f.metricsAddress != "" || !f.coordinator && !private {
		if metricsSite, err = f.openSite("--metrics-address", cmp.Or(f.metricsAddress, net.JoinHostPort(f.network.Bind, "0")), config.Log); err != nil {
			return err
		}
		defer metricsSite.Close()
	}
	self, err := node.Start(config)
	if err != nil {
		return err
	}
	defer self.Stop()
	ready := local.Ready{Gossip: self.GossipAddress(), API: config.API}
	pages := api.Pages{Metrics: self.Metrics(), Ready: self.Ready, Profiling: f.hosting.profiling}
	if metricsSite != nil {
		metricsSite.Serve(pages)
		ready.URL = metricsSite.URL()
		config.Log.Info("serving health and metrics", "url", ready.URL+"/metrics")
	}
	if apiSite != nil {
		pages.Coordinator, pages.Dashboard = self.Coordinator, dashboard.Handler()
		apiSite.Serve(pages)
		ready.URL = apiSite.URL()
		config.Log.Info("serving the API", "address", ready.API, "dashboard", ready.URL+"/", "state", config.State)
	}
	if f.hosting.gate.Insecure && f.hosting.gate.Secret == nil {
		config.Log.Warn("with --insecure and no secret, anyone who reaches this node can read and write files as its user")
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
		self.TransferLeadership()
	}
	return nil
}
