package tidemark

import (
	"fmt"

	"github.com/tidemark/tidemark/cluster/jobstate"
	"github.com/tidemark/tidemark/proto/pb"
)

// Status is how a job is doing.
type Status struct {
	ID, Name string
	// State is waiting, starting, running, restarting, stopping, suspended, finished, failed or cancelled.
	State string
	// Message says why it failed, or what it waits for.
	Message string
	// These count rows, over the whole job and through its restarts.
	Read, Late, Skipped, Written int64
	Warnings                     []string
	// Answers are those to a script's EXPLAIN, SHOW and DESCRIBE statements, and come from Client.Submit.
	// A script that runs nothing makes no job, and so is finished at once, with no ID.
	Answers string
}

func statusOf(job *pb.Job) Status {
	return Status{
		ID: job.GetId(), Name: job.GetName(), State: job.GetState(), Message: job.GetMessage(), Warnings: job.GetWarnings(), Answers: job.GetAnswers(),
		Read: int64(job.GetRead()), Late: int64(job.GetLate()), Skipped: int64(job.GetSkipped()), Written: int64(job.GetWritten()),
	}
}

// outcome is nil only if a job that has ended got to the end of its input.
func (s Status) outcome() error {
	switch jobstate.State(s.State) {
	case jobstate.Finished:
		return nil
	case jobstate.Failed:
		return fmt.Errorf("job %s failed: %s", s.Name, s.Message)
	default:
		return fmt.Errorf("job %s was %s before it finished", s.Name, s.State)
	}
}
