//go:build linux

package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tidemark/tidemark/cluster/storage"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

// overBudgetJob has a tenth more rows than keys, and those repeat the first keys. Nothing expires before the end.
const overBudgetJob = `operators:
  - {id: rows, type: generator-source, rows: %d, partitions: 2, step: 1ms}
  - {id: timed, type: watermark, input: rows, time: ts}
  - {id: named, type: map, input: timed, keep: [seq], set: {id: '"id-" + string(seq %% %d)'}}
  - %s
  - {id: totals, type: window, input: large, tumbling: 3650d, aggregate: {results: count(), total: sum(seq)}}
  - {id: out, type: file-sink, input: totals, path: out}
`

// BenchmarkOverBudget runs jobs whose state is many times their memory. Each is killed
// halfway, and goes on at another parallelism. The rate counts both runs.
func BenchmarkOverBudget(b *testing.B) {
	for _, job := range []struct {
		name, step string
		keys       int
		// summed is the share of the rows that reach the total, in tenths of the keys.
		summed int
	}{
		{"dedupe", "{id: large, type: dedupe, input: named, key: [id], within: 30d}", benchSize(200_000_000), 10},
		{"sessions", "{id: large, type: window, input: named, key: [id], session: 30d, aggregate: {n: count(), seq: sum(seq)}}", benchSize(50_000_000), 11},
	} {
		b.Run(job.name, func(b *testing.B) {
			rows, summed := job.keys/10*11, job.keys/10*job.summed
			for b.Loop() {
				w := newWorkspace(b)
				w.write("job.yaml", fmt.Sprintf(overBudgetJob, rows, job.keys, job.step))
				var first, second *process
				took := timed(func() {
					first = w.start("run", "job.yaml", "--state", "state", "--memory", "512MB", "--parallelism", "2")
					first.until(func() bool { return savedRows(w, "large") >= int64(rows/2) })
					first.kill()
					second = w.start("run", "job.yaml", "--state", "state", "--memory", "512MB", "--parallelism", "3")
					<-second.exited
				})
				second.wait(0)
				contains(b, strings.Join(w.published("out"), "\n"), fmt.Sprintf(`"results":%d,"total":%d}`, job.keys, summed*(summed-1)/2))
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(float64(rows)/took.Seconds()/1e6, "M-rows/s")
				b.ReportMetric(max(first.peakMegabytes(), second.peakMegabytes()), "peak-MB")
			}
		})
	}
}

// until waits, however long it takes, for as long as the process runs.
func (p *process) until(condition func() bool) {
	for !condition() && !p.hasExited() {
		time.Sleep(10 * time.Millisecond)
	}
}

func (p *process) peakMegabytes() float64 {
	return float64(p.command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6
}

// latestSnapshot returns the checkpoint that the job's record names, or else an empty one.
func latestSnapshot(w *workspace) checkpoint.Snapshot {
	store, err := storage.Open(w.path("state"))
	must(w.t, err)
	record, _ := checkpoint.ReadRecord(w.t.Context(), store)
	snapshot, _ := checkpoint.OpenNumber(w.t.Context(), store, record.GetCheckpoint())
	return snapshot
}

func savedRows(w *workspace, id string) int64 {
	return append(latestSnapshot(w).Operator(id).GetCounts(), 0)[operator.RowsIn]
}

const followedIDsJob = `checkpoint: {interval: 2s}
operators:
  - {id: rows, type: file-source, paths: [ids.csv], follow: true, header: false, schema: {id: string, ts: timestamp(unix_ms)}}
  - {id: timed, type: watermark, input: rows, time: ts}
  - {id: large, type: dedupe, input: timed, key: [id], within: 30d}
  - {id: probes, type: filter, input: large, where: 'id startsWith "probe"'}
  - {id: out, type: stdout-sink, input: probes}
`

// followedIDs is a dedupe of a file that grows.
type followedIDs struct {
	*workspace
	rows int
}

func (f *followedIDs) add(count int, id func(row int) string) {
	file, err := os.OpenFile(f.path("ids.csv"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	must(f.t, err)
	out := bufio.NewWriter(file)
	for range count {
		f.rows++
		fmt.Fprintf(out, "%s,%d\n", id(f.rows), 1_767_225_600_000+f.rows)
	}
	must(f.t, errors.Join(out.Flush(), file.Close()))
}

func longID(row int) string {
	return fmt.Sprintf("%016x-%016x-%07x", uint64(row)*0x9e3779b97f4a7c15, uint64(row)*0xbf58476d1ce4e5b9, row)
}

// sizes has the size of each file of the job's.
func (f *followedIDs) sizes() map[string]int64 {
	sizes := map[string]int64{}
	must(f.t, filepath.WalkDir(f.path("state"), func(path string, entry fs.DirEntry, err error) error {
		// The job removes files meanwhile.
		if info, gone := os.Lstat(path); err == nil && gone == nil && !entry.IsDir() {
			sizes[path] = info.Size()
		}
		return nil
	}))
	return sizes
}

// written returns the bytes of the files that appear from a change until a checkpoint has all rows.
func (f *followedIDs) written(p *process, change func()) (bytes float64) {
	pass := func() {
		number := latestSnapshot(f.workspace).Manifest.GetCheckpoint()
		p.until(func() bool {
			return latestSnapshot(f.workspace).Manifest.GetCheckpoint() > number && savedRows(f.workspace, "large") == int64(f.rows)
		})
	}
	pass()
	pass()
	before := f.sizes()
	change()
	pass()
	for path, size := range f.sizes() {
		if _, old := before[path]; !old {
			bytes += float64(size)
		}
	}
	return bytes
}

// BenchmarkLargeCheckpoints measures what checkpoints of over 5 GB of state write, and how soon rows flow after a kill.
func BenchmarkLargeCheckpoints(b *testing.B) {
	ids := benchSize(72_000_000)
	f := &followedIDs{workspace: newWorkspace(b)}
	f.write("job.yaml", followedIDsJob)
	f.add(ids, longID)
	start := func(parallelism int) *process {
		return f.start("run", "job.yaml", "--state", "state", "--memory", "512MB", "--parallelism", strconv.Itoa(parallelism))
	}
	p := start(2)
	var idle, changed, same, rescaled []float64
	var total float64
	for b.Loop() {
		idle = append(idle, f.written(p, func() {}))
		_, megabytes := newestCheckpoint(f.workspace)
		total = megabytes * 1e6
		changed = append(changed, 100*f.written(p, func() { f.add(ids/100, longID) })/total)
		for i, parallelism := range []int{2, 3, 2} {
			p.kill()
			probe := fmt.Sprint("probe-", f.rows)
			// Ids from before are looked up on disk, and move the watermark past the probe.
			f.add(1, func(int) string { return probe })
			f.add(2, func(row int) string { return longID(row / 2) })
			took := timed(func() { p = start(parallelism); p.await(&p.stdout, probe) }).Seconds()
			if f.written(p, func() {}); i == 0 {
				same = append(same, took)
			} else {
				rescaled = append(rescaled, took)
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(total/1e9, "state-GB")
	b.ReportMetric(slices.Max(idle)/1e3, "unchanged-KB")
	b.ReportMetric(slices.Max(changed), "%-written-for-1%")
	b.ReportMetric(slices.Max(same), "restart-s")
	b.ReportMetric(slices.Max(rescaled), "rescale-s")
}
