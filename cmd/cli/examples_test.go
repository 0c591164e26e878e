package cli

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/tidemark/tidemark/runtime/catalog"
)

func TestEveryCommandHasExamplesThatParse(t *testing.T) {
	eachCommand(rootCommand(catalog.New()), func(command *cobra.Command) {
		if !strings.Contains(command.Example, command.CommandPath()) {
			t.Errorf("%s has no example of itself", command.CommandPath())
		}
		for line := range strings.Lines(command.Example) {
			line = line[:strings.IndexAny(line+"#", "#|>&")]
			if words := strings.Fields(line); len(words) > 0 && words[0] == "tidemark" {
				found, rest, err := rootCommand(catalog.New()).Find(words[1:])
				if err == nil {
					err = found.ParseFlags(rest)
				}
				if err == nil {
					err = found.ValidateArgs(found.Flags().Args())
				}
				if err != nil {
					t.Errorf("%s: %v", line, err)
				}
			}
		}
	})
}
