//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"text/tabwriter"

	"github.com/tidemark/tidemark/e2e/bench/flink/workload"
)

type engine interface {
	fmt.Stringer
	run(context.Context, trial) (cost, error)
}

// trial is a workload with its folders.
type trial struct {
	workload.Workload
	input, output string
}

type cost struct{ seconds, megabytes float64 }

// outcome holds each engine's median time and highest memory, Flink's first.
type outcome struct {
	workload.Workload
	costs   [2]cost
	results int64
}

// compare has the engines take turns, so that a change in the machine's speed touches both.
func (t trial) compare(ctx context.Context, engines [2]engine, runs int) (outcome, error) {
	o := outcome{Workload: t.Workload}
	var seconds [2][]float64
	var first workload.Digest
	for run := range runs {
		for i, e := range engines {
			spent, err := e.run(ctx, t)
			if err != nil {
				return o, err
			}
			digest, err := workload.DigestOf(t.output)
			if err := errors.Join(err, os.RemoveAll(t.output)); err != nil {
				return o, err
			}
			fmt.Fprintf(os.Stderr, "%s, run %d of %d: %v took %.2f s\n", t.Name, run+1, runs, e, spent.seconds)
			if run == 0 && i == 0 {
				first = digest
			} else if digest != first {
				return o, fmt.Errorf("the results differ: %v first gave %+v, and now %v gives %+v", engines[0], first, e, digest)
			}
			seconds[i] = append(seconds[i], spent.seconds)
			o.costs[i] = cost{median(seconds[i]), max(o.costs[i].megabytes, spent.megabytes)}
		}
	}
	o.results = first.Results
	return o, nil
}

func median(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func report(to io.Writer, o options, f *flink, outcomes []outcome) error {
	fmt.Fprintf(to, "%v against tidemark --nodes %d: %d rows, %d cores, median of %d. All results agree.\n\n", f, o.nodes, o.rows, runtime.NumCPU(), o.runs)
	table := tabwriter.NewWriter(to, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "workload\tresults\tFlink API\tFlink s\tFlink MB\ttidemark s\tM rows/s\ttidemark MB\ttimes Flink")
	for _, row := range outcomes {
		theirs, ours := row.costs[0], row.costs[1]
		fmt.Fprintf(table, "%s\t%d\t%s\t%.2f\t%.0f\t%.2f\t%.2f\t%.0f\t%.1f\n", row.Name, row.results, f.apiFor(row.Workload),
			theirs.seconds, theirs.megabytes, ours.seconds, float64(o.rows)/ours.seconds/1e6, ours.megabytes, theirs.seconds/ours.seconds)
	}
	return table.Flush()
}
