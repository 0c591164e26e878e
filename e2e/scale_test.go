package e2e

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// BenchmarkFailover times from the leader's SIGKILL until its job reads rows again.
func BenchmarkFailover(b *testing.B) {
	c := startReplicated(newWorkload(b, 1, slowRows), 3)
	id := c.submitSlowly()
	var times []time.Duration
	for b.Loop() {
		leader, _ := c.restoreCoordinators()
		before := c.untilCheckpoints(id, 1)
		times = append(times, timed(func() {
			leader.kill()
			c.untilProcessing(id, before.Attempt)
		}))
	}
	reportTimes(b, times)
}

func sixteenNodes(w *workspace) (*process, *cluster) {
	return clusterUp(w, "--nodes", "16", "--coordinators", "3")
}

// usage reads a process's time on a CPU, and its memory that no other shares, from Linux's /proc.
func usage(b *testing.B, pid int) (cpu time.Duration, privateMB, residentMB float64) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		b.Skipf("cannot measure a process: %v", err)
	}
	var user, system, resident, shared int
	_, afterName, _ := strings.Cut(string(stat), ") ")
	_, err = fmt.Sscan(strings.Join(strings.Fields(afterName)[11:], " "), &user, &system)
	must(b, err)
	pages, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	must(b, err)
	_, err = fmt.Sscan(string(pages), new(int), &resident, &shared)
	must(b, err)
	pageMB := float64(os.Getpagesize()) / 1e6
	return time.Duration(user+system) * 10 * time.Millisecond, float64(resident-shared) * pageMB, float64(resident) * pageMB
}

// reportUsage watches the nodes for ten seconds, and reports their averages.
func reportUsage(b *testing.B, nodes []nodeStatus) {
	total := func() (cpu time.Duration, privateMB, residentMB float64) {
		for _, n := range nodes {
			c, p, r := usage(b, n.PID)
			cpu, privateMB, residentMB = cpu+c, privateMB+p, residentMB+r
		}
		return cpu, privateMB, residentMB
	}
	before, _, _ := total()
	watched := timed(func() { time.Sleep(10 * time.Second) })
	after, privateMB, residentMB := total()
	count := float64(len(nodes))
	b.ReportMetric(100*(after-before).Seconds()/watched.Seconds()/count, "%core/node")
	b.ReportMetric(privateMB/count, "private-MB/node")
	b.ReportMetric(residentMB/count, "resident-MB/node")
}

// BenchmarkSixteenNodes times a cluster's start, and measures it idle.
func BenchmarkSixteenNodes(b *testing.B) {
	var times []time.Duration
	for b.Loop() {
		var up *process
		var c *cluster
		times = append(times, timed(func() { up, c = sixteenNodes(newWorkspace(b)) }))
		time.Sleep(2 * time.Second)
		reportUsage(b, c.nodes())
		up.kill()
	}
	reportTimes(b, times)
}

const scaleJob = `
parallelism: ${P}
checkpoint: {interval: 1s}
operators:
  - {id: rows, type: generator-source, rows: "${ROWS}", rate: "${RATE}", partitions: "${P}", keys: 1000, step: 10ms, start: 2026-01-01T00:00:00Z}
  - {id: timed, type: watermark, input: rows, time: ts}
  - {id: counts, type: window, input: timed, key: [key], tumbling: 1h, aggregate: {n: count()}}
  - {id: results, type: file-sink, input: counts, path: "${OUT}"}
`

// checkCounts wants every row that a job read to be counted once. It returns the restarts, which only an overloaded machine causes.
func (c *cluster) checkCounts(id, folder string) (restarts float64) {
	status, counted := c.untilState(id, "finished"), 0
	for _, row := range c.published(folder) {
		n, err := strconv.Atoi(strings.TrimRight(row[strings.LastIndex(row, ":")+1:], "}\n"))
		must(c.t, err)
		counted += n
	}
	if counted != int(status.Read) || counted == 0 {
		c.t.Errorf("%s counted %d of %.0f rows", id, counted, status.Read)
	}
	return float64(status.Attempt - 1)
}

// BenchmarkHundredJobs times from submitting them all at once until all have a checkpoint, and measures the nodes as they run.
func BenchmarkHundredJobs(b *testing.B) {
	var times []time.Duration
	for b.Loop() {
		up, c := sixteenNodes(newWorkspace(b))
		each := func(method string, request func(job int) string) {
			var all sync.WaitGroup
			for job := range 100 {
				all.Go(func() {
					if code, answer, err := post(c.addresses[job%3], method, request(job)); code != 200 {
						b.Errorf("%s answered %d: %s %v", method, code, answer, err)
					}
				})
			}
			all.Wait()
		}
		times = append(times, timed(func() {
			each("Submit", func(job int) string {
				return fmt.Sprintf(`{"definition": {"text": %q, "file": "job-%d", "env": {"P": "1", "ROWS": "1000000", "RATE": "10", "OUT": "out/%[2]d"}}}`, scaleJob, job)
			})
			for job := range 100 {
				c.until(fmt.Sprint("job-", job), "a checkpoint", func(s jobStatus) bool { return s.Checkpoint.Number > 0 })
			}
		}))
		reportUsage(b, c.nodes())
		each("Drain", func(job int) string { return fmt.Sprintf(`{"job": "job-%d"}`, job) })
		restarts := 0.0
		for job := range 100 {
			restarts += c.checkCounts(fmt.Sprint("job-", job), fmt.Sprint("out/", job))
		}
		b.ReportMetric(restarts, "restarts")
		up.kill()
	}
	reportTimes(b, times)
}

// BenchmarkParallelism64 times one job of ten million rows on sixteen nodes, from submission to its end.
func BenchmarkParallelism64(b *testing.B) {
	_, c := sixteenNodes(newWorkspace(b))
	c.write("job.yaml", scaleJob)
	var times []time.Duration
	for b.Loop() {
		times = append(times, timed(func() {
			c.with("P=64", "ROWS=10000000", "RATE=1000000000", "OUT=out").run(0, "submit", "job.yaml", "--wait", "--overwrite")
		}))
		b.ReportMetric(c.checkCounts("job", "out"), "restarts")
	}
	reportTimes(b, times)
}
