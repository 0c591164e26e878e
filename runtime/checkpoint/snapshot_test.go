package checkpoint

import (
	"bytes"
	"encoding/binary"
	"maps"
	"slices"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/graph"
	"github.com/tidemark/tidemark/runtime/keys"
)

func window(parallelism int) *graph.Node {
	return &graph.Node{
		ID: "stats", Type: "window", Parallelism: parallelism, Locate: func(err error) error { return err },
		Plan: &operator.Plan{Routes: []operator.Route{{Key: []int{0}}}, Shape: map[string]string{"size": "5s"}},
	}
}

func ints(values ...int64) *batch.Batch {
	return &batch.Batch{Len: len(values), Columns: []batch.Column{{Type: batch.Int, Ints: values}}}
}

// keysOf returns the numbers below limit that an instance owns.
func keysOf(index, parallelism, limit int) (owned []int64) {
	all := make([]int64, limit)
	for i := range all {
		all[i] = int64(i)
	}
	for key, hash := range keys.Hash(nil, ints(all...).Columns, limit) {
		if keys.Owner(keys.Group(hash), parallelism) == index {
			owned = append(owned, int64(key))
		}
	}
	return owned
}

// save writes checkpoint 1 of two instances with the watermarks 10 and 20. The first has a shared table too.
func save(t *testing.T, store Store, keyCount int) Snapshot {
	node := window(2)
	saved := &pb.OperatorState{Id: node.ID, Type: node.Type, Shape: node.Plan.Shape}
	for index := range node.Parallelism {
		tables := []operator.Table{{Name: "keyed", Rows: ints(keysOf(index, 2, keyCount)...), Key: []int{0}}, {Name: "empty"}}
		if index == 0 {
			tables = append(tables, operator.Table{Name: "shared", Rows: ints(42)})
		}
		file, err := WriteTables(t.Context(), store, 1, operator.Instance{Operator: node.ID, Index: index, Attempt: 1}, tables, nil)
		must(t, err)
		saved.Instances = append(saved.Instances, &pb.InstanceState{Watermark: int64(10 + 10*index), File: file})
	}
	snapshot := Snapshot{store.Sub(Folder(1)), &pb.Manifest{Job: "job", Checkpoint: 1, Operators: []*pb.OperatorState{saved}}}
	must(t, snapshot.writeManifest(t.Context()))
	must(t, WriteRecord(t.Context(), store, &pb.JobRecord{Checkpoint: 1}))
	return snapshot
}

// load reads all that a restart would.
func load(t *testing.T, store Store) error {
	record, err := ReadRecord(t.Context(), store)
	if err != nil {
		return err
	}
	snapshot, err := OpenNumber(t.Context(), store, record.GetCheckpoint())
	if err == nil {
		_, err = snapshot.Restore(window(1), 0).Tables(t.Context())
	}
	return err
}

func TestARestoreHandsEachKeyToItsNewOwner(t *testing.T) {
	const keyCount = 2*rowsPerMessage + 2000
	snapshot := save(t, newMemory(), keyCount)
	for _, watermarks := range [][]int64{{20}, {10, 20}, {10, 20, 20}} {
		for index, watermark := range watermarks {
			restore := snapshot.Restore(window(len(watermarks)), index)
			tables, err := restore.Tables(t.Context())
			must(t, err)
			var got []int64
			for _, rows := range RowsOf(tables, "keyed") {
				got = append(got, rows.Columns[0].Ints...)
			}
			slices.Sort(got)
			if !slices.Equal(got, keysOf(index, len(watermarks), keyCount)) || len(RowsOf(tables, "shared")) != 1 || restore.Watermark() != watermark {
				t.Errorf("instance %d of %d has %d keys, %d shared tables and the watermark %d", index, len(watermarks), len(got), len(RowsOf(tables, "shared")), restore.Watermark())
			}
		}
	}
}

func TestDamageToAnyByteOrFileIsNamed(t *testing.T) {
	store := newMemory()
	save(t, store, 10)
	if len(store.Files) != 4 {
		t.Fatalf("there are %d files", len(store.Files))
	}
	intact := maps.Clone(store.Files)
	for name, whole := range intact {
		spoilt := [][]byte{append(slices.Clone(whole), 0)}
		for position := range whole {
			flipped := slices.Clone(whole)
			flipped[position] ^= 1 << (position % 8)
			spoilt = append(spoilt, flipped, whole[:position])
		}
		for otherName, other := range intact {
			if otherName != name {
				spoilt = append(spoilt, other)
			}
		}
		for _, data := range spoilt {
			must(t, store.Put(t.Context(), name, bytes.NewReader(data)))
			wantError(t, load(t, store), name+" is damaged")
		}
		delete(store.Files, name)
		wantError(t, load(t, store), name+" is damaged: it is missing")
		store.Files[name] = whole
		must(t, load(t, store))
	}
}

func TestALaterFormatIsRefusedByItsNumber(t *testing.T) {
	store := newMemory()
	save(t, store, 10)
	for name, whole := range maps.Clone(store.Files) {
		later := slices.Clone(whole[:len(whole)-checksumSize])
		later[headerSize-4]++
		store.Files[name] = binary.LittleEndian.AppendUint64(later, xxh3.Hash(later))
		wantError(t, load(t, store), name+" has storage format 3", "reads up to 2")
		store.Files[name] = whole
	}
}

func TestAManifestMayListOnlyFilesBesideIt(t *testing.T) {
	store := newMemory()
	snapshot := save(t, store, 10)
	snapshot.Files()[0].Name = "../job"
	must(t, snapshot.writeManifest(t.Context()))
	wantError(t, load(t, store), "manifest is damaged", "outside its folder")
}

func TestASavepointOutlivesItsCheckpoint(t *testing.T) {
	store := newMemory()
	snapshot, target := save(t, store, 10), store.Sub("savepoint")
	must(t, snapshot.CopyTo(t.Context(), target))
	wantError(t, snapshot.CopyTo(t.Context(), target), "savepoint is not empty")
	must(t, store.Remove(t.Context(), Folder(1)))
	must(t, store.Remove(t.Context(), poolFolder))
	wantError(t, snapshot.Verify(t.Context(), 1<<20), "it is missing")
	copied, err := Open(t.Context(), target)
	must(t, err)
	must(t, copied.Verify(t.Context(), 1<<20))
	if len(copied.Files()) != 2 || copied.History()["job"] != 1 {
		t.Errorf("the savepoint is %v", copied.Manifest)
	}
}

func TestStateThatDoesNotFitIsRefusedUnlessDiscarded(t *testing.T) {
	snapshot := save(t, newMemory(), 10)
	_, err := snapshot.Carry(&graph.Graph{Nodes: []*graph.Node{window(7)}}, nil)
	must(t, err)
	for cause, edit := range map[string]func(*graph.Node){
		"which the job no longer has":            func(n *graph.Node) { n.ID = "renamed" },
		"its type was window and is now dedupe":  func(n *graph.Node) { n.Type = "dedupe" },
		"size was 5s and is now 6s":              func(n *graph.Node) { n.Plan.Shape["size"] = "6s" },
		"offset was not set and is now one hour": func(n *graph.Node) { n.Plan.Shape["offset"] = "one hour" },
	} {
		edited := &graph.Graph{Nodes: []*graph.Node{window(2)}}
		edit(edited.Nodes[0])
		_, err = snapshot.Carry(edited, nil)
		wantError(t, err, cause, "--discard-state stats")
		_, err = snapshot.Carry(edited, []string{"stats"})
		must(t, err)
	}
	_, err = snapshot.Without([]string{"stat"})
	wantError(t, err, `did you mean "stats"?`)
}

func TestAFailedSavepointLeavesNothing(t *testing.T) {
	store := newMemory()
	snapshot := save(t, store, 10)
	last := snapshot.Files()[1].GetName()
	store.Files[Pool(store).Location(last)][20] ^= 1
	wantError(t, snapshot.CopyTo(t.Context(), store.Sub("savepoint")), last+" is damaged")
	if names, err := store.Sub("savepoint").List(t.Context()); len(names) > 0 || err != nil {
		t.Errorf("it left %v, %v", names, err)
	}
}

func TestVerifyReadsOnlySoMuchButFindsEveryWrongSize(t *testing.T) {
	store := newMemory()
	snapshot := save(t, store, 1000)
	largest := slices.MaxFunc(snapshot.Files(), func(a, b *pb.StateFile) int { return int(a.GetSize()) - int(b.GetSize()) })
	name := Pool(store).Location(largest.GetName())
	store.Files[name][20] ^= 1
	must(t, snapshot.Verify(t.Context(), largest.GetSize()))
	wantError(t, snapshot.Verify(t.Context(), 2*largest.GetSize()), name+" is damaged: its checksum")
	store.Files[name] = store.Files[name][1:]
	wantError(t, snapshot.Verify(t.Context(), 0), name+" is damaged: it is cut short")
}

func TestSizesCountTheManifestAndASharedFileOnce(t *testing.T) {
	store := newMemory()
	snapshot := save(t, store, 10)
	saved := snapshot.Operator("stats")
	saved.Instances = append(saved.Instances, &pb.InstanceState{File: saved.GetInstances()[0].GetFile(), NewBytes: 7})
	must(t, snapshot.writeManifest(t.Context()))
	delete(store.Files, recordName)
	want := len(bytes.Join(slices.Collect(maps.Values(store.Files)), nil))
	if total, added := snapshot.Sizes(); int(total) != want || int(added) != 7+len(store.Files[snapshot.Store.Location(manifestName)]) {
		t.Errorf("it has %d bytes of %d, and %d are new", total, want, added)
	}
}
