package api

import (
	"context"
	"io"
	"sync"

	"connectrpc.com/connect"

	"github.com/tidemark/tidemark/internal/cluster/coordinator"
	"github.com/tidemark/tidemark/internal/proto/pb"
	"github.com/tidemark/tidemark/operator"
)

func (s service) SubmitAndWatch(ctx context.Context, r *connect.Request[pb.SubmitRequest], stream *connect.ServerStream[pb.JobEvent]) error {
	w := &watcher{stream: stream}
	defer w.detach()
	job, err := s.coordinator.Submit(ctx, coordinator.Submission{Request: r.Msg, Console: operator.Console{
		Out: relay{w, s.console.Out, func(text []byte) *pb.JobEvent { return &pb.JobEvent{Event: &pb.JobEvent_Stdout{Stdout: text}} }},
		Err: relay{w, s.console.Err, func(text []byte) *pb.JobEvent { return &pb.JobEvent{Event: &pb.JobEvent_Stderr{Stderr: text}} }},
	}})
	if err != nil {
		return withCode(err)
	}
	show := func(job *pb.Job) { w.send(&pb.JobEvent{Event: &pb.JobEvent_Job{Job: job}}) }
	show(job)
	if job, err = s.coordinator.Follow(ctx, job.GetId(), show); err != nil {
		return withCode(err)
	}
	show(job)
	return nil
}

// watcher is a client that follows a job, which may outlive it.
type watcher struct {
	lock   sync.Mutex
	stream *connect.ServerStream[pb.JobEvent]
}

// send waits for a slow client, and reports whether it is still there.
func (w *watcher) send(event *pb.JobEvent) bool {
	w.lock.Lock()
	defer w.lock.Unlock()
	return w.stream != nil && w.stream.Send(event) == nil
}

func (w *watcher) detach() {
	w.lock.Lock()
	defer w.lock.Unlock()
	w.stream = nil
}

// relay prints to a watcher, and once that has gone, on the node.
type relay struct {
	watcher  *watcher
	fallback io.Writer
	event    func(text []byte) *pb.JobEvent
}

func (r relay) Write(text []byte) (int, error) {
	if r.watcher.send(r.event(text)) {
		return len(text), nil
	}
	return r.fallback.Write(text)
}
