package spill

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/tidemark/tidemark/internal/disk"
)

// Parent returns the absolute path of the folder to spill in. Unless one is given, that is the
// first of the usual places that is on a disk and can be written, with the state folder as the last.
func Parent(given, state string) (string, error) {
	if given != "" {
		path, err := filepath.Abs(given)
		if err == nil {
			err = checkWritable(path)
		}
		if err != nil {
			return "", fmt.Errorf("cannot spill state to %s: %w; name a folder on a local disk that this user can write", given, err)
		}
		return path, nil
	}
	const usual = "/var/tmp"
	var writable []string
	for _, place := range []string{os.Getenv("TMPDIR"), usual, "/tmp"} {
		if _, err := os.Stat(place); err == nil && checkWritable(place) == nil {
			writable = append(writable, place)
		}
	}
	if state != "" && checkWritable(state) == nil {
		writable = append(writable, state)
	}
	if len(writable) == 0 {
		// A job that keeps no state needs none.
		return usual, nil
	}
	onDisk := func(place string) bool { return !inMemory(disk.NearestExisting(place)) }
	return filepath.Abs(writable[max(slices.IndexFunc(writable, onDisk), 0)])
}

func checkWritable(folder string) error {
	existing := disk.NearestExisting(folder)
	if info, err := os.Stat(existing); err == nil && !info.IsDir() {
		return errors.New(existing + " is a file")
	}
	return unix.Access(existing, unix.W_OK|unix.X_OK)
}
