package coordinator

import (
	"fmt"

	"github.com/tidemark/tidemark/runtime/task"
)

// closeFailure returns the first fault of an operator that closed after the last checkpoint, or nil.
func (a *attempt) closeFailure() error {
	for position, node := range a.graph.Nodes {
		for _, report := range a.reportsOf(position) {
			if message := report.GetWarnings()[task.CloseFailed]; message != "" {
				return fmt.Errorf("operator %q %s", node.ID, message)
			}
		}
	}
	return nil
}
