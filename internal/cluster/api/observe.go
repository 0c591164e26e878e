package api

import (
	"context"

	"connectrpc.com/connect"

	"github.com/tidemark/tidemark/internal/proto/pb"
)

func (s service) Observe(ctx context.Context, r *jobRequest) (*connect.Response[pb.Observation], error) {
	job, err := s.coordinator.Job(ctx, r.Msg.GetJob())
	return respond(&pb.Observation{Job: job}, err)
}

func (s service) Explain(ctx context.Context, r *jobRequest) (*connect.Response[pb.Explanation], error) {
	job, err := s.coordinator.Job(ctx, r.Msg.GetJob())
	return respond(&pb.Explanation{Job: job.GetId(), State: job.GetState()}, err)
}
