package coordinator

import (
	"cmp"
	"context"
	"math"
	"os"
	"path/filepath"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tidemark/tidemark/cluster/jobstate"
	"github.com/tidemark/tidemark/jobs"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/graph"
)

// Submission is a request to run a job.
type Submission struct {
	Request *pb.SubmitRequest
	// JobDir, if set, is the absolute folder of the job's record. If a job has used
	// it before, this one carries on from there.
	JobDir string
	// Console, if unset, is whoever watches the job, or else the coordinator's Terminal.
	Console operator.Console

	// plan is the script's, once that is settled.
	plan    []byte
	watched bool
	// earlier and printer are those of a job that is being resumed.
	earlier *pb.StoredJob
	printer *printer
}

// admit checks a job against the world and reserves what it writes to. It
// blocks, and so runs outside the actor.
func (c *Coordinator) admit(ctx context.Context, e *epoch, submission Submission) (_ *job, err error) {
	j := &job{
		coordinator: c, epoch: e, submission: submission, state: jobstate.Starting, submitted: time.Now(), locks: &locks{},
		goal: goal(submission.earlier.GetGoal()), checkpoints: submission.earlier.GetReserved(), printer: submission.printer,
	}
	defer func() {
		if err != nil || j.state == jobstate.Finished {
			j.locks.release()
		}
	}()
	if j.printer == nil && submission.Console == (operator.Console{}) {
		j.printer = newPrinter(e, c.Terminal, 0, submission.watched)
	}
	if j.definition, j.graph, err = c.check(ctx, submission); err != nil {
		return nil, err
	}
	if j.plan = j.graph.Plan; len(j.graph.Nodes) == 0 {
		j.state = jobstate.Finished
		return j, nil
	}
	if err := j.openJobDir(ctx); err != nil {
		return nil, err
	}
	if j.record.GetFinished() {
		j.state, j.ended = jobstate.Finished, j.submitted
		return j, nil
	}
	partitions, err := jobs.ListPartitions(ctx, j.graph)
	if err != nil {
		return nil, Refusal{err}
	}
	j.partitions = encodePartitions(partitions)
	if err := j.findStart(ctx); err != nil {
		return nil, err
	}
	if err := j.latest.Verify(ctx, j.bytesToVerify()); err != nil {
		return nil, err
	}
	if err := j.claim(ctx, true); err != nil {
		return nil, err
	}
	if err := j.checkNodes(ctx); err != nil {
		return nil, err
	}
	// A claim may remove output, which a leader that has been deposed must not.
	if err := e.confirm(); err != nil {
		return nil, err
	}
	if j.isResumed() {
		if err := j.reclaim(ctx); err != nil {
			return nil, Refusal{err}
		}
		return j, nil
	}
	if j.jobDir != nil && submission.JobDir == "" {
		j.locks.holdJobDir(j.jobDir.Location(""))
	}
	return j, j.claim(ctx, false)
}

// bytesToVerify lets a large job start soon, unless it is to remove output, which damage that showed later could not bring back.
func (j *job) bytesToVerify() uint64 {
	if j.submission.Request.GetOverwrite() && j.record.GetAttempt() == 0 {
		return math.MaxUint64
	}
	return 256e6
}

func encodePartitions(bySource map[string][]string) map[string]*pb.PartitionNames {
	encoded := map[string]*pb.PartitionNames{}
	for source, names := range bySource {
		encoded[source] = &pb.PartitionNames{}
		for _, name := range names {
			encoded[source].Names = append(encoded[source].Names, []byte(name))
		}
	}
	return encoded
}

func completeDefinition(given *pb.JobDefinition) (*pb.JobDefinition, error) {
	if given.GetText() == "" && given.GetFile() == "" {
		return nil, refuse(`the request holds no job; send {"definition": {"text": "the job file or script"}}`)
	}
	definition := proto.CloneOf(given)
	if definition.File == "" && jobs.Decode(given).IsScript() {
		definition.File = "job.sql"
	}
	definition.File = cmp.Or(definition.File, "job.yaml")
	var err error
	if definition.Dir == "" {
		definition.Dir, err = os.Getwd()
	} else if !filepath.IsAbs(definition.Dir) {
		err = refuse("the job's dir, %q, is relative; give an absolute path", definition.Dir)
	}
	return definition, err
}

func (c *Coordinator) compile(definition *pb.JobDefinition, plan []byte) (*graph.Graph, error) {
	g, err := jobs.Compile(jobs.Decode(definition).WithPlan(plan), c.Registry)
	if err != nil {
		return nil, Refusal{err}
	}
	return g, nil
}

// StdinSource returns the operator that reads stdin, or nil.
func StdinSource(g *graph.Graph) *graph.Node {
	for _, node := range g.Nodes {
		if node.Plan.Source != nil && node.Plan.Console {
			return node
		}
	}
	return nil
}
