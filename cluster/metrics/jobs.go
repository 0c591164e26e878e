package metrics

import (
	"github.com/tidemark/tidemark/cluster/coordinator"
	"github.com/tidemark/tidemark/cluster/jobstate"
	"github.com/tidemark/tidemark/proto/pb"
)

var byJob = []string{"job_id", "job_name"}

var (
	jobsInState     = gauge("jobs", "Listed jobs in each state.", "state")
	nodesInState    = gauge("nodes", "Members in each state.", "state")
	jobState        = gauge("job_state", "1, with the job's state as a label.", "job_id", "job_name", "state")
	restarts        = counter("job_restarts", "Attempts after the first, whatever their cause.", byJob...)
	rowsRead        = counter("job_rows_read", "Rows that the sources have read.", byJob...)
	rowsWritten     = counter("job_rows_written", "Rows that the sinks have taken.", byJob...)
	rowsLate        = counter("job_rows_late", "Rows that came too late.", byJob...)
	rowsSkipped     = counter("job_rows_skipped", "Bad rows that were set aside.", byJob...)
	checkpoints     = counter("job_checkpoints", "The number of the latest complete checkpoint.", byJob...)
	checkpointBytes = gauge("job_checkpoint_bytes", "Its size.", byJob...)
	checkpointNew   = gauge("job_checkpoint_new_bytes", "How much of that it wrote, and does not share with the one before.", byJob...)
	checkpointTime  = gauge("job_checkpoint_timestamp_seconds", "When it was begun, since 1970.", byJob...)
)

func (s scrape) addJobs(jobs []*pb.Job) {
	// An alert needs a zero to compare with.
	counts := map[jobstate.State]float64{
		jobstate.Waiting: 0, jobstate.Starting: 0, jobstate.Running: 0, jobstate.Restarting: 0, jobstate.Stopping: 0,
		jobstate.Suspended: 0, jobstate.Finished: 0, jobstate.Failed: 0, jobstate.Cancelled: 0,
	}
	for _, job := range jobs {
		counts[jobstate.Of(job)]++
		id, name := job.GetId(), job.GetName()
		s.add(jobState, 1, id, name, job.GetState())
		s.add(restarts, float64(max(job.GetAttempt(), 1)-1), id, name)
		s.add(rowsRead, job.GetRead(), id, name)
		s.add(rowsWritten, job.GetWritten(), id, name)
		s.add(rowsLate, job.GetLate(), id, name)
		s.add(rowsSkipped, job.GetSkipped(), id, name)
		s.add(checkpoints, float64(job.GetCheckpoint().GetNumber()), id, name)
		if latest := job.GetCheckpoint(); latest.GetTaken() != nil {
			s.add(checkpointBytes, latest.GetBytes(), id, name)
			s.add(checkpointNew, latest.GetNewBytes(), id, name)
			s.add(checkpointTime, unixSeconds(latest.GetTaken().AsTime()), id, name)
		}
	}
	for state, count := range counts {
		s.add(jobsInState, count, string(state))
	}
}

func (s scrape) addNodes(nodes []*pb.Node) {
	counts := map[string]float64{coordinator.Alive: 0}
	for _, node := range nodes {
		counts[node.GetState()]++
	}
	for state, count := range counts {
		s.add(nodesInState, count, state)
	}
}
