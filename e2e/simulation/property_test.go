package simulation

import (
	"encoding/json"
	"flag"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

var (
	seedCount = flag.Uint64("seeds", 0, "run each seeded test with this many seeds")
	onlySeed  = flag.Uint64("seed", 0, "run each seeded test with only this seed")
)

func TestMain(m *testing.M) {
	// The heap is tiny and all garbage, so the usual setting would collect all the time.
	debug.SetGCPercent(800)
	// A task that is not stopped properly leaves its coroutine behind.
	goleak.VerifyTestMain(m)
}

// seeds lists the seeds for a test that usually has this many. Tests that give
// different counts start at different seeds, and so see different jobs.
func seeds(usual uint64) (list []uint64) {
	count := usual
	switch {
	case *onlySeed != 0:
		return []uint64{*onlySeed}
	case *seedCount != 0:
		count = *seedCount
	case testing.Short() || raceDetector:
		count = max(usual/15, 2)
	}
	for seed := range count {
		list = append(list, usual*1_000_000+seed)
	}
	return list
}

// forRandomJobs runs each seed's job to its end by way of run, and compares it with the model.
func forRandomJobs(t *testing.T, usual uint64, run func(w *world, job *randomJob)) (seen sightings) {
	t.Helper()
	for _, seed := range seeds(usual) {
		job := newRandomJob(seed)
		w := newWorld(t, seed, job.text(), job.scripts)
		w.rescaleAtRandom()
		run(w, job)
		w.compare(job.answer())
		seen.add(w.seen)
	}
	return seen
}

func (w *world) compare(want *answer) {
	w.t.Helper()
	if !w.finished {
		w.fatalf("the job has not finished")
	}
	for _, node := range w.job.Nodes {
		if node.Type == "ledger" {
			got, output := w.ledger.published[node.ID], outputOf(node.ID)
			if want.revised[output] {
				got = w.lastRevisions(got)
			}
			w.expectLines(output, got, want.linesOf(output))
			continue
		}
		got, counts := w.counts(node.ID), want.counts[node.ID]
		if want.revised[node.ID] {
			got[operator.RowsOut] = counts[operator.RowsOut]
		}
		if got != counts {
			w.fatalf("%s counted %v, want %v", node.ID, got, counts)
		}
	}
	for id, s := range w.scripts {
		if s.open != 0 {
			w.fatalf("%s left %d readers open", id, s.open)
		}
	}
}

func (w *world) expectLines(name string, got, want []string) {
	w.t.Helper()
	if got, want := slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)); !slices.Equal(got, want) {
		w.fatalf("%s lacks:\n%s\nand should not have:\n%s", name, surplus(want, got), surplus(got, want))
	}
}

// surplus shows the first few of the lines that are left once others are taken from them.
func surplus(lines, others []string) string {
	lines = slices.Clone(lines)
	for _, other := range others {
		if i := slices.Index(lines, other); i >= 0 {
			lines = slices.Delete(lines, i, i+1)
		}
	}
	return strings.Join(lines[:min(len(lines), 10)], "\n")
}

// lastRevisions keeps each window's highest revision, unless that retracts it.
func (w *world) lastRevisions(lines []string) (last []string) {
	w.t.Helper()
	type revision struct {
		Revision     int
		Firing, line string
	}
	byWindow := map[string][]revision{}
	for _, line := range lines {
		var r revision
		w.must(json.Unmarshal([]byte(line), &r))
		r.line, _, _ = strings.Cut(line, `,"revision"`)
		window, _, _ := strings.Cut(line, `,"n"`)
		byWindow[window] = append(byWindow[window], r)
	}
	for _, revisions := range byWindow {
		slices.SortFunc(revisions, func(a, b revision) int { return a.Revision - b.Revision })
		for i, r := range revisions {
			if r.Revision != i {
				w.fatalf("a window's revisions do not count up from 0: %v", revisions)
			}
		}
		if highest := revisions[len(revisions)-1]; highest.Firing != "retracted" {
			last = append(last, highest.line+"}")
		}
	}
	return last
}

// runSteps takes up to this many steps.
func (w *world) runSteps(steps int) {
	w.t.Helper()
	w.runUntil(func() bool {
		steps--
		return steps < 0 || w.current == nil
	})
}

// runAWhile takes a random number of steps, in proportion to the size of the job.
func (w *world) runAWhile() {
	w.t.Helper()
	w.runSteps(w.random.IntN(len(w.job.Instances()) * pick(w.random, 3, 8, 20)))
}

// disturb starts checkpoints, crashes, suspends and rescales the job, unless it ends first.
func (w *world) disturb(times int) {
	w.t.Helper()
	for range times {
		if w.runAWhile(); w.finished {
			return
		}
		switch w.random.IntN(6) {
		case 0, 1:
			w.beginCheckpoint(false)
			continue
		case 2, 3:
			// The sinks have not heard yet, so this crash falls between their two phases.
			w.beginCheckpoint(false)
			w.runUntil(func() bool { return !w.checkpointing() })
			w.runSteps(pick(w.random, 0, 10, 100))
		case 4:
			w.beginCheckpoint(true)
			w.runUntil(func() bool { return w.current == nil || !w.current.control.Barrier.Last })
		}
		if w.finished {
			return
		}
		if w.oneIn(2) {
			w.rescaleAtRandom()
		}
		w.crash()
	}
}

func TestRandomJobsMatchTheModel(t *testing.T) {
	t.Parallel()
	forRandomJobs(t, 1000, func(w *world, _ *randomJob) {
		w.start()
		if w.finish(); len(w.setbacks) > 0 {
			w.fatalf("an undisturbed job was restarted: %v", w.setbacks)
		}
	})
}

func TestRandomJobsSurviveFaults(t *testing.T) {
	t.Parallel()
	forRandomJobs(t, 1200, func(w *world, _ *randomJob) {
		w.crashAtRandom()
		w.mistreat(pick(w.random, 0, 1, 3), pick(w.random, 20, 100, 400))
		w.start()
		w.disturb(1 + w.random.IntN(5))
		w.finish()
	}).expectAll(t)
}

func TestRescalingFromTwoToFiveToOneChangesNothing(t *testing.T) {
	t.Parallel()
	forRandomJobs(t, 60, func(w *world, _ *randomJob) {
		w.crashAtRandom()
		w.batchRows = 2
		for _, parallelism := range []int{2, 5} {
			w.setParallelism(parallelism)
			w.start()
			w.runAWhile()
			w.suspend()
		}
		w.setParallelism(1)
		w.start()
		w.finish()
	})
}

func TestDrainGivesTheAnswerForTheRowsRead(t *testing.T) {
	t.Parallel()
	forRandomJobs(t, 200, func(w *world, job *randomJob) {
		w.crashAtRandom()
		w.batchRows = 2
		w.start()
		if w.runAWhile(); w.current != nil {
			w.drain()
		}
		w.disturb(w.random.IntN(2))
		w.finish()
		for _, node := range w.job.Nodes {
			if node.Plan.Source == nil || slices.Contains(job.tables, node.ID) {
				continue
			}
			tables, err := w.latest.Restore(node, 0).Tables(t.Context())
			w.must(err)
			for _, positions := range checkpoint.RowsOf(tables, "positions") {
				for row := range positions.Len {
					p := w.scripts[node.ID].partition(string(positions.Columns[0].Text(row)))
					p.rows = p.rows[:rowsBefore(positions.Columns[1].Text(row))]
				}
			}
		}
	})
}
