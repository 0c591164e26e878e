package checkpoint

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
)

// completeWith completes a checkpoint of an instance that has this many files.
func completeWith(t *testing.T, store Store, previous Snapshot, files int) Snapshot {
	run := &pb.Run{}
	for i := range files {
		name := PoolName(1, operator.Instance{Operator: "large"}, fmt.Sprint(i, ".sst"))
		must(t, Pool(store).Put(t.Context(), name, strings.NewReader("")))
		run.Files = append(run.Files, &pb.RunFile{File: &pb.StateFile{Name: name, Pooled: true}})
	}
	number := previous.Manifest.GetCheckpoint() + 1
	instance := &pb.InstanceState{Watermark: int64(number), Tables: []*pb.StoredTable{{Name: "seen", Runs: []*pb.Run{run}}}}
	snapshot := Snapshot{store.Sub(Folder(number)), &pb.Manifest{
		Checkpoint: number, Previous: number - 1, Operators: []*pb.OperatorState{{Id: "large", Instances: []*pb.InstanceState{instance}}},
	}}
	must(t, snapshot.Complete(t.Context(), previous, 1))
	return snapshot
}

func TestACheckpointOfManyUnchangedFilesWritesAlmostNothing(t *testing.T) {
	store := newMemory()
	first := completeWith(t, store, Snapshot{}, 5000)
	second := completeWith(t, store, first, 5000)
	_, firstAdded := first.Sizes()
	if _, added := second.Sizes(); firstAdded < 100_000 || added > 200 || int(added) != len(store.Files[second.Store.Location(manifestName)]) {
		t.Errorf("the first added %d bytes, and the second %d", firstAdded, added)
	}
	must(t, (&Pruner{Job: store}).Prune(t.Context(), second, Retention{Keep: 1}))
	for _, want := range []Snapshot{second, completeWith(t, store, second, 4000), completeWith(t, newMemory().Sub("other"), second, 5000)} {
		got, err := Open(t.Context(), want.Store)
		if err != nil || !proto.Equal(got.Manifest, want.Manifest) {
			t.Errorf("%s is not as it was written: %v", want.Store.Location(""), err)
		}
	}
}

func TestAMissingListingIsNamed(t *testing.T) {
	store := newMemory()
	snapshot := completeWith(t, store, Snapshot{}, 100)
	name := Pool(store).Location(snapshot.Operator("large").GetListing().GetName())
	delete(store.Files, name)
	_, err := Open(t.Context(), snapshot.Store)
	wantError(t, err, name+" is damaged: it is missing")
}
