package coordinator

import (
	"context"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/tidemark/tidemark/cluster/jobstate"
	"github.com/tidemark/tidemark/cluster/storage"
	"github.com/tidemark/tidemark/jobs"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/catalog"
	"github.com/tidemark/tidemark/runtime/checkpoint"
	"github.com/tidemark/tidemark/runtime/graph"
)

// Compile is for a submitter on this machine. It compiles the job as Submit will, and saves that from planning a script again.
func (s *Submission) Compile(ctx context.Context, open storage.Opener, registry *catalog.Registry) (*graph.Graph, error) {
	plan, err := s.storedPlan(ctx, open)
	if err != nil {
		return nil, err
	}
	g, err := jobs.Compile(jobs.Decode(s.Request.GetDefinition()).WithPlan(plan), registry)
	if err != nil {
		return nil, Refusal{err}
	}
	s.plan = g.Plan
	return g, nil
}

// storedPlan returns the one in the state that a script would start from, or nil.
func (s *Submission) storedPlan(ctx context.Context, open storage.Opener) ([]byte, error) {
	if !jobs.Decode(s.Request.GetDefinition()).IsScript() {
		return nil, nil
	}
	from := s.Request.GetFrom()
	if s.JobDir != "" {
		jobDir, err := open(s.JobDir)
		if err != nil {
			return nil, Refusal{err}
		}
		switch record, err := checkpoint.ReadRecord(ctx, jobDir); {
		case err != nil || record.GetFinished():
			return nil, err
		case record.GetCheckpoint() > 0:
			from = s.JobDir
		case record != nil:
			from = record.GetFrom()
		}
	}
	if from == "" {
		return nil, nil
	}
	snapshot, err := openSavepoint(ctx, open, from)
	return snapshot.Manifest.GetPlan(), err
}

// withAnswers adds those of a job's script to the replies to its submitter.
func (j *job) withAnswers(reply func(*pb.Job, error)) func(*pb.Job, error) {
	return func(status *pb.Job, err error) {
		if err == nil && j.graph != nil {
			status.Answers = j.graph.Answers
		}
		reply(status, err)
	}
}

// answersOnly stands for the job of a script that runs nothing.
func answersOnly(g *graph.Graph) *pb.Job {
	now := timestamppb.Now()
	return &pb.Job{Name: g.Name, State: string(jobstate.Finished), Submitted: now, Ended: now, Answers: g.Answers}
}
