package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"connectrpc.com/connect"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tidemark/tidemark/cluster/api"
	"github.com/tidemark/tidemark/proto/pb"
)

// completionTimeout is how long a key press may wait for a cluster.
const completionTimeout = 3 * time.Second

var (
	jobFiles = cobra.FixedCompletions([]string{"yaml", "yml", "json", "sql"}, cobra.ShellCompDirectiveFilterFileExt)
	folders  = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	anyFile  = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
)

func oneOf(values ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
}

// addCompletion goes by the words in a command's usage and its flags' help.
func addCompletion(command *cobra.Command) {
	if len(command.ValidArgs) == 0 && command.ValidArgsFunction == nil {
		command.ValidArgsFunction = completeArgument
	}
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.NoOptDefVal == "" {
			// This fails only for a flag that has a completion of its own.
			_ = command.RegisterFlagCompletionFunc(flag.Name, completionOf(flag))
		}
	})
}

func completionOf(flag *pflag.Flag) cobra.CompletionFunc {
	switch kind, _ := pflag.UnquoteUsage(flag); kind {
	case "level":
		return oneOf(logLevels...)
	case "format":
		return oneOf(logFormats...)
	case "share":
		return oneOf("99%", "99.9%", "99.99%", "100%")
	case "folder", "location", "savepoint":
		return folders
	case "file":
		return anyFile
	}
	return cobra.NoFileCompletions
}

func completeArgument(command *cobra.Command, args []string, begun string) ([]string, cobra.ShellCompDirective) {
	complete := cobra.NoFileCompletions
	if words := strings.Fields(command.Use)[1:]; len(args) < len(words) {
		switch word := strings.Trim(words[len(args)], "[]"); {
		case word == "FILE":
			complete = anyFile
		case word == "LOCATION":
			complete = folders
		case word == "COORDINATOR":
			complete = fromCluster(listCoordinators)
		case !strings.HasPrefix(word, "JOB"):
		case command.Flag("address") == nil || command.Name() == "submit" || command.Name() == "run":
			complete = jobFiles
		default:
			complete = fromCluster(listJobs)
		}
	}
	return complete(command, args, begun)
}

// fromCluster offers nothing if the cluster cannot be asked.
func fromCluster(list func(context.Context, *api.Client) []string) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, begun string) (offered []string, _ cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(context.Background(), completionTimeout)
		defer cancel()
		if applyEnvironment(command) == nil {
			if client, err := clientOf(command); err == nil {
				offered = slices.DeleteFunc(list(ctx, client), func(word string) bool { return !strings.HasPrefix(word, begun) })
			}
		}
		return offered, cobra.ShellCompDirectiveNoFileComp
	}
}

func listJobs(ctx context.Context, client *api.Client) (ids []string) {
	if response, err := client.ListJobs(ctx, connect.NewRequest(&pb.ListJobsRequest{})); err == nil {
		for _, job := range response.Msg.GetJobs() {
			ids = append(ids, cobra.CompletionWithDesc(job.GetId(), job.GetState()))
		}
	}
	return ids
}

func listCoordinators(ctx context.Context, client *api.Client) (names []string) {
	if response, err := client.ListCoordinators(ctx, connect.NewRequest(&pb.ListCoordinatorsRequest{})); err == nil {
		for _, status := range response.Msg.GetCoordinators() {
			names = append(names, cobra.CompletionWithDesc(status.GetName(), status.GetState()))
		}
	}
	return names
}
