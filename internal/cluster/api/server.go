// Package api serves a coordinator over Connect, and is the client of one.
package api

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"connectrpc.com/connect"

	"github.com/tidemark/tidemark/internal/cluster/coordinator"
	"github.com/tidemark/tidemark/internal/cluster/transport"
	"github.com/tidemark/tidemark/internal/proto/pb"
	"github.com/tidemark/tidemark/internal/proto/pb/pbconnect"
	"github.com/tidemark/tidemark/operator"
)

const (
	maxRequestBytes = 16 << 20
	headerTimeout   = 10 * time.Second
	closeTimeout    = time.Second
)

// Server is a coordinator's listening API.
type Server struct {
	http     *http.Server
	listener net.Listener
}

// Listen reserves an address, so that a busy one is reported before anything else starts.
func Listen(address string) (*Server, error) {
	hostPort, err := parseAddress(address)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", hostPort)
	if err != nil {
		return nil, fmt.Errorf("cannot serve the API (%w); stop what is using that address, or choose another with --address", err)
	}
	return &Server{&http.Server{ReadHeaderTimeout: headerTimeout}, listener}, nil
}

// Address is the host and port that clients connect to.
func (s *Server) Address() string { return s.listener.Addr().String() }

// Serve answers requests in the background. Jobs that nobody watches print to the console.
func (s *Server) Serve(c *coordinator.Coordinator, console operator.Console) {
	mux := http.NewServeMux()
	mux.Handle(pbconnect.NewCoordinatorHandler(service{c, console},
		connect.WithCodec(jsonCodec("json")), connect.WithCodec(jsonCodec("json; charset=utf-8")),
		connect.WithReadMaxBytes(maxRequestBytes), connect.WithCompression("gzip", nil, nil),
	))
	// A job reads and writes files, so no web page that a user visits may submit one.
	s.http.Handler = http.NewCrossOriginProtection().Handler(mux)
	// Serve returns only when the server is closed.
	go func() { _ = s.http.Serve(s.listener) }()
}

// Close lets answers that are under way finish, briefly.
func (s *Server) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	// These can only report that something was closed already.
	_, _, _ = s.http.Shutdown(ctx), s.http.Close(), s.listener.Close()
}

type service struct {
	coordinator *coordinator.Coordinator
	console     operator.Console
}

type (
	jobRequest  = connect.Request[pb.JobRequest]
	jobResponse = connect.Response[pb.Job]
)

func (s service) Submit(ctx context.Context, r *connect.Request[pb.SubmitRequest]) (*jobResponse, error) {
	return respond(s.coordinator.Submit(ctx, coordinator.Submission{Request: r.Msg, Console: s.console}))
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
	return respond(s.coordinator.Resume(ctx, r.Msg.GetJob()))
}

func (s service) Rescale(ctx context.Context, r *connect.Request[pb.RescaleRequest]) (*jobResponse, error) {
	return respond(s.coordinator.Rescale(ctx, r.Msg.GetJob(), int(r.Msg.GetParallelism())))
}

func (s service) Savepoint(ctx context.Context, r *connect.Request[pb.SavepointRequest]) (*connect.Response[pb.SavepointResponse], error) {
	location, err := s.coordinator.Savepoint(ctx, r.Msg.GetJob(), r.Msg.GetLocation())
	return respond(&pb.SavepointResponse{Location: location}, err)
}

func respond[T any](message *T, err error) (*connect.Response[T], error) {
	if err != nil {
		return nil, withCode(err)
	}
	return connect.NewResponse(message), nil
}

func withCode(err error) error {
	code := connect.CodeFailedPrecondition
	if _, refused := errors.AsType[coordinator.Refusal](err); refused {
		code = connect.CodeInvalidArgument
	}
	switch {
	case errors.Is(err, coordinator.ErrNoSuchJob):
		code = connect.CodeNotFound
	case errors.Is(err, transport.ErrStopped):
		code = connect.CodeUnavailable
	}
	return connect.NewError(code, errors.New(strings.ToValidUTF8(err.Error(), "\uFFFD")))
}
