package e2e

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
)

const quietJob = `
parallelism: ${P:-1}
operators:
  - {id: rows, type: generator-source, rate: 20}
  - {id: timed, type: watermark, input: rows, time: ts}
  - {id: results, type: discard-sink, input: timed}
`

func (c *cluster) loads() string {
	var loads []string
	for _, n := range c.nodes() {
		loads = append(loads, fmt.Sprint(n.Name, "=", n.Instances))
	}
	return strings.Join(loads, " ")
}

func TestRebalanceBringsANewNodeIntoUse(t *testing.T) {
	t.Parallel()
	c := startCluster(newWorkspace(t), 1)
	c.write("job.yaml", quietJob)
	for range 2 {
		c.untilState(c.submit("job.yaml"), "running")
	}
	c.replenish(2)
	if moved := c.run(0, "rebalance").stdout.String(); strings.Count(moved, "has moved") != 1 {
		t.Errorf("it says: %s", moved)
	}
	contains(t, c.loads(), "worker-1=3 worker-2=3")
	contains(t, c.run(0, "rebalance").stdout.String(), "no move")
	contains(t, c.run(2, "rebalance", "absent").stderr.String(), "no job")

	c.replenish(3)
	c.untilState(c.submit("job.yaml"), "running")
	contains(t, c.loads(), "worker-1=3 worker-2=3 worker-3=3")
}

func TestAPathThatANodeCannotSeeIsReportedByNode(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat("/proc/self/cwd"); err != nil {
		t.Skip("there is no /proc/self/cwd, by which one path is different folders to different nodes")
	}
	c := startCluster(newWorkspace(t), 1)
	newWorkspace(t).start("node", "--name", "afar", "--join", c.gossip)
	c.untilAlive("afar")
	c.write("in.csv", "n\n1\n")
	c.write("out/earlier", "")
	c.write("job.yaml", `
checkpoint: {path: "${SAVE:-saved}"}
operators:
  - {id: rows, type: file-source, paths: ["${IN:-in.csv}"], schema: {n: int}}
  - {id: results, type: file-sink, input: rows, path: "${OUT:-out}"}
`)
	for variable, says := range map[string]string{
		"IN=/proc/self/cwd/in.csv":  "node afar cannot read /proc/self/cwd/in.csv",
		"OUT=/proc/self/cwd/out":    "node afar cannot write in /proc/self/cwd/out",
		"SAVE=/proc/self/cwd/saved": "node afar has a folder /proc/self/cwd, but not the same one",
	} {
		refusal := c.with(variable).run(2, "submit", "job.yaml", "--overwrite").stderr.String()
		if contains(t, refusal, says); strings.Contains(refusal, "worker-1") {
			t.Errorf("it blames a node that sees all: %s", refusal)
		}
	}
	c.run(0, "submit", "job.yaml", "--overwrite", "--wait")
	if left := append(c.glob(".tidemark-check-*"), c.glob("out/.*")...); len(left) > 0 {
		t.Errorf("the checks left %v", left)
	}
}

func TestJobsGoWhereTheirOperatorsAre(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.buildProgram("extended")
	w.write("job.yaml", quietJob+"  - {id: own, type: relay, input: rows}\n  - {id: more, type: discard-sink, input: own}\n")
	extended := func(args ...string) *process {
		p := w.prepare(append([]string{"node"}, args...)...)
		p.command.Path = w.path("extended")
		return p.launch()
	}

	plain := startCluster(w, 0)
	extended("--name", "custom", "--join", plain.gossip)
	plain.untilAlive("custom")
	contains(t, plain.run(2, "submit", "job.yaml").stderr.String(), "node custom has the operator relay", "run the coordinators from")

	c := clusterAround(w, extended("--coordinator-only", "--name", "boss", "--address", "127.0.0.1:0", "--gossip-port", "0", "--state", "other"), 1)
	contains(t, c.run(2, "submit", "job.yaml").stderr.String(), "worker-1 lacks operator relay")
	custom := extended("--name", "custom", "--join", c.gossip)
	c.untilAlive("custom")
	if listing := c.run(0, "nodes").stdout.String(); strings.Count(listing, "operator relay") != 2 || strings.Count(listing, "operator ") != 2 {
		t.Errorf("the nodes are:\n%s", listing)
	}
	id := strings.TrimSpace(c.with("P=2").run(0, "submit", "job.yaml").stdout.String())
	c.untilProcessing(id, 0)
	contains(t, c.loads(), "custom=10 worker-1=0")
	custom.signal(syscall.SIGTERM)
	contains(t, c.untilState(id, "waiting").Message, "worker-1 lacks operator relay")
}
