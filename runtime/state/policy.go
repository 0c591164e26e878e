package state

import (
	"slices"

	"github.com/tidemark/tidemark/eventtime"
)

const (
	// fanIn is how many runs of about one size are merged.
	fanIn = 6
	// mostRuns is the depth at which compaction stops sparing the checkpoints.
	mostRuns = 40
)

// upkeep paces a table's compaction. Checkpoints must copy what that writes, so it goes a file
// at a time, and between two of them writes an amount that follows what has changed.
type upkeep struct {
	// flushed, expired and compacted count bytes since the last checkpoint.
	flushed, expired, compacted int64
	// settled is the floor that the runs have been tidied to. Past nextExpiry that is worth doing again.
	settled, nextExpiry int64
	// tidying counts the calls of tidySoon that are still in the queue.
	tidying int
	// exposing is set while the operator waits for reads to see its rows.
	exposing bool
}

// allowance is how much more may be written. A change of 1% gets 3%, which keeps up with it.
func (t *Table) allowance() int64 {
	var earned int64
	if t.flushed > 0 {
		earned = t.bytes*3/100 + fanIn*max(t.flushed-t.bytes/80, 0)
	}
	if t.flushed > 0 && t.depth(t.runs) > mostRuns {
		return t.store.fileBytes()
	}
	return max(earned, t.expired) - t.compacted
}

// review works out what follows from new runs.
func (t *Table) review() {
	t.nextExpiry = eventtime.End
	for _, f := range filesOf(t.runs) {
		if at, _ := slices.BinarySearch(f.expiries, t.settled); len(f.expiries) > 0 {
			t.nextExpiry = min(t.nextExpiry, f.expiries[min(max(at, len(f.expiries)/2), len(f.expiries)-1)])
		}
	}
	// Deletions free cold rows only once they are cold themselves. A spill that made more rows cold
	// than it freed would call for the next, and so keep a job that fits in memory on disk.
	cold := t.cold()
	rows, _ := rowsIn(cold)
	if _, deletions := rowsIn(t.runs[len(cold):]); !t.Scratch && 2*deletions > rows && sizeOf(cold) > max(t.store.fileBytes()/4, t.store.resident) && t.Combine == nil {
		t.store.stale = true
		t.store.host.Nudge()
	}
}

// span is the runs from first up to end.
type span struct{ first, end int }

// choose returns the cheapest compaction that is under way or due.
func (t *Table) choose() (best span, found bool) {
	var least int64
	offer := func(s span) {
		if cost := sizeOf(t.runs[s.first:s.end]); !found || cost < least {
			best, least, found = s, cost, true
		}
	}
	for first, end := 0, 1; first < len(t.runs); first, end = end, end+1 {
		r := &t.runs[first]
		for end < len(t.runs) && t.runs[end].merge == r.merge && t.runs[end].cold == r.cold {
			end++
		}
		if r.merge != nil {
			offer(span{first, end})
			continue
		}
		for _, due := range t.dueIn(span{first, end}) {
			if due = t.wholeGenerations(due); due.first >= first && due.end <= end {
				offer(due)
			}
		}
	}
	return best, found
}

// dueIn lists the compactions that would pay, among runs that could be merged with each other.
func (t *Table) dueIn(all span) (due []span) {
	sizes := make([]int64, all.end)
	for i := all.first; i < all.end; i++ {
		sizes[i] = sizeOf(t.runs[i : i+1])
		if dead := t.expiredIn(t.runs[i:i+1], t.settled); 2*dead >= sizes[i] && dead > t.store.fileBytes()/256 {
			due = append(due, span{i, i + 1})
		}
	}
	for end := all.end; end > all.first; end-- {
		first, largest := end-1, sizes[end-1]
		for first > all.first && sizes[first-1] <= 2*largest && end-first < 4*fanIn {
			first--
			largest = max(largest, sizes[first])
		}
		if t.worthMerging(t.runs[first:end]) {
			due = append(due, span{first, end})
		}
	}
	// A deletion stands for itself and a dead row.
	if rows, deletions := rowsIn(t.runs[:all.end]); all.first == 0 && all.end > 1 && 4*deletions >= rows {
		due = append(due, all)
	}
	return due
}

// wholeGenerations widens a span that has several, since their rows could not be combined otherwise.
func (t *Table) wholeGenerations(s span) span {
	oldest, newest := t.runs[s.first].generation, t.runs[s.end-1].generation
	for oldest != newest && s.first > 0 && t.runs[s.first-1].generation == oldest {
		s.first--
	}
	for oldest != newest && s.end < len(t.runs) && t.runs[s.end].generation == newest {
		s.end++
	}
	return s
}

func (t *Table) expiredIn(runs []run, floor int64) (bytes int64) {
	for r, f := range filesOf(runs) {
		bytes += f.expiredBytes(max(floor, r.floor))
	}
	return bytes
}
