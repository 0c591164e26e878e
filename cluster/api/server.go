// Package api serves a coordinator over Connect, and is the client of one.
package api

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"connectrpc.com/connect"

	"github.com/tidemark/tidemark/cluster/consensus"
	"github.com/tidemark/tidemark/cluster/coordinator"
	"github.com/tidemark/tidemark/cluster/jobstate"
	"github.com/tidemark/tidemark/cluster/transport"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/proto/pb/pbconnect"
)

const (
	maxRequestBytes = 16 << 20
	closeTimeout    = time.Second
)

// coordinatorHandler also answers what other coordinators pass on, until stop is called.
func coordinatorHandler(c *coordinator.Coordinator) (handler http.Handler, stop func()) {
	mux := http.NewServeMux()
	options := connect.WithHandlerOptions(
		connect.WithCodec(jsonCodec("json")), connect.WithCodec(jsonCodec("json; charset=utf-8")),
		connect.WithReadMaxBytes(maxRequestBytes), connect.WithCompression("gzip", nil, nil),
	)
	mux.Handle(pbconnect.NewCoordinatorHandler(service{c}, options))
	mux.Handle(pbconnect.NewValidatorHandler(service{c}, options))
	handler, forwarded := mux, newHTTPServer()
	if c.Replica != nil {
		handler, forwarded.Handler = newRouter(c, mux, true), newRouter(c, mux, false)
		// It returns only when the server is closed.
		go func() { _ = forwarded.Serve(c.Replica.Forwarded()) }()
	}
	// A job reads and writes files, so no web page that a user visits may submit one.
	return http.NewCrossOriginProtection().Handler(handler), func() { shutDown(forwarded) }
}

// shutDown lets answers that are under way finish, briefly.
func shutDown(server *http.Server) {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	// These can only report that something was closed already.
	_, _ = server.Shutdown(ctx), server.Close()
}

type service struct{ coordinator *coordinator.Coordinator }

type (
	jobRequest           = connect.Request[pb.JobRequest]
	jobResponse          = connect.Response[pb.Job]
	coordinatorsResponse = connect.Response[pb.CoordinatorList]
)

func (s service) Submit(ctx context.Context, r *connect.Request[pb.SubmitRequest]) (*jobResponse, error) {
	return respond(s.coordinator.Submit(ctx, coordinator.Submission{Request: r.Msg}))
}

func (s service) SubmitAndWatch(ctx context.Context, r *connect.Request[pb.SubmitRequest], stream *connect.ServerStream[pb.JobEvent]) error {
	return withCode(s.coordinator.SubmitAndWatch(ctx, r.Msg, stream.Send))
}

func (s service) Watch(ctx context.Context, r *connect.Request[pb.WatchRequest], stream *connect.ServerStream[pb.JobEvent]) error {
	return withCode(s.coordinator.Watch(ctx, r.Msg, stream.Send))
}

func (s service) ListJobs(ctx context.Context, _ *connect.Request[pb.ListJobsRequest]) (*connect.Response[pb.JobList], error) {
	jobs, err := s.coordinator.Jobs(ctx)
	return respond(&pb.JobList{Jobs: jobs}, err)
}

func (s service) ListNodes(ctx context.Context, _ *connect.Request[pb.ListNodesRequest]) (*connect.Response[pb.NodeList], error) {
	nodes, err := s.coordinator.Nodes(ctx)
	return respond(&pb.NodeList{Nodes: nodes}, err)
}

func (s service) GetJob(ctx context.Context, r *jobRequest) (*jobResponse, error) {
	return respond(s.coordinator.Job(ctx, r.Msg.GetJob()))
}

func (s service) Cancel(ctx context.Context, r *jobRequest) (*jobResponse, error) {
	return respond(s.coordinator.Cancel(ctx, r.Msg.GetJob()))
}

func (s service) Suspend(ctx context.Context, r *jobRequest) (*jobResponse, error) {
	return respond(s.coordinator.Suspend(ctx, r.Msg.GetJob()))
}

func (s service) Drain(ctx context.Context, r *jobRequest) (*jobResponse, error) {
	return respond(s.coordinator.Drain(ctx, r.Msg.GetJob()))
}

func (s service) Resume(ctx context.Context, r *jobRequest) (*jobResponse, error) {
	// An earlier try may have had its effect.
	if r.Header().Get(retryHeader) != "" {
		if job, err := s.coordinator.Job(ctx, r.Msg.GetJob()); err == nil && !jobstate.Of(job).Ended() {
			return respond(job, nil)
		}
	}
	return respond(s.coordinator.Resume(ctx, r.Msg.GetJob()))
}

func (s service) Rescale(ctx context.Context, r *connect.Request[pb.RescaleRequest]) (*jobResponse, error) {
	return respond(s.coordinator.Rescale(ctx, r.Msg.GetJob(), int(r.Msg.GetParallelism())))
}

func (s service) Savepoint(ctx context.Context, r *connect.Request[pb.SavepointRequest]) (*connect.Response[pb.SavepointResponse], error) {
	location, err := s.coordinator.Savepoint(ctx, r.Msg.GetJob(), r.Msg.GetLocation())
	return respond(&pb.SavepointResponse{Location: location}, err)
}

func (s service) Rebalance(ctx context.Context, r *connect.Request[pb.RebalanceRequest]) (*connect.Response[pb.JobList], error) {
	jobs, err := s.coordinator.Rebalance(ctx, r.Msg.GetJob())
	return respond(&pb.JobList{Jobs: jobs}, err)
}

func (s service) ListCoordinators(ctx context.Context, _ *connect.Request[pb.ListCoordinatorsRequest]) (*coordinatorsResponse, error) {
	return respond(s.coordinator.Coordinators(ctx))
}

func (s service) AddCoordinator(ctx context.Context, r *connect.Request[pb.CoordinatorRequest]) (*coordinatorsResponse, error) {
	return respond(s.coordinator.AddCoordinator(ctx, r.Msg.GetCoordinator()))
}

func (s service) RemoveCoordinator(ctx context.Context, r *connect.Request[pb.CoordinatorRequest]) (*coordinatorsResponse, error) {
	return respond(s.coordinator.RemoveCoordinator(ctx, r.Msg.GetCoordinator()))
}

func respond[T any](message *T, err error) (*connect.Response[T], error) {
	if err != nil {
		return nil, withCode(err)
	}
	return connect.NewResponse(message), nil
}

func withCode(err error) error {
	if err == nil {
		return nil
	}
	code := connect.CodeFailedPrecondition
	if _, refused := errors.AsType[coordinator.Refusal](err); refused {
		code = connect.CodeInvalidArgument
	}
	switch {
	case errors.Is(err, coordinator.ErrNoSuchJob):
		code = connect.CodeNotFound
	case errors.Is(err, transport.ErrStopped), errors.Is(err, consensus.ErrNotLeader):
		code = connect.CodeUnavailable
	}
	answer := connect.NewError(code, errors.New(strings.ToValidUTF8(err.Error(), "\uFFFD")))
	if faults := coordinator.LocatedFaults(err); faults != nil {
		if detail, err := connect.NewErrorDetail(faults); err == nil {
			answer.AddDetail(detail)
		}
	}
	return answer
}
