package api

import (
	"context"

	"connectrpc.com/connect"

	"github.com/tidemark/tidemark/proto/pb"
)

func (s service) Observe(ctx context.Context, r *jobRequest) (*connect.Response[pb.Observation], error) {
	return respond(s.coordinator.Observe(ctx, r.Msg.GetJob()))
}

func (s service) Explain(ctx context.Context, r *jobRequest) (*connect.Response[pb.Explanation], error) {
	return respond(s.coordinator.Explain(ctx, r.Msg.GetJob()))
}
