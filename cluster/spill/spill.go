// Package spill keeps the private folder in which a process puts state that is not in memory.
package spill

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"syscall"

	"github.com/tidemark/tidemark/internal/disk"
)

const (
	prefix    = "tidemark-spill-"
	mostTries = 20
)

var ownName = regexp.MustCompile(`^` + prefix + `\d+$`)

// IsFolder reports whether a name is that of some process's spill folder.
func IsFolder(name string) bool { return ownName.MatchString(name) }

// Folder has a name that nobody can foresee, and is locked for as long as its process lives.
type Folder struct {
	parent string
	swept  chan struct{}

	lock   sync.Mutex
	path   string
	unlock func()
	closed bool
}

// In returns a folder that will be made in parent when it is first needed. It starts to Sweep the parent.
func In(parent string) *Folder {
	f := &Folder{parent: parent, swept: make(chan struct{})}
	go func() {
		defer close(f.swept)
		Sweep(parent)
	}()
	return f
}

// Path makes the folder, unless it is there. It may be called from any goroutine.
func (f *Folder) Path() (string, error) {
	// What a crash left may be all that fills the disk.
	<-f.swept
	f.lock.Lock()
	defer f.lock.Unlock()
	if f.closed {
		return "", errors.New("the node has stopped")
	}
	if !f.exists() {
		if err := f.make(); err != nil {
			return "", fmt.Errorf("cannot make a folder for spilled state in %s: %w; check its free space and permissions, or name another with --spill-folder", f.parent, disk.WithoutPath(err))
		}
	}
	return f.path, nil
}

// exists is false too once a cleaner of temporary files has removed the folder, whose name anyone may then take.
func (f *Folder) exists() bool { return f.unlock != nil && isOwnFolder(f.path) }

func (f *Folder) make() (err error) {
	if err := disk.MakePrivateFolder(f.parent); err != nil {
		return err
	}
	// Another process's Sweep may find the folder before it is locked.
	for range mostTries {
		f.release()
		if f.path, err = os.MkdirTemp(f.parent, prefix); err != nil {
			return err
		}
		if f.unlock, err = disk.LockFolder(f.path); f.exists() {
			return nil
		}
		_ = os.Remove(f.path)
	}
	return cmp.Or(err, errors.New("what is made there comes to belong to another user"))
}

func (f *Folder) release() {
	if f.unlock != nil {
		f.unlock()
		f.unlock = nil
	}
}

// Close removes the folder and all that is in it.
func (f *Folder) Close() (err error) {
	<-f.swept
	f.lock.Lock()
	defer f.lock.Unlock()
	if f.exists() {
		err = os.RemoveAll(f.path)
	}
	f.release()
	f.closed = true
	return err
}

// Sweep removes the folders of this user's dead processes. What it cannot remove is left for the next.
func Sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		path := filepath.Join(parent, entry.Name())
		if !IsFolder(entry.Name()) || !isOwnFolder(path) {
			continue
		}
		if unlock, err := disk.LockFolder(path); err == nil {
			_ = os.RemoveAll(path)
			unlock()
		}
	}
}

func isOwnFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir() && int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid()
}
