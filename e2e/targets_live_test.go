//go:build linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// cpuSeconds sums the scheduler's count for each thread, which is finer than a process's clock ticks.
func cpuSeconds(b *testing.B, pids ...int) (seconds float64) {
	for _, pid := range pids {
		threads, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
		must(b, err)
		if len(threads) == 0 {
			b.Fatalf("process %d has gone, or this kernel keeps no scheduler statistics", pid)
		}
		for _, thread := range threads {
			text, err := os.ReadFile(thread)
			must(b, err)
			var nanos float64
			_, err = fmt.Sscan(string(text), &nanos)
			must(b, err)
			seconds += nanos / 1e9
		}
	}
	return seconds
}

// percentOfCore returns what the processes use during the work.
func percentOfCore(b *testing.B, pids []int, work func()) float64 {
	before := cpuSeconds(b, pids...)
	wall := timed(work)
	return 100 * (cpuSeconds(b, pids...) - before) / wall.Seconds()
}

// BenchmarkLatency times from when the row that closes a window is due to that window's last result.
// Windows of 1 ms give enough samples for p99.99, and those of 10 ms each hold all 1,000 keys.
func BenchmarkLatency(b *testing.B) {
	for _, nodes := range []string{"1", "3"} {
		for _, ticks := range []int{1, 10} {
			size := time.Duration(ticks) * tickLength
			b.Run(fmt.Sprintf("nodes=%s/window=%v", nodes, size), func(b *testing.B) {
				w := newWorkspace(b)
				w.write("job.yaml", scheduledSource+fmt.Sprintf(`
  - {id: stats, type: window, input: timed, key: [key], tumbling: %v, aggregate: {n: count(), tick: max(tick)}}
  - {id: results, type: stdout-sink, input: stats}
`, size))
				var latencies, slips, sender []float64
				for b.Loop() {
					s := &schedule{keys: 1000, ticksPerWindow: ticks, resultsPerWindow: ticks * rowsPerTick, length: benchLength(40 * time.Second)}
					s.start(w, "run", "job.yaml", "--nodes", nodes, "--parallelism", nodes)
					sender = append(sender, percentOfCore(b, []int{os.Getpid()}, func() {
						waited, slipped := s.play()
						latencies, slips = append(latencies, waited...), append(slips, slipped...)
					}))
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(float64(len(latencies)), "samples")
				b.ReportMetric(quantile(latencies, 0.5), "p50-ms")
				b.ReportMetric(quantile(latencies, 0.99), "p99-ms")
				if len(latencies) > 10_000 {
					b.ReportMetric(quantile(latencies, 0.9999), "p99.99-ms")
				}
				b.ReportMetric(slices.Max(latencies), "worst-ms")
				b.ReportMetric(quantile(slips, 0.99), "sender-p99-ms")
				b.ReportMetric(quantile(sender, 0.5), "sender-%-of-core")
			})
		}
	}
}

// probedJob holds every key open in "held". The probe's windows close each millisecond, but only
// once every instance of "held" has passed the watermark on, so they show a stall in any of them.
const probedJob = scheduledSource + `
  - {id: held, type: window, input: timed, key: [key], %s: 1h, aggregate: {n: count(), total: sum(tick), tick: max(tick)}}
  - {id: behind, type: map, input: held, keep: [tick]}
  - {id: beside, type: map, input: timed, keep: [tick]}
  - {id: probe, type: window, input: [behind, beside], tumbling: 1ms, aggregate: {tick: max(tick)}}
  - {id: results, type: stdout-sink, input: probe}
parallelism: 2
checkpoint: {interval: %v}
`

// newestCheckpoint returns the number and megabytes of the last one.
func newestCheckpoint(w *workspace) (number int, megabytes float64) {
	latest := latestSnapshot(w)
	for _, file := range latest.Files() {
		megabytes += float64(file.GetSize()) / 1e6
	}
	return int(latest.Manifest.GetCheckpoint()), megabytes
}

// BenchmarkCheckpointPause reports the longest wait for a result while rows update
// 5 million live keys, by turns without checkpoints and with them.
func BenchmarkCheckpointPause(b *testing.B) {
	length := benchLength(30 * time.Second)
	for _, shape := range []string{"tumbling", "session"} {
		b.Run(shape, func(b *testing.B) {
			w := newWorkspace(b)
			w.write("job.yaml", fmt.Sprintf(probedJob, shape, length/6))
			start := func(flags ...string) *schedule {
				s := &schedule{keys: benchSize(5_000_000), ticksPerWindow: 1, resultsPerWindow: 1, length: length}
				s.start(w, append([]string{"run", "job.yaml"}, flags...)...)
				return s
			}
			var without, with, sizes []float64
			taken := 0
			for b.Loop() {
				latencies, _ := start().play()
				without = append(without, slices.Max(latencies))

				must(b, os.RemoveAll(w.path("state")))
				s := start("--state", "state")
				before, _ := newestCheckpoint(w)
				latencies, _ = s.play()
				after, megabytes := newestCheckpoint(w)
				// The first may have begun before the schedule did.
				if after-before < 2 {
					b.Fatalf("only %d checkpoints were completed in %v", after-before, length)
				}
				with, sizes, taken = append(with, slices.Max(latencies)), append(sizes, megabytes), taken+after-before
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(quantile(without, 0.5), "stall-without-ms")
			b.ReportMetric(quantile(with, 0.5), "stall-with-ms")
			b.ReportMetric(float64(taken), "checkpoints")
			b.ReportMetric(quantile(sizes, 0.5), "checkpoint-MB")
		})
	}
}

// BenchmarkIdleJob measures all the processes of a job that has a window open and nothing to read.
// It waits for two of the default checkpoint intervals.
func BenchmarkIdleJob(b *testing.B) {
	for _, nodes := range []string{"1", "3"} {
		for _, state := range []bool{false, true} {
			b.Run(fmt.Sprintf("nodes=%s/state=%t", nodes, state), func(b *testing.B) {
				args := []string{"run", "stdin.yaml", "--nodes", nodes, "--parallelism", nodes}
				if state {
					args = append(args, "--state", "state")
				}
				p := copyOf(b, "../examples/watermarks").start(args...)
				p.typeLines("1", "8")
				p.await(&p.stdout, "window_end")
				pids := append(p.children(), p.command.Process.Pid)
				time.Sleep(benchLength(2 * time.Second))
				var used []float64
				for b.Loop() {
					used = append(used, percentOfCore(b, pids, func() { time.Sleep(benchLength(20 * time.Second)) }))
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(quantile(used, 0.5), "%-of-core")
				b.ReportMetric(float64(len(pids)), "processes")
			})
		}
	}
}
