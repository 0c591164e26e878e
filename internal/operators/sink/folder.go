package sink

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/tidemark/tidemark/internal/runtime/disk"
	"github.com/tidemark/tidemark/operator"
)

// claim reserves a folder for one job.
func claim(folder string, request operator.ClaimRequest) (release func(), err error) {
	exists, err := checkWritable(folder)
	switch {
	case err != nil:
		return nil, err
	case !exists && request.DryRun:
		return func() {}, nil
	case !exists:
		if err := disk.MakeFolder(folder); err != nil {
			return nil, unusable(folder, err)
		}
	}
	release, err = disk.LockFolder(folder)
	if errors.Is(err, disk.ErrLocked) {
		return nil, fmt.Errorf("another running job is writing to %s; stop that job, or choose another path", folder)
	} else if err != nil {
		return nil, err
	}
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
	return fmt.Errorf("cannot write to the folder %s: %w; correct its permissions, or choose another path", folder, disk.WithoutPath(err))
}

func settleEarlierOutput(folder string, request operator.ClaimRequest) error {
	isOthersPart := func(name string) bool {
		label, isPart := parseLabel(name)
		return isPart && !label.isIn(request.History)
	}
	switch {
	case request.Overwrite && request.DryRun:
		return nil
	case request.Overwrite:
		return removeFiles(folder, isOthersPart)
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return unusable(folder, err)
	}
	for _, entry := range entries {
		switch name := entry.Name(); {
		case entry.IsDir() || strings.HasPrefix(name, "."):
		case len(request.History) == 0:
			return fmt.Errorf("the folder %s already holds files, such as %s; choose an empty one, or pass --overwrite to replace earlier results and leave other files alone", folder, name)
		case isOthersPart(name):
			return fmt.Errorf("the folder %s holds results that the saved state does not cover, such as %s, and carrying on would add to them or repeat them; choose another folder, or pass --overwrite to remove just those", folder, name)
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
	return disk.WriteError(folder, disk.SyncFolder(folder))
}

func removeFile(path string) error {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot remove %s: %w; check the folder's permissions", path, disk.WithoutPath(err))
	}
	return nil
}
