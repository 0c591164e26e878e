package simulation

import (
	"maps"
	"reflect"
	"slices"
	"testing"
)

// suspendAndFinish runs a job that has one of its file systems' operations fail, unless that is 0.
func (w *world) suspendAndFinish(failAt int) {
	w.t.Helper()
	w.fails = func(operation int) bool { return operation == failAt }
	w.setParallelism(2)
	w.start()
	w.runAWhile()
	w.suspend()
	if w.current == nil && !w.finished {
		w.start()
	}
	w.finish()
}

func TestRandomJobsSurviveAFaultAtAnyStorageOperation(t *testing.T) {
	t.Parallel()
	var seen sightings
	for _, seed := range seeds(4) {
		run := func(failAt int) *world {
			job := newRandomJob(seed)
			w := newWorld(t, seed, job.text(), job.scripts)
			w.batchRows = 2
			w.suspendAndFinish(failAt)
			w.compare(job.answer())
			seen.add(w.seen)
			return w
		}
		// The time grows with the square of their number, so only a replay tries all.
		operations := run(0).operations
		stride := operations/25 + 1
		if *onlySeed != 0 {
			stride = 1
		}
		for failAt := 1 + int(seed)%stride; failAt <= operations; failAt += stride {
			run(failAt)
		}
	}
	seen.expectAll(t)
}

func TestASmallJobSurvivesAFaultAtEachStorageOperation(t *testing.T) {
	t.Parallel()
	for _, seed := range seeds(2) {
		for failAt, failed := 1, true; failed; failAt++ {
			w := counting(t, seed, tenSeconds, []clocked{{files(ending(at(1, 2, 12, 3, 14, 15)), ending(at(2, 4, 11, 25))), perRecord}})
			w.batchRows = 1
			w.suspendAndFinish(failAt)
			w.expectWindows("[0, 10) 4", "[10, 20) 4", "[20, 30) 1")
			w.expectLate(3)
			failed = w.operations >= failAt
		}
	}
}

func TestASeedDecidesEveryStep(t *testing.T) {
	t.Parallel()
	for _, seed := range seeds(30) {
		run := func() *world {
			job := newRandomJob(seed)
			w := newWorld(t, seed, job.text(), job.scripts)
			w.rescaleAtRandom()
			w.crashAtRandom()
			w.start()
			w.disturb(3)
			w.finish()
			return w
		}
		a, b := run(), run()
		if a.elapsed != b.elapsed || a.operations != b.operations || a.seen != b.seen || !reflect.DeepEqual(a.ledger, b.ledger) ||
			!slices.Equal(slices.Sorted(maps.Keys(a.store.Files)), slices.Sorted(maps.Keys(b.store.Files))) {
			a.fatalf("one run took %v and %d operations, with %+v, and another %v and %d, with %+v", a.elapsed, a.operations, a.seen, b.elapsed, b.operations, b.seen)
		}
	}
}
