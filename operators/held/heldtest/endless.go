package heldtest

import (
	"fmt"
	"runtime"
	"strconv"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
)

// Load is an endless stream in which rows are a microsecond apart, and every
// input gets the same ones.
type Load struct {
	// Hot gives all rows one key. Otherwise no key comes twice.
	Hot bool
	// Delay is how far the watermark trails.
	Delay int64
	// Window, if set, moves each row to the last microsecond of a window of this size.
	Window int64
}

const loadBatch = 1000

// rows runs backwards in time, which is the worst order for sorted state.
func (l Load) rows(from int64) *batch.Batch {
	rows := batch.New(Schema)
	var key []byte
	for n := from + loadBatch - 1; n >= from; n-- {
		if key = append(key[:0], 'k'); !l.Hot {
			key = strconv.AppendInt(key, n, 10)
		}
		rows.Columns[0].AppendText(key)
		rows.Columns[1].AppendInt(n * 7919 % 100_003)
		at := n
		if l.Window > 0 {
			at += l.Window - 1 - n%l.Window
		}
		rows.Times = append(rows.Times, at)
	}
	rows.Len = loadBatch
	return rows
}

// Benchmark runs a plan on a short and on a ten times longer stretch of a load.
// Neither ns/row nor the most live heap, peak-MB, should grow with the length.
func Benchmark(b *testing.B, plan *operator.Plan, load Load) {
	for _, total := range []int64{100_000, 1_000_000} {
		b.Run(fmt.Sprintf("rows=%d", total), func(b *testing.B) {
			var peak uint64
			for range b.N {
				peak = max(peak, load.run(b, plan, total))
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(int64(b.N)*total*int64(len(plan.Routes))), "ns/row")
			b.ReportMetric(float64(peak)/1e6, "peak-MB")
		})
	}
}

func (l Load) run(b *testing.B, plan *operator.Plan, total int64) (peak uint64) {
	h := harness.Start(b, plan, operator.Instance{})
	// The harness lasts as long as the benchmark, and its state must not.
	defer h.Restore(nil)
	for step := range total / loadBatch {
		rows := l.rows(step * loadBatch)
		for input := range plan.Routes {
			if err := h.Operator.Process(input, rows); err != nil {
				b.Fatal(err)
			}
		}
		if err := h.Advance((step+1)*loadBatch - l.Delay); err != nil {
			b.Fatal(err)
		}
		clear(h.Outputs)
		// A prime period does not keep step with rebuilds.
		if step%17 == 0 {
			b.StopTimer()
			runtime.GC()
			var stats runtime.MemStats
			runtime.ReadMemStats(&stats)
			peak = max(peak, stats.HeapAlloc)
			b.StartTimer()
		}
	}
	return peak
}
