package e2e

import (
	"net"
	"strings"
	"testing"
)

func TestAClusterRunsOnIPv6(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "[::1]:0")
	if err != nil {
		t.Skipf("there is no IPv6 loopback: %v", err)
	}
	must(t, listener.Close())
	w := copyOf(t, "../examples/watermarks")
	c := clusterAround(w, w.start("node", "--coordinator", "--name", "first", "--bind", "::1", "--address", "[::1]:0", "--gossip-port", "0"), 0)
	w.start("node", "--coordinator", "--name", "second", "--bind", "[::1]", "--address", "[::1]:0", "--gossip-port", "0", "--state", "second", "--join", c.gossip)
	w.start("node", "--name", "third", "--bind", "[::1]", "--advertise", "[::1]", "--join", c.gossip)
	c.untilAlive("second")
	c.untilAlive("third")
	eventually(t, "the second coordinator to vote", func() bool { return strings.Count(c.run(0, "coordinators").stdout.String(), "yes") == 2 })
	contains(t, c.run(0, "submit", "job.yaml", "--wait", "--parallelism", "3").stdout.String(), `"n":5`, `"n":4`)
	contains(t, c.run(0, "status", "watermarks", "--json").stdout.String(), "first", "second", "third")

	for command, says := range map[string]string{
		"node --coordinator --bind ::":            "--secret-file",
		"node --coordinator --bind :: --insecure": "--advertise",
		"node --coordinator --bind [::1]:7481":    "without a port",
		"node --join ::1:7481":                    "[::1]:7481",
		"jobs --address ::1:7480":                 "[::1]:7480",
	} {
		contains(t, w.run(2, strings.Fields(command)...).stderr.String(), says)
	}
}

// Go's proxy rules pass over loopback, so these nodes have addresses of their own.
func TestNodesIgnoreProxyVariables(t *testing.T) {
	t.Parallel()
	w := copyOf(t, "../examples/watermarks")
	w.run(0, "secret", "secret")
	host := hold(w, "unshare", "--user", "--map-root-user", "--net")
	host.ip("address add 10.77.0.1/32 dev lo")
	// In the namespace, nothing listens there.
	const proxy = "http://127.0.0.1:3128"
	host.workspace = w.with("HTTPS_PROXY="+proxy, "HTTP_PROXY="+proxy, "ALL_PROXY="+proxy, "TIDEMARK_SECRET_FILE=secret", "TIDEMARK_BIND=10.77.0.1")
	host.tidemark("node --coordinators 2 --name first --checkpoints kept --address 10.77.0.1:7480")
	host.tidemark("node --coordinators 2 --name second --checkpoints kept --address 10.77.0.1:7490 --state second --gossip-port 0 --join 10.77.0.1:7481")
	// One of the two passes requests to the other.
	for _, address := range []string{"10.77.0.1:7480", "10.77.0.1:7490"} {
		eventually(t, "both nodes to be listed at "+address, func() bool {
			p := host.tidemark("nodes --address %s", address)
			return p.exitStatus() == 0 && strings.Count(p.stdout.String(), "alive") == 2
		})
	}
	contains(t, host.tidemark("submit job.yaml --wait --parallelism 2 --address 10.77.0.1").wait(0).stdout.String(), `"n":5`, `"n":4`)
	contains(t, host.tidemark("status watermarks --json --address 10.77.0.1").wait(0).stdout.String(), "first", "second")
}
