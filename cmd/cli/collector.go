package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// leastHeadroom keeps a small job from collecting after every few batches.
const leastHeadroom = 20 << 20

// paceCollector sets, after each collection, how far the heap may grow before the next,
// unless GOGC does. State is mostly arrays with no pointers, which cost a collection
// nothing, so Go's usual doubling would only waste memory.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(heap)
	live := max(heap[0].Value.Uint64(), 1)
	// This may run late, when far more is live, so it never asks for more than Go's default.
	headroom := min(max(leastHeadroom, live*2/5, heap[1].Value.Uint64()), live)
	debug.SetGCPercent(int(100 * headroom / live))
	runtime.AddCleanup(new([32]byte), func(struct{}) { paceCollector() }, struct{}{})
}
