// Package jobstate names the states of a job.
package jobstate

import "github.com/tidemark/tidemark/proto/pb"

// State is where a job is in its life. Its text is part of the API, and of the coordinators' log.
type State string

// The states of a job.
const (
	Waiting    State = "waiting"
	Starting   State = "starting"
	Running    State = "running"
	Restarting State = "restarting"
	Stopping   State = "stopping"
	Suspended  State = "suspended"
	Finished   State = "finished"
	Failed     State = "failed"
	Cancelled  State = "cancelled"
)

// Of returns the state in a job's status.
func Of(job *pb.Job) State { return State(job.GetState()) }

// Ended reports whether the job has stopped, and stays so unless it is resumed.
func (s State) Ended() bool { return s == Suspended || s == Finished || s == Failed || s == Cancelled }
