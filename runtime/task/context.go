package task

import (
	"context"
	"slices"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/advice"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/checkpoint"
	"github.com/tidemark/tidemark/runtime/state"
)

// An operatorDriver is its operator's operator.Context.

func (d *operatorDriver) Instance() operator.Instance { return d.spec.Instance }

func (d *operatorDriver) State() *state.Store { return d.store }

func (d *operatorDriver) Restored(name string) []*batch.Batch {
	return checkpoint.RowsOf(d.restored, name)
}

func (d *operatorDriver) Emit(output int, rows *batch.Batch) {
	d.holdEmitted(output, rows)
	if err := d.emit(output, rows); err != nil {
		d.fail(err)
		panic(unwind{})
	}
	d.sampleLate(output, rows)
	if d.outputs.blocked() {
		d.setWorking(false)
		d.waitUntil(func() bool { return !d.outputs.blocked() })
		d.setWorking(true)
	}
}

func (d *operatorDriver) Await(work func(context.Context) error) (err error) {
	returned := false
	d.beside(work, func(result error) { err, returned = result, true })
	d.waitUntil(func() bool { return returned })
	return err
}

func (d *operatorDriver) Go(work func(context.Context) error) {
	d.beside(work, func(err error) {
		d.fail(err)
		d.wakeDue = true
	})
}

func (d *operatorDriver) Pass(watermark int64) {
	d.announce(eventtime.Progress{Watermark: min(watermark, d.watermark), State: d.status.Progress.State})
}

func (d *operatorDriver) Now() time.Time { return d.host.Now() }

func (d *operatorDriver) WakeAt(when time.Time) {
	if !d.wakeAt.IsZero() && !when.Before(d.wakeAt) {
		return
	}
	d.wakeAt = when
	d.host.After(when.Sub(d.host.Now()), func() {
		if d.wakeAt.Equal(when) {
			d.wakeDue, d.wakeAt = true, time.Time{}
		}
	})
}

func (d *operatorDriver) IsRead(output int) bool {
	return slices.ContainsFunc(d.outputs.edges, func(edge *outEdge) bool { return edge.output == output })
}

func (d *operatorDriver) Announce(progress eventtime.Progress) { d.announce(progress) }

func (d *operatorDriver) Pace(partition batch.Partition, watermark int64) {
	d.pacer.move(partition, watermark)
}

func (d *operatorDriver) Count(counter operator.Counter, rows int) {
	d.status.Counts[counter] += int64(rows)
}

// Subject is for advice.For.
func (d *operatorDriver) Subject() advice.Subject { return d.node.Subject() }

func (d *operatorDriver) Warn(topic, message string) { d.warn(topic, message) }

func (d *operatorDriver) Raise(topic string, warning operator.Warning) { d.raise(topic, warning) }

// storeHost is the state.Host of an operator's store.
type storeHost struct{ d *operatorDriver }

func (h storeHost) Beside(work func(context.Context) error, done func(error)) { h.d.beside(work, done) }
func (h storeHost) WaitUntil(condition func() bool)                           { h.d.waitUntil(condition) }
func (h storeHost) FinishSnapshot()                                           { h.d.finishSnapshot() }
func (h storeHost) Fail(err error)                                            { h.d.fail(err) }
func (h storeHost) Nudge()                                                    { h.d.host.After(0, func() {}) }
