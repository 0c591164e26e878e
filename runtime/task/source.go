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

// sourceDriver reads a source's partitions beside the task, as credit and alignment allow.
type sourceDriver struct {
	*Task
	plan        *operator.SourcePlan
	driftLimits driftLimits
	// idleAfter lists the silences that assigners want to hear of, shortest first.
	idleAfter []time.Duration
	// feedsTable sources put barriers off until they end: a table's reader takes
	// no other input before that, and so could not align them.
	feedsTable bool
	// needsPositions is set if an operator downstream orders rows by them.
	needsPositions bool
	anchor         anchor
	review         review

	loading, loaded bool
	partitions      []*partition
	byName          map[string]*partition
	// known holds the names of all instances' partitions, if more may appear.
	known map[string]bool
	// live holds the partitions that have not ended, and ready those of them that
	// are neither being read nor resting, in turn.
	live  []*partition
	ready queue[*partition]
	// settling holds those that the last scan found, and that wait for the next.
	settling []*partition
	// open holds those whose readers may be closed to make room, in the order opened.
	open         []*partition
	reading      int
	barrier      uint64
	silenceCheck time.Time

	reads       context.Context
	cancelReads context.CancelFunc
	// listingErr is why the source cannot list its partitions, while it cannot.
	listingErr error
}

type partition struct {
	batch.Partition
	position, atBarrier []byte
	ended, later        bool
	caughtUp            bool
	// numbered is the batch.Position's Row of its latest row.
	numbered int64
	// reader belongs to the read in progress, if there is one.
	reader          operator.Reader
	acknowledger    operator.Acknowledger
	reading, isOpen bool

	// watermarks has an entry for each of the source's driftLimits.
	watermarks []int64
	rowsAhead  int

	readSince time.Time
	// silence is how long it has had nothing to read, before the read in progress.
	silence time.Duration
	// silencesTold counts the entries of idleAfter that assigners have heard of.
	silencesTold int

	rows int64
	// outage is the topic of the last outage since its last row.
	outage string
}

func newSourceDriver(t *Task) *sourceDriver {
	g := t.spec.Graph
	d := &sourceDriver{
		Task: t, plan: t.node.Plan.Source, byName: map[string]*partition{},
		driftLimits: newDriftLimits(g, t.spec.Self.Node), feedsTable: g.FeedsTable(t.spec.Self.Node),
		needsPositions: g.NeedsPositions()[t.spec.Self.Node],
	}
	d.anchor.holds = d.plan.Anchored && t.spec.Store != nil && t.spec.Restore.IsFresh() && !d.feedsTable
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
		d.driftLimits.update(pace, d.byName[pace.Partition])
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
	if d.control.Commit > d.status.Committed {
		if d.control.Commit >= d.barrier {
			d.acknowledge()
			d.anchor.release(&d.ready)
		}
		d.status.Committed, d.news = d.control.Commit, true
	}
	if !d.loaded || d.halted {
		return
	}
	if d.control.Drain && !d.feedsTable {
		d.drain()
	}
	if len(d.live) == 0 && (d.plan.Rescan == 0 || d.control.Drain) {
		d.announce(eventtime.Progress{Watermark: eventtime.End, State: eventtime.Finished})
	}
	if barrier := d.control.Barrier; barrier.Checkpoint > d.barrier && d.prepareFor(barrier) {
		d.barrier = barrier.Checkpoint
		for _, p := range d.partitions {
			p.atBarrier = p.position
		}
		d.save(d.pass(barrier, eventtime.None), d.snapshot())
	}
	if !d.halted && d.reads.Err() == nil {
		d.startReads()
	}
}

// prepareFor reports whether a barrier may pass yet.
func (d *sourceDriver) prepareFor(barrier Barrier) bool {
	switch {
	case d.feedsTable && len(d.live) > 0, barrier.Last && !d.isReviewed():
		return false
	case d.feedsTable:
	case barrier.Last && d.plan.Spooled:
		// A read in progress may have told a sender that its rows are safe.
		d.cancelReads()
		return d.reading == 0
	case d.anchor.holds && !barrier.Last:
		return len(d.anchor.held) >= len(d.live)
	}
	return true
}

// anchor keeps an Anchored source's partitions at their first positions until a checkpoint has those.
type anchor struct {
	holds bool
	held  []*partition
}

func (a *anchor) release(ready *queue[*partition]) {
	for _, p := range a.held {
		ready.push(p)
	}
	*a = anchor{}
}

// acknowledge tells readers where they were at the last barrier, whose checkpoint is complete.
func (d *sourceDriver) acknowledge() {
	for _, p := range d.partitions {
		if p.acknowledger != nil && len(p.atBarrier) > 0 {
			p.acknowledger.Acknowledge(p.atBarrier)
		}
	}
}

func (d *sourceDriver) notify(kind operator.PartitionEventKind, p *partition) {
	d.outputs.sendEvent(operator.PartitionEvent{Kind: kind, Partition: p.Partition})
}

// drain ends every partition, after the rows that reads in progress have taken.
func (d *sourceDriver) drain() {
	if d.plan.Spooled && slices.ContainsFunc(d.live, func(p *partition) bool { return !p.caughtUp }) {
		return
	}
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
