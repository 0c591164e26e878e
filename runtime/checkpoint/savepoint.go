package checkpoint

import (
	"context"
	"fmt"
	"io"

	"google.golang.org/protobuf/proto"

	"github.com/tidemark/tidemark/proto/pb"
)

// LeastLinked is the size from which a hard link saves enough to be worth sharing a file's fate.
const LeastLinked = 4 << 20

// CopyTo makes a savepoint in an empty folder, and checks every file on the way. If it fails, it takes back what it wrote.
func (s Snapshot) CopyTo(ctx context.Context, folder Store) (err error) {
	names, err := folder.List(ctx)
	if err != nil {
		return err
	}
	if len(names) > 0 {
		return fmt.Errorf("%s is not empty; name a new folder for the savepoint", folder.Location(""))
	}
	if reserver, ok := folder.(Reserver); ok {
		if err := reserver.Reserve(ctx, fmt.Sprintf("checkpoint %d of %s", s.Manifest.GetCheckpoint(), s.Manifest.GetJob())); err != nil {
			return fmt.Errorf("cannot make the savepoint: %w", err)
		}
	}
	defer func() {
		if err != nil {
			// The first error is the one to report, and files with no manifest are never read.
			_ = folder.Delete(ctx, names)
		}
	}()
	copied := Snapshot{folder, proto.CloneOf(s.Manifest)}
	for _, saved := range copied.Manifest.GetOperators() {
		saved.Listing = nil
	}
	for _, file := range copied.distinctFiles() {
		names = append(names, file.GetName())
		if err := copyFile(ctx, folder, s.FolderOf(file), file); err != nil {
			return err
		}
	}
	for _, file := range copied.Files() {
		file.Pooled = false
	}
	return copied.writeManifest(ctx)
}

func copyFile(ctx context.Context, to, from Store, listed *pb.StateFile) error {
	_, isLocal := from.(Linker)
	linker, links := to.(Linker)
	if isLocal && links && listed.GetSize() >= LeastLinked && linker.Link(listed.GetName(), from.Location(listed.GetName())) == nil {
		return Copy(ctx, io.Discard, from, listed)
	}
	return readChecked(ctx, from, listed, func(content Content) error { return to.Put(ctx, listed.GetName(), content) })
}
