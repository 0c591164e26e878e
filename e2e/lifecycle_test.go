package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
)

func TestRescalingChangesNoResult(t *testing.T) {
	c := startCluster(newWorkload(t, 1, slowRows), 3)
	id := c.submitSlowly("--parallelism", "2")
	for _, parallelism := range []int{5, 1} {
		c.untilCheckpoints(id, 2)
		c.run(0, "rescale", id, fmt.Sprint(parallelism))
		if instances := c.untilProcessing(id, 0).Operators[0].Instances; len(instances) != parallelism {
			t.Fatalf("rescaled to %d, it has %d instances", parallelism, len(instances))
		}
	}
	c.untilCheckpoints(id, 2)
	if kept := c.glob(".tidemark/jobs/" + id + "/checkpoint-*"); len(kept) > 4 {
		t.Errorf("old checkpoints are still there: %v", kept)
	}
	c.finishQuickly(id)
}

func TestANodeGivenSIGTERMHandsOver(t *testing.T) {
	c := startCluster(newWorkload(t, 2, slowRows), 3)
	id := strings.TrimSpace(c.with(slow, "INTERVAL=1h").run(0, "submit", "job.yaml").stdout.String())
	before := c.untilProcessing(id, 0)
	c.workers[0].signal(syscall.SIGTERM)
	c.workers[0].wait(0)
	if after := c.untilProcessing(id, before.Attempt); len(after.Restarts) > 0 || after.Checkpoint.Number != 1 {
		t.Errorf("the job was not handed over at a checkpoint: %+v", after)
	}
	c.finishQuickly(id)
}

func TestSavepointsStartEditedJobs(t *testing.T) {
	c := startCluster(newWorkload(t, 3, slowRows), 2)
	id := c.submitSlowly()
	c.until(id, "results", func(jobStatus) bool { return len(c.published("out/tumbling")) > 0 })
	contains(t, c.run(0, "savepoint", id, "saved").stdout.String(), c.path("saved"))
	contains(t, c.run(1, "savepoint", id, "saved").stderr.String(), "not empty")
	atSavepoint := len(c.published("out/pairs"))
	c.untilCheckpoints(id, 2)
	c.until(id, "more results", func(jobStatus) bool { return len(c.published("out/pairs")) > atSavepoint })
	c.run(0, "cancel", id)

	contains(t, c.with("SIZE=10s").run(2, "submit", "job.yaml", "--from", "saved").stderr.String(), "tumbling", "5s", "10s", "--discard-state")
	job := c.read("job.yaml")
	c.write("rekeyed.yaml", strings.Replace(job, "key: [key], session", "key: [value], session", 1))
	contains(t, c.run(2, "submit", "rekeyed.yaml", "--from", "saved").stderr.String(), "sessions", "key was")

	// The job went on after the savepoint, so starting from it would repeat results.
	c.write("edited.yaml", job+"  - {id: added, type: discard-sink, input: sliding}\n")
	contains(t, c.run(2, "submit", "edited.yaml", "--from", "saved").stderr.String(), "--overwrite")
	c.with("INTERVAL=1s").run(0, "submit", "edited.yaml", "--from", "saved", "--overwrite", "--wait", "--parallelism", "4")
	c.sameOutput("out", "want")
}

func TestSuspendKeepsWindowsOpenAndDrainFiresThem(t *testing.T) {
	t.Parallel()
	c := startCluster(newWorkspace(t), 2)
	c.write("job.yaml", `
name: daily
parallelism: 2
operators:
  - {id: rows, type: generator-source, rate: 1000, step: 1ms, start: 2026-01-01T00:00:00Z}
  - {id: timed, type: watermark, input: rows, time: ts, delay: 1h}
  - {id: counts, type: window, input: timed, tumbling: {size: 1d, offset: 12h}, aggregate: {n: count(), distinct: count_distinct(seq)}}
  - {id: results, type: file-sink, input: counts, path: out}
`)
	id := c.submit("job.yaml")
	c.untilProcessing(id, 0)
	contains(t, c.run(2, "resume", "daily").stderr.String(), "is running")
	contains(t, c.run(0, "suspend", "daily").stdout.String(), "is suspended")
	if rows := c.published("out"); len(rows) > 0 {
		t.Fatalf("suspending fired %v", rows)
	}
	contains(t, c.run(0, "resume", "daily").stdout.String(), "is running")
	c.untilProcessing(id, 1)
	contains(t, c.run(0, "drain", "daily").stdout.String(), "is finished")
	if rows, read := c.published("out"), c.status(id).Read; len(rows) != 1 || !strings.Contains(rows[0], fmt.Sprintf(`"n":%.0f,"distinct":%.0[1]f}`, read)) {
		t.Errorf("after %.0f rows, the results are %v", read, rows)
	}
}
