package source

import (
	"context"
	"io/fs"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/outage"
)

// This file is for the setting monitor, under which each file is read once, as it is when it appears.

const (
	shortestMonitor = 10 * time.Millisecond
	// settleTime is how long a file must have been still, so that one which is just being written is not read in part.
	settleTime = 200 * time.Millisecond
)

// settled leaves the files that are empty or still changing for a later look.
func settled(ctx context.Context, files []foundFile) ([]foundFile, error) {
	files = slices.DeleteFunc(files, func(file foundFile) bool { return file.Size() == 0 })
	isFresh := func(file foundFile) bool { return time.Since(file.ModTime()).Abs() < settleTime }
	var fresh []foundFile
	files = slices.DeleteFunc(files, func(file foundFile) bool {
		waits := isFresh(file)
		if waits {
			fresh = append(fresh, file)
		}
		return waits
	})
	if len(fresh) > 0 {
		if err := outage.Sleep(ctx, settleTime); err != nil {
			return nil, err
		}
	}
	for _, file := range fresh {
		if now, err := os.Stat(file.path); err == nil && stampOf(now) == stampOf(file.FileInfo) {
			files = append(files, file)
		}
	}
	return files, nil
}

// changedFiles holds the names of those that have changed since they were read.
type changedFiles struct {
	sync.Mutex
	names []string
}

// noteChange only warns, since Flink too reads on.
func (s *fileSource) noteChange(ctx context.Context, name string, info fs.FileInfo) {
	s.changed.Lock()
	defer s.changed.Unlock()
	if !slices.Contains(s.changed.names, name) && s.ledger.checkFinished(ctx, name, info) != nil && ctx.Err() == nil {
		s.changed.names = append(s.changed.names, name)
	}
}

func (c *changedFiles) warning() string {
	c.Lock()
	defer c.Unlock()
	if len(c.names) == 0 {
		return ""
	}
	return lacking(slices.Clone(c.names)) + "; put new rows in new files, and write each under a name that starts with a dot until it is whole"
}

// awaitingReader stands for the files to come. It also tells of those that have changed, as a listing cannot.
type awaitingReader struct{ *fileSource }

func (r awaitingReader) Read(context.Context) (operator.Chunk, error) {
	chunk := operator.Chunk{Pause: settleTime}
	if r.Monitor == nil {
		// The job was saved with monitor, which has since been removed.
		chunk.Ended = true
	} else if warning := r.changed.warning(); warning != "" {
		addWarning(&chunk, "changed", warning)
	}
	return chunk, nil
}

func (awaitingReader) Close() error { return nil }
