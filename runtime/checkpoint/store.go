// Package checkpoint reads and writes checkpoints, savepoints and job records.
// docs/storage-format.md describes the files.
package checkpoint

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// Store is a folder, or something like one. Names are relative and use slashes.
// Its errors name the file, and are operator.Transient if trying again may help.
type Store interface {
	// Put writes a file durably. A reader sees all of it or none.
	Put(ctx context.Context, name string, content Content) error
	// Get returns an error that wraps fs.ErrNotExist if there is no such file.
	Get(ctx context.Context, name string) ([]byte, error)
	// Open is Get for a file that is read in parts.
	Open(ctx context.Context, name string) (File, error)
	// List returns the names of the files and folders at the top.
	List(ctx context.Context) ([]string, error)
	// Remove deletes a folder and all that is in it.
	Remove(ctx context.Context, folder string) error
	// Delete deletes files, if they are there.
	Delete(ctx context.Context, names []string) error
	// Sub returns the store of a folder inside this one.
	Sub(folder string) Store
	// Location returns the absolute path or URL of a name, or of the store if it is empty.
	Location(name string) string
}

// File is a stored file that may be read from several goroutines.
type File interface {
	// ReadAt fills a buffer, which must not be empty or reach past the end.
	ReadAt(ctx context.Context, into []byte, offset int64) error
	Size() int64
	Close() error
}

// Linker is a Store on this machine's disks, whose Locations are paths.
type Linker interface {
	// Link is Put for a file that never changes. It fails if that is on another file system, or is not private.
	Link(name, path string) error
}

// Reserver is a Store that can keep out a second writer, who also found it empty.
type Reserver interface {
	// Reserve fails if it has been called for another owner.
	Reserve(ctx context.Context, owner string) error
}

// Content is a file's bytes, which can be read once.
type Content interface {
	io.Reader
	Size() int64
}

const folderPrefix = "checkpoint-"

// Folder names the folder of one of a job's checkpoints.
func Folder(number uint64) string { return fmt.Sprintf("%s%08d", folderPrefix, number) }

// Numbers lists the checkpoints that a job's store has folders for, complete or not.
func Numbers(ctx context.Context, store Store) ([]uint64, error) {
	names, err := store.List(ctx)
	var numbers []uint64
	for _, name := range names {
		digits, isCheckpoint := strings.CutPrefix(name, folderPrefix)
		if number, err := strconv.ParseUint(digits, 10, 64); isCheckpoint && err == nil {
			numbers = append(numbers, number)
		}
	}
	return numbers, err
}
