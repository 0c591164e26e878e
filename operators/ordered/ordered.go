// Package ordered has the operators that put rows in order once the watermark
// has passed them, and keep all or some: sort, top-n, dedupe and limit.
package ordered

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/lateness"
	"github.com/tidemark/tidemark/runtime/state"
)

const (
	mainOutput = iota
	lateOutput
)

const (
	lateName     = "late"
	waitingTable = "waiting"
	// inputSetting is where a plan's Shape has the input's columns.
	inputSetting = "input"
)

// Definitions returns top-n, dedupe, sort and limit.
func Definitions() []operator.Definition {
	return []operator.Definition{
		{
			Type: "top-n", Summary: "Ranks the results of each window and keeps the first few.", Inputs: []string{"input"},
			Settings: func() operator.Settings { return &topSettings{Order: "desc", Ties: "break", As: "rank"} },
		},
		{
			Type: "dedupe", Summary: "Drops rows that follow a kept row of their key too closely.", Inputs: []string{"input"},
			Settings: func() operator.Settings { return &dedupeSettings{} },
		},
		{
			Type: "sort", Summary: "Puts all rows in order of event time.", Inputs: []string{"input"},
			Settings: func() operator.Settings { return &sortSettings{} },
		},
		{
			Type: "limit", Summary: "Keeps the first few rows.", Inputs: []string{"input"},
			Settings: func() operator.Settings { return &limitSettings{} },
		},
	}
}

// keyedPlan returns what the plans of operators on event time share, and the key's columns.
func keyedPlan(input operator.Stream, names []string, output batch.Schema) (*operator.Plan, []int, error) {
	key, err := input.Columns(names, "key")
	if err != nil {
		return nil, nil, err
	}
	return &operator.Plan{
		Outputs: []operator.Output{
			{Stream: operator.Stream{Schema: output, Timed: true, Windowed: input.Windowed, Bounded: input.Bounded}},
			lateness.Output(lateName, input, input.Bounded),
		},
		Routes:    []operator.Route{{Key: key}},
		Single:    len(key) == 0,
		NeedsTime: true,
		Shape:     map[string]string{inputSetting: input.Schema.String(), "key": input.Schema.Pick(key).String()},
		Adapt:     map[string]func(string) (string, bool){inputSetting: state.AdaptColumns(input.Schema)},
		Holding:   &operator.Holding{Tables: []string{waitingTable}, Reach: func(at int64) int64 { return at }},
	}, key, nil
}
