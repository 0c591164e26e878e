package checkpoint

import (
	"context"
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/graph"
	"github.com/tidemark/tidemark/runtime/keys"
)

const manifestName = "manifest"

// Snapshot is a checkpoint or a savepoint; the two differ only in who deletes
// them. Its zero value is the start of a job.
type Snapshot struct {
	// Store is the snapshot's own folder.
	Store    Store
	Manifest *pb.Manifest
}

// Open reads the snapshot in a folder. The error wraps fs.ErrNotExist if that has no manifest.
func Open(ctx context.Context, store Store) (Snapshot, error) {
	snapshot, err := OpenManifest(ctx, store)
	if err == nil {
		err = snapshot.ReadListings(ctx)
	}
	if err != nil {
		return Snapshot{}, err
	}
	return snapshot, nil
}

// OpenManifest is the part of Open that stays within the folder.
func OpenManifest(ctx context.Context, store Store) (Snapshot, error) {
	snapshot := Snapshot{store, &pb.Manifest{}}
	if err := getMessage(ctx, store, manifestName, manifestKind, snapshot.Manifest); err != nil {
		return Snapshot{}, err
	}
	for _, saved := range snapshot.Manifest.GetOperators() {
		upgradeWarnings(saved)
	}
	return snapshot, snapshot.checkNames()
}

func (s Snapshot) checkNames() error {
	for _, file := range s.Files() {
		if name := file.GetName(); name != path.Base(name) || !fs.ValidPath(name) {
			return &DamageError{s.Store.Location(manifestName), "it lists a file outside its folder"}
		}
	}
	return nil
}

// OpenNumber opens a checkpoint of a job that is known to be complete.
func OpenNumber(ctx context.Context, store Store, number uint64) (Snapshot, error) {
	folder := store.Sub(Folder(number))
	snapshot, err := Open(ctx, folder)
	return snapshot, mustExist(folder, manifestName, err)
}

func (s Snapshot) writeManifest(ctx context.Context) error {
	return putMessage(ctx, s.Store, manifestName, manifestKind, s.storedManifest())
}

// Files lists all but the manifest.
func (s Snapshot) Files() []*pb.StateFile {
	var files []*pb.StateFile
	for _, saved := range s.Manifest.GetOperators() {
		if saved.GetListing() != nil {
			files = append(files, saved.GetListing())
		}
		for _, instance := range saved.GetInstances() {
			files = append(files, FilesOf(instance)...)
		}
	}
	return files
}

// FilesOf lists one instance's.
func FilesOf(instance *pb.InstanceState) (files []*pb.StateFile) {
	if instance.GetFile() != nil {
		files = append(files, instance.GetFile())
	}
	for _, table := range instance.GetTables() {
		for _, run := range table.GetRuns() {
			for _, file := range run.GetFiles() {
				files = append(files, file.GetFile())
			}
		}
	}
	return files
}

// FolderOf returns the folder that has one of the snapshot's files.
func (s Snapshot) FolderOf(file *pb.StateFile) Store {
	if file.GetPooled() {
		return Pool(s.Store.Sub(".."))
	}
	return s.Store
}

// distinctFiles lists once a file that several instances name.
func (s Snapshot) distinctFiles() []*pb.StateFile {
	seen := map[string]bool{}
	return slices.DeleteFunc(s.Files(), func(file *pb.StateFile) bool {
		again := seen[file.GetName()]
		seen[file.GetName()] = true
		return again
	})
}

// Sizes returns the bytes of the manifest and all its files, and how many of those were written for it.
func (s Snapshot) Sizes() (total, added uint64) {
	total = uint64(newFileEncoder(manifestKind, s.storedManifest()).Size())
	added = total
	for _, file := range s.distinctFiles() {
		if total += file.GetSize(); !file.GetPooled() {
			added += file.GetSize()
		}
	}
	for _, saved := range s.Manifest.GetOperators() {
		if number, _ := PoolNumber(saved.GetListing().GetName()); number == s.Manifest.GetCheckpoint() {
			added += saved.GetListing().GetSize()
		}
		for _, instance := range saved.GetInstances() {
			added += instance.GetNewBytes()
		}
	}
	return total, min(added, total)
}

// Operator returns what was saved of an operator, or nil.
func (s Snapshot) Operator(id string) *pb.OperatorState {
	for _, saved := range s.Manifest.GetOperators() {
		if saved.GetId() == id {
			return saved
		}
	}
	return nil
}

// History gives, by job id, the last checkpoint whose output this snapshot carries on from.
func (s Snapshot) History() map[string]uint64 {
	history := map[string]uint64{}
	if s.Manifest != nil {
		maps.Copy(history, s.Manifest.GetAncestors())
		history[s.Manifest.GetJob()] = s.Manifest.GetCheckpoint()
	}
	return history
}

// Restore returns one instance's share of the snapshot.
func (s Snapshot) Restore(node *graph.Node, index int) Restore {
	return s.RestoreOf(node.ID, node.Keyed(), index, node.Parallelism)
}

// RestoreOf is Restore for an operator that is in no graph.
func (s Snapshot) RestoreOf(id string, keyed bool, index, parallelism int) Restore {
	restore := Restore{whole: s, saved: s.Operator(id).GetInstances(), shape: s.Operator(id).GetShape(), keyed: keyed}
	restore.first, restore.last = keys.Range(index, parallelism)
	return restore
}
