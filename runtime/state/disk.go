package state

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"
	"golang.org/x/sync/singleflight"

	"github.com/tidemark/tidemark/internal/disk"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

// Disk is where a process's stores keep their files.
type Disk struct {
	FS vfs.FS
	// Folder returns a private folder. It is called for each file, from any goroutine, and not before one is needed.
	Folder func() (string, error)
	// ReadsInPlace leaves restored files in their checkpoint.
	ReadsInPlace bool
	// LeastBytes is the size of file that is worth its cost under any budget.
	LeastBytes int64
	// MostOpen is how many files may stay open between reads. Twice as many may during them.
	MostOpen int64
	opened   atomic.Int64
	numbered atomic.Uint64
	checks   singleflight.Group
}

// MemoryDisk returns one for tests.
func MemoryDisk() *Disk {
	return &Disk{FS: vfs.NewMem(), MostOpen: 16, Folder: func() (string, error) { return "/", nil }}
}

func (d *Disk) newPath(owner string) (string, error) {
	folder, err := d.Folder()
	return d.FS.PathJoin(folder, fmt.Sprintf("%s.%d.sst", owner, d.numbered.Add(1))), err
}

// create starts a file, which the store will remove once it has been given the path.
func (s *Store) create(f *file) (path string, _ vfs.File, err error) {
	if path, err = s.Disk.newPath(s.Instance.Operator); err != nil {
		return "", nil, err
	}
	s.files.add(f)
	handle, err := s.Disk.FS.Create(path, vfs.WriteCategoryUnspecified)
	return path, handle, disk.WriteError(path, err)
}

func (d *Disk) open(path string, size int64) (checkpoint.File, error) {
	handle, err := d.FS.Open(path)
	if err != nil {
		return nil, lostError(path, err)
	}
	return spilledFile{handle, path, size}, nil
}

var errNotAsWritten = errors.New("it is not as it was written")

func lostError(path string, err error) error {
	return fmt.Errorf("cannot read the spilled state %s: %w; see that nothing else uses that folder, then resume the job", path, disk.WithoutPath(err))
}

type spilledFile struct {
	vfs.File
	path string
	size int64
}

func (f spilledFile) Size() int64 { return f.size }

func (f spilledFile) ReadAt(_ context.Context, into []byte, offset int64) error {
	if _, err := f.File.ReadAt(into, offset); err != nil {
		return lostError(f.path, err)
	}
	return nil
}
