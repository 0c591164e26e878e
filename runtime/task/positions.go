package task

import (
	"context"
	"fmt"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

const positionsTable = "positions"

var positionsSchema = batch.Schema{
	{Name: "partition", Type: batch.String},
	{Name: "position", Type: batch.String},
	{Name: "ended", Type: batch.Bool},
	// Format 1 lacks this column. The rows that it holds have no position, and so come first.
	{Name: "rows", Type: batch.Int},
}

// rowsPerAttempt keeps the rows of a source that saves nothing behind those of earlier attempts.
const rowsPerAttempt = 1 << 44

// place gives a partition's next rows their origin.
func (d *sourceDriver) place(p *partition, read *batch.Batch) *batch.Batch {
	rows := *read
	rows.Origin.Partition, rows.Origin.Positions = p.Partition, nil
	if p.numbered == 0 && !d.plan.Replayable {
		p.numbered = int64(d.spec.Instance.Attempt) * rowsPerAttempt
	}
	if d.needsPositions {
		rows.Origin.Positions = make([]batch.Position, rows.Len)
		for row := range rows.Origin.Positions {
			rows.Origin.Positions[row] = batch.Position{Partition: p.Name, Row: p.numbered + int64(row) + 1}
		}
	}
	p.numbered += int64(rows.Len)
	return &rows
}

func (d *sourceDriver) snapshot() []operator.Table {
	if d.spec.Store == nil || !d.plan.Replayable || len(d.partitions) == 0 {
		return nil
	}
	rows := batch.New(positionsSchema)
	for _, p := range d.partitions {
		// Left out, it is found again after a restore, and still known to be a later one.
		if p.later && len(p.position) == 0 && !p.ended {
			continue
		}
		rows.Columns[0].AppendString(p.Name)
		rows.Columns[1].AppendText(p.position)
		rows.Columns[2].AppendBool(p.ended)
		rows.Columns[3].AppendInt(p.numbered)
		rows.Len++
	}
	return []operator.Table{{Name: positionsTable, Rows: rows}}
}

func restoredPartitions(ctx context.Context, restore checkpoint.Restore) (map[string]*partition, error) {
	tables, err := restore.Tables(ctx)
	if err != nil {
		return nil, err
	}
	restored := map[string]*partition{}
	for _, rows := range checkpoint.RowsOf(tables, positionsTable) {
		if len(rows.Columns) == len(positionsSchema)-1 {
			rows.Columns = append(rows.Columns, batch.Column{Type: batch.Int, Ints: make([]int64, rows.Len)})
		}
		if (operator.Output{Stream: operator.Stream{Schema: positionsSchema}}).Check(rows) != nil {
			return nil, fmt.Errorf("its saved positions are not laid out as %v", positionsSchema)
		}
		for row := range rows.Len {
			restored[string(rows.Columns[0].Text(row))] = &partition{
				position: rows.Columns[1].Text(row), ended: rows.Columns[2].Ints[row] != 0, numbered: rows.Columns[3].Ints[row],
			}
		}
	}
	return restored, nil
}
