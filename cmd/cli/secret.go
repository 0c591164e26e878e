package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/tidemark/tidemark/cluster/secret"
)

func addSecretFile(command *cobra.Command, path *string) {
	command.Flags().StringVar(path, "secret-file", "", "the `file` that holds the cluster's secret, as tidemark secret makes it")
}

// onSecretFile makes a command that takes the file as its argument, or as other commands do.
func onSecretFile(command *cobra.Command, run func(path string) error) *cobra.Command {
	var path string
	addSecretFile(command, &path)
	command.Args = cobra.MaximumNArgs(1)
	command.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) > 0 {
			path = args[0]
		}
		return wrong(run(path))
	}
	return command
}

func secretCommand() *cobra.Command {
	command := onSecretFile(&cobra.Command{
		Use: "secret [FILE]", Short: "Make the secret that closes a cluster to strangers",
		Long: "Make a secret in a new file that only you can read, or print one if no file is named.\n" +
			"Give every node and client a copy with --secret-file. All keys and certificates come from it.",
		Example: "  tidemark secret cluster.secret\n  tidemark cluster up --secret-file cluster.secret",
	}, makeSecret)
	command.AddCommand(onSecretFile(&cobra.Command{
		Use: "token [FILE]", Short: "Print the token for curl, Prometheus and the dashboard",
		Example: "  tidemark secret token cluster.secret",
	}, printing(func(s *secret.Secret) string { return s.Token() + "\n" })), onSecretFile(&cobra.Command{
		Use: "certificate [FILE]", Aliases: []string{"ca"}, Short: "Print the CA certificate that curl, Prometheus and browsers must trust",
		Example: "  tidemark secret certificate cluster.secret > ca.pem\n" +
			`  echo "Authorization: Bearer $(tidemark secret token cluster.secret)" | curl --cacert ca.pem -H @- https://127.0.0.1:7480/metrics`,
	}, printing(func(s *secret.Secret) string { return string(s.Authority()) })))
	return command
}

func makeSecret(path string) error {
	if path != "" && path != "-" {
		err := secret.Create(path)
		if err == nil {
			fmt.Fprintf(os.Stderr, "Made %s. Give every node and client a copy, with --secret-file.\n", path)
		}
		return err
	}
	// The shell made the file, most likely for all to read.
	if info, err := os.Stdout.Stat(); err == nil && info.Mode().IsRegular() && info.Size() == 0 {
		if err := os.Stdout.Chmod(0o600); err != nil {
			return fmt.Errorf("cannot make the output private (%w); name a new file: tidemark secret FILE", err)
		}
	}
	_, err := os.Stdout.Write(secret.Generate())
	return err
}

func printing(text func(*secret.Secret) string) func(path string) error {
	return func(path string) error {
		if path == "" {
			return errors.New("no secret is named; give its file as the argument, or set TIDEMARK_SECRET_FILE")
		}
		s, err := secret.Read(path)
		if err == nil {
			_, err = fmt.Print(text(s))
		}
		return err
	}
}
