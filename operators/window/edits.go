package window

import (
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/aggregate"
	"github.com/tidemark/tidemark/operators/format1"
	"github.com/tidemark/tidemark/operators/window/shape"
)

// edits is the window's Plan.Adapt.
func (s *spec) edits() map[string]func(saved string) (string, bool) {
	return map[string]func(string) (string, bool){
		"aggregate": s.editAggregates,
		// Only ties between rows with no position go by the columns that no call names.
		"input": func(string) (string, bool) { return "", true },
	}
}

// holding leaves out the buckets, which only revised windows have. No window can read those.
func (s *spec) holding() *operator.Holding {
	holding := &operator.Holding{Tables: []string{panesTable}, Ends: format1.LastEnds(len(s.key))}
	holding.AddsAggregate = func(setting, saved string) bool {
		return setting == "aggregate" && s.formulas.Adds(saved)
	}
	if s.shape != nil {
		holding.Reach = shape.Reach(s.shape)
	}
	return holding
}

func (s *spec) editAggregates(saved string) (string, bool) {
	return s.formulas.DescribeEdit(saved, func(*aggregate.Call) string { return "is null where a key's window already has rows" }), true
}
