package cli

import (
	"context"
	"fmt"
	"strings"

	"connectrpc.com/connect"
	"github.com/spf13/cobra"

	"github.com/tidemark/tidemark/proto/pb"
)

func explainCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "explain JOB", Short: "Say why a job's results have not appeared, and what to do", Args: needs(aJob, 0),
		Long: "Follow the lowest watermark from each operator that waits, across nodes, to its cause: a silent or\n" +
			"lagging partition, a slow operator, a filter that drops everything, or a stream that has not got there.",
		Example: "  tidemark explain sensor-stats\n  tidemark explain sensor-stats --json",
	}
	return withClient(command, func(ctx context.Context, c client, args []string) error {
		response, err := c.CoordinatorClient.Explain(ctx, connect.NewRequest(&pb.JobRequest{Job: args[0]}))
		if err != nil {
			return err
		}
		return c.show(response.Msg, func() {
			for i, finding := range response.Msg.GetFindings() {
				if i > 0 {
					fmt.Println()
				}
				fmt.Println(findingText(finding))
			}
		})
	})
}

func findingText(f *pb.Finding) string {
	return printable(strings.TrimSpace(f.GetSummary() + " " + f.GetRemedy()))
}
