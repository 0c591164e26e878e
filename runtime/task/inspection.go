package task

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/runtime/inspect"
)

// endedShown bounds the ended partitions in an inspection.
const endedShown = 100

// Inspect asks for an inspection, which TakeInspection has after a Host.Changed. It may
// be called from any goroutine, and does not wait its turn behind a full mailbox.
func (t *Task) Inspect(round uint64) {
	t.roundAsked.Store(round)
	t.host.After(0, func() {})
}

// TakeInspection returns each inspection once, and otherwise nil. It may be called from any goroutine.
func (t *Task) TakeInspection() *pb.Inspection { return t.inspection.Swap(nil) }

func (t *Task) inspectIfAsked() {
	round := t.roundAsked.Load()
	if round == t.roundAnswered {
		return
	}
	t.roundAnswered = round
	in := &pb.Inspection{Round: round, Watermark: eventtime.None, Backpressure: t.outputs.pressure.share(), Busy: t.busy.share()}
	for _, edge := range t.outputs.edges {
		in.Outputs = append(in.Outputs, &pb.InspectedOutput{Reader: uint32(edge.reader), Edge: uint32(edge.position), Rows: edge.rows, Backpressure: edge.pressure.share()})
	}
	// Looking at a job must never fail it. After a panic, what was found is still sent.
	_ = guard(func() error {
		t.driver.inspect(in)
		return nil
	})
	t.inspection.Store(in)
	t.news = true
}

// outages lists the current ones on the topics that count.
func (t *Task) outages(counts func(topic string) bool) (messages []string) {
	for _, topic := range slices.Sorted(maps.Keys(t.status.Warnings)) {
		if warning := t.status.Warnings[topic]; warning.Outage && counts(topic) {
			messages = append(messages, strings.ToValidUTF8(warning.Message, "\uFFFD"))
		}
	}
	return messages
}

func (d *operatorDriver) inspect(in *pb.Inspection) {
	in.Watermark, in.Loading = d.inputs.combined.Watermark, d.inputs.loading > 0
	in.Outages = d.outages(func(string) bool { return true })
	for _, edge := range d.inputs.edges {
		progress := edge.combine()
		input := &pb.InspectedInput{Watermark: progress.Watermark, State: uint32(progress.State)}
		from := slices.Index(edge.progress, progress)
		if from < 0 {
			from = slices.IndexFunc(edge.progress, func(p eventtime.Progress) bool { return p.Watermark == progress.Watermark })
		}
		input.Sender = uint32(edge.senders[max(from, 0)])
		in.Inputs = append(in.Inputs, input)
	}
	if _, advances := d.operator.(operator.Advancer); advances {
		in.Watermark = d.watermark
		d.inspectWait(in)
	}
	in.Results, in.LateRows = d.results.show(), d.lateRows.show()
	if windower, ok := d.operator.(inspect.Windower); ok {
		buckets, total := windower.OpenBuckets()
		for _, b := range buckets {
			in.Buckets = append(in.Buckets, &pb.InspectedBucket{Start: b.Start, End: b.End, Keys: uint64(b.Keys)})
		}
		in.OpenBuckets = uint64(total)
	}
	if timekeeper, ok := d.operator.(inspect.Timekeeper); ok && d.allKnown {
		d.inspectClocks(in, timekeeper.Clocks())
	}
}

func (d *operatorDriver) inspectWait(in *pb.Inspection) {
	waiter, says := d.operator.(operator.Waiter)
	_, keepsState := d.operator.(operator.Snapshotter)
	switch {
	case d.watermark == eventtime.End:
	case says && d.advancing && d.outputs.blocked():
		// The operator may have moved on from results that still wait for credit.
		in.Awaited = new(min(waiter.Awaits(), d.watermark))
	case says:
		if awaited := waiter.Awaits(); awaited != eventtime.End {
			in.Awaited = &awaited
		}
	case keepsState && d.holdsRows && d.node.Plan.NeedsTime:
		in.Awaited = new(eventtime.None)
	}
}

func (d *operatorDriver) inspectClocks(in *pb.Inspection, clocks inspect.Clocks) {
	in.Delay, in.When, in.CustomStrategy = clocks.Delay, strings.ToValidUTF8(clocks.When, "\uFFFD"), clocks.Custom
	now := d.host.Now()
	for _, c := range clocks.Partitions {
		clock := &pb.InspectedClock{
			Source: c.Partition.Source, Partition: []byte(c.Partition.Name), Watermark: c.Watermark, Highest: c.Highest,
			Idle: c.Idle, Moving: c.Moving, Doubting: c.Doubting,
		}
		if !c.LastRow.IsZero() {
			clock.QuietNanos = new(int64(now.Sub(c.LastRow)))
		}
		in.Clocks = append(in.Clocks, clock)
	}
}

func (d *sourceDriver) inspect(in *pb.Inspection) {
	in.Loading, in.PartitionCount = !d.loaded, uint64(len(d.partitions))
	// A reader need not withdraw its warning for its rows to show that it waits no more.
	in.Outages = d.outages(func(topic string) bool {
		return slices.ContainsFunc(d.live, func(p *partition) bool { return p.outage == topic })
	})
	if d.listingErr != nil {
		in.Outages = append(in.Outages, strings.ToValidUTF8(listingOutage(d.listingErr), "\uFFFD"))
	}
	now, ended := d.host.Now(), 0
	for _, p := range slices.Backward(d.partitions) {
		shown := &pb.InspectedPartition{Name: []byte(p.Name), Rows: p.rows, Ended: p.ended}
		if p.ended {
			if ended++; ended > endedShown {
				continue
			}
		} else if shown.SilenceNanos = int64(p.silence); !p.reading {
			shown.Paused, _ = d.paused(p)
		} else if !d.plan.Stored {
			shown.SilenceNanos += int64(now.Sub(p.readSince))
		}
		in.Partitions = append(in.Partitions, shown)
	}
}

func listingOutage(err error) string {
	if _, named := errors.AsType[inspect.WaitError](err); named {
		return err.Error()
	}
	return "waiting to list its partitions: " + err.Error()
}
