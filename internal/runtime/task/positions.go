package task

import (
	"context"
	"fmt"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/runtime/checkpoint"
	"github.com/tidemark/tidemark/operator"
)

const positionsTable = "positions"

var positionsSchema = batch.Schema{
	{Name: "partition", Type: batch.String},
	{Name: "position", Type: batch.String},
	{Name: "ended", Type: batch.Bool},
}

func (d *sourceDriver) snapshot() []operator.Table {
	if d.spec.Store == nil || !d.plan.Replayable || len(d.partitions) == 0 {
		return nil
	}
	rows := batch.New(positionsSchema)
	for _, p := range d.partitions {
		rows.Columns[0].AppendString(p.Name)
		rows.Columns[1].AppendText(p.position)
		rows.Columns[2].AppendBool(p.ended)
		rows.Len++
	}
	return []operator.Table{{Name: positionsTable, Rows: rows}}
}

// ownPartitions returns an instance's share of the listed and the restored
// partitions. Every instance sees the same ones, and so deals them out alike.
func ownPartitions(ctx context.Context, spec Spec) ([]*partition, error) {
	node := spec.Graph.Nodes[spec.Self.Node]
	all, err := restoredPartitions(ctx, spec.Restore)
	if err != nil {
		return nil, err
	}
	for _, name := range spec.Partitions {
		if all[name] == nil {
			all[name] = &partition{}
		}
	}
	var live, ended []string
	for name, p := range all {
		if p.ended {
			ended = append(ended, name)
		} else {
			live = append(live, name)
		}
	}
	slices.Sort(live)
	slices.Sort(ended)

	// Sources start at different slots, so that those with one partition spread out.
	slot := 0
	for _, earlier := range spec.Graph.Nodes[:spec.Self.Node] {
		if earlier.Plan.Source != nil {
			slot++
		}
	}
	var mine []*partition
	for i, name := range append(live, ended...) {
		p := all[name]
		p.Partition = batch.Partition{Source: node.ID, Name: name, Slot: slot + i}
		if p.Slot%node.Parallelism != spec.Self.Index {
			continue
		}
		if verifier, ok := node.Plan.Source.Source.(operator.Verifier); ok && len(p.position) > 0 {
			if err := verifier.Verify(ctx, name, p.position, p.ended); err != nil {
				return nil, err
			}
		}
		mine = append(mine, p)
	}
	return mine, nil
}

func restoredPartitions(ctx context.Context, restore checkpoint.Restore) (map[string]*partition, error) {
	tables, err := restore.Tables(ctx)
	if err != nil {
		return nil, err
	}
	restored := map[string]*partition{}
	for _, rows := range checkpoint.RowsOf(tables, positionsTable) {
		if (operator.Output{Stream: operator.Stream{Schema: positionsSchema}}).Check(rows) != nil {
			return nil, fmt.Errorf("its saved positions are not laid out as %v", positionsSchema)
		}
		for row := range rows.Len {
			restored[string(rows.Columns[0].Text(row))] = &partition{position: rows.Columns[1].Text(row), ended: rows.Columns[2].Ints[row] != 0}
		}
	}
	return restored, nil
}
