// Package disk holds what is needed to write files that survive a power cut.
package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// MakeFolder is os.MkdirAll whose work survives a power cut.
func MakeFolder(folder string) error { return makeFolder(folder, 0o777) }

// MakePrivateFolder makes one that only its owner can enter. Those above it may come to hold results, and follow the umask.
func MakePrivateFolder(folder string) error { return makeFolder(folder, 0o700) }

func makeFolder(folder string, mode fs.FileMode) error {
	if _, err := os.Stat(folder); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	parent := filepath.Dir(folder)
	if err := MakeFolder(parent); err != nil {
		return err
	}
	if err := os.MkdirAll(folder, mode); err != nil {
		return err
	}
	return SyncFolder(parent)
}

// NearestExisting returns a folder itself, or the one in which it would be made.
func NearestExisting(folder string) string {
	if _, err := os.Stat(folder); err == nil || folder == filepath.Dir(folder) {
		return folder
	}
	return NearestExisting(filepath.Dir(folder))
}

// SyncFolder makes the creation, renaming and removal of a folder's files last.
func SyncFolder(folder string) error {
	handle, err := os.Open(folder)
	if err != nil {
		return err
	}
	return errors.Join(handle.Sync(), handle.Close())
}

// ErrLocked means that someone else holds a folder's lock.
var ErrLocked = errors.New("the folder is locked")

// LockFolder locks a folder that exists. The lock is on the folder itself, so it
// leaves no file behind and ends with the process that holds it.
func LockFolder(folder string) (unlock func(), err error) {
	lock := flock.New(folder, flock.SetFlag(os.O_RDONLY))
	locked, err := lock.TryLock()
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot lock the folder %s: %w; choose a readable one, on a file system that has locks", folder, WithoutPath(err))
	case !locked:
		return nil, ErrLocked
	}
	// Should unlocking fail, the lock still ends with the process.
	return func() { _ = lock.Unlock() }, nil
}

// WriteError words a failure to change a file, unless err is nil.
func WriteError(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w; check the folder's free space and permissions", path, WithoutPath(err))
}

// WithoutPath returns the cause alone, for a message that names the file itself.
func WithoutPath(err error) error {
	if fault, ok := errors.AsType[*fs.PathError](err); ok {
		return fault.Err
	}
	if fault, ok := errors.AsType[*os.LinkError](err); ok {
		return fault.Err
	}
	return err
}
