package e2e

import (
	"slices"
	"strings"
	"syscall"
	"testing"
)

func TestAClusterNeverPublishesBesideAnotherJob(t *testing.T) {
	t.Parallel()
	for name, interval := range map[string]string{"that has published": "100ms", "that has not": "1h"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t).with("ROWS=1000000")
			w.write("job.yaml", countingJob)
			w.write("other.yaml", strings.Replace(countingJob, "100ms", interval, 1))
			up, c := clusterUp(w, "--nodes", "1")
			id := c.submit("job.yaml")
			c.untilCheckpoints(id, 1)
			up.signal(syscall.SIGINT)
			up.exitStatus()

			folder, before := ".tidemark/jobs/"+id, len(w.published("out"))
			contains(t, w.run(2, "run", "job.yaml", "--state", folder).stderr.String(), "belongs to a cluster", "--from")
			other := w.start("run", "other.yaml", "--from", folder, "--state", "state")
			other.await(&other.stdout, `"seq"`)
			eventually(t, "its results", func() bool { return interval == "1h" || len(w.published("out")) > before })
			_, c = clusterUp(w)
			contains(t, c.untilState(id, "failed").Message, "another running job")
			contains(t, c.run(2, "resume", id).stderr.String(), "another running job")
			other.signal(syscall.SIGINT)
			other.exitStatus()
			rows := w.published("out")
			eachOnce(t, "out", rows, len(rows))
		})
	}
}

func TestResumeDoesNotWaitForAStalledLeader(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t).with("ROWS=1000000")
	w.write("job.yaml", strings.Replace(countingJob, "  - {id: printed, type: stdout-sink, input: numbers}\n", "", 1))
	c := startReplicated(w, 1, "--failure-timeout", "2s")
	id := c.submit("job.yaml")
	before := c.untilCheckpoints(id, 1)
	leader, _ := c.restoreCoordinators()
	leader.signal(syscall.SIGSTOP)
	defer leader.signal(syscall.SIGCONT)
	c.addresses = slices.DeleteFunc(c.addresses, func(address string) bool { return address == leader.address })
	c.workspace = w.with("TIDEMARK_ADDRESS=" + strings.Join(c.addresses, ","))
	c.untilProcessing(id, before.Attempt)
	for _, command := range []string{"suspend", "resume", "drain"} {
		c.run(0, command, id)
	}
	eachOnce(t, "out", c.published("out"), int(c.status(id).Read))
}
