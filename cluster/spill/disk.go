package spill

import (
	"cmp"
	"errors"
	"os"
	"syscall"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tidemark/tidemark/runtime/state"
)

// Disk returns the folder as state stores use it.
func (f *Folder) Disk() *state.Disk {
	var openFiles syscall.Rlimit
	// With no limit known, no file stays open.
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &openFiles)
	return &state.Disk{FS: privateFiles{vfs.Default}, Folder: f.Path, LeastBytes: 64 << 10, MostOpen: int64(openFiles.Cur / 4)}
}

// privateFiles are for their owner alone, since checkpoints link to them.
type privateFiles struct{ vfs.FS }

// Link refuses a symbolic link, whose target may go, or be another from here.
func (p privateFiles) Link(existing, path string) error {
	if info, err := os.Lstat(existing); err != nil || !info.Mode().IsRegular() {
		return cmp.Or(err, errors.ErrUnsupported)
	}
	return p.FS.Link(existing, path)
}

func (p privateFiles) Create(path string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := p.FS.Create(path, category)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, errors.Join(err, file.Close(), os.Remove(path))
	}
	return file, nil
}
