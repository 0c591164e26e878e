package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/runtime/objects/s3test"
)

// bulkyJob holds all of its state until its input ends. At the slow rate that takes a minute.
const bulkyJob = `
name: bulky
parallelism: 2
checkpoint: {interval: 100ms, keep: "${KEEP:-2}"}
operators:
  - {id: rows, type: generator-source, rows: 24000, rate: "${RATE:-1000000000}", keys: 4000, step: 1ms}
  - {id: timed, type: watermark, input: rows, time: ts}
  - {id: fresh, type: dedupe, input: timed, key: [key, value], within: 30d}
  - {id: stats, type: window, input: fresh, key: [key], tumbling: 1d, aggregate: {n: count(), total: sum(seq)}}
  - {id: visits, type: window, input: timed, key: [key], session: 1h, aggregate: {n: count()}}
  - {id: to_stats, type: file-sink, input: stats, path: "${OUT:-out}/stats"}
  - {id: to_visits, type: file-sink, input: visits, path: "${OUT:-out}/visits"}
`

const slowBulk = "RATE=400"

// newBulkyWorkload has an undisturbed run's output in "want". Its later commands are short of memory, and spill to "spill".
func newBulkyWorkload(t *testing.T) *workspace {
	t.Parallel()
	w := newWorkspace(t)
	w.write("job.yaml", bulkyJob)
	w.with("OUT=want").run(0, "run", "job.yaml")
	return w.with("TIDEMARK_MEMORY=400KB", "TIDEMARK_SPILL_FOLDER="+w.path("spill"))
}

// untilSpilled waits for a checkpoint with more state than the budget holds.
func (c *cluster) untilSpilled(id string) jobStatus {
	c.t.Helper()
	c.until(id, "rows", func(s jobStatus) bool { return s.State == "running" && s.Read > 1000 })
	return c.untilCheckpoints(id, 2)
}

func TestSpilledStateSurvivesAKillAndARescale(t *testing.T) {
	for _, place := range []string{"a folder", "S3"} {
		t.Run(place, func(t *testing.T) {
			w, kept := newBulkyWorkload(t), "kept"
			pool := func(id string) []string { return w.glob("kept/" + id + "/shared/*") }
			if place == "S3" {
				b := s3test.New(t)
				w, kept = w.with(s3test.Environment("http://"+b.Server)...), b.URL("kept")
				pool = func(id string) []string { return b.Keys("kept/" + id + "/shared/") }
			}
			c := startCluster(w, 2, "--checkpoints", kept)
			id := strings.TrimSpace(c.with(slowBulk).run(0, "submit", "job.yaml").stdout.String())
			before := c.untilSpilled(id)
			c.workers[0].kill()
			c.untilProcessing(id, before.Attempt)
			c.run(0, "rescale", id, "3")
			status := c.untilCheckpoints(id, 2)
			for _, op := range status.Operators {
				if stateful := op.ID == "fresh" || op.ID == "stats" || op.ID == "visits"; stateful != (op.DiskBytes > 0) || op.StateBytes > 1e6 {
					t.Errorf("%s has %.0f bytes in memory and %.0f on disk", op.ID, op.StateBytes, op.DiskBytes)
				}
			}
			contains(t, c.run(0, "status", id).stdout.String(), " new), taken at", "MEMORY", "DISK")
			c.run(0, "suspend", id)

			next := c.submit("job.yaml", "--from", c.status(id).Checkpoint.Location)
			c.untilState(next, "finished")
			c.sameOutput("out", "want")
			if len(pool(id)) == 0 {
				t.Error("the first job has no files")
			}
			for _, name := range pool(id) {
				if strings.Contains(name, "/00000001-rows.") {
					t.Errorf("%s was not pruned", name)
				}
			}
			if left := c.glob("spill/*"); len(left) != 2 {
				t.Errorf("two nodes have the spill folders %q", left)
			}
			c.workers[1].signal(os.Interrupt)
			c.workers[1].wait(0)
			c.replenish(1)
			eventually(t, "the dead node's folder to go", func() bool { return len(c.glob("spill/*")) == 0 })
		})
	}
}

func TestARunLeavesNothingInItsSpillFolder(t *testing.T) {
	w := newBulkyWorkload(t)
	for _, nodes := range []string{"1", "2"} {
		left := w.glob("spill/*")
		p := w.with(slowBulk).start("run", "job.yaml", "--nodes", nodes)
		eventually(t, "a spill, and the last run's to go", func() bool {
			return len(w.glob("spill/*/*")) > 0 && (len(left) == 0 || w.glob("spill/*")[0] != left[0] && len(w.glob(strings.TrimPrefix(left[0], w.dir))) == 0)
		})
		if exposed := w.exposedFolders("spill/*"); len(exposed) > 0 {
			t.Errorf("others can enter %q", exposed)
		}
		if nodes == "1" {
			p.kill()
		} else {
			p.signal(os.Interrupt)
			p.wait(130)
		}
	}
	if left := w.glob("spill/*"); len(left) > 0 {
		t.Errorf("%q is left", left)
	}
}

func (w *workspace) exposedFolders(pattern string) (exposed []string) {
	for _, path := range w.glob(pattern) {
		if info, err := os.Stat(path); err == nil && info.Mode()&0o077 != 0 {
			exposed = append(exposed, path)
		}
	}
	return exposed
}

func TestAFullSpillDiskFailsAJobUntilThereIsRoom(t *testing.T) {
	c := startCluster(newBulkyWorkload(t), 1)
	id := strings.TrimSpace(c.with(slowBulk).run(0, "submit", "job.yaml").stdout.String())
	c.untilSpilled(id)
	c.workers[0].limitFiles("1000")
	contains(t, c.untilState(id, "failed").Message, "cannot write "+c.path("spill"), "file too large", "free space")
	c.workers[0].limitFiles("unlimited")
	c.run(0, "resume", id)
	c.untilCheckpoints(id, 1)
	c.run(0, "suspend", id)
	c.run(0, "submit", "job.yaml", "--wait", "--from", ".tidemark/jobs/"+id)
	c.sameOutput("out", "want")
}

func TestWrongMemoryFlagsAreRefused(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.write("job.yaml", bulkyJob)
	for _, command := range []string{"run job.yaml", "node --coordinator", "cluster up"} {
		for flags, says := range map[string]string{
			"--memory 512": "--memory: 512 is less than 64KB", "--memory 1,5GB": "is not a size", "--memory=-1GB": "is not a size",
			"--spill-folder job.yaml": "job.yaml is a file", "--spill-folder s3://bucket": "is a URL",
		} {
			contains(t, w.run(2, strings.Fields(fmt.Sprint(command, " ", flags))...).stderr.String(), says)
		}
	}
	contains(t, w.with("KEEP=0").run(2, "validate", "job.yaml").stderr.String(), "job.yaml:4:", "keep must be 1 or more")
}

func TestStateInMoreFilesThanMayBeOpen(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.write("job.yaml", `
operators:
  - {id: rows, type: generator-source, rows: 10000, step: 1ms}
  - {id: timed, type: watermark, input: rows, time: ts}
  - {id: named, type: map, input: timed, set: {id: '"`+strings.Repeat("x", 1000)+`" + string(seq % 8000)'}}
  - {id: fresh, type: dedupe, input: named, key: [id], within: 30d}
  - {id: out, type: discard-sink, input: fresh}
`)
	p := w.startLimited(128, "run", "job.yaml", "--memory", "300KB")
	p.wait(0)
	contains(t, p.stderr.String(), "8,000 written")
}
