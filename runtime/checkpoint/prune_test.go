package checkpoint

import (
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
)

// history is a job whose checkpoints each keep some of the last one's files.
type history struct {
	*testing.T
	store           MemoryStore
	random          *rand.Rand
	number, attempt uint64
	complete        []Snapshot
}

func (h *history) latest() (s Snapshot) {
	if len(h.complete) > 0 {
		s = h.complete[len(h.complete)-1]
	}
	return s
}

// begin writes a checkpoint's files, and leaves a draft.
func (h *history) begin() Snapshot {
	h.number++
	files := slices.DeleteFunc(h.latest().Files(), func(*pb.StateFile) bool { return h.random.IntN(4) == 0 })
	for index := range h.random.IntN(3) {
		name := PoolName(h.number, operator.Instance{Operator: "a-1", Index: index, Attempt: h.attempt}, "0.sst")
		must(h.T, Pool(h.store).Put(h.Context(), name, strings.NewReader("")))
		must(h.T, Pool(h.store).Put(h.Context(), DraftName(name), strings.NewReader("")))
		files = append(files, &pb.StateFile{Name: name, Pooled: true})
	}
	saved := &pb.OperatorState{}
	for _, file := range files {
		saved.Instances = append(saved.Instances, &pb.InstanceState{File: file})
	}
	manifest := &pb.Manifest{Checkpoint: h.number, Previous: h.latest().Manifest.GetCheckpoint(), Operators: []*pb.OperatorState{saved}}
	return Snapshot{h.store.Sub(Folder(h.number)), manifest}
}

func TestPruningLeavesJustWhatTheKeptCheckpointsName(t *testing.T) {
	foreign := []string{"checkpoint-mine/manifest", "savepoint-1/manifest", "shared/00000001-report.csv"}
	for seed := range uint64(40) {
		h := &history{T: t, store: newMemory(), random: rand.New(rand.NewPCG(seed, 0)), attempt: 1}
		for _, name := range foreign {
			h.store.Files[name] = nil
		}
		pruner, retention := &Pruner{Job: h.store}, Retention{Keep: 1 + h.random.IntN(4)}
		// deposed holds the work of leaders that stalled.
		var deposed []func() error
		for range 60 {
			next := h.begin()
			if len(deposed) > 0 {
				must(t, deposed[h.random.IntN(len(deposed))]())
			}
			must(t, next.writeManifest(t.Context()))
			if h.random.IntN(4) == 0 {
				h.attempt++
				latest, attempt := h.latest(), h.attempt
				pruner, h.number = &Pruner{Job: h.store}, max(h.number-uint64(h.random.IntN(2)), latest.Manifest.GetCheckpoint())
				deposed = append(deposed, func() error { return RemoveUnfinished(t.Context(), h.store, latest.Manifest.GetCheckpoint(), attempt) })
				continue
			}
			h.complete = append(h.complete, next)
			must(t, pruner.Prune(t.Context(), next, retention))
			deposed = append(deposed, func() error { return (&Pruner{Job: h.store}).Prune(t.Context(), next, retention) })

			want := slices.Clone(foreign)
			for _, kept := range h.complete[max(0, len(h.complete)-retention.Keep):] {
				want = append(want, kept.Store.Location(manifestName))
				for _, file := range kept.Files() {
					want = append(want, kept.FolderOf(file).Location(file.GetName()))
				}
			}
			slices.Sort(want)
			if got := slices.Sorted(maps.Keys(h.store.Files)); !slices.Equal(got, slices.Compact(want)) {
				t.Fatalf("seed %d, checkpoint %d: there are %v, not %v", seed, h.number, got, want)
			}
		}
	}
}

func TestPruningSparesWhatIsInUseAndReadsNoManifestTwice(t *testing.T) {
	h := &history{T: t, store: newMemory(), random: rand.New(rand.NewPCG(1, 0))}
	blind := h.store
	blind.Fault = func(write bool) error {
		if !write {
			t.Error("a manifest was read")
		}
		return nil
	}
	pruner := &Pruner{Job: blind}
	for range 20 {
		next := h.begin()
		must(t, next.writeManifest(t.Context()))
		h.complete = append(h.complete, next)
		must(t, pruner.Prune(t.Context(), next, Retention{Keep: 1, InUse: []uint64{5}}))
	}
	must(t, h.complete[4].Verify(t.Context(), 0))
	must(t, pruner.Prune(t.Context(), h.latest(), Retention{Keep: 1}))
	if len(h.store.Files) != 1+len(h.latest().Files()) || len(pruner.previous) != 1 || len(pruner.lastUse) != len(h.latest().Files()) {
		t.Errorf("%d files are left, and the pruner is %+v", len(h.store.Files), pruner)
	}
}

func TestANewAttemptRemovesOnlyWhatEarlierOnesLeftUnfinished(t *testing.T) {
	store := newMemory()
	name := func(number, attempt uint64) string {
		return "shared/" + PoolName(number, operator.Instance{Operator: "a", Attempt: attempt}, "state")
	}
	want := []string{".job.draft", "job", name(7, 1), name(8, 2)}
	for _, file := range append([]string{name(8, 1), DraftName(recordName)}, want...) {
		store.Files[file] = nil
	}
	must(t, RemoveUnfinished(t.Context(), store, 7, 2))
	wantError(t, RemoveRecordDrafts(t.Context(), store, func() error { return errors.New("deposed") }), "deposed")
	if len(store.Files) != len(want)+1 {
		t.Errorf("a deposed leader left %v", store.Files)
	}
	must(t, RemoveRecordDrafts(t.Context(), store, func() error { return nil }))
	if got := slices.Sorted(maps.Keys(store.Files)); !slices.Equal(got, want) {
		t.Errorf("there are %v", got)
	}
}
