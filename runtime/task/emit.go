package task

import (
	"fmt"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/advice"
	"github.com/tidemark/tidemark/operator"
)

func (t *Task) emit(position int, rows *batch.Batch) error {
	if rows == nil || rows.Len == 0 {
		return nil
	}
	output := t.node.Plan.Outputs[position]
	if err := output.Check(rows); err != nil {
		return err
	}
	if positions := rows.Origin.Positions; positions != nil && len(positions) != rows.Len {
		// The operator has put other rows in a copy of its input.
		rows = withoutPositions(rows)
	}
	switch output.Name {
	case "":
		t.status.Counts[operator.RowsOut] += int64(rows.Len)
		if t.measures {
			t.widen(extentOf(rows))
		}
	case operator.ErrorsOutput.Name:
		t.status.Counts[operator.Skipped] += int64(rows.Len)
		if _, warned := t.status.Warnings["skipped"]; !warned {
			t.warn("skipped", fmt.Sprintf("%s, such as %s: %s",
				t.node.Subject().Say(advice.RowsSetAside), rows.Columns[1].Text(0), rows.Columns[2].Text(0)))
		}
	}
	memory := rows.Arena
	memory.Hold()
	t.outputs.sendRows(position, rows)
	memory.Release()
	return nil
}

// announce sends progress on every output, never letting the watermark go back or an end be undone.
func (t *Task) announce(progress eventtime.Progress) {
	progress.Watermark = max(progress.Watermark, t.status.Progress.Watermark)
	if progress != t.status.Progress && t.status.Progress.State != eventtime.Finished {
		t.status.Progress = progress
		t.news = t.news || progress.State == eventtime.Finished
		t.outputs.sendToAll(Envelope{Progress: &progress, Extent: t.extent})
	}
}
