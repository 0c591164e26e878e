package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"connectrpc.com/connect"
	"github.com/spf13/cobra"

	"github.com/tidemark/tidemark/internal/cluster/coordinator"
	"github.com/tidemark/tidemark/internal/proto/pb"
)

func submitCommand() *cobra.Command {
	var f jobFlags
	var wait bool
	command := &cobra.Command{Use: "submit JOB", Short: "Start a job on a cluster, and print its id", Args: needs("a job file", 0)}
	f.addTo(command)
	command.Flags().BoolVarP(&wait, "wait", "w", false, "follow the job to its end, and print what its stdout sinks do")
	return talking(command, func(ctx context.Context, c client, args []string) error {
		request, err := f.request(command, args[0])
		if err != nil {
			return err
		}
		if wait {
			return c.submitAndWait(request)
		}
		response, err := c.Submit(ctx, connect.NewRequest(request))
		if err != nil {
			return err
		}
		return c.show(response.Msg, func() { fmt.Println(response.Msg.GetId()) })
	})
}

func (c client) submitAndWait(request *pb.SubmitRequest) error {
	interrupted, _ := interrupts()
	stream, err := c.SubmitAndWatch(interrupted, connect.NewRequest(request))
	if err != nil {
		return err
	}
	screen := newScreen()
	var job *pb.Job
	for err == nil && stream.Receive() {
		switch event := stream.Msg().GetEvent().(type) {
		case *pb.JobEvent_Stdout:
			_, err = screen.out().Write(event.Stdout)
		case *pb.JobEvent_Stderr:
			_, err = screen.err().Write(event.Stderr)
		case *pb.JobEvent_Job:
			if job == nil {
				fmt.Fprintln(screen.err(), "submitted", event.Job.GetId())
			}
			job = event.Job
			screen.progress(job)
		}
	}
	screen.clear()
	switch {
	case interrupted.Err() != nil && job != nil:
		return exit{exitInterrupted, fmt.Errorf("the job carries on, and now prints on its coordinator; to stop it, run tidemark cancel %s", job.GetId())}
	case err != nil || !coordinator.State(job.GetState()).Ended():
		return cmp.Or(err, stream.Err(), errors.New("the coordinator hung up before the job ended; ask it with tidemark jobs"))
	}
	return cmp.Or(c.show(job, func() {}), screen.summary(job))
}
