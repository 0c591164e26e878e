package simulation

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/operator"
)

// forChains runs a job that reads the script "in" and ends in the sink "results", for each seed.
func forChains(t *testing.T, input func() *script, check func(w *world), lines ...string) {
	t.Helper()
	text := "operators:\n  - {id: in, type: script}\n  - " + strings.Join(lines, "\n  - ")
	for _, seed := range seeds(20) {
		w := newWorld(t, seed, text, map[string]*script{"in": input()})
		w.rescaleAtRandom()
		w.batchRows = 2
		w.start()
		w.disturb(w.random.IntN(4))
		w.finish()
		check(w)
	}
}

func (w *world) expectInOrder(want []row) {
	w.t.Helper()
	got := w.published("results")
	if !slices.EqualFunc(got, want, func(p published, r row) bool { return p.TS.UnixMicro() == r.ts }) {
		w.fatalf("got %v, want %v", got, want)
	}
}

func evenAndOdd() *script { return files(ending(every(2, 0, 40)), ending(every(2, 1, 39))) }

func TestSortedRowsKeepTheirOrderThroughMaps(t *testing.T) {
	t.Parallel()
	forChains(t, evenAndOdd, func(w *world) { w.expectInOrder(every(1, 3, 32)) },
		"{id: timed, type: watermark, input: in, time: ts, emit: per-record}",
		"{id: sorted, type: sort, input: timed}",
		"{id: mapped, type: map, input: sorted, set: {v: v + 1}}",
		"{id: first, type: limit, input: mapped, n: 30, skip: 3}",
		"{id: results, type: ledger, input: first}")
}

func TestALimitOnFilesGoesByPosition(t *testing.T) {
	t.Parallel()
	forChains(t, evenAndOdd, func(w *world) { w.expectInOrder(at(38, 40, 1, 3)) },
		"{id: first, type: limit, input: in, n: 4, skip: 19}",
		"{id: results, type: ledger, input: first}")
}

func TestNoRowIsLateOrOvertakenOnTheWallClock(t *testing.T) {
	t.Parallel()
	// The source's own times run backwards, so all but its first row are behind their watermark.
	rows := every(1, 0, 30)
	slices.Reverse(rows)
	input := func() *script { return live(ending(trickle(7*time.Millisecond, slices.Clone(rows)))) }
	forChains(t, input, func(w *world) {
		if w.expectInOrder(rows); w.counts("sorted")[operator.Late] != 0 {
			w.fatalf("rows were late")
		}
	},
		"{id: timed, type: watermark, input: in, time: ts, emit: per-record}",
		"{id: now, type: retime, input: timed, time: ingestion}",
		"{id: sorted, type: sort, input: now}",
		"{id: results, type: ledger, input: sorted}")
}

func TestEmptyWindowsFollowALocalClock(t *testing.T) {
	t.Parallel()
	forChains(t, func() *script { return files(ending(at(1, 12, 25, 38))) }, func(w *world) {
		w.expectWindows("[32400, 32410) 0", "[32410, 32420) 1", "[32420, 32430) 0", "[32430, 32440) 0")
	},
		"{id: timed, type: watermark, input: in, time: ts}",
		"{id: one, type: filter, input: timed, where: 'ts == timestamp(\"1970-01-01T00:00:12Z\")'}",
		"{id: local, type: retime, input: one, to_local: Asia/Tokyo}",
		"{id: counts, type: window, input: local, tumbling: 10s, emit_empty: true, aggregate: {n: count()}}",
		"{id: results, type: ledger, input: counts}")
}
