package e2e

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// namespace is a network stack of its own, which lasts as long as the process that holds it.
type namespace struct {
	*workspace
	pid int
}

// hold runs a command line that ends in a new namespace, and skips the test if the system forbids that.
func hold(w *workspace, line ...string) namespace {
	p := w.prepare()
	path, err := exec.LookPath(line[0])
	if err != nil {
		w.t.Skipf("cannot make network namespaces: %v", err)
	}
	p.command.Path, p.command.Args = path, slices.Concat(line, []string{"/bin/sh", "-c", "echo held; read line"})
	p.command.Env = nil
	p.launch()
	eventually(w.t, "a namespace", func() bool { return p.hasExited() || p.stdout.String() != "" })
	if p.hasExited() {
		w.t.Skipf("may not make network namespaces: %s", &p.stderr)
	}
	n := namespace{w, p.command.Process.Pid}
	n.ip("link set lo up")
	return n
}

func (n namespace) enter(line ...string) []string {
	return append([]string{"nsenter", "--target", fmt.Sprint(n.pid), "--user", "--net", "--preserve-credentials"}, line...)
}

func (n namespace) ip(format string, args ...any) {
	line := n.enter(strings.Fields("ip " + fmt.Sprintf(format, args...))...)
	if output, err := exec.Command(line[0], line[1:]...).CombinedOutput(); err != nil {
		n.t.Skipf("cannot set up a network namespace: %v: %v: %s", line, err, output)
	}
}

func (n namespace) tidemark(format string, args ...any) *process {
	p := n.prepare()
	p.command.Args = n.enter(append([]string{binary}, strings.Fields(fmt.Sprintf(format, args...))...)...)
	var err error
	p.command.Path, err = exec.LookPath(p.command.Args[0])
	must(n.t, err)
	return p.launch()
}

// TestHostsWithAddressesOfTheirOwn joins its namespaces by a bridge in another, so the machine's own network is never touched.
func TestHostsWithAddressesOfTheirOwn(t *testing.T) {
	t.Parallel()
	w := copyOf(t, "../examples/watermarks")
	w.run(0, "secret", "secret")
	hub := hold(w, "unshare", "--user", "--map-root-user", "--net")
	hub.ip("link add hub type bridge")
	hub.ip("address add 10.77.0.100/24 dev hub")
	hub.ip("link set hub up")
	var hosts []namespace
	for number := 1; number <= 4; number++ {
		host := hold(w, hub.enter("unshare", "--net")...)
		hub.ip("link add port%d type veth peer name eth0 netns %d", number, host.pid)
		hub.ip("link set port%d master hub up", number)
		host.ip("address add 10.77.0.%d/24 dev eth0", number)
		host.ip("link set eth0 up")
		hosts = append(hosts, host)
	}

	const joining = "--secret-file secret --join 10.77.0.1:7481,10.77.0.2:7481,10.77.0.3:7481"
	for i, host := range hosts[:3] {
		host.tidemark("node --coordinators 3 --name host-%d --state state-%[1]d --checkpoints shared --bind 10.77.0.%[1]d --address 10.77.0.%[1]d:7480 %s", i+1, joining)
	}
	hosts[3].tidemark("node --name host-4 --bind 0.0.0.0 --advertise 10.77.0.4 %s", joining)
	hub.workspace = w.with("TIDEMARK_ADDRESS=10.77.0.1,10.77.0.2,10.77.0.3", "TIDEMARK_SECRET_FILE=secret")
	answer := func(command string) string {
		p := hub.tidemark("%s", command)
		p.exitStatus()
		return p.stdout.String()
	}
	eventually(t, "four nodes", func() bool { return strings.Count(answer("nodes"), "alive") == 4 })
	contains(t, answer("nodes --json"), `"data_address":"10.77.0.1:`, `"data_address":"10.77.0.4:`)
	contains(t, hub.tidemark("submit job.yaml --wait --parallelism 4").wait(0).stdout.String(), `"n":5`, `"n":4`)
	contains(t, answer("status watermarks --json"), "host-1", "host-2", "host-3", "host-4")
	contains(t, hub.tidemark("jobs --secret-file=").wait(1).stderr.String(), "needs the cluster's secret")

	contains(t, hub.tidemark("node --coordinator --secret-file= --address 127.0.0.1:0 --bind 10.77.0.100").wait(2).stderr.String(), "--insecure")
	open := hub.tidemark("node --coordinator --secret-file= --insecure --bind 10.77.0.100 --address 10.77.0.100")
	open.await(&open.stderr, "node started")
	contains(t, hosts[0].tidemark("nodes --address 10.77.0.100").wait(0).stdout.String(), "10.77.0.100")
}
