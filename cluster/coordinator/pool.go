package coordinator

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidemark/tidemark/cluster/storage"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

// withPool finds the files of a checkpoint that a request names by its own folder. They lie beside that.
func withPool(ctx context.Context, open storage.Opener, snapshot checkpoint.Snapshot) (_ checkpoint.Snapshot, err error) {
	files, given := snapshot.Files(), snapshot.Store.Location("")
	pooled := slices.IndexFunc(files, (*pb.StateFile).GetPooled)
	if pooled < 0 {
		return snapshot, nil
	}
	if info, err := os.Lstat(given); err == nil && info.Mode()&os.ModeSymlink != 0 {
		target, err := filepath.EvalSymlinks(given)
		if err == nil {
			snapshot.Store, err = open(target)
		}
		if err != nil {
			return snapshot, Refusal{err}
		}
	}
	const remedy = "to move a job's state, take a savepoint with tidemark savepoint, or copy the job's whole folder"
	pool, err := open(snapshot.FolderOf(files[pooled]).Location(""))
	if err != nil {
		return snapshot, refuse("%s is a checkpoint, whose files lie beside it, but %w; %s", given, err, remedy)
	}
	names, err := pool.List(ctx)
	if err == nil && len(names) == 0 {
		err = refuse("%s is a checkpoint, which cannot be used without its files in %s, and %s is missing there; %s", given, pool.Location(""), files[pooled].GetName(), remedy)
	}
	if err != nil {
		return snapshot, err
	}
	return snapshot, snapshot.ReadListings(ctx)
}
