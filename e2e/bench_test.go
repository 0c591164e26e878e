package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/tidemark/tidemark/e2e/bench/flink/workload"
)

func reportTimes(b *testing.B, times []time.Duration) {
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[len(times)/2].Seconds(), "median-s")
	b.ReportMetric(times[len(times)-1].Seconds(), "worst-s")
}

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

// BenchmarkExample times the whole process of the README's first command.
func BenchmarkExample(b *testing.B) {
	w := copyOf(b, "../examples/shop")
	var times []time.Duration
	for b.Loop() {
		times = append(times, timed(func() { w.run(0, "run", "job.sql") }))
	}
	reportTimes(b, times)
}

// BenchmarkFiring times from the line that closes a window to its result on stdout.
func BenchmarkFiring(b *testing.B) {
	for _, nodes := range []string{"1", "3"} {
		b.Run("nodes="+nodes, func(b *testing.B) {
			p := copyOf(b, "../examples/watermarks").start("run", "stdin.yaml", "--nodes", nodes, "--parallelism", nodes)
			second := int64(8)
			closeWindow := func() {
				p.typeLines(fmt.Sprint(second))
				p.await(&p.stdout, `"window_end":"`+time.Unix(second-3, 0).UTC().Format(time.RFC3339))
				second += 5
			}
			p.typeLines("1")
			closeWindow()
			var times []time.Duration
			for b.Loop() {
				time.Sleep(rand.N(300 * time.Millisecond))
				times = append(times, timed(closeWindow))
			}
			reportTimes(b, times)
		})
	}
}

// BenchmarkRecovery times from a worker's SIGKILL until its job reads rows again.
func BenchmarkRecovery(b *testing.B) {
	c := startCluster(newWorkload(b, 1, slowRows), 3)
	id := c.submitSlowly()
	var times []time.Duration
	for b.Loop() {
		c.replenish(3)
		before := c.untilCheckpoints(id, 1)
		times = append(times, timed(func() {
			c.busyWorkers(before)[0].kill()
			c.untilProcessing(id, before.Attempt)
		}))
	}
	reportTimes(b, times)
}

const throughputRows = 20_000_000

// newThroughputWorkload writes two CSV files of readings from 10,000 sensors, up to 3s out of order.
func newThroughputWorkload(b *testing.B) *workspace {
	w := newWorkspace(b)
	w.write("job.yaml", `
parallelism: 2
checkpoint: {interval: 1s}
operators:
  - id: rows
    type: file-source
    paths: ["*.csv"]
    header: false
    schema: {id: string, user: string, ts: timestamp(unix_ms), temp: float, qty: int}
  - {id: timed, type: watermark, input: rows, time: ts, delay: 3s}
  - {id: stats, type: window, input: timed, key: [id], tumbling: 10s, aggregate: {n: count(), total: sum(qty), hi: max(temp)}}
  - {id: results, type: file-sink, input: stats, path: out}
`)
	must(b, workload.Input{Format: "csv", Rows: throughputRows, Files: 2}.Write(w.dir))
	return w
}

// BenchmarkCheckpointCost runs one job by turns with no checkpoints and with one every second.
func BenchmarkCheckpointCost(b *testing.B) {
	w := newThroughputWorkload(b)
	var without, with time.Duration
	for b.Loop() {
		must(b, os.RemoveAll(w.path("state")))
		without += timed(func() { w.run(0, "run", "job.yaml", "--overwrite") })
		with += timed(func() { w.run(0, "run", "job.yaml", "--overwrite", "--state", "state") })
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(b.N)*throughputRows/without.Seconds()/1e6, "Mrows/s")
	b.ReportMetric(100*(1-without.Seconds()/with.Seconds()), "%-lost")
}
