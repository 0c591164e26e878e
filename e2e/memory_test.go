package e2e

import "testing"

// hoardingJob piles up state behind a partition that says nothing.
const hoardingJob = `
name: hoard
parallelism: 2
operators:
  - {id: busy, type: generator-source, rows: 300000, keys: 100000000, step: 1ms}
  - {id: shaped, type: map, input: busy, keep: [key, ts]}
  - {id: quiet, type: file-source, paths: [quiet.csv], follow: true, schema: {key: string, ts: timestamp}}
  - {id: timed, type: watermark, input: [shaped, quiet], time: ts, max_drift: 1000d}
  - {id: stats, type: window, input: timed, key: [key], tumbling: 10s, aggregate: {n: count()}}
  - {id: out, type: discard-sink, input: stats}
`

func TestAJobSpillsAtItsMemoryLimitOverAllItsNodes(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.write("quiet.csv", "key,ts\nx,2026-01-01T00:00:01Z\n")
	for _, size := range []string{"2", "lots", "1,5GB", "-1GB"} {
		w.write("job.yaml", "memory_limit: "+size+hoardingJob)
		contains(t, w.run(2, "validate", "job.yaml").stderr.String(), "job.yaml:1:", "500MB")
	}

	// Neither node has enough of the state to pass the whole limit.
	w.write("job.yaml", "memory_limit: 9MB\ncheckpoint: 1h"+hoardingJob)
	c := startCluster(w, 2)
	id := c.submit("job.yaml")
	c.until(id, "all rows, within the limit", func(s jobStatus) bool {
		stats := s.Operators[len(s.Operators)-2]
		return stats.RowsIn == 300001 && stats.DiskBytes > 0 && stats.StateBytes <= 9e6
	})
	c.run(0, "drain", id)
	if status := c.status(id); status.Read != 300001 || status.Late != 0 || status.Written < 299900 {
		t.Errorf("the job ended as %+v", status)
	}
}
