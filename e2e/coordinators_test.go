package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// countingJob prints the numbers below 2,000, or as many as ROWS says.
const countingJob = `
name: counting
checkpoint: {interval: 100ms}
operators:
  - {id: rows, type: generator-source, rows: "${ROWS:-2000}", rate: 1000}
  - {id: timed, type: watermark, input: rows, time: ts}
  - {id: numbers, type: map, input: timed, keep: [seq]}
  - {id: printed, type: stdout-sink, input: numbers}
  - {id: written, type: file-sink, input: numbers, path: "${OUT:-out}"}
`

func (c *cluster) jobs() []jobStatus {
	var list struct{ Jobs []jobStatus }
	c.ask("ListJobs", "{}", &list)
	return list.Jobs
}

// eachOnce checks the rows of countingJob.
func eachOnce(t *testing.T, what string, rows []string, count int) {
	t.Helper()
	var want []string
	for seq := range count {
		want = append(want, fmt.Sprintf("{\"seq\":%d}\n", seq))
	}
	sameRows(t, what, rows, want)
}

func TestJobsCarryOnWhenTheClusterIsStartedAgain(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.write("job.yaml", countingJob)
	up, c := clusterUp(w, "--nodes", "2")
	contains(t, w.run(1, "node", "--coordinator", "--address", "127.0.0.1:0", "--gossip-port", "0").stderr.String(), "another coordinator is using")
	c.with("ROWS=10", "OUT=few").run(0, "submit", "job.yaml", "--wait")
	suspended := strings.TrimSpace(c.with("ROWS=1000000", "OUT=many").run(0, "submit", "job.yaml").stdout.String())
	c.untilCheckpoints(suspended, 1)
	c.run(0, "suspend", suspended)
	id := strings.TrimSpace(c.with("ROWS=1000000").run(0, "submit", "job.yaml").stdout.String())

	// It grows to three coordinators on the way, and keeps those without being told.
	for _, life := range []struct {
		signal syscall.Signal
		flags  []string
	}{{syscall.SIGKILL, nil}, {syscall.SIGINT, []string{"--coordinators", "3"}}, {syscall.SIGKILL, nil}} {
		before := c.untilCheckpoints(id, 1)
		up.signal(life.signal)
		up.exitStatus()
		up, c = clusterUp(w, life.flags...)
		c.untilProcessing(id, before.Attempt)
	}
	c.untilVoters("node-1", "node-2", "node-3")
	contains(t, w.run(2, "cluster", "up", "--coordinators", "1").stderr.String(), "has 3 coordinators")
	if jobs := c.jobs(); len(jobs) != 3 || jobs[0].State != "finished" || jobs[0].Read != 10 || jobs[1].State != "suspended" {
		t.Fatalf("the jobs are %+v", jobs)
	}
	c.run(0, "savepoint", suspended, "saved")
	for job, folder := range map[string]string{id: "out", suspended: "many"} {
		c.run(0, "drain", job)
		eachOnce(t, folder, c.published(folder), int(c.status(job).Read))
	}
}

func TestSubmitWaitsThroughTheLossOfAnyCoordinator(t *testing.T) {
	t.Parallel()
	c := startReplicated(newWorkspace(t), 1)
	c.write("job.yaml", countingJob)
	leader, followers := c.restoreCoordinators()
	p := c.with("ROWS=1000000").start("submit", "job.yaml", "--wait", "--address", followers[0].address+","+leader.address+","+followers[1].address)
	id := p.await(&p.stderr, `submitted (\S+)\n`)
	printsMore := func() {
		sofar := len(p.stdout.String())
		eventually(t, "more rows", func() bool { return p.hasExited() || len(p.stdout.String()) > sofar+1000 })
	}
	// First the one that it talks to, then the leader; and then a leader is stopped in good order.
	printsMore()
	followers[0].kill()
	printsMore()
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM} {
		leader, _ = c.restoreCoordinators()
		before := c.untilCheckpoints(id, 1)
		leader.signal(signal)
		c.untilProcessing(id, before.Attempt)
		printsMore()
		leader.exitStatus()
	}
	c.run(0, "drain", id)
	read := int(c.status(id).Read)
	eachOnce(t, "the files", c.published("out"), read)
	eachOnce(t, "stdout, without its repeats", slices.Compact(slices.Sorted(strings.Lines(p.wait(0).stdout.String()))), read)
}

func TestCoordinatorsAreAddedRemovedAndReplaced(t *testing.T) {
	t.Parallel()
	c := startReplicated(newWorkspace(t), 1)
	c.write("job.yaml", countingJob)

	// However often and wherever it is sent, one request makes one job.
	request := fmt.Sprintf(`{"request_id": "once", "definition": {"text": %q, "env": {"ROWS": "1000000"}}}`, countingJob)
	submitted := func(address string) string {
		var job jobStatus
		code, answer, err := post(address, "Submit", request)
		if err != nil || code != http.StatusOK && code != http.StatusServiceUnavailable || json.Unmarshal([]byte(answer), &job) != nil {
			t.Errorf("Submit answered %d: %s %v", code, answer, err)
		}
		return job.ID
	}
	var all sync.WaitGroup
	for _, address := range c.addresses {
		all.Go(func() { submitted(address) })
	}
	all.Wait()
	id := c.untilProcessing("counting", 0).ID
	contains(t, c.run(2, "submit", "job.yaml", "--request-id", "once").stderr.String(), id, "a different request")

	// A coordinator whose disk is lost is replaced by starting it again.
	leader, followers := c.restoreCoordinators()
	followers[0].kill()
	must(t, os.RemoveAll(c.path(followers[0].name)))
	eventually(t, "it to be missed", func() bool { return strings.Contains(c.run(0, "coordinators").stdout.String(), "unreachable") })
	contains(t, c.run(2, "coordinators", "remove", followers[1].name).stderr.String(), "too few", followers[0].name)
	c.run(0, "coordinators", "remove", followers[0].name)
	c.restoreCoordinators()

	// In the end, only the newcomer has a vote.
	for _, b := range []*replica{leader, followers[1]} {
		c.run(0, "coordinators", "remove", b.name)
	}
	c.untilVoters(followers[0].name)
	contains(t, c.run(2, "coordinators", "remove", followers[0].name).stderr.String(), "last coordinator")
	contains(t, c.run(2, "coordinators", "add", "boss").stderr.String(), "no coordinator")
	if again := submitted(followers[0].address); again != id || len(c.jobs()) != 1 {
		t.Errorf("the request made %s, and then %s", id, again)
	}
	c.run(0, "drain", id)
	eachOnce(t, "the files", c.published("out"), int(c.status(id).Read))
	contains(t, c.run(0, "coordinators", "add", leader.name, "--json").stdout.String(), `"name":"`+leader.name+`","state":"follower","voter":true`)
}

// Each folder in testdata/coordinators is the state of a coordinator that was killed with
// one job finished, one suspended and one running. Users have such state, so these files must never change.
func TestCoordinatorStateOfEveryFormatStillOpens(t *testing.T) {
	t.Parallel()
	formats, err := os.ReadDir("testdata/coordinators")
	must(t, err)
	for _, format := range formats {
		c := startCluster(copyOf(t, filepath.Join("testdata/coordinators", format.Name())), 1, "--state", ".")
		if finished := c.status("finished"); finished.State != "finished" || finished.Read != 10 {
			t.Errorf("the finished job is %+v", finished)
		}
		c.run(0, "resume", "suspended")
		for _, name := range []string{"suspended", "running"} {
			if status := c.untilState(name, "finished"); status.Attempt != 2 || status.Operators[0].Instances[0].RowsIn >= 1000 {
				t.Errorf("the %s job did not carry on from its checkpoint: %+v", name, status)
			}
			c.coordinator.await(&c.coordinator.stdout, `"n":1000,"job":"`+name)
		}
	}
}
