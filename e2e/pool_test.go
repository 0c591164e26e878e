package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/cluster/storage"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

func (w *workspace) snapshot(folder string) checkpoint.Snapshot {
	store, err := storage.Open(folder)
	must(w.t, err)
	snapshot, err := checkpoint.Open(w.t.Context(), store)
	must(w.t, err)
	return snapshot
}

// filesOf lists those that a checkpoint's manifest names.
func (w *workspace) filesOf(folder string) (paths []string) {
	snapshot := w.snapshot(folder)
	for _, file := range snapshot.Files() {
		paths = append(paths, snapshot.FolderOf(file).Location(file.GetName()))
	}
	return paths
}

func TestThePoolHoldsJustWhatTheKeptCheckpointsName(t *testing.T) {
	w := newBulkyWorkload(t)
	for life := 1; life <= 2; life++ {
		p := w.with(slowBulk, "KEEP=4").start("run", "job.yaml", "--state", "state", "--parallelism", fmt.Sprint(life))
		eventually(t, "checkpoints", func() bool {
			number, _ := newestCheckpoint(w)
			return p.hasExited() || number >= 6*life
		})
		if life == 1 {
			p.kill()
		} else {
			interrupt(p)
		}
	}
	kept := w.glob("state/checkpoint-*")
	var named []string
	for _, folder := range kept {
		named = append(named, w.filesOf(folder)...)
	}
	slices.Sort(named)
	if pool := w.glob("state/shared/*"); len(kept) != 4 || !slices.Equal(pool, slices.Compact(named)) {
		t.Fatalf("%q name %q, and the pool has %q", kept, named, pool)
	}

	must(t, os.CopyFS(w.path("away/copy"), os.DirFS(kept[0])))
	contains(t, w.run(2, "run", "job.yaml", "--from", "away/copy").stderr.String(), w.path("away/shared"), "take a savepoint")
	must(t, os.Symlink(kept[0], w.path("away/oldest")))
	w.run(0, "run", "job.yaml", "--from", "away/oldest")
	w.sameOutput("out", "want")
}

func TestASavepointIsMovedAndNeededOnlyUntilTheFirstCheckpoint(t *testing.T) {
	c := startCluster(newBulkyWorkload(t), 1)
	submit := func(flags ...string) string {
		return strings.TrimSpace(c.with(slowBulk).run(0, append([]string{"submit", "job.yaml"}, flags...)...).stdout.String())
	}
	first := submit()
	c.untilSpilled(first)
	c.run(0, "savepoint", first, "saved")
	c.run(0, "cancel", first)
	must(t, os.RemoveAll(c.path(".tidemark/jobs/"+first)))
	must(t, os.Rename(c.path("saved"), c.path("moved")))

	second := submit("--from", "moved", "--parallelism", "3")
	c.until(second, "a checkpoint", func(s jobStatus) bool { return strings.Contains(s.Checkpoint.Location, second) })
	// Removing them would not show whether the job's files are the same ones.
	for _, file := range c.glob("moved/*") {
		must(t, os.Truncate(file, 0))
	}
	must(t, os.RemoveAll(c.path("moved")))
	c.run(0, "rescale", second, "1")
	c.run(0, "suspend", second)
	c.run(0, "submit", "job.yaml", "--wait", "--from", ".tidemark/jobs/"+second)
	c.sameOutput("out", "want")
}

func TestACheckpointsFilesMustBeAllowedToo(t *testing.T) {
	w := newBulkyWorkload(t)
	p := w.with(slowBulk).start("run", "job.yaml", "--state", "state")
	eventually(t, "a checkpoint", func() bool { return p.hasExited() || len(w.glob("state/checkpoint-*/manifest")) > 0 })
	interrupt(p)
	latest := slices.Max(w.glob("state/checkpoint-*"))
	c := startCluster(w, 0, "--allow-path", "out", "--allow-path", latest)
	contains(t, c.run(2, "submit", "job.yaml", "--from", latest).stderr.String(), w.path("state/shared")+" is outside", "take a savepoint")
}

func TestAnIdleJobsCheckpointsWriteOnlyTheirManifests(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	const files = 300
	for file := range files {
		w.write(fmt.Sprintf("in/%d.csv", file), fmt.Sprintf("key,ts\nk%d,2026-01-01T00:00:01Z\n", file))
	}
	w.write("job.yaml", `
parallelism: 2
checkpoint: 50ms
operators:
  - {id: rows, type: file-source, paths: [in/*.csv], follow: true, schema: {key: string, ts: timestamp}}
  - {id: timed, type: watermark, input: rows, time: ts}
  - {id: fresh, type: dedupe, input: timed, key: [key], within: 30d}
  - {id: counts, type: window, input: timed, key: [key], tumbling: 1d, aggregate: {n: count()}}
  - {id: to_fresh, type: file-sink, input: fresh, path: out/fresh}
  - {id: to_counts, type: file-sink, input: counts, path: out/counts}
`)
	c := startCluster(w, 1)
	id := c.submit("job.yaml")
	c.until(id, "all rows", func(s jobStatus) bool { return s.Read == files })
	c.until(id, "a checkpoint with nothing new", func(s jobStatus) bool {
		manifest, err := os.Stat(filepath.Join(s.Checkpoint.Location, "manifest"))
		return err == nil && s.Checkpoint.NewBytes == float64(manifest.Size()) && s.Checkpoint.Bytes > 3*s.Checkpoint.NewBytes
	})
}
