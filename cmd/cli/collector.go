package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/tidemark/tidemark/internal/memory"
)

const (
	// leastHeadroom keeps a small job from collecting after every few batches.
	leastHeadroom = 20 << 20
	// unmanaged is the part of memory.Overhead that is left for code, and for overshooting a soft limit.
	unmanaged = 100e6
)

// heap is what the last collection found.
type heap struct {
	live, scannable int64
	// beside is what the runtime takes for stacks and its own tables.
	beside int64
}

// afterEachCollection calls adjust now, and then for ever.
func afterEachCollection(adjust func(heap)) {
	samples := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"},
		{Name: "/memory/classes/heap/stacks:bytes"}, {Name: "/memory/classes/metadata/other:bytes"}, {Name: "/memory/classes/metadata/mspan/inuse:bytes"},
	}
	metrics.Read(samples)
	bytes := func(i int) int64 { return int64(samples[i].Value.Uint64()) }
	adjust(heap{live: max(bytes(0), 1), scannable: bytes(1), beside: bytes(2) + bytes(3) + bytes(4)})
	runtime.AddCleanup(new([32]byte), afterEachCollection, adjust)
}

// paceCollector sets how far the heap may grow before the next collection, unless GOGC does. State is mostly
// arrays with no pointers, which cost a collection nothing, so Go's usual doubling would only waste memory.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	afterEachCollection(func(h heap) {
		// This may run late, when far more is live, so it never asks for more than Go's default.
		headroom := min(max(leastHeadroom, h.live*2/5, h.scannable), h.live)
		debug.SetGCPercent(int(100 * headroom / h.live))
	})
}

// limitMemory has the collector keep the process within a budget and its overhead, and within GOMEMLIMIT.
func limitMemory(budget int64) {
	ceiling := debug.SetMemoryLimit(-1)
	afterEachCollection(func(h heap) { debug.SetMemoryLimit(min(h.softLimit(budget), ceiling)) })
}

// softLimit gives way to memory that cannot be freed, such as huge rows, or the collector would run without a pause.
func (h heap) softLimit(budget int64) int64 {
	return max(budget+memory.Overhead-unmanaged, h.live+h.beside+max(2*leastHeadroom, h.live/8, h.scannable/4))
}
