package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"connectrpc.com/connect"
	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"github.com/tidemark/tidemark/cluster/api"
	"github.com/tidemark/tidemark/cluster/jobstate"
	"github.com/tidemark/tidemark/cluster/secret"
	"github.com/tidemark/tidemark/cluster/storage"
	"github.com/tidemark/tidemark/proto/pb"
)

const aJob = "a job's id or name, as tidemark jobs lists them"

func addAddress(command *cobra.Command, address *string, meaning string) {
	command.Flags().StringVar(address, "address", api.DefaultAddress, meaning+", or set TIDEMARK_ADDRESS")
}

// client is what a command that talks to a coordinator works with.
type client struct {
	*api.Client
	json bool
}

// withClient makes a command one that talks to a coordinator.
func withClient(command *cobra.Command, run func(ctx context.Context, c client, args []string) error) *cobra.Command {
	var c client
	addSecretFile(command, new(string))
	command.Flags().Bool("insecure", false, "talk, with no secret, to a loopback port that another user holds")
	addAddress(command, new(string), "the `host:port` of a coordinator's API, or several with commas between them")
	command.Flags().BoolVar(&c.json, "json", false, "print the answer as JSON")
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		if c.Client, err = clientOf(command); err != nil {
			return wrong(err)
		}
		refused, err := c.Explain(run(command.Context(), c, args))
		if refused {
			return wrong(err)
		}
		return err
	}
	return command
}

// clientOf uses the flags that withClient has given a command.
func clientOf(command *cobra.Command) (*api.Client, error) {
	shared, err := secret.Read(command.Flag("secret-file").Value.String())
	if err != nil {
		return nil, err
	}
	insecure, err := command.Flags().GetBool("insecure")
	if err != nil {
		return nil, err
	}
	return api.NewClient(command.Flag("address").Value.String(), secret.Gate{Secret: shared, Insecure: insecure})
}

// show prints an answer as one line of JSON if that was asked for, and otherwise for people.
func (c client) show(answer proto.Message, forPeople func()) error {
	if !c.json {
		forPeople()
		return nil
	}
	encoded, err := api.JSON(answer)
	if err != nil {
		return err
	}
	// Protobuf varies its spacing on purpose.
	var line bytes.Buffer
	if err := json.Compact(&line, encoded); err != nil {
		return err
	}
	_, err = fmt.Println(line.String())
	return err
}

func clientCommands() []*cobra.Command {
	return []*cobra.Command{
		submitCommand(), jobsCommand(), statusCommand(), nodesCommand(), savepointCommand(), rescaleCommand(), rebalanceCommand(), coordinatorsCommand(),
		controlCommand("cancel", "Stop a job at once; results since its last checkpoint are not published", client.Cancel),
		controlCommand("suspend", "Stop a job at a checkpoint, and keep its open windows for resume", client.Suspend),
		controlCommand("resume", "Carry on with a suspended, failed or cancelled job from its last checkpoint", client.Resume),
		controlCommand("drain", "Stop reading, fire every open window, and finish a job", client.Drain),
	}
}

func jobsCommand() *cobra.Command {
	return withClient(&cobra.Command{Use: "jobs", Short: "List a cluster's jobs", Args: cobra.NoArgs},
		func(ctx context.Context, c client, _ []string) error {
			response, err := c.ListJobs(ctx, connect.NewRequest(&pb.ListJobsRequest{}))
			if err != nil {
				return err
			}
			return c.show(response.Msg, func() { printJobs(response.Msg.GetJobs()) })
		})
}

func nodesCommand() *cobra.Command {
	return withClient(&cobra.Command{Use: "nodes", Short: "List a cluster's nodes", Args: cobra.NoArgs},
		func(ctx context.Context, c client, _ []string) error {
			response, err := c.ListNodes(ctx, connect.NewRequest(&pb.ListNodesRequest{}))
			if err != nil {
				return err
			}
			return c.show(response.Msg, func() { printNodes(response.Msg.GetNodes()) })
		})
}

func statusCommand() *cobra.Command {
	return withClient(&cobra.Command{Use: "status JOB", Short: "Show a job's state, counts, watermarks and placement", Args: needs(aJob, 0)},
		func(ctx context.Context, c client, args []string) error {
			response, err := c.GetJob(ctx, connect.NewRequest(&pb.JobRequest{Job: args[0]}))
			if err != nil {
				return err
			}
			return c.show(response.Msg, func() { printStatus(response.Msg) })
		})
}

func controlCommand(name, short string, call func(client, context.Context, *connect.Request[pb.JobRequest]) (*connect.Response[pb.Job], error)) *cobra.Command {
	return withClient(&cobra.Command{Use: name + " JOB", Short: short, Args: needs(aJob, 0)},
		func(ctx context.Context, c client, args []string) error {
			return c.showReached(call(c, ctx, connect.NewRequest(&pb.JobRequest{Job: args[0]})))
		})
}

// showReached prints the state that a command has brought a job to.
func (c client) showReached(response *connect.Response[pb.Job], err error) error {
	if err != nil {
		return err
	}
	job := response.Msg
	err = c.show(job, func() {
		fmt.Printf("%s is %s\n", job.GetId(), job.GetState())
		if slices.Contains([]jobstate.State{jobstate.Suspended, jobstate.Cancelled}, jobstate.Of(job)) && job.GetCheckpoint() != nil {
			fmt.Printf("its last checkpoint is %s\n", job.GetCheckpoint().GetLocation())
		}
	})
	return cmp.Or(err, failure(job))
}

func rescaleCommand() *cobra.Command {
	var parallelism int
	command := &cobra.Command{Use: "rescale JOB PARALLELISM", Short: "Change a job's parallelism, and keep its state", Args: needs(aJob, 1)}
	command.Flags().IntVarP(&parallelism, "parallelism", "p", 0, "the new parallelism, in place of the argument")
	return withClient(command, func(ctx context.Context, c client, args []string) (err error) {
		if len(args) == 2 && typed(command, "parallelism") || len(args) == 1 && !command.Flags().Changed("parallelism") {
			return wrong(errors.New("rescale needs one new parallelism; write tidemark rescale JOB 4"))
		}
		if len(args) == 2 {
			if parallelism, err = strconv.Atoi(args[1]); err != nil {
				return wrong(fmt.Errorf("the parallelism %q is not a whole number; write tidemark rescale JOB 4", args[1]))
			}
		}
		if err := checkParallelism(parallelism); err != nil {
			return err
		}
		return c.showReached(c.Rescale(ctx, connect.NewRequest(&pb.RescaleRequest{Job: args[0], Parallelism: uint32(parallelism)})))
	})
}

func rebalanceCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "rebalance [JOB]", Short: "Move running jobs onto new or less busy nodes, and keep their state", Args: cobra.MaximumNArgs(1),
		Example: "  tidemark rebalance\n  tidemark rebalance sensor-stats",
	}
	return withClient(command, func(ctx context.Context, c client, args []string) error {
		response, err := c.Rebalance(ctx, connect.NewRequest(&pb.RebalanceRequest{Job: strings.Join(args, "")}))
		if err != nil {
			return err
		}
		return c.show(response.Msg, func() {
			if len(response.Msg.GetJobs()) == 0 {
				fmt.Println("no move would spread the work more evenly; to use more nodes than a job has instances, rescale it")
			}
			for _, job := range response.Msg.GetJobs() {
				fmt.Printf("%s has moved, and is %s\n", job.GetId(), job.GetState())
			}
		})
	})
}

func savepointCommand() *cobra.Command {
	command := &cobra.Command{Use: "savepoint JOB [LOCATION]", Short: "Copy a job's state to a folder or S3, and print where it is", Args: needs(aJob, 1)}
	return withClient(command, func(ctx context.Context, c client, args []string) (err error) {
		request := &pb.SavepointRequest{Job: args[0]}
		if len(args) == 2 {
			if request.Location, err = storage.Absolute(args[1]); err != nil {
				return err
			}
		}
		response, err := c.Savepoint(ctx, connect.NewRequest(request))
		if err != nil {
			return err
		}
		return c.show(response.Msg, func() { fmt.Println(response.Msg.GetLocation()) })
	})
}
