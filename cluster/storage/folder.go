package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tidemark/tidemark/internal/disk"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

// folder is an absolute path, which need not exist yet. What it stores holds rows, so only its owner can read that.
type folder string

func (f folder) Location(name string) string { return filepath.Join(string(f), name) }

func (f folder) Sub(name string) checkpoint.Store { return folder(f.Location(name)) }

func (f folder) Put(_ context.Context, name string, content checkpoint.Content) error {
	path := f.Location(name)
	return disk.WriteError(path, replaceFile(path, content))
}

func replaceFile(path string, content io.Reader) error {
	dir := filepath.Dir(path)
	if err := disk.MakePrivateFolder(dir); err != nil {
		return err
	}
	draft, err := os.OpenFile(filepath.Join(dir, checkpoint.DraftName(filepath.Base(path))), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if _, err = io.Copy(draft, content); err == nil {
		err = draft.Sync()
	}
	if closeErr := draft.Close(); err == nil {
		err = closeErr
	}
	if err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		// The first error is the one to report, and a leftover draft is never read.
		_ = os.Remove(draft.Name())
		return err
	}
	return disk.SyncFolder(dir)
}

func (f folder) Get(_ context.Context, name string) ([]byte, error) {
	data, err := os.ReadFile(f.Location(name))
	return data, readError(f.Location(name), err)
}

func (f folder) Link(name, path string) error {
	// Both names would have one mode.
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Mode()&0o077 != 0 {
		return cmp.Or(err, fs.ErrPermission)
	}
	if err := disk.MakePrivateFolder(string(f)); err != nil {
		return err
	}
	handle, err := os.Open(path)
	if err != nil {
		return err
	}
	if err := errors.Join(handle.Sync(), handle.Close()); err != nil {
		return err
	}
	if err := os.Link(path, f.Location(name)); err != nil {
		return err
	}
	return disk.SyncFolder(string(f))
}

func (f folder) Open(_ context.Context, name string) (checkpoint.File, error) {
	handle, err := os.Open(f.Location(name))
	if err != nil {
		return nil, readError(f.Location(name), err)
	}
	info, err := handle.Stat()
	if err != nil {
		return nil, readError(f.Location(name), errors.Join(err, handle.Close()))
	}
	return localFile{handle, info.Size()}, nil
}

type localFile struct {
	handle *os.File
	size   int64
}

func (l localFile) Size() int64  { return l.size }
func (l localFile) Close() error { return l.handle.Close() }

func (l localFile) ReadAt(_ context.Context, into []byte, offset int64) error {
	_, err := l.handle.ReadAt(into, offset)
	return readError(l.handle.Name(), err)
}

func (f folder) List(context.Context) ([]string, error) {
	entries, err := os.ReadDir(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, readError(string(f), err)
}

func (f folder) Remove(_ context.Context, name string) error {
	return disk.WriteError(f.Location(name), os.RemoveAll(f.Location(name)))
}

func (f folder) Delete(_ context.Context, names []string) error {
	for _, name := range names {
		if err := os.Remove(f.Location(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return disk.WriteError(f.Location(name), err)
		}
	}
	return nil
}

func readError(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot read %s: %w; check the path and its permissions", path, disk.WithoutPath(err))
}
