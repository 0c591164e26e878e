package watermark

import (
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/state"
)

// The saved state. Every instance gets all of it, and uses the partitions that it is given.
const clocksTable, heldTable = "clocks", "held"

// heldSetting is where the Plan.Shape has the columns of held rows.
const heldSetting = "the input that max_jump holds rows of"

var (
	clocksSchema = batch.Schema{
		{Name: "source", Type: batch.String}, {Name: "partition", Type: batch.String},
		{Name: "highest", Type: batch.Int}, {Name: "watermark", Type: batch.Int},
	}
	// heldPrefix comes before the held row's own columns.
	heldPrefix = batch.Schema{
		{Name: "source", Type: batch.String}, {Name: "partition", Type: batch.String},
		{Name: "line", Type: batch.Int}, {Name: "punctuates", Type: batch.Bool},
	}
)

func (a *assigner) Snapshot() ([]operator.Table, error) {
	clocks, held := batch.New(clocksSchema), batch.New(slices.Concat(heldPrefix, a.schema))
	for _, c := range a.clocks {
		appendName(clocks, c)
		clocks.Columns[2].AppendInt(c.highest)
		clocks.Columns[3].AppendInt(c.watermark)
		if c.held == nil {
			continue
		}
		row := c.held.rows
		appendName(held, c)
		held.Columns[2].AppendInt(row.Line(0))
		held.Columns[3].AppendBool(c.held.reaches == nil || c.held.reaches[0] != eventtime.None)
		for i := range row.Columns {
			held.Columns[len(heldPrefix)+i].AppendFrom(&row.Columns[i], 0)
		}
		held.Times = append(held.Times, row.Times[0])
		held.Origin.AppendPosition(held.Len-1, row.Position(0))
	}
	doubts, err := a.saveDoubts()
	if err != nil {
		return nil, err
	}
	return a.withGenerators([]operator.Table{{Name: clocksTable, Rows: clocks}, {Name: heldTable, Rows: held}, {Name: doubtsTable, Rows: doubts}})
}

func appendName(table *batch.Batch, c *clock) {
	table.Columns[0].AppendString(c.partition.Source)
	table.Columns[1].AppendString(c.partition.Name)
	table.Len++
}

func nameAt(table *batch.Batch, row int) partitionName {
	return partitionName{string(table.Columns[0].Text(row)), string(table.Columns[1].Text(row))}
}

func (r *rules) adaptHeld(saved string) (outcome string, allowed bool) {
	switch {
	case saved == "":
		return "max_jump applies from now on", true
	case r.maxJump == 0:
		return "without max_jump, nothing would decide on the rows that it holds", false
	}
	return state.AdaptColumns(r.schema)(saved)
}

func restoreClocks(ctx operator.Context, schema batch.Schema) map[partitionName]*clock {
	clocks := map[partitionName]*clock{}
	for _, table := range ctx.Restored(clocksTable) {
		for row := range table.Len {
			clocks[nameAt(table, row)] = &clock{highest: table.Columns[2].Ints[row], watermark: table.Columns[3].Ints[row]}
		}
	}
	for _, table := range ctx.Restored(heldTable) {
		saved := state.Of(ctx).SavedColumns(heldSetting, schema)
		for row := range table.Len {
			name, held := nameAt(table, row), table.Slice(row, row+1)
			held.Columns = held.Columns[len(heldPrefix):]
			held.Columns = state.ColumnsByName(held, saved, schema)
			held.Origin.Partition, held.Origin.FirstLine = batch.Partition{Source: name.source, Name: name.name}, table.Columns[2].Ints[row]
			clocks[name].held = &timedRows{rows: held}
			if table.Columns[3].Ints[row] == 0 {
				clocks[name].held.reaches = []int64{eventtime.None}
			}
		}
	}
	return clocks
}
