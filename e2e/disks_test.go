package e2e

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// limitFiles stands in for a full disk, with 0, or for room on it, with "unlimited".
func (p *process) limitFiles(size string) {
	if _, err := exec.LookPath("prlimit"); err != nil {
		p.t.Skip("there is no prlimit, with which to make a process's writes fail")
	}
	must(p.t, exec.Command("prlimit", "--pid", fmt.Sprint(p.command.Process.Pid), "--fsize="+size+":").Run())
}

func (c *cluster) refusalOfSubmission() string {
	code, answer := c.post("Submit", fmt.Sprintf(`{"definition": {"text": %q}}`, quietJob))
	if code != http.StatusServiceUnavailable || strings.Contains(answer, "quorum") {
		c.t.Errorf("Submit answered %d: %s", code, answer)
	}
	return answer
}

func TestACoordinatorReportsAFullDiskAndOutlivesIt(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.write("job.yaml", quietJob)
	c := clusterAround(w, w.start("node", "--coordinator", "--address", "127.0.0.1:0", "--gossip-port", "0", "--failure-timeout", "1s"), 0)
	id := c.submit("job.yaml")
	before := c.untilState(id, "running")
	c.coordinator.limitFiles("0")
	says := []string{"cannot write its log in " + w.path(".tidemark/coordinator"), "file too large", "make room"}
	// The first ends the epoch, and the second outlasts an election.
	contains(t, c.refusalOfSubmission(), says...)
	contains(t, c.refusalOfSubmission(), says...)
	contains(t, visitor{t: t}.expect(http.StatusServiceUnavailable, "http://"+c.address+"/readyz", ""), says...)
	contains(t, c.coordinator.stderr.String(), says...)

	c.coordinator.limitFiles("unlimited")
	c.untilProcessing(id, before.Attempt)
	c.coordinator.limitFiles("0")
	c.refusalOfSubmission()
	c.coordinator.signal(os.Interrupt)
	c.coordinator.wait(0)
}

func TestALeaderNamesTheFollowerWhoseDiskIsFull(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.write("job.yaml", quietJob)
	c := startCluster(w, 0)
	follower := w.start("node", "--coordinator", "--name", "cramped", "--address", "127.0.0.1:0", "--gossip-port", "0", "--state", "second", "--join", c.gossip)
	eventually(t, "it to vote", func() bool { return strings.Count(c.run(0, "coordinators").stdout.String(), "yes") == 2 })
	follower.limitFiles("0")
	contains(t, c.refusalOfSubmission(), "the log cannot be written on cramped", "make room")
	follower.await(&follower.stderr, "cannot write its log in "+w.path("second/coordinator"))
	follower.limitFiles("unlimited")
	c.nodes()
	c.untilState(c.submit("job.yaml"), "running")
}

func TestALateNodeThatDoesNotShareTheCheckpointsGetsNoWork(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat("/proc/self/cwd"); err != nil {
		t.Skip("there is no /proc/self/cwd, by which one path is different folders to different nodes")
	}
	c, afar := startCluster(newWorkspace(t), 0, "--checkpoints", "/proc/self/cwd/kept"), newWorkspace(t)
	c.write("job.yaml", quietJob)
	id := strings.TrimSpace(c.with("P=2").run(0, "submit", "job.yaml").stdout.String())
	afar.start("node", "--name", "afar", "--join", c.gossip)
	says := []string{"node afar", "does not see the checkpoints in /proc/self/cwd/kept/" + id, "mount them"}
	waiting := c.until(id, "the node to be asked", func(s jobStatus) bool { return s.Attempt > 0 || strings.Contains(s.Message, "afar") })
	contains(t, waiting.Message, says...)
	contains(t, c.run(2, "submit", "job.yaml").stderr.String(), "node afar", "/proc/self/cwd/kept/job-")

	c.replenish(1)
	c.untilProcessing(id, 0)
	contains(t, c.loads(), "afar=0", "worker-1=6")
	contains(t, c.run(0, "status", id).stdout.String(), says...)
	if kept, strays := c.glob("kept/*"), afar.glob("*"); len(kept) != 1 || len(strays) > 0 {
		t.Errorf("the checkpoints are in %q and %q", kept, strays)
	}

	must(t, os.Symlink(c.path("kept"), afar.path("kept")))
	eventually(t, "the node to be used", func() bool { return strings.Contains(c.run(0, "rebalance").stdout.String(), "has moved") })
	contains(t, c.loads(), "afar=3")
}
