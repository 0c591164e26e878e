package task

import (
	"time"

	"github.com/tidemark/tidemark/internal/memory"
	"github.com/tidemark/tidemark/operator"
)

// An operator's size is estimated as often as takes a hundredth of its time, and
// before it can have grown by a sixteenth, within these bounds.
const (
	shortestSizing, longestSizing = 10 * time.Millisecond, 500 * time.Millisecond
	// smallGrowth is too few bytes to hurry for.
	smallGrowth = 2 << 20
)

// sizing is when an operator's state is next estimated. That steers spills, so it goes by the host's clock.
type sizing struct {
	last, due time.Time
	scheduled bool
	// pinned is charged with state that is not in the store.
	pinned *memory.Holder
}

// watchSize follows each piece of work. It stops a stateful operator for good once its
// job is out of memory, but leaves the task to say what it was waiting for.
func (d *operatorDriver) watchSize() {
	if _, stateful := d.operator.(operator.Snapshotter); !stateful || d.node.Plan.Assigner != nil {
		return
	}
	if wait := d.sizing.due.Sub(d.host.Now()); wait <= 0 {
		d.estimateSize()
	} else if !d.sizing.scheduled {
		d.sizing.scheduled = true
		d.host.After(wait, func() {
			d.sizing.scheduled = false
			d.estimateSize()
		})
	}
	if d.spec.Memory.Excess() != "" {
		d.setWorking(false)
		d.waitUntil(func() bool { return false })
	}
}

func (d *operatorDriver) estimateSize() {
	began, before := d.host.Now(), d.status.StateBytes
	if d.store.Attached() {
		d.status.StateBytes = d.store.Measure()
	} else if sizer, ok := d.operator.(operator.Sizer); ok {
		d.setSize(sizer.StateBytes())
	}
	now := d.host.Now()
	pause := min(100*now.Sub(began), longestSizing)
	if growth := d.status.StateBytes - before; growth > 0 {
		pause = time.Duration(min(float64(pause), float64(now.Sub(d.sizing.last))*float64(max(before/16, smallGrowth))/float64(growth)))
	}
	d.sizing.last, d.sizing.due = now, now.Add(max(pause, shortestSizing))
}

// sizeBySnapshot stands in for the estimate of an operator that makes none.
func (d *operatorDriver) sizeBySnapshot(tables []operator.Table) {
	if _, estimates := d.operator.(operator.Sizer); estimates {
		return
	}
	var bytes int64
	for _, table := range tables {
		bytes += int64(table.Rows.Size())
	}
	d.setSize(bytes)
}

func (d *operatorDriver) setSize(bytes int64) {
	if d.sizing.pinned == nil {
		d.sizing.pinned = d.spec.Memory.Hold(nil)
	}
	d.sizing.pinned.Set(bytes)
	d.status.StateBytes = bytes
}
