package simulation

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/runtime/checkpoint"
	"github.com/tidemark/tidemark/runtime/state"
)

const plenty = 1 << 30

var errDisk = errors.New("the disk failed")

// storage is where a job's state may be: its nodes' memory, their spill disks and its checkpoints.
type storage struct {
	// budget is each node's.
	budget  int64
	ledgers map[string]*memory.Ledger
	// store never fails. Attempts reach it through checkpointStore.
	store checkpoint.MemoryStore
	// kept lists the checkpoints that must be whole, of which there are at most keep.
	kept          []uint64
	keep, pruning int

	// fails says whether an operation fails. They are numbered from 1, over all the file systems.
	fails      func(operation int) bool
	operations int
	seen       sightings
}

func newStorage(random *rand.Rand, seed uint64) storage {
	s := storage{
		budget: plenty, ledgers: map[string]*memory.Ledger{}, store: checkpoint.MemoryStore{Files: map[string][]byte{}},
		keep: pick(random, 1, 2, 3), fails: func(int) bool { return false },
	}
	if seed%2 == 1 {
		s.budget = pick[int64](random, 1<<10, 2<<10, 6<<10)
	}
	return s
}

// sightings counts the events that a test is there to bring about.
type sightings struct{ spills, compactions, crashes, prunings int64 }

func (s *sightings) add(more sightings) {
	s.spills, s.compactions = s.spills+more.spills, s.compactions+more.compactions
	s.crashes, s.prunings = s.crashes+more.crashes, s.prunings+more.prunings
}

func (s sightings) expectAll(t *testing.T) {
	t.Helper()
	if t.Logf("%+v", s); *onlySeed == 0 && min(s.spills, s.compactions, s.crashes, s.prunings) == 0 {
		t.Errorf("something never happened: %+v", s)
	}
}

func (w *world) account(a *attempt, node string) *memory.Account {
	if w.ledgers[node] == nil {
		w.ledgers[node] = memory.NewLedger(w.budget)
		w.ledgers[node].Replayable = true
	}
	if a.accounts[node] == nil {
		a.accounts[node] = w.ledgers[node].Open(0, func() { w.failf("%s is out of memory", node) })
	}
	return a.accounts[node]
}

// crashAtRandom has up to two operations fail, anywhere from the first to about the thousandth.
func (w *world) crashAtRandom() {
	var doomed []int
	for range w.random.IntN(3) {
		doomed = append(doomed, 1+w.random.IntN(pick(w.random, 30, 200, 1000)))
	}
	w.fails = func(operation int) bool { return slices.Contains(doomed, operation) }
}

// operate fails one operation alone, or else that and all the attempt's later writes.
func (w *world) operate(a *attempt, write bool) error {
	if w.operations++; w.fails(w.operations) {
		a.crashed = a.crashed || w.oneIn(2)
		return errDisk
	}
	if a.crashed && write {
		return errDisk
	}
	return nil
}

func (w *world) checkpointStore(a *attempt) checkpoint.Store {
	return checkpoint.MemoryStore{Files: w.store.Files, Fault: func(write bool) error { return w.operate(a, write) }}
}

// spillDisk returns an empty one. Files can always be removed from it, so none has an excuse to stay.
func (w *world) spillDisk(a *attempt) *state.Disk {
	disk := state.MemoryDisk()
	disk.FS = errorfs.Wrap(disk.FS, errorfs.InjectorFunc(func(op errorfs.Op) error {
		if op.Kind == errorfs.OpRemove || op.Kind == errorfs.OpList {
			return nil
		}
		return w.operate(a, op.Kind.ReadOrWrite() == errorfs.OpIsWrite)
	}))
	return disk
}

// close ends a task, which must leave nothing on its disk.
func (h *host) close() {
	h.must(h.task.Close())
	activity := h.task.Status().Activity
	h.seen.add(sightings{spills: activity.Spills, compactions: activity.Compactions})
	left, err := h.disk.FS.List("/")
	if h.must(err); len(left) > 0 {
		slices.Sort(left)
		h.failf("%s left %v on its spill disk", h.id(), left)
	}
}
