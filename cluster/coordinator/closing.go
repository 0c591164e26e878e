package coordinator

import "fmt"

// closeFailure returns the first fault of an operator that closed after the last checkpoint, or nil.
func (a *attempt) closeFailure() error {
	for position, node := range a.graph.Nodes {
		for _, report := range a.reportsOf(position) {
			if message := report.GetCloseFailure(); message != "" {
				return fmt.Errorf("operator %q %s", node.ID, message)
			}
		}
	}
	return nil
}
