package cli

import (
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/tidemark/tidemark/jobs/reference"
	"github.com/tidemark/tidemark/runtime/catalog"
)

func operatorsCommand(registry *catalog.Registry) *cobra.Command {
	return &cobra.Command{
		Use: "operators [NAME]", Short: "List the types of operator, or one type's settings", Args: cobra.MaximumNArgs(1),
		Example:   "  tidemark operators\n  tidemark operators window",
		ValidArgs: reference.Names(registry),
		RunE: func(_ *cobra.Command, args []string) error {
			table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
			if len(args) == 0 {
				reference.List(table, registry)
			} else if err := reference.Show(table, registry, args[0]); err != nil {
				return wrong(err)
			}
			return table.Flush()
		},
	}
}

func schemaCommand(registry *catalog.Registry) *cobra.Command {
	return &cobra.Command{
		Use: "schema", Short: "Print a JSON Schema of job files, for editors", Args: cobra.NoArgs,
		Example: "  tidemark schema > tidemark.schema.json\n  # Then start a job file with:  # yaml-language-server: $schema=tidemark.schema.json",
		RunE: func(*cobra.Command, []string) error {
			schema, err := reference.JSONSchema(registry)
			if err == nil {
				_, err = fmt.Printf("%s\n", schema)
			}
			return err
		},
	}
}
