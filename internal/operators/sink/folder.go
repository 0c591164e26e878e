package sink

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"

	"github.com/tidemark/tidemark/internal/runtime/operator"
)

// claim reserves a folder for one job. The lock is on the folder itself, so it
// leaves no file behind and ends with the process that holds it.
func claim(folder string, request operator.ClaimRequest) (release func(), err error) {
	exists, err := checkWritable(folder)
	switch {
	case err != nil:
		return nil, err
	case !exists && request.DryRun:
		return func() {}, nil
	case !exists:
		if err := makeFolder(folder); err != nil {
			return nil, unusable(folder, err)
		}
	}
	lock := flock.New(folder, flock.SetFlag(os.O_RDONLY))
	if locked, err := lock.TryLock(); err != nil {
		return nil, fmt.Errorf("cannot lock the folder %s: %w; choose a readable one, on a file system that has locks", folder, withoutPath(err))
	} else if !locked {
		return nil, fmt.Errorf("another running job is writing to %s; stop that job, or choose another path", folder)
	}
	// Should unlocking fail, the lock still ends with the process.
	release = func() { _ = lock.Unlock() }
	if err := settleEarlierOutput(folder, request); err != nil {
		release()
		return nil, err
	}
	if request.DryRun {
		release()
	}
	return release, nil
}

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
	return fmt.Errorf("cannot write to the folder %s: %w; correct its permissions, or choose another path", folder, withoutPath(err))
}

func settleEarlierOutput(folder string, request operator.ClaimRequest) error {
	switch {
	case request.Continues, request.Overwrite && request.DryRun:
		return nil
	case request.Overwrite:
		return removeFiles(folder, partPattern.MatchString)
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return unusable(folder, err)
	}
	for _, entry := range entries {
		if !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			return fmt.Errorf("the folder %s already holds files, such as %s; choose an empty one, or pass --overwrite to replace earlier results and leave other files alone", folder, entry.Name())
		}
	}
	return nil
}

func removeFiles(folder string, unwanted func(name string) bool) error {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return unusable(folder, err)
	}
	for _, entry := range entries {
		if entry.Type().IsRegular() && unwanted(entry.Name()) {
			if err := removeFile(filepath.Join(folder, entry.Name())); err != nil {
				return err
			}
		}
	}
	return writeError(folder, syncFolder(folder))
}

func removeFile(path string) error {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot remove %s: %w; check the folder's permissions", path, withoutPath(err))
	}
	return nil
}

// makeFolder is os.MkdirAll whose work survives a power cut.
func makeFolder(folder string) error {
	if _, err := os.Stat(folder); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	parent := filepath.Dir(folder)
	if err := makeFolder(parent); err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	return syncFolder(parent)
}

func syncFolder(folder string) error {
	handle, err := os.Open(folder)
	if err != nil {
		return err
	}
	return errors.Join(handle.Sync(), handle.Close())
}
