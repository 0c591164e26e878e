package node

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"strconv"

	"github.com/tidemark/tidemark/cluster/consensus"
	"github.com/tidemark/tidemark/cluster/hostport"
	"github.com/tidemark/tidemark/cluster/secret"
	"github.com/tidemark/tidemark/cluster/transport"
)

// Loopback is where nodes listen unless told otherwise.
const Loopback = "127.0.0.1"

// Network says how a node and the others reach each other. A port of 0 takes a free one.
type Network struct {
	// Bind is the host to listen on. Advertise, if set, is the one that others are told.
	Bind, Advertise                string
	GossipPort, DataPort, RaftPort int
	// These, if set, are the ports of proxies in front of DataPort and RaftPort.
	AdvertiseDataPort, AdvertiseRaftPort int
	// Join holds other nodes' gossip addresses.
	Join []string
	Gate secret.Gate
}

// Check reports what is wrong with the hosts, before anything listens.
func (n Network) Check() error {
	_, err := n.resolved()
	return err
}

// resolved returns the network with both hosts as IP addresses, which gossip needs.
func (n Network) resolved() (Network, error) {
	bind, err := net.ResolveIPAddr("ip", n.Bind)
	if err != nil {
		return n, fmt.Errorf("cannot resolve --bind %s (%w); give one of this machine's addresses, without a port", n.Bind, err)
	}
	advertise, err := net.ResolveIPAddr("ip", cmp.Or(n.Advertise, n.Bind))
	if err != nil {
		return n, fmt.Errorf("cannot resolve --advertise %s (%w); give an address without a port", n.Advertise, err)
	}
	if err := cmp.Or(n.Gate.CheckExposure("--bind "+n.Bind, bind.IP),
		n.Gate.CheckExposure("--advertise "+n.Advertise, advertise.IP)); err != nil {
		return n, err
	}
	if bind.Zone != "" || advertise.Zone != "" {
		return n, errors.New("gossip cannot carry an IPv6 address with a zone; give --bind and --advertise addresses that are not link-local")
	}
	for _, seed := range n.Join {
		if _, _, err := hostport.Split(seed); err != nil {
			return n, fmt.Errorf("--join: %w; write each as HOST:PORT", err)
		}
	}
	if advertise.IP == nil || advertise.IP.IsUnspecified() {
		return n, fmt.Errorf("other nodes cannot connect to %q; give the address that they reach this machine by with --advertise", n.Bind)
	}
	n.Bind, n.Advertise = bind.IP.String(), advertise.IP.String()
	if bind.IP == nil {
		n.Bind = net.IPv4zero.String()
	}
	if n.Advertise != n.Bind && n.DataPort == 0 {
		n.DataPort, err = freePort(n.Bind)
	}
	return n, err
}

// freePort is for the data port, which must be known before it is listened on if another host is advertised.
func freePort(host string) (int, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(host, "0"))
	if err != nil {
		return 0, fmt.Errorf("cannot listen on --bind %s (%w); give one of this machine's addresses", host, err)
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

func (n Network) listen() (*transport.Transport, error) {
	if err := n.Gate.CheckKernel(); err != nil {
		return nil, err
	}
	if n.Advertise == n.Bind && n.AdvertiseDataPort == 0 {
		return transport.Listen(n.Bind, n.DataPort, "", n.Gate)
	}
	if n.DataPort == 0 {
		return nil, fmt.Errorf("a proxy needs a fixed port to pass rows to; set --data-port")
	}
	return transport.Listen(n.Bind, n.DataPort, net.JoinHostPort(n.Advertise, strconv.Itoa(cmp.Or(n.AdvertiseDataPort, n.DataPort))), n.Gate)
}

func (n Network) openReplica(config Config) (*consensus.Replica, error) {
	founders := config.Founders
	if founders == 0 && len(n.Join) == 0 {
		founders = 1
	}
	return consensus.Open(consensus.Config{
		State: config.State, Listen: net.JoinHostPort(n.Bind, strconv.Itoa(n.RaftPort)),
		AdvertiseHost: n.Advertise, AdvertisePort: n.AdvertiseRaftPort, Founders: founders, FailureTimeout: config.FailureTimeout, Gate: n.Gate, Log: config.Log,
	})
}
