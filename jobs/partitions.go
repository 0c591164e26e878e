package jobs

import (
	"context"
	"errors"

	"github.com/tidemark/tidemark/internal/panics"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/graph"
)

// ListPartitions lists each source's partitions by its id. It is the part of
// validation that looks outside the process, and refuses a job that would read
// its own output. A source whose service is down is left to list them once it runs.
func ListPartitions(ctx context.Context, g *graph.Graph) (map[string][]string, error) {
	bySource := map[string][]string{}
	var faults []error
	for _, node := range g.Nodes {
		if node.Plan.Source == nil {
			continue
		}
		partitions, err := safePartitions(ctx, node.Plan.Source)
		if operator.IsTransient(err) {
			continue
		}
		if err == nil {
			err = g.CheckNotOwnOutput(partitions)
		}
		if err != nil {
			faults = append(faults, node.Locate(err))
		}
		bySource[node.ID] = partitions
	}
	if len(faults) > 0 {
		return nil, errors.Join(faults...)
	}
	return bySource, nil
}

func safePartitions(ctx context.Context, source operator.Source) (names []string, err error) {
	err = panics.Blame("listing its partitions", func() (err error) {
		names, err = source.Partitions(ctx)
		return err
	})
	return names, err
}
