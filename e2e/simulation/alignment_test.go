package simulation

import (
	"fmt"
	"testing"
	"time"

	"github.com/tidemark/tidemark/runtime/checkpoint"
	"github.com/tidemark/tidemark/runtime/task"
)

const day = 24 * 60 * 60

// stateSize takes a checkpoint, and returns how many bytes the window saved.
func (w *world) stateSize() (bytes uint64) {
	w.t.Helper()
	w.checkpoint()
	for _, instance := range w.latest.Operator("counts").GetInstances() {
		for _, file := range checkpoint.FilesOf(instance) {
			bytes += file.GetSize()
		}
	}
	return bytes
}

func TestMaxDriftKeepsStateFlat(t *testing.T) {
	t.Parallel()
	for name, arrange := range map[string]func(fast, slow *partition, settings string) []clocked{
		"partitions": func(fast, slow *partition, settings string) []clocked { return []clocked{{live(fast, slow), settings}} },
		"sources": func(fast, slow *partition, settings string) []clocked {
			return []clocked{{live(fast), settings}, {live(slow), perRecord}}
		},
	} {
		for _, seed := range seeds(3) {
			// One partition has a day ready, while the other delivers its first minute.
			stateWith := func(settings string) uint64 {
				slow := ending(trickle(100*time.Millisecond, every(10, 0, 60)), later(2*time.Second, at(day)))
				w := counting(t, seed, "tumbling: 1m", arrange(ending(every(60, 0, day)), slow, settings))
				w.batchRows, w.creditBytes = 4, 1
				w.start()
				w.runTo(1500 * time.Millisecond)
				size := w.stateSize()
				w.finish()
				if w.expectLate(); len(w.published("results")) != day/60+1 {
					w.fatalf("%d windows fired", len(w.published("results")))
				}
				return size
			}
			if aligned, free := stateWith(perRecord+", max_drift: 2m"), stateWith(perRecord); aligned > free/20 {
				t.Fatalf("with -seed %d, across %s: %d bytes of state with max_drift, and %d without", seed, name, aligned, free)
			}
		}
	}
}

func TestAnAlignedReplayWaitsForNoTimer(t *testing.T) {
	t.Parallel()
	for _, seed := range seeds(8) {
		w := counting(t, seed, "tumbling: 1h", []clocked{{files(ending(every(60, 0, day)), ending(every(90, 0, day))), byTS + ", max_drift: 1m"}})
		w.batchRows = 2
		w.start()
		w.runUntil(func() bool {
			if len(w.ready) == 0 && !w.finished {
				w.fatalf("the job stood still")
			}
			return w.finished
		})
		w.finish()
		w.expectLate()
	}
}

func TestFilesAlignByDefault(t *testing.T) {
	t.Parallel()
	rows := make([]row, 300_000)
	for i := range rows {
		rows[i] = row{k: "a", ts: int64(i) * second / 100}
	}
	for _, seed := range seeds(4) {
		fast := ending(rows)
		w := counting(t, seed, "tumbling: 1m", []clocked{{files(fast, ending(at(0), later(time.Second, at(1)))), byTS}})
		w.batchRows, w.creditBytes = 4096, 1
		w.start()
		if w.runTo(900 * time.Millisecond); fast.read > 200_000 {
			w.fatalf("%d rows were read while the other file was at its start", fast.read)
		}
		w.finish()
		if w.expectLate(); len(w.published("results")) != 50 {
			w.fatalf("%d windows fired", len(w.published("results")))
		}
	}
}

func TestAnIdlePartitionPausesNobody(t *testing.T) {
	forSeeds(t, func(count maker) {
		w := count(live(endless(every(1, 0, 200)), endless(at(0))), idling+", max_drift: 2s", "tumbling: 100s")
		w.batchRows, w.creditBytes = 2, 1
		w.start()
		w.publishAt(1600 * time.Millisecond)
		w.expectWindows("[0, 100) 101", "[100, 200) 100")
		w.cancel()
	})
}

func TestTwoClocksOnOneSourceCannotPauseEachOthersSlowest(t *testing.T) {
	t.Parallel()
	for _, seed := range seeds(20) {
		// By the second clock, the partition that is far ahead is far behind.
		behind := ending(every(1, 0, 59))
		for i := range behind.rows {
			behind.rows[i].v = 1
		}
		w := counting(t, seed, "tumbling: 1d", []clocked{{files(behind, ending(every(1, 1000, 1059))), byTS + ", max_drift: 1s"}},
			`{id: other, type: watermark, input: in0, time: 'v == 1 ? ts + duration("1h") : ts', max_drift: 1s}`,
			"{id: others, type: window, input: other, tumbling: 1d, aggregate: {n: count()}}",
			"{id: discarded, type: discard-sink, input: others}")
		w.batchRows, w.creditBytes = 2, 1
		w.run().expectWindows(fmt.Sprintf("[0, %d) 120", day))
	}
}

func TestATableNeverWaitsForTheRowsThatWaitForIt(t *testing.T) {
	t.Parallel()
	const job = `operators:
  - {id: history, type: script}
  - {id: past, type: watermark, input: history, time: ts, max_drift: 1s}
  - {id: table, type: window, input: past, key: [k], tumbling: 1d, aggregate: {seen: count()}}
  - {id: in, type: script}
  - {id: enriched, type: lookup, input: in, table: table, key: {k: k}, select: {seen: table.seen}}
  - {id: timed, type: watermark, input: enriched, time: ts}
  - {id: counts, type: window, input: timed, tumbling: 10s, aggregate: {n: sum(seen)}}
  - {id: results, type: ledger, input: counts}`
	for _, seed := range seeds(20) {
		w := newWorld(t, seed, job, map[string]*script{"history": files(ending(every(1, 1, 100))), "in": files(ending(at(1, 2)))})
		w.batchRows, w.creditBytes = 2, 1
		w.rescaleAtRandom()
		w.run().expectWindows("[0, 10) 200")
	}
}

func TestLostNewsOfTheSlowestPartitionPausesNobodyForGood(t *testing.T) {
	forSeeds(t, func(count maker) {
		w := count(files(ending(every(1, 0, 59)), ending(every(1, 0, 59))), byTS+", max_drift: 1s", "tumbling: 1m")
		w.batchRows, w.creditBytes, w.nodes = 2, 1, 3
		w.network = func(p packet) {
			if _, isPace := p.message.(task.Pace); !isPace || w.elapsed > time.Second {
				w.deliver(p)
			}
		}
		w.run().expectWindows("[0, 60) 120")
	})
}
