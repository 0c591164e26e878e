package jobs

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/tidemark/tidemark/internal/runtime/graph"
	"github.com/tidemark/tidemark/operator"
)

// ListPartitions lists each source's partitions by its id. It is the part of
// validation that looks outside the process, and refuses a job that would read
// its own output.
func ListPartitions(ctx context.Context, g *graph.Graph) (map[string][]string, error) {
	bySource := map[string][]string{}
	var faults []error
	for _, node := range g.Nodes {
		if node.Plan.Source == nil {
			continue
		}
		partitions, err := node.Plan.Source.Partitions(ctx)
		if err == nil {
			err = checkNotOwnOutput(g, partitions)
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

func checkNotOwnOutput(g *graph.Graph, partitions []string) error {
	planner := operator.Planner{Dir: g.Dir}
	for _, sink := range g.Nodes {
		if sink.Plan.Destination == nil || sink.Plan.Destination.Folder == "" {
			continue
		}
		folder := sink.Plan.Destination.Folder
		realFolder, exists := realPath(folder)
		if !exists {
			continue
		}
		for _, partition := range partitions {
			// A partition that is no file, such as a topic's, has no real path.
			path := planner.Path(partition)
			if target, exists := realPath(path); exists && isFile(target) && (within(path, folder) || within(target, realFolder)) {
				return operator.At("paths").Errorf("%s is in the folder that %q writes to, so the job would read its own output; narrow the paths, or give the sink another folder", partition, sink.ID)
			}
		}
	}
	return nil
}

func realPath(path string) (string, bool) {
	resolved, err := filepath.EvalSymlinks(path)
	return resolved, err == nil
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}
