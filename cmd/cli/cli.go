// Package cli is the tidemark command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tidemark/tidemark/cluster/coordinator"
	"github.com/tidemark/tidemark/cluster/secret"
	"github.com/tidemark/tidemark/runtime/catalog"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

// The exit statuses.
const (
	exitFailed      = 1
	exitWrong       = 2
	exitInterrupted = 130
)

// exit is an error that sets the exit status. With no cause, all has been said already.
type exit struct {
	status int
	cause  error
}

func (e exit) Error() string { return fmt.Sprint(e.cause) }

// wrong blames the command or the job file, unless err is nil.
func wrong(err error) error {
	if err == nil {
		return nil
	}
	return exit{exitWrong, err}
}

func rootCommand(registry *catalog.Registry) *cobra.Command {
	root := &cobra.Command{
		Use: "tidemark", Short: "Tidemark is a distributed event-time stream processor.", Version: version(),
		Long: "Tidemark is a distributed event-time stream processor.\n" +
			"Any flag can also be set in the environment: --secret-file as TIDEMARK_SECRET_FILE, and so on.",
		Example:       "  tidemark run job.yaml\n  tidemark cluster up --nodes 3\n  tidemark submit job.yaml --wait",
		SilenceErrors: true, SilenceUsage: true,
	}
	root.AddCommand(runCommand(registry), validateCommand(registry), nodeCommand(registry), clusterCommand(), secretCommand(), versionCommand())
	root.AddCommand(operatorsCommand(registry), schemaCommand(registry))
	root.AddCommand(clientCommands()...)
	root.AddCommand(initCommand(registry), profileCommand(registry), graphCommand(registry), explainCommand())
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	eachCommand(root, addExample)
	eachCommand(root, addCompletion)
	return root
}

// Main runs a command line, and returns the exit status.
func Main(registry *catalog.Registry, args []string) int {
	paceCollector()
	root, understood := rootCommand(registry), false
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		understood = true
		return applyEnvironment(command)
	}
	root.SetArgs(args)
	command, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	outcome, decided := errors.AsType[exit](err)
	if _, refused := errors.AsType[coordinator.Refusal](err); refused {
		outcome = exit{exitWrong, err}
	} else if _, exposed := errors.AsType[secret.Exposure](err); exposed {
		outcome = exit{exitWrong, err}
	} else if !understood {
		outcome = exit{exitWrong, fmt.Errorf("%s\nRun '%s --help' for usage", strings.TrimSpace(err.Error()), command.CommandPath())}
	} else if !decided {
		outcome = exit{exitFailed, err}
	}
	if outcome.cause != nil {
		fmt.Fprintln(os.Stderr, "tidemark:", outcome.cause)
	}
	return outcome.status
}

// needs accepts one argument, and up to a number of optional ones after it.
func needs(what string, optional int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("%s needs %s", command.Name(), what)
		}
		if len(args) > 1+optional {
			return fmt.Errorf("%s does not expect the argument %q", command.Name(), args[1+optional])
		}
		return nil
	}
}

// interrupts returns contexts that end at the first Ctrl-C or SIGTERM, and at the second.
func interrupts() (first, second context.Context) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	first, endFirst := context.WithCancel(context.Background())
	second, endSecond := context.WithCancel(context.Background())
	go func() {
		<-signals
		endFirst()
		<-signals
		endSecond()
		signal.Stop(signals)
	}()
	return first, second
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the release and its storage format", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			fmt.Printf("tidemark %s (storage format %d)\n", version(), checkpoint.Version)
		},
	}
}
