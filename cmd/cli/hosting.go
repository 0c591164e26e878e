package cli

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tidemark/tidemark/cluster/confine"
	"github.com/tidemark/tidemark/cluster/consensus"
	"github.com/tidemark/tidemark/cluster/hostport"
	"github.com/tidemark/tidemark/cluster/secret"
	"github.com/tidemark/tidemark/cluster/storage"
)

var (
	logLevels  = []string{"debug", "info", "warn", "error"}
	logFormats = []string{"text", "json"}
)

// hostingFlags are the flags that node and cluster up share.
type hostingFlags struct {
	secretFile, logLevel, logFormat string
	profiling                       bool
	allowed, names                  []string

	// resolve sets the level, and the gate's secret.
	gate  secret.Gate
	level slog.Level
}

func (f *hostingFlags) addTo(command *cobra.Command) {
	addSecretFile(command, &f.secretFile)
	flags := command.Flags()
	flags.BoolVar(&f.gate.Insecure, "insecure", false, "with no secret, let in all who can reach the ports: other users, and other machines")
	flags.StringArrayVar(&f.allowed, "allow-path", nil, "let jobs use only this `folder` or s3://bucket/prefix; repeat it for more")
	flags.StringSliceVar(&f.names, "http-name", nil, "other `hosts` by which browsers, curl and Prometheus reach the node")
	flags.BoolVar(&f.profiling, "pprof", false, "serve Go's profiles at /debug/pprof/")
	flags.StringVar(&f.logLevel, "log-level", "info", "the lowest `level` that is logged: debug, info, warn or error")
	flags.StringVar(&f.logFormat, "log-format", "text", "the `format` of the log: text or json")
}

// resolve checks the flags, makes their paths absolute and reads the secret.
func (f *hostingFlags) resolve() (err error) {
	switch {
	case f.level.UnmarshalText([]byte(f.logLevel)) != nil:
		return wrong(fmt.Errorf("--log-level is %q; choose debug, info, warn or error", f.logLevel))
	case !slices.Contains(logFormats, f.logFormat):
		return wrong(fmt.Errorf("--log-format is %q; choose text or json", f.logFormat))
	}
	for i, name := range f.names {
		f.names[i] = hostport.Bare(name)
	}
	for i, path := range f.allowed {
		if f.allowed[i], err = storage.Absolute(path); err == nil {
			err = confine.Rules{}.Check(f.allowed[i])
		}
		if err != nil {
			return wrong(fmt.Errorf("--allow-path: %w", err))
		}
	}
	if f.gate.Secret, err = secret.Read(f.secretFile); err == nil {
		f.secretFile, err = storage.Absolute(f.secretFile)
	}
	return wrong(err)
}

// forChild passes them all on, but for the log's level.
func (f *hostingFlags) forChild() []string {
	flags := []string{
		"--secret-file", f.secretFile, "--log-format", f.logFormat, "--http-name", strings.Join(f.names, ","),
		fmt.Sprint("--insecure=", f.gate.Insecure), fmt.Sprint("--pprof=", f.profiling),
	}
	for _, path := range f.allowed {
		flags = append(flags, "--allow-path", path)
	}
	return flags
}

func (f *hostingFlags) logger() *slog.Logger {
	options := &slog.HandlerOptions{Level: f.level}
	if f.logFormat == "json" {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}

// rules keeps jobs from the node's environment, and from the logs in these state folders, which hold other jobs' passwords.
func (f *hostingFlags) rules(states []string, checkpoints string) confine.Rules {
	rules := confine.Rules{Allowed: slices.Clone(f.allowed), SecretFile: f.secretFile, Private: []string{"/proc"}}
	for _, state := range states {
		rules.Private = append(rules.Private, consensus.FolderIn(state))
	}
	if len(f.allowed) == 0 {
		return rules
	}
	for _, state := range states {
		// An http-source spools here by default, if its job is beside the default state folder.
		if confine.Holds(f.allowed, state) {
			rules.Allowed = append(rules.Allowed, filepath.Join(state, "spool"))
		}
		rules.Private = append(rules.Private, state, filepath.Join(state, "jobs"))
	}
	if checkpoints != "" {
		rules.Private = append(rules.Private, checkpoints)
	}
	return rules
}
