package task

import (
	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
)

// extentOf leaves out rows that are behind their partition: the watermark may have passed those.
func extentOf(rows *batch.Batch) eventtime.Extent {
	extent := eventtime.NoExtent
	for row, at := range rows.Times {
		if rows.Mark(row) == eventtime.None {
			extent = extent.Join(eventtime.Extent{First: at, Last: at})
		}
	}
	return extent
}

// widen reports whether the task's extent has grown. The old one is left as it was sent.
func (t *Task) widen(extent eventtime.Extent) bool {
	known := eventtime.NoExtent
	if t.extent != nil {
		known = *t.extent
	}
	if extent = extent.Join(known); extent == known {
		return false
	}
	t.extent = &extent
	return true
}

// reach takes in the extent that came with an item.
func (d *operatorDriver) reach(item *Envelope) error {
	// An assigner starts event time afresh.
	if item.Extent == nil || d.node.Plan.Assigner != nil || !d.widen(*item.Extent) {
		return nil
	}
	if spanner, ok := d.operator.(operator.Spanner); ok {
		return spanner.Reach(*d.extent)
	}
	return nil
}
