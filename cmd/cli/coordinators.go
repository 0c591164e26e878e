package cli

import (
	"cmp"
	"context"
	"errors"

	"connectrpc.com/connect"
	"github.com/spf13/cobra"

	"github.com/tidemark/tidemark/proto/pb"
)

func coordinatorsCommand() *cobra.Command {
	command := withClient(&cobra.Command{
		Use: "coordinators", Short: "List, add and remove a cluster's coordinators", Args: cobra.NoArgs,
		Example: "  tidemark coordinators\n  tidemark coordinators remove node-2",
	}, func(ctx context.Context, c client, _ []string) error {
		response, err := c.ListCoordinators(ctx, connect.NewRequest(&pb.ListCoordinatorsRequest{}))
		if err = c.showCoordinators(response, err); err == nil && response.Msg.GetMessage() != "" {
			return errors.New(response.Msg.GetMessage())
		}
		return err
	})
	command.AddCommand(
		regroupCommand("add", "Give a removed coordinator its vote again; a new one is added by node --coordinator --join", client.AddCoordinator),
		regroupCommand("remove", "Take a coordinator's vote, whether it is running or gone for good", client.RemoveCoordinator),
	)
	return command
}

type coordinatorsResponse = connect.Response[pb.CoordinatorList]

func regroupCommand(name, short string, call func(client, context.Context, *connect.Request[pb.CoordinatorRequest]) (*coordinatorsResponse, error)) *cobra.Command {
	return withClient(&cobra.Command{
		Use: name + " COORDINATOR", Short: short, Args: needs("a name or an id, as tidemark coordinators lists them", 0),
		Example: "  tidemark coordinators " + name + " node-2",
	}, func(ctx context.Context, c client, args []string) error {
		return c.showCoordinators(call(c, ctx, connect.NewRequest(&pb.CoordinatorRequest{Coordinator: args[0]})))
	})
}

func (c client) showCoordinators(response *coordinatorsResponse, err error) error {
	if err != nil {
		return err
	}
	return c.show(response.Msg, func() {
		rows := [][]string{{"NAME", "STATE", "VOTER", "ID", "ADDRESS"}}
		for _, status := range response.Msg.GetCoordinators() {
			voter := "no"
			if status.GetVoter() {
				voter = "yes"
			}
			rows = append(rows, []string{status.GetName(), status.GetState(), voter, status.GetId(), cmp.Or(status.GetAddress(), "-")})
		}
		printTable(rows)
	})
}
