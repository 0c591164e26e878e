package graph

import (
	"os"
	"path/filepath"

	"github.com/tidemark/tidemark/internal/advice"
	"github.com/tidemark/tidemark/operator"
)

// CheckNotOwnOutput refuses partitions that are files in a folder that the job writes to.
func (g *Graph) CheckNotOwnOutput(partitions []string) error {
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
				return operator.At("paths").Errorf("%s is in the folder that %q writes to, so the job would read its own output; %w", partition, sink.ID, advice.ReadOtherFiles)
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

func within(path, folder string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}
