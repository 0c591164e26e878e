package typed

import (
	"cmp"
	"slices"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/memory"
)

func (in *instance) Awaits() int64 {
	// A heap's earliest items are near its front.
	const mostScanned = 4096
	awaited, scanned := eventtime.End, 0
	for _, waiting := range in.waiting {
		awaited = min(awaited, waiting.Awaits())
	}
	for entry := range in.eventAlarms.queue.All() {
		if a := entry.Item; a.off {
			continue
		} else if !a.timer.sweeps {
			awaited = min(awaited, a.at)
		}
		if scanned++; scanned == mostScanned {
			break
		}
	}
	return awaited
}

func (in keyedInstance) StateBytes() int64 {
	var tally memory.Tally
	for _, timer := range in.timers {
		tally.Skip(timer)
	}
	in.tallyHeaviest(&tally)
	tally.Add(in.entries, in.waiting)
	// The alarms themselves are counted with their entries.
	const queuedBytes = 16
	return tally.Bytes + int64(queuedBytes*(in.eventAlarms.queue.Len()+in.wallAlarms.queue.Len()))
}

// tallyHeaviest counts a few keys one by one, since a sample would miss a hot key
// that holds most of the state. Such a key is often the last to be handled.
func (in *instance) tallyHeaviest(tally *memory.Tally) {
	const mostHeavy = 16
	if last := in.current.current; last != nil && !slices.Contains(in.heaviest, last.key) {
		in.heaviest = append(in.heaviest, last.key)
	}
	sizes := make(map[string]int64, len(in.heaviest))
	for _, key := range in.heaviest {
		before := tally.Bytes
		tally.Add(in.entries[key])
		sizes[key] = tally.Bytes - before
	}
	slices.SortFunc(in.heaviest, func(a, b string) int { return cmp.Compare(sizes[b], sizes[a]) })
	in.heaviest = in.heaviest[:min(len(in.heaviest), mostHeavy)]
}
