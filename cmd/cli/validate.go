package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tidemark/tidemark/cluster/coordinator"
	"github.com/tidemark/tidemark/cluster/storage"
	"github.com/tidemark/tidemark/jobs"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/catalog"
)

func validateCommand(registry *catalog.Registry) *cobra.Command {
	var f jobFlags
	command := &cobra.Command{
		Use: "validate JOB", Short: "Check a job file or a script and find its inputs, without running it", Args: needs("a job file", 0),
		Long: "Check a job file or a script and find its inputs, without running it.\n" +
			"With --from, also tell what would become of each operator's saved state. Nothing is changed, and the old job may be running.",
		RunE: func(command *cobra.Command, args []string) error {
			request, err := f.request(command, args[0])
			if err != nil {
				return err
			}
			if f.from == "" && typed(command, "discard-state") {
				return wrong(errors.New("--discard-state needs --from, the savepoint that has the state; add --from SAVEPOINT"))
			}
			g, err := (&coordinator.Submission{Request: request}).Compile(command.Context(), storage.Open, registry)
			if err != nil {
				return err
			}
			if _, err := fmt.Print(g.Answers); err != nil || len(g.Nodes) == 0 {
				return err
			}
			if _, err := jobs.ListPartitions(command.Context(), g); err != nil {
				return wrong(err)
			}
			if f.from != "" {
				fates, err := coordinator.Preview(command.Context(), storage.Open, g, request.GetFrom(), f.discard)
				if printFates(fates); err != nil {
					return err
				}
			}
			for _, warning := range g.Unbounded() {
				fmt.Println(printable(warning))
			}
			fmt.Printf("%s is valid: %d operators\n", args[0], len(g.Nodes))
			return nil
		},
	}
	f.addSavepointTo(command, "tell what the job would keep of this `savepoint`")
	return command
}

func printFates(fates []*pb.OperatorFate) {
	for _, fate := range fates {
		fmt.Println(fateText(fate))
	}
}

// tellEdits says what has become of the state of a job that has just been submitted.
func tellEdits(w io.Writer, job *pb.Job) {
	for _, fate := range job.GetEdits() {
		fmt.Fprintln(w, fateText(fate))
	}
}

func fateText(fate *pb.OperatorFate) string {
	text := fate.GetOperator() + ": " + fate.GetFate()
	if fate.GetOutcome() != "" {
		text += "; " + fate.GetOutcome()
	}
	return printable(text)
}
