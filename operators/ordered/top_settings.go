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
	N     int              `setting:"n,required" doc:"How many rows to keep for each window and key."`
	By    []timeorder.Term `setting:"by" doc:"The columns to rank by. Only ties: first and ties: last can do without."`
	Key   []string         `setting:"key" doc:"Columns whose values each get a ranking of their own. With none, a window has one ranking."`
	Order string           `setting:"order" oneof:"desc asc" doc:"Whether the highest value (the default) or the lowest comes first, for columns of by that do not say."`
	Ties  string           `setting:"ties" oneof:"break first last keep dense" doc:"Whether tied rows are ordered by their columns (the default) or with the first or last position ahead, or share a rank as in 1, 2, 2, 4 (keep) or 1, 2, 2, 3 (dense)."`
	As    string           `setting:"as" doc:"The name of the column for the rank; by default, rank."`
}

// windowColumns part the rankings too: in a union, windows of different sizes may end together.
var windowColumns = []string{"window_start", "window_end"}

func (s *topSettings) Plan(p *operator.Planner) (*operator.Plan, error) {
	input := p.Inputs[0]
	switch {
	case !input.Windowed:
		return nil, operator.At("input").Errorf("a top-n ranks the rows of each window, but these rows are not results of a window; read from a window, a window-join or a window-rows")
	case s.N < 1:
		return nil, operator.At("n").Errorf("n is %d, which keeps no rows; use 1 or more", s.N)
	case len(s.By) == 0 && !ties(s.Ties).byPosition():
		return nil, operator.At("by").Errorf("there is nothing to rank by; add by: COLUMN, or set ties to first or last to go by position alone")
	case s.As == "":
		return nil, operator.At("as").Errorf("a column's name is empty; give it one")
	case input.Schema.Index(s.As) >= 0:
		return nil, operator.At("input").Errorf("a top-n adds the column %s, which the input already has; rename or drop that one with a map, or give another name with as", s.As)
	}
	score, err := timeorder.Resolve(input, "by", s.By, s.Order != "asc")
	if err != nil {
		return nil, err
	}
	plan, key, err := keyedPlan(input, s.Key, append(slices.Clip(input.Schema), batch.Field{Name: s.As, Type: batch.Int}))
	if err != nil {
		return nil, err
	}
	r := ranking{schema: input.Schema, n: s.N, ties: ties(s.Ties), score: score, addsRank: true, key: key}
	for _, name := range windowColumns {
		if position := input.Schema.Index(name); position >= 0 {
			r.grouping = append(r.grouping, position)
		}
	}
	r.grouping = append(r.grouping, key...)
	plan.Shape["n"], plan.Shape["ties"] = strconv.Itoa(s.N), s.Ties
	plan.Shape["by"], plan.Shape["order"] = describeScore(score, input.Schema)
	plan.NeedsPositions = r.ties.byPosition()
	plan.Adapt["n"], plan.Adapt[inputSetting] = s.adaptN, r.adaptColumns
	plan.New = func(ctx operator.Context) (operator.Operator, error) { return r.start(ctx) }
	return plan, nil
}

// describeScore gives the first column's direction as order, and leaves it out of by.
func describeScore(score []timeorder.Order, schema batch.Schema) (by, order string) {
	order = "asc"
	if len(score) > 0 && score[0].Descending {
		score, order = slices.Clone(score), "desc"
		score[0].Descending = false
	}
	return timeorder.Describe(score, schema), order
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
