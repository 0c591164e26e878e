package typed

import (
	"cmp"
	"slices"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/memory"
)

func (in *instance) Awaits() int64 {
	awaited := eventtime.End
	for _, waiting := range in.waiting {
		awaited = min(awaited, waiting.Awaits())
	}
	return min(awaited, in.eventAlarms.awaits())
}

// awaits is earliest for a caller that must change nothing.
func (q *alarms) awaits() int64 {
	// A heap's earliest items are near its front.
	const mostScanned = 4096
	awaited, scanned := eventtime.End, 0
	for entry := range q.queue.All() {
		if entry.Item.off {
			continue
		}
		if awaited, scanned = min(awaited, entry.Time), scanned+1; scanned == mostScanned {
			break
		}
	}
	for _, a := range slices.Backward(q.ringing) {
		if !a.off {
			awaited = min(awaited, a.at)
			break
		}
	}
	for _, t := range q.timers {
		if t.unread {
			awaited = min(awaited, t.from.at)
		}
	}
	return awaited
}

func (in keyedInstance) StateBytes() int64 {
	var tally memory.Tally
	in.tallyHeaviest(&tally)
	tally.Add(in.entries, in.waiting)
	// The alarms and cells themselves are counted with their entries.
	const queuedBytes, sweepBytes = 16, 32
	bytes := queuedBytes * (in.eventAlarms.queue.Len() + in.wallAlarms.queue.Len() + len(in.absent))
	for _, s := range in.states {
		bytes += sweepBytes * s.sweeps.Len()
		tally.Add(s.changed, s.deleted)
	}
	return tally.Bytes + int64(bytes)
}

const mostHeavy = 16

// noteHeavy names a key that may hold much of the state.
func (in *instance) noteHeavy(key string) {
	if len(in.heaviest) < 2*mostHeavy && !slices.Contains(in.heaviest, key) {
		in.heaviest = append(in.heaviest, key)
	}
}

// tallyHeaviest counts a few keys one by one, since a sample would miss a hot key
// that holds most of the state. Such a key is often the last to be handled.
func (in *instance) tallyHeaviest(tally *memory.Tally) {
	if in.last != nil {
		in.noteHeavy(in.last.key)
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
