package node_test

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/tidemark/tidemark/cluster/coordinator"
	"github.com/tidemark/tidemark/cluster/node"
	"github.com/tidemark/tidemark/cluster/storage"
	"github.com/tidemark/tidemark/cluster/transport"
	"github.com/tidemark/tidemark/operators/builtin"
	"github.com/tidemark/tidemark/proto/pb"
)

// sockets counts the process's, where the system lists them.
func sockets() (count int) {
	descriptors, _ := filepath.Glob("/proc/self/fd/*")
	for _, descriptor := range descriptors {
		if target, _ := os.Readlink(descriptor); strings.HasPrefix(target, "socket:") {
			count++
		}
	}
	return count
}

func TestEmbeddedNodesShareNothingAndLeaveNothing(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	logger, before := slog.Default(), sockets()
	var nodes []*node.Node
	followed := make(chan error)
	for range 2 {
		n, err := node.Start(node.Config{
			Name: "only", Coordinator: true, Worker: true, FailureTimeout: time.Minute,
			Registry: builtin.Registry(), OpenStore: storage.Open, Log: slog.New(slog.DiscardHandler),
		})
		if err != nil {
			t.Fatal(err)
		}
		nodes = append(nodes, n)
		dir := t.TempDir()
		request := &pb.SubmitRequest{Definition: &pb.JobDefinition{Text: fmt.Sprintf(job, 5), Dir: dir}}
		status, err := n.Coordinator.Submit(t.Context(), coordinator.Submission{Request: request, JobDir: filepath.Join(dir, "state")})
		for ; err == nil && status.GetCheckpoint() == nil; time.Sleep(time.Millisecond) {
			status, err = n.Coordinator.Job(t.Context(), status.GetId())
		}
		if jobs, _ := n.Coordinator.Jobs(t.Context()); err != nil || len(jobs) != 1 {
			t.Fatalf("the node has the jobs %v: %v", jobs, err)
		}
		go func() {
			_, err := n.Coordinator.Follow(t.Context(), status.GetId(), func(*pb.Job) {})
			followed <- err
		}()
	}
	if sockets() != before || slog.Default() != logger {
		t.Errorf("there are %d more sockets, or another default logger", sockets()-before)
	}
	for _, n := range nodes {
		n.Stop()
		if err := <-followed; !errors.Is(err, transport.ErrStopped) {
			t.Errorf("following a job on a stopped node gave %v", err)
		}
	}
}
