package ordered

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/timeorder"
	"github.com/tidemark/tidemark/runtime/checkpoint"
	"github.com/tidemark/tidemark/runtime/state"
)

type topSettings struct {
	N     int      `setting:"n,required" doc:"How many rows to keep for each window and key."`
	By    string   `setting:"by,required" doc:"The column to rank by."`
	Key   []string `setting:"key" doc:"Columns whose values each get a ranking of their own. With none, a window has one ranking."`
	Order string   `setting:"order" oneof:"desc asc" doc:"Whether the highest value (the default) or the lowest comes first. Nulls come last."`
	Ties  string   `setting:"ties" oneof:"break keep" doc:"Whether tied rows are ordered by their columns (the default), or share a rank and are all kept."`
}

// windowColumns part the rankings too: in a union, windows of different sizes may end together.
var windowColumns = []string{"window_start", "window_end"}

func (s *topSettings) Plan(p *operator.Planner) (*operator.Plan, error) {
	input := p.Inputs[0]
	switch {
	case !input.Windowed:
		return nil, operator.At("input").Errorf("a top-n ranks the rows of each window, but these rows are not results of a window; read from a window or a window-join")
	case s.N < 1:
		return nil, operator.At("n").Errorf("n is %d, which keeps no rows; use 1 or more", s.N)
	case input.Schema.Index("rank") >= 0:
		return nil, operator.At("input").Errorf("a top-n adds the column rank, which the input already has; rename or drop that one with a map")
	}
	by, err := input.Column(s.By, "by")
	if err != nil {
		return nil, err
	}
	plan, key, err := keyedPlan(input, s.Key, append(slices.Clip(input.Schema), batch.Field{Name: "rank", Type: batch.Int}))
	if err != nil {
		return nil, err
	}
	r := ranking{schema: input.Schema, n: s.N, keepTies: s.Ties == "keep", score: timeorder.Order{Column: by, Descending: s.Order != "asc"}, key: key}
	for _, name := range windowColumns {
		if position := input.Schema.Index(name); position >= 0 {
			r.grouping = append(r.grouping, position)
		}
	}
	r.grouping = append(r.grouping, key...)
	plan.Shape["n"], plan.Shape["by"], plan.Shape["order"], plan.Shape["ties"] = strconv.Itoa(s.N), s.By, s.Order, s.Ties
	plan.Adapt["n"], plan.Adapt[inputSetting] = s.adaptN, r.adaptColumns
	plan.New = r.start
	return plan, nil
}

func (s *topSettings) adaptN(saved string) (outcome string, allowed bool) {
	if before, err := strconv.Atoi(saved); err != nil || s.N > before {
		return fmt.Sprintf("open windows have already dropped rows below the first %s", saved), false
	}
	return "open windows give the new number of rows", true
}

func (r ranking) adaptColumns(saved string) (outcome string, allowed bool) {
	before, _ := checkpoint.SavedColumns(saved)
	for _, name := range windowColumns {
		if (before.Index(name) < 0) != (r.schema.Index(name) < 0) {
			return fmt.Sprintf("%s decides which rows are ranked together, so it cannot be added or removed", name), false
		}
	}
	return state.AdaptColumns(r.schema)(saved)
}
