package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
)

// cluster is a coordinator, and workers that each take rows through a proxy.
type cluster struct {
	*workspace
	coordinator     *process
	address, gossip string
	flags           []string
	workers         []*worker
	everStarted     map[string]*worker

	// These are set only if it has several coordinators, of which address is the one that last answered.
	addresses []string
	replicas  []*replica
	network   *network
}

type worker struct {
	*process
	name  string
	proxy *proxy
}

// startCluster passes the flags to every node.
func startCluster(w *workspace, workers int, flags ...string) *cluster {
	coordinator := w.start(append([]string{"node", "--coordinator-only", "--name", "boss", "--address", "127.0.0.1:0", "--gossip-port", "0"}, flags...)...)
	return clusterAround(w, coordinator, workers, flags...)
}

func clusterAround(w *workspace, coordinator *process, workers int, flags ...string) *cluster {
	c := &cluster{coordinator: coordinator, flags: flags, everStarted: map[string]*worker{}}
	c.address, c.gossip = c.coordinator.await(&c.coordinator.stderr, `address=(\S+) `), c.coordinator.await(&c.coordinator.stderr, `gossip=(\S+)\n`)
	c.workspace = w.with("TIDEMARK_ADDRESS=" + c.address)
	c.replenish(workers)
	return c
}

// clusterUp runs the command of that name, and returns once the cluster is up.
func clusterUp(w *workspace, flags ...string) (*process, *cluster) {
	up := w.start(append([]string{"cluster", "up", "--address", "127.0.0.1:0"}, flags...)...)
	list := up.await(&up.stderr, `TIDEMARK_ADDRESS=(\S+)\n`)
	addresses := strings.Split(list, ",")
	return up, &cluster{workspace: w.with("TIDEMARK_ADDRESS=" + list), address: addresses[0], addresses: addresses, gossip: up.await(&up.stderr, `--join (\S+)\n`)}
}

var portsTaken atomic.Int32

// freePort stays below the ports that the system hands out, so that nothing takes it meanwhile.
func freePort() int {
	for {
		port := 20000 + (os.Getpid()*997+int(portsTaken.Add(1)))%12000
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil && listener.Close() == nil {
			return port
		}
	}
}

// replenish forgets the workers that have exited, and starts others until there are this many.
func (c *cluster) replenish(workers int) {
	c.workers = slices.DeleteFunc(c.workers, (*worker).hasExited)
	for len(c.workers) < workers {
		w, port := &worker{name: fmt.Sprint("worker-", len(c.everStarted)+1)}, freePort()
		w.proxy = c.proxyFor(w.name, port)
		w.process = c.start(append([]string{
			"node", "--name", w.name, "--join", c.gossip, "--data-port", fmt.Sprint(port), "--advertise-data-port", fmt.Sprint(w.proxy.port()),
		}, c.flags...)...)
		c.workers, c.everStarted[w.name] = append(c.workers, w), w
	}
	for _, w := range c.workers {
		c.untilAlive(w.name)
	}
}

func (c *cluster) proxyFor(name string, port int) *proxy {
	p := startProxy(c.t)
	p.aimAt(fmt.Sprint("127.0.0.1:", port))
	if c.network != nil {
		c.network.add(name, p)
	}
	return p
}

type nodeStatus struct {
	Name, State    string
	PID, Instances int
}

func (c *cluster) nodes() []nodeStatus {
	var list struct{ Nodes []nodeStatus }
	c.ask("ListNodes", "{}", &list)
	return list.Nodes
}

func (c *cluster) untilAlive(name string) {
	eventually(c.t, name+" to join", func() bool {
		return slices.ContainsFunc(c.nodes(), func(n nodeStatus) bool { return n.Name == name && n.State == "alive" })
	})
}

func post(address, method, body string) (status int, answer string, err error) {
	response, err := (&http.Client{Timeout: patience}).Post("http://"+address+"/tidemark.v1.Coordinator/"+method, "application/json", strings.NewReader(body))
	if err != nil {
		return 0, "", err
	}
	text, err := io.ReadAll(response.Body)
	return response.StatusCode, string(text), errors.Join(err, response.Body.Close())
}

// post calls the API as curl would.
func (c *cluster) post(method, body string) (status int, answer string) {
	status, answer, err := post(c.address, method, body)
	must(c.t, err)
	return status, answer
}

// ask tries the coordinators in turn until a leader has answered.
func (c *cluster) ask(method, body string, into any) {
	c.t.Helper()
	eventually(c.t, "a leader", func() bool {
		code, answer, err := post(c.address, method, body)
		switch {
		case err == nil && code == http.StatusOK:
			must(c.t, json.Unmarshal([]byte(answer), into))
			return true
		case err == nil && code != http.StatusServiceUnavailable:
			c.t.Fatalf("%s answered %d: %s", method, code, answer)
		case len(c.addresses) > 0:
			c.address = c.addresses[(slices.Index(c.addresses, c.address)+1)%len(c.addresses)]
		default:
			must(c.t, err)
		}
		return false
	})
}

type jobStatus struct {
	ID, State, Message  string
	Attempt             int
	Read, Late, Written float64
	Restarts            []struct{ Cause string }
	Checkpoint          struct {
		Number   int
		Location string
		Bytes    float64
		NewBytes float64 `json:"new_bytes"`
	}
	Operators []struct {
		ID         string
		RowsIn     float64 `json:"rows_in"`
		StateBytes float64 `json:"state_bytes"`
		DiskBytes  float64 `json:"disk_bytes"`
		Instances  []struct {
			Node, State string
			RowsIn      float64 `json:"rows_in"`
		}
	}
}

func (c *cluster) status(id string) (status jobStatus) {
	c.ask("GetJob", fmt.Sprintf(`{"job": %q}`, id), &status)
	return status
}

func (c *cluster) submit(args ...string) (id string) {
	c.t.Helper()
	return strings.TrimSpace(c.run(0, append([]string{"submit"}, args...)...).stdout.String())
}

// until returns the first status that meets the condition. The job must not end before that.
func (c *cluster) until(id, what string, condition func(jobStatus) bool) (status jobStatus) {
	c.t.Helper()
	eventually(c.t, what, func() bool {
		if status = c.status(id); condition(status) {
			return true
		}
		if slices.Contains([]string{"finished", "failed", "cancelled"}, status.State) {
			c.t.Fatalf("while waiting for %s, the job is %s: %s", what, status.State, status.Message)
		}
		return false
	})
	return status
}

func (c *cluster) untilState(id, state string) jobStatus {
	c.t.Helper()
	return c.until(id, "the job to be "+state, func(s jobStatus) bool { return s.State == state })
}

// untilProcessing waits for an attempt after this one to be reading rows, with none of its workers dead.
func (c *cluster) untilProcessing(id string, after int) jobStatus {
	c.t.Helper()
	return c.until(id, fmt.Sprint("rows to flow after attempt ", after), func(s jobStatus) bool {
		flowing := false
		for _, op := range s.Operators {
			for _, instance := range op.Instances {
				if w := c.everStarted[instance.Node]; w != nil && w.hasExited() {
					return false
				}
				flowing = flowing || op.ID == "timed" && instance.RowsIn > 0
			}
		}
		return flowing && s.State == "running" && s.Attempt > after
	})
}

// busyWorkers returns the live workers that the job is placed on.
func (c *cluster) busyWorkers(status jobStatus) []*worker {
	busy := map[string]bool{}
	for _, op := range status.Operators {
		for _, instance := range op.Instances {
			busy[instance.Node] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(c.workers), func(w *worker) bool { return !busy[w.name] || w.hasExited() })
}
