package node_test

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/cluster/node"
	"github.com/tidemark/tidemark/cluster/storage"
	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/builtin"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

// hoarder is a sink whose state cannot spill. It claims a megabyte for each row.
type hoarder struct{ bytes int64 }

func (*hoarder) Plan(*operator.Planner) (*operator.Plan, error) {
	return &operator.Plan{New: func(operator.Context) (operator.Operator, error) { return &hoarder{}, nil }}, nil
}

func (h *hoarder) Process(_ int, rows *batch.Batch) error {
	h.bytes += int64(rows.Len) * 1e6
	return nil
}
func (*hoarder) Snapshot() ([]operator.Table, error) { return nil, nil }
func (h *hoarder) StateBytes() int64                 { return h.bytes }

func TestStateThatCannotSpillFailsOnlyItsOwnJob(t *testing.T) {
	sink := operator.Definition{Type: "hoarder", Inputs: []string{"input"}, Settings: func() operator.Settings { return &hoarder{} }}
	n := startLeader(t, node.Config{Registry: builtin.Registry(sink), OpenStore: storage.Open, Memory: memory.NewLedger(100e6)})
	defer n.Stop()
	const hoard = `
name: hoard
operators:
  - {id: rows, type: generator-source, rate: 500}
  - {id: pile, type: hoarder, input: rows}
`
	modest := submit(t, n, t.TempDir(), busyJob)
	for limit, says := range map[string]string{"": "allows its jobs 80 MB", "memory_limit: 9MB": "over its memory_limit of 9.0 MB"} {
		message := until(t, n, submit(t, n, t.TempDir(), limit+hoard), hasEnded).GetMessage()
		for _, part := range []string{"hoard is out of memory", "cannot go to disk", says, `Operator "pile"`, "--memory"} {
			if !strings.Contains(message, part) {
				t.Errorf("%q is missing from: %s", part, message)
			}
		}
	}
	before := until(t, n, modest, func(*pb.Job) bool { return true })
	if after := until(t, n, modest, func(job *pb.Job) bool { return job.GetRead() > before.GetRead() }); after.GetAttempt() != 1 {
		t.Errorf("the other job is %v", after)
	}
}

const busyJob = `
checkpoint: {interval: 5ms, keep: 1}
operators:
  - {id: rows, type: generator-source, rate: 1000}
  - {id: timed, type: watermark, input: rows, time: ts}
  - {id: counts, type: window, input: timed, key: [key], tumbling: 1d, aggregate: {n: count()}}
  - {id: results, type: discard-sink, input: counts}
`

// stalled is a store whose first use waits.
type stalled struct {
	checkpoint.Store
	reached, released chan struct{}
}

func (s stalled) List(ctx context.Context) ([]string, error) {
	close(s.reached)
	<-s.released
	return s.Store.List(ctx)
}

func TestAJobCarriesOnWhileASavepointIsCopied(t *testing.T) {
	state, target := t.TempDir(), t.TempDir()
	slow := stalled{reached: make(chan struct{}), released: make(chan struct{})}
	n := startLeader(t, node.Config{Registry: builtin.Registry(), State: state, OpenStore: func(location string) (store checkpoint.Store, err error) {
		if store, err = storage.Open(location); location == target {
			slow.Store, store = store, &slow
		}
		return store, err
	}})
	defer n.Stop()
	id := submit(t, n, t.TempDir(), busyJob)
	until(t, n, id, func(job *pb.Job) bool { return job.GetRead() > 0 })
	saved := make(chan error)
	go func() {
		_, err := n.Coordinator.Savepoint(t.Context(), id, target)
		saved <- err
	}()
	<-slow.reached
	before := until(t, n, id, func(*pb.Job) bool { return true }).GetCheckpoint().GetNumber()
	until(t, n, id, func(job *pb.Job) bool { return job.GetCheckpoint().GetNumber() > before+5 })
	if _, err := n.Coordinator.Suspend(t.Context(), id); err != nil {
		t.Error(err)
	}
	close(slow.released)
	if err := <-saved; err != nil {
		t.Fatal(err)
	}
	until(t, n, id, func(*pb.Job) bool {
		kept, err := filepath.Glob(filepath.Join(state, "jobs", id, "checkpoint-*"))
		return err == nil && len(kept) == 1
	})
}
