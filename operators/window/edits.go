package window

import (
	"slices"
	"strings"

	"github.com/tidemark/tidemark/operators/aggregate"
)

// edits is the window's Plan.Adapt.
func (s *spec) edits() map[string]func(saved string) (string, bool) {
	return map[string]func(string) (string, bool){
		"aggregate": s.editAggregates,
		// Only ties between rows with no position go by the columns that no call names.
		"input": func(string) (string, bool) { return "", true },
	}
}

func (s *spec) editAggregates(saved string) (string, bool) {
	before := aggregate.SplitCalls(saved)
	var outcomes []string
	for _, call := range s.calls {
		if !slices.Contains(before, call.String()) {
			outcomes = append(outcomes, call.String()+" is new, and is null where a key's window already has rows")
		}
	}
	for i, call := range before {
		if !slices.Contains(s.listed, call) && !slices.Contains(before[:i], call) {
			outcomes = append(outcomes, call+" is dropped")
		}
	}
	return strings.Join(outcomes, "; "), true
}
