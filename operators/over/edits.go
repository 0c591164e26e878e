package over

import (
	"slices"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/aggregate"
)

const (
	forgetSetting    = "forget_after"
	aggregateSetting = "aggregate"
	// never is forgetSetting's text in a Shape, if it is absent.
	never = "never"
	// latestTable has the latest time of any row that has come.
	latestTable = "latest"
)

func (s *spec) planEdits(plan *operator.Plan) {
	plan.Shape[aggregateSetting] = s.formulas.Shape()
	plan.Adapt[aggregateSetting], plan.Adapt[forgetSetting] = s.editAggregates, s.editForgetting
	plan.Holding.KeepsColumns = true
	plan.Holding.AddsAggregate = func(setting, saved string) bool { return setting == aggregateSetting && s.formulas.Adds(saved) }
}

func isFrameless(call string) bool {
	name, _, _ := strings.Cut(call, "(")
	_, known := frameless[name]
	return known
}

func (s *spec) editAggregates(saved string) (string, bool) {
	if s.ranged && s.life > s.span+1 && !slices.ContainsFunc(aggregate.SplitCalls(saved), isFrameless) {
		return "it has kept each key only for its range, and lag, row_number and the ranks go by all of a key's rows", false
	}
	return s.formulas.DescribeEdit(saved, func(c *aggregate.Call) string {
		switch {
		case c.Name() == "lag":
			return "is null where it would look at a row from before the edit"
		case isFrameless(c.String()):
			return "counts the rows from before the edit too"
		case !s.slides():
			return "is null for each key that has had a row, until that key is forgotten, which may be never; to compute it from all rows, start afresh"
		}
		return "is null while a frame has rows from before the edit"
	}), true
}

func (s *spec) editForgetting(saved string) (string, bool) {
	if before, err := eventtime.ParseDuration(saved); saved != never && (err != nil || before.Microseconds() < s.forgetAfter) {
		return "keys that it would now remember have been forgotten", false
	}
	return "the keys that are remembered get the new length, counted from their last rows", true
}

// restoreEditions finds out which calls are new. Those give nothing for a row that waited, here or upstream, without its columns.
func (o *over) restoreEditions() {
	o.latest = eventtime.None
	for _, part := range o.ctx.Restored(latestTable) {
		o.latest = max(o.latest, slices.Max(part.Columns[0].Ints))
	}
	nullsUntil, had := o.store.Restore.NullsUntil(), o.store.SavedColumns("input", o.Schema)
	if slices.ContainsFunc(o.Schema, func(field batch.Field) bool { return !slices.Contains(had, field) }) {
		nullsUntil = max(nullsUntil, o.latest)
	}
	o.editions, o.editionsTable = aggregate.EditionsOf(o.formulas.Calls, o.ctx.Restored(aggregate.EditionsTable), nullsUntil)
}

func (o *over) editTables() []operator.Table {
	latest := &batch.Batch{Len: 1, Columns: []batch.Column{ints([]int64{o.latest})}}
	return []operator.Table{o.editionsTable, {Name: latestTable, Rows: latest}}
}

// newcomer is a call that an edit has added. It knows which of each key's rows the call has seen.
type newcomer struct {
	aggregate.Edition
	heads *heads
	// since has the number of the first of them.
	since []int64
}

func (n *newcomer) note(s *step) {
	if s.adds() && s.times[0] <= n.NullsUntil {
		for row, at := range s.times {
			if at <= n.NullsUntil {
				n.since[s.ids[row]] = s.numbers[row] + 1
			}
		}
	}
}

// lacks reports whether the call has not seen a key's row.
func (n *newcomer) lacks(id int32, number int64) bool { return n != nil && number < n.since[id] }

func (n *newcomer) schema() batch.Schema { return intFields(n.Name + " since") }

func (n *newcomer) save(ids []int32) ([]batch.Column, error) {
	return []batch.Column{ints(pick(n.since, ids))}, nil
}

func (n *newcomer) load(ids []int32, saved []batch.Column, _ int64) error {
	for row, id := range ids {
		if n.since[id] = saved[0].Ints[row]; saved[0].IsNull(row) {
			n.since[id] = n.heads.of[id].end
		}
	}
	return nil
}

func (n *newcomer) grow(keys int)         { n.since = grown(n.since, keys) }
func (n *newcomer) keep(ids []int32)      { n.since = pick(n.since, ids) }
func (n *newcomer) release([]int32) error { return nil }
