// Package profile measures how disordered a job's input is, and what each
// watermark delay would cost.
//
// It runs the job's own operators up to those that judge lateness, with every
// assigner's delay taken off. A delay lowers each mark by just that much, so one
// pass gives the least delay that each row needs.
package profile

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/tidemark/tidemark/internal/advice"
	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/internal/panics"
	"github.com/tidemark/tidemark/jobs"
	"github.com/tidemark/tidemark/runtime/catalog"
	"github.com/tidemark/tidemark/runtime/graph"
	"github.com/tidemark/tidemark/runtime/state"
)

// DefaultSample is how long sources that do not end are read for, unless Options set a limit.
const DefaultSample = 30 * time.Second

// Options say how much to read and what to ask. Zero limits are off.
type Options struct {
	Keep Share
	// Delays are shown beside those that the profile chooses.
	Delays []Span
	// For and Rows limit the reading of every source but a lookup's table.
	For  time.Duration
	Rows int64

	// Memory and Disk are for the state of lookups' tables and of users' operators.
	Memory *memory.Ledger
	Disk   *state.Disk

	Stdin io.Reader
	// Sampling, if set, is told of the sources that may never end, before they are read.
	Sampling func(ids []string)
	// Progress, if set, is told now and then how many rows have been read.
	Progress func(rows int64)
}

// Refusal is an error that blames the job file.
type Refusal struct{ error }

// Run profiles a job that was compiled with the registry. When ctx ends, it
// stops reading and reports on what it has.
func Run(ctx context.Context, g *graph.Graph, registry *catalog.Registry, options Options) (report *Report, err error) {
	if !slices.ContainsFunc(g.Nodes, func(node *graph.Node) bool { return node.Plan.Assigner != nil }) {
		return nil, Refusal{g.Nodes[0].Subject().Reword(advice.NoWatermark)}
	}
	if err := checkHarmless(g); err != nil {
		return nil, Refusal{err}
	}
	partitions, err := jobs.ListPartitions(ctx, g)
	if err != nil {
		return nil, Refusal{err}
	}
	if live := liveSources(g); len(live) > 0 && options.Sampling != nil {
		options.Sampling(live)
	}
	p := newPipeline(ctx, g, registry, options)
	defer func() {
		if err = errors.Join(err, p.close()); err != nil {
			report = nil
		}
	}()
	err = guard(func() error {
		if err := p.start(); err != nil {
			return err
		}
		r := newReading(p, partitions)
		if err := r.run(ctx); err != nil {
			return err
		}
		report = r.report()
		return nil
	})
	return report, err
}

// checkHarmless refuses a source that cannot be read without taking rows away from the job.
func checkHarmless(g *graph.Graph) error {
	for position, node := range g.Nodes {
		if node.Type == "http-source" && len(g.Assigners(position)) > 0 {
			return node.Locate(errors.New("an http-source cannot be profiled, since its clients would be told that rows were accepted which no job will get; " +
				"save some with a file-sink, and profile the job with a file-source in its place"))
		}
	}
	return nil
}

func liveSources(g *graph.Graph) []string {
	var ids []string
	for position, node := range g.Nodes {
		if isLive(node) && len(g.Assigners(position)) > 0 {
			ids = append(ids, node.ID)
		}
	}
	return ids
}

// isLive counts a socket, which ends only if its server says so, but not stdin, which is often a file.
func isLive(node *graph.Node) bool {
	plan := node.Plan
	return plan.Source != nil && (!plan.Outputs[0].Bounded || !plan.Source.Replayable && !plan.Console)
}

func guard(work func() error) error { return panics.Blame("profiling", work) }
