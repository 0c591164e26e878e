package node_test

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/tidemark/tidemark/cluster/coordinator"
	"github.com/tidemark/tidemark/cluster/jobstate"
	"github.com/tidemark/tidemark/cluster/node"
	"github.com/tidemark/tidemark/cluster/storage"
	"github.com/tidemark/tidemark/internal/disk"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/builtin"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const job = `
checkpoint: {interval: 5ms}
operators:
  - {id: rows, type: generator-source, rows: 3000, rate: %d, step: 100ms, disorder: 3s, start: 2026-01-01T00:00:00Z}
  - {id: timed, type: watermark, input: rows, time: ts, delay: 1s, emit: per-record}
  - {id: counts, type: window, input: timed, key: [key], tumbling: 2s, aggregate: {n: count(), total: sum(value)}}
  - {id: results, type: file-sink, input: counts, path: out/results}
  - {id: late, type: file-sink, input: counts.late, path: out/late}
`

// saboteur fails one storage operation, by its place among the calls of its sort.
type saboteur struct {
	lock      sync.Mutex
	operation string
	countdown int
	// afterEffect lets the operation happen first, as when only its answer is lost.
	afterEffect, transient bool
	// failed is the operation, and file what it was on.
	failed, file string
}

func (s *saboteur) do(operation, file string, work func() error) error {
	s.lock.Lock()
	if operation == s.operation {
		s.countdown--
	}
	due := operation == s.operation && s.countdown == 0
	if due {
		s.failed, s.file = operation, file
	}
	s.lock.Unlock()
	if !due {
		return work()
	}
	if s.afterEffect {
		if err := work(); err != nil {
			return err
		}
	}
	if s.transient {
		return operator.Transient(disk.WriteError(file, syscall.ETIMEDOUT))
	}
	return disk.WriteError(file, syscall.ENOSPC)
}

func (s *saboteur) open(location string) (checkpoint.Store, error) {
	store, err := storage.Open(location)
	return sabotaged{store, s}, err
}

type sabotaged struct {
	checkpoint.Store
	*saboteur
}

func (s sabotaged) Sub(folder string) checkpoint.Store {
	return sabotaged{s.Store.Sub(folder), s.saboteur}
}

func (s sabotaged) Put(ctx context.Context, name string, content checkpoint.Content) error {
	return s.do("put", s.Location(name), func() error { return s.Store.Put(ctx, name, content) })
}

func (s sabotaged) Remove(ctx context.Context, name string) error {
	return s.do("remove", s.Location(name), func() error { return s.Store.Remove(ctx, name) })
}

func (s sabotaged) Delete(ctx context.Context, names []string) error {
	return s.do("remove", s.Location(""), func() error { return s.Store.Delete(ctx, names) })
}

func (s sabotaged) Open(ctx context.Context, name string) (file checkpoint.File, err error) {
	err = s.do("get", s.Location(name), func() (err error) { file, err = s.Store.Open(ctx, name); return err })
	return file, err
}

func (s sabotaged) Get(ctx context.Context, name string) (data []byte, err error) {
	err = s.do("get", s.Location(name), func() (err error) { data, err = s.Store.Get(ctx, name); return err })
	return data, err
}

func (s sabotaged) List(ctx context.Context) (names []string, err error) {
	err = s.do("list", s.Location(""), func() (err error) { names, err = s.Store.List(ctx); return err })
	return names, err
}

// live runs the job on a new node. It suspends it after a checkpoint past this one, or if that is 0, runs it to its end.
func live(t *testing.T, dir string, open storage.Opener, suspendAfter uint32) (fault string) {
	n, err := node.Start(node.Config{
		Name: "only", Coordinator: true, Worker: true, FailureTimeout: time.Minute,
		Registry: builtin.Registry(), OpenStore: open, Log: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		t.Fatal(err)
	}
	defer n.Stop()
	rate := 1_000_000_000
	if suspendAfter > 0 {
		rate = 500
	}
	request := &pb.SubmitRequest{Definition: &pb.JobDefinition{Text: fmt.Sprintf(job, rate), Dir: dir}}
	status, err := n.Coordinator.Submit(t.Context(), coordinator.Submission{Request: request, JobDir: filepath.Join(dir, "state")})
	for err == nil && !jobstate.Of(status).Ended() {
		if suspendAfter > 0 && status.GetCheckpoint().GetNumber() >= suspendAfter {
			status, err = n.Coordinator.Suspend(t.Context(), status.GetId())
		} else {
			time.Sleep(time.Millisecond)
			status, err = n.Coordinator.Job(t.Context(), status.GetId())
		}
	}
	if err != nil {
		return err.Error()
	}
	return status.GetMessage()
}

func published(t *testing.T, dir string) (rows []string) {
	paths, err := filepath.Glob(filepath.Join(dir, "out/*/[^.]*"))
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		rows = slices.AppendSeq(rows, strings.Lines(string(text)))
	}
	slices.Sort(rows)
	return rows
}

func TestNoStorageFailureLosesOrRepeatsAResult(t *testing.T) {
	undisturbed := t.TempDir()
	if fault := live(t, undisturbed, storage.Open, 0); fault != "" {
		t.Fatal(fault)
	}
	want := published(t, undisturbed)

	for _, kind := range []struct{ afterEffect, transient bool }{{false, false}, {true, false}, {true, true}} {
		t.Run(fmt.Sprintf("%+v", kind), func(t *testing.T) {
			t.Parallel()
			// How many calls come before any one depends on timing, so each sort is counted by itself.
			operations := []string{"put", "get", "list", "remove"}
			for nth := 1; len(operations) > 0; nth++ {
				dir, s := t.TempDir(), &saboteur{operation: operations[0], countdown: nth, afterEffect: kind.afterEffect, transient: kind.transient}
				// Between them, the two lives start, checkpoint, prune, suspend, restore and finish.
				faults := live(t, dir, s.open, 2) + live(t, dir, s.open, 0)
				if faults != "" && (s.failed == "" || !strings.Contains(faults, s.file)) {
					t.Fatalf("after a failed %s of %s, the message is: %s", s.failed, s.file, faults)
				}
				if fault := live(t, dir, storage.Open, 0); fault != "" {
					t.Fatalf("after a failed %s of %s, the job cannot finish: %s", s.failed, s.file, fault)
				}
				if got := published(t, dir); !slices.Equal(got, want) {
					t.Fatalf("after a failed %s of %s, there are %d rows and not the right %d", s.failed, s.file, len(got), len(want))
				}
				if s.failed == "" {
					if nth == 1 {
						t.Errorf("no %s was failed", s.operation)
					}
					operations, nth = operations[1:], 0
				}
			}
		})
	}
}
