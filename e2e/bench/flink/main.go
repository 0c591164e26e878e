//go:build unix

// Command flink runs the same jobs on tidemark and on Apache Flink, checks that
// their results agree, and prints how they compare. e2e/bench/README.md has the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/tidemark/tidemark/e2e/bench/flink/workload"
)

type options struct {
	workloads         []workload.Workload
	rows, runs, nodes int
	api, binary       string
}

func main() {
	o, err := parseFlags()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	if err := compareAll(o); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func parseFlags() (options, error) {
	var o options
	var known []string
	for _, w := range workload.All {
		known = append(known, w.Name)
	}
	names := flag.String("workloads", strings.Join(known, ","), "which to run, with commas between")
	flag.IntVar(&o.rows, "rows", 20_000_000, "rows of input")
	flag.IntVar(&o.runs, "runs", 3, "runs on each engine, of which the median counts")
	flag.IntVar(&o.nodes, "nodes", 1, "tidemark's node processes")
	flag.StringVar(&o.api, "api", "", "Flink's API, datastream or sql (default the faster one for each workload)")
	flag.StringVar(&o.binary, "tidemark", "", "a `binary` to measure, instead of building one")
	flag.Parse()
	switch {
	case flag.NArg() > 0:
		return o, fmt.Errorf("%q is not a flag; choose workloads with --workloads", flag.Arg(0))
	case o.rows < 2 || o.runs < 1 || o.nodes < 1:
		return o, errors.New("there would be nothing to measure; give at least 2 rows, 1 run and 1 node")
	case !slices.Contains([]string{"", "datastream", "sql"}, o.api):
		return o, fmt.Errorf("there is no API %q; use datastream or sql", o.api)
	}
	for name := range strings.SplitSeq(*names, ",") {
		i := slices.Index(known, name)
		if i < 0 {
			return o, fmt.Errorf("there is no workload %q; choose from %s", name, strings.Join(known, ", "))
		}
		o.workloads = append(o.workloads, workload.All[i])
	}
	return o, nil
}

func compareAll(o options) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	scratch, err := os.MkdirTemp("", "tidemark-bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()

	theirs, err := newFlink(ctx, scratch, o.api)
	if err != nil {
		return err
	}
	ours, err := newTidemark(ctx, scratch, o.binary, o.nodes)
	if err != nil {
		return err
	}
	var outcomes []outcome
	written := map[string]bool{}
	for _, w := range o.workloads {
		t := trial{Workload: w, input: filepath.Join(scratch, w.Format), output: filepath.Join(scratch, "out")}
		if !written[w.Format] {
			if err := (workload.Input{Format: w.Format, Rows: o.rows, Files: 2}).Write(t.input); err != nil {
				return fmt.Errorf("cannot write the input: %w; set TMPDIR to a folder with room, or use fewer rows", err)
			}
			written[w.Format] = true
		}
		result, err := t.compare(ctx, [2]engine{theirs, ours}, o.runs)
		if err != nil {
			return fmt.Errorf("%s: %w", w.Name, err)
		}
		outcomes = append(outcomes, result)
	}
	return report(os.Stdout, o, theirs, outcomes)
}
