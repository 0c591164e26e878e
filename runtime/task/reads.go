package task

import (
	"context"
	"errors"
	"slices"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
)

const (
	// storedReads is how many of a stored source's partitions one instance reads at once.
	storedReads = 2
	// storedReaders is how many readers a stored source's instances keep open between them.
	storedReaders = 128
)

func (d *sourceDriver) startReads() {
	for range d.ready.len() {
		if d.outputs.blocked() || d.plan.Stored && d.reading >= storedReads {
			return
		}
		p := d.ready.pop()
		paused, implied := d.paused(p)
		if !implied {
			p.rowsAhead = 0
		}
		if paused {
			d.ready.push(p)
		} else {
			d.read(p)
		}
	}
}

// paused also reports whether the partition is beyond an implied drift.
func (d *sourceDriver) paused(p *partition) (paused, implied bool) {
	asked, implied := d.driftLimits.ahead(p)
	return asked || implied && p.rowsAhead >= impliedSlack/len(d.live), implied
}

func (d *sourceDriver) read(p *partition) {
	p.reading, p.readSince = true, d.host.Now()
	d.reading++
	d.watchSilence(p)
	request := operator.OpenRequest{Partition: p.Name, Position: p.position, Later: p.later && len(p.position) == 0, Instance: d.spec.Instance}
	spare := d.makeRoom(p)
	var chunk operator.Chunk
	d.beside(func(context.Context) (err error) {
		if spare != nil {
			if err := spare.Close(); err != nil {
				return err
			}
		}
		chunk, err = p.readChunk(d.reads, d.plan, request)
		return err
	}, func(err error) {
		p.reading = false
		d.reading--
		p.acknowledger, _ = p.reader.(operator.Acknowledger)
		if err == nil {
			d.fail(d.accept(p, chunk))
		} else if d.reads.Err() == nil {
			d.fail(err)
		}
	})
}

// makeRoom counts a stored partition as open. If that makes too many, it takes the
// reader of the quietest, or else the one whose turn is furthest off, for the caller to close.
func (d *sourceDriver) makeRoom(p *partition) operator.Reader {
	if p.isOpen || !d.plan.Stored {
		return nil
	}
	p.isOpen, d.open = true, append(d.open, p)
	if len(d.open) <= storedReaders/d.node.Parallelism {
		return nil
	}
	var quietest *partition
	for _, other := range d.open {
		if !other.reading && other.acknowledger == nil && (quietest == nil || other.silence >= quietest.silence) {
			quietest = other
		}
	}
	if quietest == nil {
		return nil
	}
	spare := quietest.reader
	quietest.reader = nil
	d.countAsClosed(quietest)
	return spare
}

func (d *sourceDriver) countAsClosed(p *partition) {
	p.isOpen = false
	d.open = slices.DeleteFunc(d.open, func(other *partition) bool { return other == p })
}

func (p *partition) readChunk(ctx context.Context, source operator.Source, request operator.OpenRequest) (operator.Chunk, error) {
	if p.reader == nil {
		reader, err := source.Open(ctx, request)
		if err != nil {
			return operator.Chunk{}, err
		}
		p.reader = reader
	}
	chunk, err := p.reader.Read(ctx)
	if _, acknowledges := p.reader.(operator.Acknowledger); err == nil && chunk.Ended && !acknowledges {
		err = p.closeReader()
	}
	return chunk, err
}

func (p *partition) closeReader() error {
	reader := p.reader
	if reader == nil {
		return nil
	}
	p.reader = nil
	return reader.Close()
}

// accept sends a chunk on, and moves the partition's position past it in the same step.
func (d *sourceDriver) accept(p *partition, chunk operator.Chunk) error {
	if d.halted {
		return nil
	}
	for topic, message := range chunk.Warnings {
		outage := topic == chunk.Outage && topic != "" && message != ""
		if d.raise(topic, operator.Warning{Message: message, Outage: outage}); outage {
			p.outage = topic
		}
	}
	rows := chunk.Filtered - chunk.Nulled
	for _, part := range []*batch.Batch{chunk.Rows, chunk.Errors} {
		if part != nil {
			rows += part.Len
		}
	}
	pause := chunk.Pause
	if rows > 0 || chunk.Stalled && d.plan.Polled {
		d.endSilence(p)
	} else if !chunk.Stalled {
		pause = d.noteSilence(p, pause)
	}
	d.status.Counts[operator.RowsIn] += int64(rows + chunk.PassedOver)
	d.status.Counts[operator.PassedOver] += int64(chunk.PassedOver)
	d.status.Counts[operator.Filtered] += int64(chunk.Filtered)
	// Sending the errors counts them all as skipped.
	d.status.Counts[operator.Skipped] -= int64(chunk.Nulled)
	d.status.Counts[operator.Nulled] += int64(chunk.Nulled)
	if p.rows, p.rowsAhead = p.rows+int64(rows), p.rowsAhead+rows; rows > 0 {
		p.outage = ""
	}
	if chunk.Rows != nil {
		chunk.Rows = d.place(p, chunk.Rows)
	}
	errorsOutput := slices.IndexFunc(d.node.Plan.Outputs, func(o operator.Output) bool { return o.Name == operator.ErrorsOutput.Name })
	if err := errors.Join(d.emit(0, chunk.Rows), d.emit(errorsOutput, chunk.Errors)); err != nil {
		return err
	}
	p.caughtUp = p.caughtUp || chunk.CaughtUp
	if chunk.Position != nil {
		p.position = chunk.Position
	}
	switch {
	case chunk.Ended:
		d.countAsClosed(p)
		d.end(p)
	case d.anchor.holds:
		d.anchor.held = append(d.anchor.held, p)
	case pause > 0:
		d.host.After(pause, func() { d.ready.push(p) })
	default:
		d.ready.push(p)
	}
	return nil
}
