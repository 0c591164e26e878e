package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tidemark/tidemark/cluster/spill"
	"github.com/tidemark/tidemark/cmd/profile"
	"github.com/tidemark/tidemark/cmd/profile/render"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/jobs"
	"github.com/tidemark/tidemark/runtime/catalog"
	"github.com/tidemark/tidemark/runtime/graph"
)

type profileFlags struct {
	keep, duration, page string
	delays               []string
	rows                 int64
	asJSON               bool
	memory               memoryFlags
}

func profileCommand(registry *catalog.Registry) *cobra.Command {
	var f profileFlags
	command := &cobra.Command{
		Use: "profile JOB", Short: "Measure how disordered a job's input is, and what each watermark delay would cost", Args: needs("a job file", 0),
		Long: "Read a job's sources through its own filters, maps and watermark operators, and report their disorder and\n" +
			"how many rows each delay would make late. It writes to no sink and commits nothing.\n" +
			"Files are read to their end, and live sources for " + profile.DefaultSample.String() + ". Ctrl-C reports on what has been read.",
		Example: "  tidemark profile job.yaml\n  tidemark profile job.yaml --keep 99.99% --delays 2s,10s\n  tidemark profile live.yaml --for 5m --html report.html",
		RunE: func(command *cobra.Command, args []string) error {
			options, err := f.options(command)
			if err != nil {
				return wrong(err)
			}
			g, err := compileFile(args[0], registry)
			if err != nil {
				return err
			}
			if err := f.memory.resolve(1, ""); err != nil {
				return err
			}
			folder := spill.In(f.memory.spillFolder)
			options.Memory, options.Disk = f.memory.claim(), folder.Disk()
			report, err := runProfile(g, registry, options)
			if err = errors.Join(err, folder.Close()); err != nil {
				return err
			}
			return errors.Join(f.print(report), f.writePage(report))
		},
	}
	flags := command.Flags()
	flags.StringVar(&f.keep, "keep", "99.9%", "recommend the smallest delay that keeps this `share` of the rows")
	flags.StringSliceVar(&f.delays, "delays", nil, "also show what these `durations` would cost")
	flags.StringVar(&f.duration, "for", "", "stop reading after this `duration`")
	flags.Int64Var(&f.rows, "rows", 0, "stop reading after this many rows")
	flags.BoolVar(&f.asJSON, "json", false, "print the report as JSON")
	flags.StringVar(&f.page, "html", "", "also write the report to this `file`, as a self-contained page")
	f.memory.addTo(command)
	return command
}

func compileFile(path string, registry *catalog.Registry) (*graph.Graph, error) {
	definition, err := jobs.ReadFile(path, os.LookupEnv)
	if err != nil {
		return nil, wrong(err)
	}
	g, err := jobs.Compile(definition, registry)
	if err == nil && len(g.Nodes) == 0 {
		err = fmt.Errorf("%s: the script runs nothing; add an INSERT INTO or a SELECT", path)
	}
	return g, wrong(err)
}

func (f *profileFlags) options(command *cobra.Command) (options profile.Options, err error) {
	options.Rows, options.Stdin = f.rows, os.Stdin
	if options.Keep, err = profile.ParseShare(f.keep); err != nil {
		return options, fmt.Errorf("--keep: %w", err)
	}
	for _, text := range f.delays {
		delay, err := eventtime.ParseDuration(text)
		if err != nil || delay < 0 {
			return options, fmt.Errorf("--delays: %q is not a delay; list durations of 0s or more, such as 500ms,2s", text)
		}
		options.Delays = append(options.Delays, profile.SpanOf(delay))
	}
	if command.Flags().Changed("for") {
		if options.For, err = eventtime.ParseDuration(f.duration); err != nil || options.For <= 0 {
			return options, fmt.Errorf("--for: %q is no time to read for; give a duration above zero, such as 30s", f.duration)
		}
	}
	if command.Flags().Changed("rows") && f.rows < 1 {
		return options, fmt.Errorf("--rows is %d; give 1 or more, or leave it out", f.rows)
	}
	// A long sample should not be lost to a mistyped path.
	if command.Flags().Changed("html") && (f.page == "" || isFolder(f.page) || !isFolder(filepath.Dir(f.page))) {
		return options, fmt.Errorf("--html: cannot write a file at %q; name a file in a folder that exists", f.page)
	}
	return options, nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func runProfile(g *graph.Graph, registry *catalog.Registry, options profile.Options) (*profile.Report, error) {
	interrupted, _ := interrupts()
	options.Sampling = func(live []string) {
		limit := "for " + profile.DefaultSample.String()
		if options.For > 0 {
			limit = "for " + eventtime.FormatDuration(options.For)
		} else if options.Rows > 0 {
			limit = "up to " + count(float64(options.Rows)) + " rows"
		}
		fmt.Fprintf(os.Stderr, "sampling %s %s; Ctrl-C reports sooner\n", strings.Join(live, ", "), limit)
	}
	if newDisplay().live {
		options.Progress = func(rows int64) { fmt.Fprintf(os.Stderr, "%s%s rows read", eraseLine, count(float64(rows))) }
		defer fmt.Fprint(os.Stderr, eraseLine)
	}
	report, err := profile.Run(interrupted, g, registry, options)
	if _, refused := errors.AsType[profile.Refusal](err); refused {
		return nil, wrong(err)
	}
	return report, err
}

func (f *profileFlags) print(report *profile.Report) error {
	if !f.asJSON {
		return render.Text(os.Stdout, report)
	}
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(report)
}

func (f *profileFlags) writePage(report *profile.Report) error {
	if f.page == "" {
		return nil
	}
	var page bytes.Buffer
	if err := render.HTML(&page, report); err != nil {
		return err
	}
	if err := os.WriteFile(f.page, page.Bytes(), 0o666); err != nil {
		return fmt.Errorf("cannot write the report: %w; give --html another path", err)
	}
	return nil
}
