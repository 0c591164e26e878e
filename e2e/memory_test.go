package e2e

import (
	"fmt"
	"strings"
	"testing"
)

// hoardingJob piles up state behind a partition that says nothing.
const hoardingJob = `
name: hoard
checkpoint: 100ms
operators:
  - {id: busy, type: generator-source, rows: %d, rate: %d, keys: 100000000, step: 1ms}
  - {id: shaped, type: map, input: busy, keep: [key, ts]}
  - {id: quiet, type: file-source, paths: [quiet.csv], follow: true, schema: {key: string, ts: timestamp}}
  - {id: timed, type: watermark, input: [shaped, quiet], time: ts, max_drift: 1000d}
  - {id: stats, type: window, input: timed, key: [key], tumbling: 10s, aggregate: {n: count()}}
  - {id: out, type: discard-sink, input: stats}
`

func TestAJobOverItsMemoryLimitFailsAndCanCarryOn(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.write("quiet.csv", "key,ts\nx,2026-01-01T00:00:01Z\n")
	job := fmt.Sprintf(hoardingJob, 300000, 100000)
	for _, size := range []string{"2", "lots", "1,5GB", "-1GB"} {
		w.write("job.yaml", "memory_limit: "+size+job)
		contains(t, w.run(2, "validate", "job.yaml").stderr.String(), "job.yaml:1:", "500MB")
	}

	// Neither node has enough of the state to notice by itself.
	w.write("job.yaml", "memory_limit: 9MB"+job)
	failure := w.run(1, "run", "job.yaml", "--state", "state", "--nodes", "2", "--parallelism", "2").stderr.String()
	contains(t, failure, "hoard is out of memory", "memory_limit of 9.0 MB", `Operator "stats"`, "held by quiet partition", "idle_after", "last checkpoint")

	w.write("job.yaml", "memory_limit: 1GB"+job)
	c := startCluster(w, 1)
	id := c.submit("job.yaml", "--from", "state")
	c.until(id, "the last row", func(s jobStatus) bool { return s.Read == 300001 })
	c.run(0, "drain", id)
	if status := c.status(id); status.Read != 300001 || status.Late != 0 || status.Written < 299900 {
		t.Errorf("the job ended as %+v", status)
	}
}

func TestTheLargestJobFailsBeforeItsNodeDoes(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.write("quiet.csv", "key,ts\nx,2026-01-01T00:00:01Z\n")
	w.write("large.yaml", fmt.Sprintf(hoardingJob, int(1e9), int(1e9)))
	w.write("small.yaml", strings.Replace(fmt.Sprintf(hoardingJob, int(1e9), 1000), "hoard", "modest", 1))
	c := startCluster(w.with("GOMEMLIMIT=150MiB"), 1)
	small, large := c.submit("small.yaml"), c.submit("large.yaml")
	contains(t, c.untilState(large, "failed").Message, "hoard is out of memory", "63 MB of its 157 MB", "held by quiet partition")

	before := c.status(small)
	if after := c.until(small, "more rows", func(s jobStatus) bool { return s.Read > before.Read }); after.Attempt != 1 {
		t.Errorf("the other job is %+v", after)
	}
}
