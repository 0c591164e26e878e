package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestClusterUpServesEveryCommand(t *testing.T) {
	t.Parallel()
	w := copyOf(t, "../examples/watermarks")
	up, c := clusterUp(w, "--nodes", "3")

	contains(t, c.run(0, "nodes").stdout.String(), "node-1", "coordinator,worker", "node-2", "node-3")
	contains(t, w.run(1, "cluster", "up", "--address", c.address).stderr.String(), "--address")
	contains(t, c.run(0, "submit", "job.yaml", "--wait").stdout.String(), `"n":5`, `"n":4`)
	contains(t, c.run(2, "submit", "stdin.yaml").stderr.String(), "stdin.yaml:5:", "has no stdin")
	contains(t, c.run(2, "status", "watermark").stderr.String(), "no job", `"watermarks"`)
	contains(t, c.run(0, "status", "watermarks").stdout.String(), "is finished", "10 read, 1 late", "file-source")

	c.write("endless.yaml", endlessJob)
	cancelled, running := c.submit("endless.yaml"), c.submit("endless.yaml")
	up.await(&up.stdout, `"key":"key-`)
	contains(t, c.run(2, "cancel", "endless").stderr.String(), cancelled, running)
	contains(t, c.run(0, "cancel", cancelled, "--json").stdout.String(), `"state":"cancelled"`)
	var listed struct{ Jobs []jobStatus }
	must(t, json.Unmarshal([]byte(c.run(0, "jobs", "--json").stdout.String()), &listed))
	if len(listed.Jobs) != 3 || listed.Jobs[0].Written != 2 || listed.Jobs[2].ID != running {
		t.Errorf("the jobs are %+v", listed.Jobs)
	}

	c.untilProcessing(running, 0)
	up.signal(os.Interrupt)
	contains(t, up.wait(0).stderr.String(), "carry on when it is started again")
}

func TestNoNodeOutlivesAKilledCluster(t *testing.T) {
	t.Parallel()
	up := newWorkspace(t).start("cluster", "up", "--address", "127.0.0.1:0")
	up.await(&up.stderr, "The cluster is up")
	up.signal(syscall.SIGKILL)
	up.wait(-1)
}

func TestTheAPITakesPlainJSON(t *testing.T) {
	t.Parallel()
	c := startCluster(copyOf(t, "../examples/watermarks"), 1)
	code, answer := c.post("Submit", fmt.Sprintf(`{"definition": {"text": %q}}`, c.read("job.yaml")))
	var job jobStatus
	if err := json.Unmarshal([]byte(answer), &job); err != nil || code != http.StatusOK {
		t.Fatalf("Submit answered %d: %s", code, answer)
	}
	if status := c.untilState(job.ID, "finished"); status.Read != 10 || status.Late != 1 {
		t.Errorf("the job ended as %+v", status)
	}
	for body, says := range map[string]string{
		`{}`:               "holds no job",
		`{"job_file": {}}`: "job_file",
		`{"definition": {"text": "operators: [{id: a, type: windw}]"}}`: "job.yaml:1:",
	} {
		if code, answer := c.post("Submit", body); code != http.StatusBadRequest || !strings.Contains(answer, says) {
			t.Errorf("%s was answered with %d: %s", body, code, answer)
		}
	}
	c.coordinator.kill()
	contains(t, c.run(1, "jobs").stderr.String(), c.address, "cluster up")
}

func TestRowsCrossBetweenThreeProcesses(t *testing.T) {
	t.Parallel()
	c := startCluster(newWorkspace(t), 3)
	// One file is read by one instance, so a window on any other node can only get rows from afar.
	// It collects them, since a count would be summed before it was sent.
	var rows strings.Builder
	for i := range 30_000 {
		fmt.Fprintf(&rows, "k%d,%d\n", i%100, 1_700_000_000+i)
	}
	c.write("in.csv", rows.String())
	c.write("job.yaml", `
parallelism: 3
operators:
  - {id: rows, type: file-source, paths: [in.csv], header: false, schema: {key: string, ts: timestamp(unix_s)}}
  - {id: timed, type: watermark, input: rows, time: ts}
  - {id: counts, type: window, input: timed, key: [key], tumbling: 1h, aggregate: {all: collect(ts)}}
  - {id: results, type: discard-sink, input: counts}
`)
	status := c.untilState(c.submit("job.yaml"), "finished")
	taken := map[string]float64{}
	for _, instance := range status.Operators[2].Instances {
		taken[instance.Node] += instance.RowsIn
	}
	total, fed := 0.0, 0
	for _, w := range c.workers {
		if total += taken[w.name]; taken[w.name] == 0 {
			t.Errorf("the window on %s got no rows: %v", w.name, taken)
		}
		if float64(w.proxy.bytesForwarded()) > 4*taken[w.name] {
			fed++
		}
	}
	if total != 30_000 || fed < 2 {
		t.Errorf("the windows took %v, and %d nodes were sent their rows", taken, fed)
	}
}

func TestAFailedJobKeepsItsCheckpointAndLeavesOthersAlone(t *testing.T) {
	t.Parallel()
	c := startCluster(newWorkspace(t), 2)
	c.write("endless.yaml", endlessJob)
	bystander := c.submit("endless.yaml")

	good := strings.Repeat("1\n", 200)
	c.write("in.csv", "n\n"+good+"x\n2\n")
	job := `
name: fragile
checkpoint: {interval: 50ms}
operators:
  - {id: rows, type: file-source, paths: [in.csv], rate: 100, schema: {n: int}, on_error: "${BAD:-fail}"}
  - {id: results, type: file-sink, input: rows, path: out}
`
	c.write("job.yaml", job)
	contains(t, c.run(1, "submit", "job.yaml", "--wait").stderr.String(), "in.csv:202", `"x"`)
	failed := c.status("fragile")
	if failed.Attempt != 1 || failed.Checkpoint.Number == 0 {
		t.Fatalf("the job ended as %+v", failed)
	}
	c.with("BAD=skip").run(0, "submit", "job.yaml", "--wait", "--from", failed.Checkpoint.Location)
	if rows := c.published("out"); len(rows) != 201 {
		t.Errorf("%d rows were published", len(rows))
	}
	if status := c.status(bystander); status.State != "running" || status.Attempt != 1 {
		t.Errorf("the other job is %+v", status)
	}
}

func TestAJobWaitsForAWorker(t *testing.T) {
	t.Parallel()
	c := startCluster(copyOf(t, "../examples/watermarks"), 0)
	id := c.submit("job.yaml")
	contains(t, c.untilState(id, "waiting").Message, "--join")
	contains(t, c.run(2, "drain", id).stderr.String(), "while it is waiting", "--join")
	contains(t, c.run(2, "savepoint", id).stderr.String(), "is waiting, and has no checkpoint")
	c.replenish(1)
	c.untilState(id, "finished")
}
