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
	awaited := eventtime.End
	if in.waiting.Len() > 0 {
		awaited = in.waiting.items[0].time() + 1
	}
	for _, a := range in.eventAlarms.items[:min(in.eventAlarms.Len(), mostScanned)] {
		if !a.timer.sweeps {
			awaited = min(awaited, a.at)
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
	tally.Add(in.entries)
	const pointerBytes = 8
	return tally.Bytes + int64(pointerBytes*(cap(in.eventAlarms.items)+cap(in.wallAlarms.items))) + in.waitingBytes()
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

// waitingBytes charges each waiting row its share of the batch that it came in.
func (in *instance) waitingBytes() int64 {
	const sample, eventBytes = 32, 24
	events, shares := in.waiting.items, 0.0
	for i := 0; i < sample && len(events) > 0; i++ {
		rows := events[i*len(events)/sample].rows
		shares += float64(rows.Size()) / float64(rows.Len)
	}
	return int64(shares/sample*float64(len(events))) + int64(eventBytes*cap(events))
}
