package simulation

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/tidemark/tidemark/operator"
)

func TestASilentPartitionHoldsWindowsOpen(t *testing.T) {
	forSeeds(t, func(count maker) {
		w := count(live(endless(at(1, 12, 25)), endless(at(2))), byTS, tenSeconds)
		w.start()
		w.publishAt(10 * time.Second)
		w.expectWindows()
		w.cancel()
	})
}

func TestAnIdlePartitionHoldsNothingBack(t *testing.T) {
	forSeeds(t, func(count maker) {
		w := count(live(endless(at(1, 12, 25)), endless(at(2))), idling, tenSeconds)
		w.start()
		w.publishAt(900 * time.Millisecond)
		w.expectWindows()
		w.publishAt(1200 * time.Millisecond)
		w.expectWindows("[0, 10) 2", "[10, 20) 1")
		w.cancel()
	})
}

func TestAPartitionCanBeIdleBeforeItsFirstRow(t *testing.T) {
	forSeeds(t, func(count maker) {
		for _, source := range []func(...*partition) *script{live, files} {
			w := count(source(endless(at(1, 12)), endless()), idling, tenSeconds)
			w.start()
			w.publishAt(1200 * time.Millisecond)
			w.expectWindows("[0, 10) 1")
			w.cancel()
		}
	})
}

func TestAnInstanceWithNoPartitionHoldsNothingBack(t *testing.T) {
	forSeeds(t, func(count maker) {
		w := count(live(endless(at(1, 12))), byTS, tenSeconds)
		w.setParallelism(4)
		w.start()
		w.publishAt(300 * time.Millisecond)
		w.expectWindows("[0, 10) 1")
		w.cancel()
	})
}

func TestSilenceAloneDoesNotMoveEventTime(t *testing.T) {
	forSeeds(t, func(count maker) {
		w := count(live(endless(at(1, 3)), endless(at(2))), idling, tenSeconds)
		w.start()
		w.publishAt(15 * time.Second)
		w.expectWindows()
		w.cancel()
	})
}

func TestAdvanceWhenIdleFollowsTheWallClock(t *testing.T) {
	forSeeds(t, func(count maker) {
		w := count(live(endless(at(1, 3), later(9*time.Second, at(4))), endless(at(2))), byTS+", advance_when_idle: true", tenSeconds)
		w.start()
		w.publishAt(6500 * time.Millisecond)
		w.expectWindows()
		w.publishAt(7500 * time.Millisecond)
		w.expectWindows("[0, 10) 3")
		w.publishAt(10 * time.Second)
		w.expectWindows("[0, 10) 3")
		w.expectLate(4)
		w.cancel()
	})
}

func TestAPartitionUnderBackpressureIsNotIdle(t *testing.T) {
	t.Parallel()
	for _, seed := range seeds(20) {
		held := endless(every(1, 5, 45))
		w := counting(t, seed, tenSeconds, []clocked{{live(endless(at(30))), idling}, {live(held), idling}}, "{id: slow, type: ledger, input: timed1}")
		w.batchRows, w.creditBytes, w.stalled = 1, 1, "slow"
		w.start()
		if w.runTo(3 * time.Second); held.read > 20 {
			w.fatalf("the partition was not held up")
		}
		w.unstall()
		w.publishAt(4500 * time.Millisecond)
		w.expectWindows("[0, 10) 5", "[10, 20) 10", "[20, 30) 10", "[30, 40) 11")
		w.expectLate()
		w.cancel()
	}
}

func TestAPartitionPausedByAlignmentIsNotIdle(t *testing.T) {
	t.Parallel()
	for _, seed := range seeds(20) {
		slow, held := endless(trickle(500*time.Millisecond, at(0, 0, 0, 0, 0, 0, 300))), endless(every(1, 5, 299))
		w := counting(t, seed, "tumbling: 100s", []clocked{{live(slow), perRecord + ", idle_after: 1s"}, {live(held), idling + ", max_drift: 1s"}})
		w.batchRows, w.creditBytes = 1, 1
		w.start()
		if w.runTo(2900 * time.Millisecond); held.read > 90 {
			w.fatalf("the partition was not paused")
		}
		w.publishAt(5 * time.Second)
		w.expectWindows("[0, 100) 101", "[100, 200) 100", "[200, 300) 100")
		w.expectLate()
		w.cancel()
	}
}

func TestAnEndedPartitionIsNoInfiniteWatermark(t *testing.T) {
	forSeeds(t, func(count maker) {
		// The ended partition may share an instance with the idle one, or not.
		w := count(live(ending(at(100)), endless(at(1), later(3*time.Second, at(2, 15)))), idling, tenSeconds)
		w.start()
		w.publishAt(3500 * time.Millisecond)
		w.expectWindows("[0, 10) 2")
		w.expectLate()
		w.cancel()
	})
}

func TestAPartitionThatWakesBehindCannotReopenAWindow(t *testing.T) {
	forSeeds(t, func(count maker) {
		w := count(live(endless(at(1, 25)), endless(at(2), later(3*time.Second, at(3, 26)))), idling, tenSeconds)
		w.start()
		w.runTo(4 * time.Second)
		w.drain()
		w.finish()
		w.expectWindows("[0, 10) 2", "[20, 30) 2")
		w.expectLate(3)
	})
}

func TestIngestionTimeClosesWindowsWithNoFurtherRows(t *testing.T) {
	forSeeds(t, func(count maker) {
		rows := endless(later(200*time.Millisecond, at(7, 7)), later(1300*time.Millisecond, at(7)))
		w := count(live(rows, endless()), "time: ingestion", "tumbling: 1s")
		w.start()
		w.publishAt(2300 * time.Millisecond)
		s := dawn.Unix()
		w.expectWindows(fmt.Sprintf("[%d, %d) 2", s, s+1), fmt.Sprintf("[%d, %d) 1", s+1, s+2))
		w.cancel()
	})
}

func TestIngestionTimeMakesNoRowLate(t *testing.T) {
	forSeeds(t, func(count maker) {
		w := count(files(ending(every(1, 1, 200)), ending(every(1, 1, 200))), "time: ingestion, emit: per-record", "tumbling: 50us, late_rule: arrival")
		w.run().expectLate()
	})
}

func TestAQuietPartitionOnIngestionTimePausesNobody(t *testing.T) {
	forSeeds(t, func(count maker) {
		busy := endless(trickle(100*time.Millisecond, every(1, 1, 40)))
		w := count(live(busy, endless()), "time: ingestion, max_drift: 1s", tenSeconds)
		w.start()
		if w.runTo(5 * time.Second); busy.read != 40 {
			w.fatalf("%d rows of 40 were read", busy.read)
		}
		w.cancel()
	})
}

// Idleness makes the answer depend on timing, but these promises still hold.
func TestWithIdlenessEveryRowCountsOnceOrIsLate(t *testing.T) {
	t.Parallel()
	for _, seed := range seeds(400) {
		random, source, total := rand.New(rand.NewPCG(seed, 3)), live(ending(), ending(), ending()), 0
		for _, p := range source.partitions {
			var r row
			for range random.IntN(15) {
				r.k, r.ts = pick(random, "a", "b", "c", "d"), r.ts+random.Int64N(6)*second
				r.arrives += pick[time.Duration](random, 0, 0, 1, 2, 5) * time.Millisecond
				p.rows, total = append(p.rows, r), total+1
			}
		}
		settings := pick(random, perRecord, byTS+", emit: 1ms") + ", idle_after: 1ms" + pick(random, "", ", max_drift: 2s", ", advance_when_idle: true")
		w := counting(t, seed, "tumbling: 5s", []clocked{{source, settings}},
			"{id: passed, type: map, input: counts, keep: [k, n]}",
			"{id: totals, type: window, input: passed, key: [n], tumbling: 10s, aggregate: {rows: count()}}",
			"{id: discarded, type: discard-sink, input: totals}")
		w.crashAtRandom()
		w.start()
		w.disturb(random.IntN(4))
		w.finish()
		fired := map[published]bool{}
		for _, r := range w.published("results") {
			total, r.N = total-r.N, 0
			if fired[r] {
				w.fatalf("%v fired twice", r)
			}
			fired[r] = true
		}
		if late, lateResults := len(w.published("late")), w.counts("totals")[operator.Late]; total != late || lateResults > 0 {
			w.fatalf("%d rows are in no window, and %d are late; %d results were late downstream", total, late, lateResults)
		}
	}
}
