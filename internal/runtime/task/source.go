package task

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
)

const (
	// storedReads is how many of a stored source's partitions one instance reads at once.
	storedReads = 2
	// storedReaders is how many readers a stored source's instances keep open between them.
	storedReaders = 128
)

// sourceDriver reads a source's partitions beside the task, as credit and alignment allow.
type sourceDriver struct {
	*Task
	plan   *operator.SourcePlan
	brakes brakes
	// idleAfter lists the silences that assigners want to hear of, shortest first.
	idleAfter []time.Duration
	// feedsTable sources put barriers off until they end: a table's reader takes
	// no other input before that, and so could not align them.
	feedsTable bool

	loading, loaded bool
	partitions      []*partition
	byName          map[string]*partition
	// live holds the partitions that have not ended; turn is the next to be offered a read.
	live          []*partition
	turn          int
	reading, open int
	barrier       uint64
	silenceCheck  time.Time

	reads       context.Context
	cancelReads context.CancelFunc
}

type partition struct {
	batch.Partition
	position []byte
	ended    bool
	// reader belongs to the read in progress, if there is one.
	reader           operator.Reader
	reading, resting bool
	isOpen           bool

	// watermarks has an entry for each of the source's brakes.
	watermarks []int64
	rowsAhead  int

	readSince time.Time
	// silence is how long it has had nothing to read, before the read in progress.
	silence time.Duration
	// silencesTold counts the entries of idleAfter that assigners have heard of.
	silencesTold int
}

func newSourceDriver(t *Task) *sourceDriver {
	g := t.spec.Graph
	d := &sourceDriver{
		Task: t, plan: t.node.Plan.Source, byName: map[string]*partition{},
		brakes: newBrakes(g, t.spec.Self.Node), feedsTable: g.FeedsTable(t.spec.Self.Node),
	}
	d.reads, d.cancelReads = context.WithCancel(t.ctx)
	for _, assigner := range g.Assigners(t.spec.Self.Node) {
		if after := g.Nodes[assigner].Plan.Assigner.IdleAfter; after > 0 {
			d.idleAfter = append(d.idleAfter, after)
		}
	}
	slices.Sort(d.idleAfter)
	return d
}

func (d *sourceDriver) handle(message Message) error {
	if pace, ok := message.(Pace); ok {
		d.brakes.hear(pace, d.byName[pace.Partition])
	}
	return nil
}

func (d *sourceDriver) stop() {}

func (d *sourceDriver) close() error {
	var err error
	for _, p := range d.partitions {
		err = errors.Join(err, p.closeReader())
	}
	return err
}

func (d *sourceDriver) run() {
	if !d.loading {
		d.loading = true
		d.load()
	}
	if d.orders.Commit > d.status.Committed {
		d.status.Committed, d.news = d.orders.Commit, true
	}
	if !d.loaded || d.halted {
		return
	}
	if d.orders.Drain && !d.feedsTable {
		d.drain()
	}
	if len(d.live) == 0 {
		d.announce(eventtime.Progress{Watermark: eventtime.End, State: eventtime.Finished})
	}
	if barrier := d.orders.Barrier; barrier.Checkpoint > d.barrier && (!d.feedsTable || len(d.live) == 0) {
		d.barrier = barrier.Checkpoint
		d.pass(barrier, eventtime.None, d.snapshot())
	}
	if !d.halted && d.reads.Err() == nil {
		d.startReads()
	}
}

func (d *sourceDriver) load() {
	var mine []*partition
	d.beside(func(ctx context.Context) (err error) {
		mine, err = ownPartitions(ctx, d.spec)
		return err
	}, func(err error) {
		if d.fail(err); err != nil {
			return
		}
		d.loaded, d.partitions = true, mine
		for _, p := range mine {
			if !p.ended {
				p.watermarks = slices.Repeat([]int64{eventtime.None}, len(d.brakes))
				d.live, d.byName[p.Name] = append(d.live, p), p
				d.notify(operator.Opened, p)
			}
		}
		d.announce(eventtime.Progress{Watermark: eventtime.None, State: eventtime.Vacant})
	})
}

func (d *sourceDriver) notify(kind operator.PartitionEventKind, p *partition) {
	d.outputs.sendEvent(operator.PartitionEvent{Kind: kind, Partition: p.Partition})
}

// drain ends every partition, after the rows that reads in progress have taken.
func (d *sourceDriver) drain() {
	d.cancelReads()
	if d.reading == 0 {
		for len(d.live) > 0 {
			d.end(d.live[0])
		}
	}
}

func (d *sourceDriver) end(p *partition) {
	p.ended = true
	d.live = slices.DeleteFunc(d.live, func(other *partition) bool { return other == p })
	d.notify(operator.Ended, p)
}

func (d *sourceDriver) startReads() {
	for range d.live {
		if d.outputs.blocked() || d.plan.Stored && d.reading >= storedReads {
			return
		}
		d.turn = (d.turn + 1) % len(d.live)
		if p := d.live[d.turn]; !p.reading && !p.resting && !d.paused(p) {
			d.read(p)
		}
	}
}

func (d *sourceDriver) paused(p *partition) bool {
	asked, implied := d.brakes.ahead(p)
	if !implied {
		p.rowsAhead = 0
	}
	return asked || implied && p.rowsAhead >= impliedSlack/len(d.live)
}

func (d *sourceDriver) read(p *partition) {
	p.reading, p.readSince = true, d.host.Now()
	d.reading++
	d.watchSilence(p)
	request := operator.OpenRequest{Partition: p.Name, Position: p.position, Instance: d.spec.Instance}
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
		if err == nil {
			d.fail(d.accept(p, chunk))
		} else if d.reads.Err() == nil {
			d.fail(err)
		}
	})
}

// makeRoom counts a partition as open. If that makes too many, it takes the
// reader of the one whose turn is furthest off, for the caller to close.
func (d *sourceDriver) makeRoom(p *partition) operator.Reader {
	if p.isOpen {
		return nil
	}
	p.isOpen = true
	if d.open++; !d.plan.Stored || d.open <= storedReaders/d.node.Parallelism {
		return nil
	}
	for back := range d.live {
		other := d.live[(d.turn-back+len(d.live))%len(d.live)]
		if other.isOpen && !other.reading {
			spare := other.reader
			other.reader, other.isOpen = nil, false
			d.open--
			return spare
		}
	}
	return nil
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
	if err == nil && chunk.Ended {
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
		d.warn(topic, message)
	}
	rows := 0
	for _, part := range []*batch.Batch{chunk.Rows, chunk.Errors} {
		if part != nil {
			rows += part.Len
		}
	}
	d.noteSilence(p, rows, chunk.Pause)
	d.status.Counts[operator.RowsIn] += int64(rows)
	p.rowsAhead += rows
	if chunk.Rows != nil {
		chunk.Rows.Origin.Partition = p.Partition
	}
	errorsOutput := slices.IndexFunc(d.node.Plan.Outputs, func(o operator.Output) bool { return o.Name == operator.ErrorsOutput.Name })
	if err := errors.Join(d.emit(0, chunk.Rows), d.emit(errorsOutput, chunk.Errors)); err != nil {
		return err
	}
	if chunk.Position != nil {
		p.position = chunk.Position
	}
	switch {
	case chunk.Ended:
		p.isOpen = false
		d.open--
		d.end(p)
	case chunk.Pause > 0:
		p.resting = true
		d.host.After(chunk.Pause, func() { p.resting = false })
	}
	return nil
}
