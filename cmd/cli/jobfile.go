package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/tidemark/tidemark/cluster/storage"
	"github.com/tidemark/tidemark/jobs"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/keys"
)

// jobFlags are the flags that run and submit share.
type jobFlags struct {
	parallelism      int
	trace, overwrite bool
	from             string
	discard          []string
}

func (f *jobFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.IntVarP(&f.parallelism, "parallelism", "p", 0, "instances of each operator, in place of the job's parallelism")
	flags.BoolVar(&f.trace, "trace", false, "print each row, watermark and firing as the windows see them, on stderr")
	flags.BoolVar(&f.overwrite, "overwrite", false, "remove an earlier run's results from the sinks' folders and tables")
	f.addSavepointTo(command, "start from this `savepoint`")
}

func (f *jobFlags) addSavepointTo(command *cobra.Command, meaning string) {
	flags := command.Flags()
	flags.StringVar(&f.from, "from", "", meaning)
	flags.StringSliceVar(&f.discard, "discard-state", nil, "start the operators with these `ids` afresh, if the job has been edited since its state was saved")
}

func (f *jobFlags) request(command *cobra.Command, path string) (*pb.SubmitRequest, error) {
	if command.Flags().Changed("parallelism") {
		if err := checkParallelism(f.parallelism); err != nil {
			return nil, err
		}
	}
	definition, err := jobs.ReadFile(path, os.LookupEnv)
	if err != nil {
		return nil, wrong(err)
	}
	definition.Parallelism, definition.Trace = f.parallelism, f.trace
	from, err := storage.Absolute(f.from)
	return &pb.SubmitRequest{Definition: definition.Encode(), Overwrite: f.overwrite, From: from, DiscardState: f.discard}, err
}

func checkParallelism(parallelism int) error {
	return checkRange("the parallelism", parallelism, keys.Groups)
}

func checkRange(what string, value, most int) error {
	if value < 1 || value > most {
		return wrong(fmt.Errorf("%s is %d; choose from 1 to %d", what, value, most))
	}
	return nil
}
