package node_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/cluster/coordinator"
	"github.com/tidemark/tidemark/cluster/jobstate"
	"github.com/tidemark/tidemark/cluster/node"
	"github.com/tidemark/tidemark/cluster/storage"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/builtin"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

func startLeader(t *testing.T, config node.Config) *node.Node {
	config.Name, config.Coordinator, config.Worker, config.FailureTimeout = "only", true, true, time.Minute
	config.Log = slog.New(slog.DiscardHandler)
	n, err := node.Start(config)
	if err != nil {
		t.Fatal(err)
	}
	for !n.Coordinator.Leading() {
		time.Sleep(time.Millisecond)
	}
	return n
}

func submit(t *testing.T, n *node.Node, dir, text string) string {
	status, err := n.Coordinator.Submit(t.Context(), coordinator.Submission{Request: &pb.SubmitRequest{Definition: &pb.JobDefinition{Text: text, Dir: dir}}})
	if err != nil {
		t.Fatal(err)
	}
	return status.GetId()
}

func until(t *testing.T, n *node.Node, id string, reached func(*pb.Job) bool) *pb.Job {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(time.Millisecond) {
		status, err := n.Coordinator.Job(t.Context(), id)
		if err == nil && reached(status) {
			return status
		} else if time.Now().After(deadline) {
			t.Fatalf("the job is still %v: %v", status, err)
		}
	}
}

func hasEnded(status *pb.Job) bool { return jobstate.Of(status).Ended() }

// closer is a sink that does nothing but close.
type closer struct{ end func() error }

func (c *closer) Plan(*operator.Planner) (*operator.Plan, error) {
	return &operator.Plan{New: func(operator.Context) (operator.Operator, error) { return c, nil }}, nil
}
func (*closer) Process(int, *batch.Batch) error { return nil }
func (c *closer) Close() error                  { return c.end() }

func TestAFaultInClosingIsShown(t *testing.T) {
	for _, test := range []struct {
		state string
		end   func() error
	}{
		{"failed", func() error { return errors.New("not flushed") }},
		{"failed", func() error { panic("not flushed") }},
		{"finished", func() error { return operator.Transient(errors.New("not flushed")) }},
	} {
		sink := operator.Definition{Type: "closer", Inputs: []string{"input"}, Settings: func() operator.Settings { return &closer{test.end} }}
		n := startLeader(t, node.Config{Registry: builtin.Registry(sink), OpenStore: storage.Open})
		id := submit(t, n, t.TempDir(), "operators: [{id: rows, type: generator-source, rows: 5}, {id: last, type: closer, input: rows}]")
		status := until(t, n, id, hasEnded)
		n.Stop()
		if status.GetState() != test.state || !strings.Contains(fmt.Sprint(status.GetWarnings()), "not flushed") {
			t.Errorf("the job is %s, with %q and %q", status.GetState(), status.GetMessage(), status.GetWarnings())
		}
	}
}

// stalling holds up the record's copy, which follows the log's entry and precedes the sinks' commit.
type stalling struct {
	checkpoint.Store
	armed   *atomic.Bool
	stalled chan struct{}
}

func (s stalling) Put(ctx context.Context, name string, content checkpoint.Content) error {
	if name == "job" && s.armed.Swap(false) {
		close(s.stalled)
		<-ctx.Done()
	}
	return s.Store.Put(ctx, name, content)
}

func TestASuspensionThatLosesItsLeaderStillPublishes(t *testing.T) {
	dir, armed, stalled := t.TempDir(), &atomic.Bool{}, make(chan struct{})
	config := node.Config{
		Registry: builtin.Registry(), State: filepath.Join(dir, "state"), Network: &node.Network{Bind: "127.0.0.1"},
		OpenStore: func(location string) (checkpoint.Store, error) {
			store, err := storage.Open(location)
			return stalling{store, armed, stalled}, err
		},
	}
	n := startLeader(t, config)
	id := submit(t, n, dir, `
checkpoint: {interval: 1h}
operators:
  - {id: rows, type: generator-source, rows: 1000000, rate: 1000}
  - {id: kept, type: file-sink, input: rows, path: out/kept}
`)
	until(t, n, id, func(status *pb.Job) bool { return status.GetWritten() > 0 })
	armed.Store(true)
	answered := make(chan error)
	go func(c *coordinator.Coordinator) {
		_, err := c.Suspend(t.Context(), id)
		answered <- err
	}(n.Coordinator)
	<-stalled
	n.Stop()
	if err := <-answered; err == nil || len(published(t, dir)) > 0 {
		t.Fatal("the suspension was not interrupted")
	}

	n = startLeader(t, config)
	defer n.Stop()
	status := until(t, n, id, hasEnded)
	if rows := len(published(t, dir)); status.GetState() != "suspended" || rows == 0 || rows != int(status.GetWritten()) {
		t.Errorf("%d rows are published, and the job is %v", rows, status)
	}
}
