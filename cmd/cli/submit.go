package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"connectrpc.com/connect"
	"github.com/spf13/cobra"

	"github.com/tidemark/tidemark/cluster/jobstate"
	"github.com/tidemark/tidemark/proto/pb"
)

func submitCommand() *cobra.Command {
	var f jobFlags
	var wait bool
	var requestID string
	command := &cobra.Command{Use: "submit JOB", Short: "Start a job on a cluster, and print its id", Args: needs("a job file", 0)}
	f.addTo(command)
	command.Flags().BoolVarP(&wait, "wait", "w", false, "follow the job to its end, and print what its stdout sinks do")
	command.Flags().StringVar(&requestID, "request-id", "", "any `text` unique to this submission, so that repeating the command makes no second job")
	return withClient(command, func(ctx context.Context, c client, args []string) error {
		request, err := f.request(command, args[0])
		if err != nil {
			return err
		}
		if request.RequestId = requestID; wait {
			return c.submitAndWait(request)
		}
		response, err := c.Submit(ctx, connect.NewRequest(request))
		if err != nil {
			return err
		}
		tellEdits(os.Stderr, response.Msg)
		return c.show(response.Msg, func() {
			if fmt.Print(response.Msg.GetAnswers()); response.Msg.GetId() != "" {
				fmt.Println(response.Msg.GetId())
			}
		})
	})
}

func (c client) submitAndWait(request *pb.SubmitRequest) error {
	interrupted, _ := interrupts()
	display := newDisplay()
	var job *pb.Job
	err := c.SubmitAndFollow(interrupted, request, func(event *pb.JobEvent) (err error) {
		switch event := event.GetEvent().(type) {
		case *pb.JobEvent_Stdout:
			_, err = display.out().Write(event.Stdout)
		case *pb.JobEvent_Stderr:
			_, err = display.err().Write(event.Stderr)
		case *pb.JobEvent_Job:
			if job == nil && event.Job.GetId() != "" {
				fmt.Fprintln(display.err(), "submitted", event.Job.GetId())
				tellEdits(display.err(), event.Job)
			}
			if answers := event.Job.GetAnswers(); answers != "" && (event.Job.GetId() != "" || !c.json) {
				_, err = fmt.Fprint(display.out(), answers)
			}
			job = event.Job
			display.progress(job)
		}
		return err
	})
	display.clear()
	switch {
	case interrupted.Err() != nil && job != nil:
		return exit{exitInterrupted, fmt.Errorf("the job carries on, and now prints on its coordinator; to stop it, run tidemark cancel %s", job.GetId())}
	case !jobstate.Of(job).Ended():
		if job != nil {
			fmt.Fprintf(os.Stderr, "lost track of the job, which carries on by itself; ask after it with tidemark status %s\n", job.GetId())
		}
		return err
	case job.GetId() == "":
		return cmp.Or(c.show(job, func() {}), err)
	}
	return cmp.Or(c.show(job, func() {}), display.summary(job), err)
}
