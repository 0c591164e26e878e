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

// startsTime reports whether the task's event times owe nothing to any upstream.
func (t *Task) startsTime() bool { return t.node.Plan.Assigner != nil || t.node.OnWallClock() }

// reach takes in the extent that came with an item.
func (d *operatorDriver) reach(item *Envelope) error {
	if item.Extent == nil || d.startsTime() {
		return nil
	}
	extent := *item.Extent
	if retiming := d.node.Plan.Retiming; retiming != nil && retiming.Convert != nil {
		extent = eventtime.Extent{First: retiming.Convert(extent.First), Last: retiming.Convert(extent.Last)}
	}
	if !d.widen(extent) {
		return nil
	}
	if spanner, ok := d.operator.(operator.Spanner); ok {
		return spanner.Reach(*d.extent)
	}
	return nil
}
