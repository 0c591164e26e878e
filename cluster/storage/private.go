package storage

import (
	"context"
	"os"
	"path/filepath"

	"github.com/tidemark/tidemark/runtime/checkpoint"
)

// MakePrivate closes to other users what a job has stored in a folder with open modes. The
// folder may hold other things, so it stays as it is. So does all on a file system with no modes.
func MakePrivate(location string) {
	if !filepath.IsAbs(location) {
		return
	}
	entries, _ := os.ReadDir(location) // Whoever reads the job reports this.
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && checkpoint.IsOwn(entry.Name(), info.Mode()) {
			_ = os.Chmod(filepath.Join(location, entry.Name()), info.Mode()&^0o077)
		}
	}
}

// MakeAllPrivate is MakePrivate for each job in a folder of jobs' folders.
func MakeAllPrivate(location string) {
	if !filepath.IsAbs(location) {
		return
	}
	entries, _ := os.ReadDir(location) // There may be no jobs yet.
	for _, entry := range entries {
		job := filepath.Join(location, entry.Name())
		if record, err := checkpoint.ReadRecord(context.Background(), folder(job)); record != nil && err == nil {
			MakePrivate(job)
		}
	}
}
