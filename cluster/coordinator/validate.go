package coordinator

import (
	"context"
	"errors"
	"strings"

	"github.com/tidemark/tidemark/jobs"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/graph"
)

// Validate checks a job, finds its inputs, and tells what it would keep of a savepoint. It claims no output, so Submit may still refuse the job.
func (c *Coordinator) Validate(ctx context.Context, r *pb.ValidateRequest) *pb.Validation {
	definition := &pb.JobDefinition{Text: r.GetText(), File: r.GetFile(), Dir: r.GetDir(), Env: r.GetEnv(), Parallelism: r.GetParallelism(), Trace: r.GetTrace()}
	_, g, err := c.check(ctx, Submission{Request: &pb.SubmitRequest{Definition: definition, From: r.GetFrom()}})
	if err == nil {
		_, err = jobs.ListPartitions(ctx, g)
	}
	var fates []*pb.OperatorFate
	if err == nil && r.GetFrom() != "" {
		fates, err = Preview(ctx, c.openAllowed, g, r.GetFrom(), r.GetDiscardState())
	}
	if err != nil {
		return &pb.Validation{Faults: strings.ToValidUTF8(err.Error(), "\uFFFD"), Located: LocatedFaults(err), Fates: fates}
	}
	return &pb.Validation{Name: g.Name, Operators: uint32(len(g.Nodes)), Fates: fates, Answers: g.Answers, Warnings: g.Unbounded()}
}

// check completes and compiles a submission's job.
func (c *Coordinator) check(ctx context.Context, s Submission) (*pb.JobDefinition, *graph.Graph, error) {
	definition, err := completeDefinition(s.Request.GetDefinition())
	if err == nil && s.plan == nil {
		s.plan, err = s.storedPlan(ctx, c.openAllowed)
	}
	if err != nil {
		return nil, nil, err
	}
	g, err := c.compile(definition, s.plan)
	if err != nil {
		return nil, nil, c.explainUnknown(ctx, definition, err)
	}
	if source := StdinSource(g); source != nil && s.Console.In == nil {
		return nil, nil, Refusal{source.Locate(errors.New("a job on a cluster has no stdin; use tidemark run, or a socket-source"))}
	}
	return definition, g, nil
}
