package task

import (
	"fmt"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/arena"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/graph"
)

// longestHold bounds how far a reader's counts, and its open windows, lag behind.
const longestHold = 250 * time.Millisecond

// preAggregator runs a reader's operator.Condenser at the sending end of an edge.
type preAggregator struct {
	operator.Condenser
	reader *graph.Node
	// restored is the highest watermark that a reader started with. Apart from that,
	// none can be ahead of a sender that has always been active.
	restored int64
	// absorbed counts the rows that no partial row has been sent for.
	absorbed int64
	holding  bool
}

func newPreAggregator(spec Spec, reader *graph.Node, edge graph.Edge) *preAggregator {
	condenser := reader.Route(edge).Condenser
	if condenser == nil || reader.Parallelism == 1 && spec.Graph.Nodes[edge.From].Parallelism == 1 {
		return nil
	}
	return &preAggregator{Condenser: condenser(spec.Instance), reader: reader, restored: spec.Restore.HighestWatermark(reader.ID)}
}

// preAggregate returns the rows that go as they are, or nil.
func (o *outputs) preAggregate(edge *outEdge, rows *batch.Batch) *batch.Batch {
	c := edge.preAggregator
	if c == nil {
		return rows
	}
	if borrower, ok := c.Condenser.(arena.Borrower); !ok || !borrower.Borrows() {
		rows = keepForGood(rows)
	}
	var rest *batch.Batch
	o.actFor(c.reader, func() (err error) {
		rest, err = c.Absorb(rows, max(c.restored, o.task.status.Progress.Watermark))
		return err
	})
	if c.absorbed += int64(rows.Len); rest != nil {
		c.absorbed -= int64(rest.Len)
	}
	if rest != rows && !c.holding {
		c.holding = true
		o.task.host.After(longestHold, func() {
			c.holding = false
			o.release(edge, eventtime.End)
		})
	}
	o.release(edge, eventtime.None)
	return rest
}

// actFor runs a reader's code, and stops the task with that reader's name if it fails.
func (o *outputs) actFor(reader *graph.Node, work func() error) {
	if err := guard(work); err != nil {
		if reader.Origin == nil {
			o.task.fail(fmt.Errorf("while aggregating for operator %q: %w", reader.ID, err))
		} else {
			o.task.failFor(reader, err)
		}
		panic(unwind{})
	}
}

// releaseBefore sends the partial rows that a barrier or progress must not overtake.
func (o *outputs) releaseBefore(item Envelope) {
	for _, edge := range o.edges {
		switch {
		case item.Progress == nil:
			o.release(edge, eventtime.End)
		case item.Progress.State == eventtime.Active:
			o.release(edge, item.Progress.Watermark)
		default:
			// Readers may now run ahead, and only they can then tell which rows are late.
			o.release(edge, eventtime.End)
			edge.preAggregator = nil
		}
	}
}

func (o *outputs) release(edge *outEdge, watermark int64) {
	c := edge.preAggregator
	if c == nil {
		return
	}
	var partials []*batch.Batch
	o.actFor(c.reader, func() error { partials = c.Release(watermark); return nil })
	var left int64
	for _, partial := range partials {
		left += int64(partial.Len)
	}
	for _, partial := range partials {
		for s, part := range o.shareByKey(edge, partial, partial.Columns[:len(edge.key)]) {
			// Only the total is known, so each reader is credited with its share.
			share := c.absorbed * int64(part.Len) / left
			c.absorbed, left = c.absorbed-share, left-int64(part.Len)
			o.send(s, Envelope{Rows: part, Absorbed: &share})
		}
	}
}
