package cli

import (
	"strings"

	"github.com/spf13/cobra"
)

// examples holds, by their paths below the root, those of commands that bring none of their own.
var examples = map[string][]string{
	"run":                   {"run job.yaml", "run script.sql", "run job.yaml --nodes 3 --parallelism 6", "run job.yaml --state state", "run job.yaml --ui"},
	"validate":              {"validate job.yaml", "validate edited.yaml --from before-edit"},
	"cluster":               {"cluster up --nodes 3"},
	"submit":                {"submit job.yaml", "submit job.yaml --wait --address 10.0.0.1:7480 --secret-file cluster.secret"},
	"jobs":                  {"jobs", "jobs --json"},
	"nodes":                 {"nodes", "nodes --address 10.0.0.1:7480,10.0.0.2:7480"},
	"status":                {"status sensor-stats", "status sensor-stats --json"},
	"cancel":                {"cancel sensor-stats"},
	"suspend":               {"suspend sensor-stats"},
	"resume":                {"resume sensor-stats"},
	"drain":                 {"drain sensor-stats"},
	"rescale":               {"rescale sensor-stats 8"},
	"savepoint":             {"savepoint sensor-stats", "savepoint sensor-stats s3://bucket/before-upgrade"},
	"version":               {"version"},
	"help":                  {"help run"},
	"completion":            {"completion bash > ~/.local/share/bash-completion/completions/tidemark"},
	"completion bash":       {"completion bash > ~/.local/share/bash-completion/completions/tidemark"},
	"completion zsh":        {`completion zsh > "${fpath[1]}/_tidemark"`},
	"completion fish":       {"completion fish > ~/.config/fish/completions/tidemark.fish"},
	"completion powershell": {"completion powershell | Out-String | Invoke-Expression"},
}

func addExample(command *cobra.Command) {
	lines := examples[strings.TrimPrefix(command.CommandPath(), "tidemark ")]
	if command.Example == "" && len(lines) > 0 {
		command.Example = "  tidemark " + strings.Join(lines, "\n  tidemark ")
	}
}

// eachCommand visits a command and all below it.
func eachCommand(command *cobra.Command, visit func(*cobra.Command)) {
	visit(command)
	for _, child := range command.Commands() {
		eachCommand(child, visit)
	}
}
