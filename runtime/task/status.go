package task

import (
	"maps"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/graph"
	"github.com/tidemark/tidemark/runtime/state"
)

// Status is what a Task has done in this attempt.
type Status struct {
	Counts Counts
	// Progress is that of its output.
	Progress eventtime.Progress
	// Blocked is set while it waits for a reader to make room.
	Blocked bool
	// Warnings holds an empty message for a topic that has been withdrawn.
	Warnings map[string]operator.Warning
	// StateBytes is an estimate of its state in memory, and DiskBytes the size of its files.
	StateBytes, DiskBytes int64
	// Spills is set if its state goes to disk when memory is short.
	Spills   bool
	Activity state.Activity
	// Saved is its part of the latest checkpoint, and Committed the latest it has acted on.
	Saved     Saved
	Committed uint64
	// Err is why it stopped, if it has.
	Err error
	// CloseErr is set if it failed to close after the last barrier, for a cause that is not transient.
	CloseErr error
}

// Counts holds a number for each operator.Counter.
type Counts [operator.Counters]int64

// Saved is one instance's part of a checkpoint.
type Saved struct {
	Checkpoint uint64
	Counts     Counts
	State      *pb.InstanceState
}

// Status may be called from any goroutine.
func (t *Task) Status() Status {
	t.publishedLock.Lock()
	defer t.publishedLock.Unlock()
	return t.published
}

func (t *Task) publish() {
	t.status.Blocked = t.outputs.blocked()
	t.publishedLock.Lock()
	t.published = t.status
	t.publishedLock.Unlock()
	t.inspectIfAsked()
	if t.news {
		t.news = false
		t.host.Changed()
	}
}

func (t *Task) fail(err error) {
	t.failFor(t.node, err)
}

func (t *Task) failFor(culprit *graph.Node, err error) {
	if err != nil && t.status.Err == nil {
		t.status.Err, t.news = culprit.Blame(err), true
	}
}

func (t *Task) warn(topic, message string) { t.raise(topic, operator.Warning{Message: message}) }

func (t *Task) raise(topic string, warning operator.Warning) {
	if warning.Message == "" {
		warning = operator.Warning{}
	}
	if before, known := t.status.Warnings[topic]; known && before == warning {
		return
	}
	// The published status shares the old map.
	warnings := map[string]operator.Warning{}
	maps.Copy(warnings, t.status.Warnings)
	warnings[topic] = warning
	t.status.Warnings, t.news = warnings, true
}
