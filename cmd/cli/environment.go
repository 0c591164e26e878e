package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// fromEnvironment annotates a flag that a variable has set.
const fromEnvironment = "from-environment"

func variableOf(flag string) string {
	return "TIDEMARK_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// applyEnvironment sets each flag that the command line has not from its variable, unless that is empty.
func applyEnvironment(command *cobra.Command) error {
	flags := command.Flags()
	// Variables such as TIDEMARK_COORDINATOR are meant for the parent, which passes on all that applies.
	if flags.Changed("supervised") {
		return nil
	}
	var faults []error
	flags.VisitAll(func(flag *pflag.Flag) {
		variable := variableOf(flag.Name)
		value := os.Getenv(variable)
		if value == "" || flag.Changed || flag.Hidden || len(flag.Annotations[cobra.FlagSetByCobraAnnotation]) > 0 {
			return
		}
		values := []string{value}
		if flag.Value.Type() == "stringArray" {
			values = strings.Split(value, ",")
		}
		for _, value := range values {
			if err := flags.Set(flag.Name, value); err != nil {
				faults = append(faults, fmt.Errorf("%s: %w; correct the variable, or unset it", variable, err))
			}
		}
		faults = append(faults, flags.SetAnnotation(flag.Name, fromEnvironment, []string{variable}))
	})
	return wrong(errors.Join(faults...))
}

// typed reports whether a flag was on the command line itself.
func typed(command *cobra.Command, name string) bool {
	flag := command.Flag(name)
	return flag.Changed && flag.Annotations[fromEnvironment] == nil
}
