package api

import (
	"context"

	"connectrpc.com/connect"

	"github.com/tidemark/tidemark/proto/pb"
)

func (s service) Validate(ctx context.Context, r *connect.Request[pb.ValidateRequest]) (*connect.Response[pb.Validation], error) {
	return connect.NewResponse(s.coordinator.Validate(ctx, r.Msg)), nil
}
