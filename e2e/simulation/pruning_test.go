package simulation

import (
	"errors"
	"math"
	"slices"

	"github.com/tidemark/tidemark/runtime/checkpoint"
)

// retain adds a checkpoint to those that are kept, and prunes the others.
func (w *world) retain(a *attempt, number uint64) {
	w.kept = append(w.kept[max(len(w.kept)+1-w.keep, 0):], number)
	latest := w.latest
	w.tidy(a, func() error { return a.pruner.Prune(w.t.Context(), latest, checkpoint.Retention{Keep: w.keep}) })
}

func (w *world) removeUnfinished(a *attempt) {
	if latest, attempt := w.latest.Manifest.GetCheckpoint(), w.attempts; attempt > 1 {
		w.tidy(a, func() error { return checkpoint.RemoveUnfinished(w.t.Context(), a.pruner.Job, latest, attempt) })
	}
}

// tidy removes files while the job runs on, perhaps long after the attempt has ended, as a deposed leader may.
func (w *world) tidy(a *attempt, remove func() error) {
	w.pruning++
	a.tidying.slow = true
	w.push(&a.tidying, func() {
		before := len(w.store.Files)
		if err := remove(); !errors.Is(err, errDisk) {
			w.must(err)
		}
		if w.pruning--; len(w.store.Files) < before {
			w.seen.prunings++
			w.checkKept()
		}
	})
}

// checkKept returns the names of the files that the kept checkpoints have.
func (w *world) checkKept() (names []string) {
	for _, number := range w.kept {
		snapshot, err := checkpoint.OpenNumber(w.t.Context(), w.store, number)
		w.must(err)
		w.must(snapshot.Verify(w.t.Context(), math.MaxUint64))
		for _, file := range snapshot.Files() {
			names = append(names, file.GetName())
		}
	}
	return names
}

// checkPruned has one more pruning make up for those that failed, and for what abandoned attempts wrote since.
func (w *world) checkPruned() {
	w.t.Helper()
	w.must((&checkpoint.Pruner{Job: w.store}).Prune(w.t.Context(), w.latest, checkpoint.Retention{Keep: w.keep}))
	needed := w.checkKept()
	numbers, err := checkpoint.Numbers(w.t.Context(), w.store)
	w.must(err)
	pooled, err := checkpoint.Pool(w.store).List(w.t.Context())
	w.must(err)
	if unneeded := slices.DeleteFunc(pooled, func(name string) bool { return slices.Contains(needed, name) }); len(unneeded) > 0 || !slices.Equal(numbers, w.kept) {
		w.fatalf("the store has the checkpoints %v, not %v, or the needless files %v", numbers, w.kept, unneeded)
	}
}

// checkNoStateIsLeft is for a job that has finished. Only a lookup's table and a plain join's rows,
// which an edit may give new partners, outlast the end of time.
func (w *world) checkNoStateIsLeft() {
	w.t.Helper()
	for _, saved := range w.latest.Manifest.GetOperators() {
		for _, instance := range saved.GetInstances() {
			for _, table := range instance.GetTables() {
				if !table.GetShared() && saved.GetType() != "join" {
					w.fatalf("%s has finished, and still has %d runs in its table %s", saved.GetId(), len(table.GetRuns()), table.GetName())
				}
			}
		}
	}
	for node, ledger := range w.ledgers {
		if !ledger.ReserveFilter(w.budget / 2) {
			w.fatalf("%s is still charged for filters", node)
		}
		ledger.ReserveFilter(-w.budget / 2)
	}
}
