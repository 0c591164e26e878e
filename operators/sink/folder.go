package sink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/tidemark/tidemark/internal/disk"
	"github.com/tidemark/tidemark/operator"
)

// diskStore is a folder. It keeps no file open between calls, however many are being written.
type diskStore struct {
	folder  string
	nested  bool
	allowed guard
}

func (s diskStore) location(name string) string { return filepath.Join(s.folder, name) }

func (s diskStore) appends() bool { return true }

// confirm has nothing to do, since a lock cannot be taken away.
func (s diskStore) confirm(context.Context, string) error { return nil }

func (s diskStore) reserve(_ context.Context, request operator.ClaimRequest) (release func(), err error) {
	if err := s.allowed(s.folder); err != nil {
		return nil, err
	}
	exists, err := checkWritable(s.folder)
	switch {
	case err != nil:
		return nil, err
	case !exists && request.DryRun:
		return func() {}, nil
	case !exists:
		if err := disk.MakeFolder(s.folder); err != nil {
			return nil, unusable(s.folder, err)
		}
	}
	release, err = disk.LockFolder(s.folder)
	if errors.Is(err, disk.ErrLocked) {
		return nil, heldError(s.folder)
	}
	return release, err
}

// heldError is a folder that another process has locked.
type heldError string

func (e heldError) Error() string {
	return fmt.Sprintf("another running job is writing to %s; stop that job, or choose another path", string(e))
}

func (heldError) Unwrap() error { return disk.ErrLocked }

// checkWritable looks at the folder, or else at the nearest one above it that exists.
func checkWritable(folder string) (exists bool, err error) {
	for path := folder; ; path = filepath.Dir(path) {
		info, err := os.Stat(path)
		switch {
		case path != filepath.Dir(path) && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)):
			continue
		case err != nil:
			return false, unusable(folder, err)
		case !info.IsDir():
			return false, fmt.Errorf("%s is a file, and a file sink writes to a folder; choose a folder, or remove the file", path)
		}
		if err := unix.Access(path, unix.W_OK|unix.X_OK); err != nil {
			return false, unusable(folder, err)
		}
		return path == folder, nil
	}
}

func unusable(folder string, err error) error {
	return fmt.Errorf("cannot write to the folder %s: %w; correct its permissions, or choose another path", folder, disk.WithoutPath(err))
}

func (s diskStore) list(context.Context) ([]string, error) { return s.appendFiles(nil, "") }

func (s diskStore) appendFiles(names []string, subfolder string) ([]string, error) {
	folder := s.location(subfolder)
	if err := s.allowed(folder); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return names, nil
	} else if err != nil {
		return nil, unusable(folder, err)
	}
	for _, entry := range entries {
		switch name := path.Join(subfolder, entry.Name()); {
		case !entry.IsDir():
			names = append(names, name)
		case s.nested && !isHidden(name):
			if names, err = s.appendFiles(names, name); err != nil {
				return nil, err
			}
		}
	}
	return names, nil
}

func (s diskStore) write(_ context.Context, name string, data []byte, create bool) error {
	file, flags := s.location(name), os.O_WRONLY|os.O_APPEND
	if err := s.allowed(file); err != nil {
		return err
	}
	if create {
		// The folder was claimed on the coordinator, which may be another machine.
		if err := disk.MakeFolder(filepath.Dir(file)); err != nil {
			return disk.WriteError(file, err)
		}
		flags |= os.O_CREATE | os.O_EXCL
	}
	handle, err := os.OpenFile(file, flags, 0o666)
	if err == nil {
		_, err = handle.Write(data)
		err = errors.Join(err, handle.Close())
	}
	return disk.WriteError(file, err)
}

func (s diskStore) rename(_ context.Context, from, to string) (found bool, _ error) {
	from, to = s.location(from), s.location(to)
	if err := cmp.Or(s.allowed(from), s.allowed(to)); err != nil {
		return false, err
	}
	handle, err := os.Open(from)
	if err == nil {
		err = cmp.Or(handle.Sync(), handle.Close())
	}
	if err == nil {
		err = os.Rename(from, to)
	}
	if errors.Is(err, fs.ErrNotExist) {
		if _, err = os.Lstat(to); errors.Is(err, fs.ErrNotExist) {
			return false, nil
		}
	}
	if err == nil {
		err = disk.SyncFolder(filepath.Dir(to))
	}
	return true, disk.WriteError(to, err)
}

func (s diskStore) remove(_ context.Context, names []string) error {
	changed := map[string]bool{}
	for _, name := range names {
		file := s.location(name)
		if err := s.allowed(filepath.Dir(file)); err != nil {
			return err
		}
		if err := os.Remove(file); err == nil {
			changed[filepath.Dir(file)] = true
		} else if !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("cannot remove %s: %w; check the folder's permissions", file, disk.WithoutPath(err))
		}
	}
	for folder := range changed {
		if err := disk.SyncFolder(folder); err != nil {
			return disk.WriteError(folder, err)
		}
	}
	return nil
}
