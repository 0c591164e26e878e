package profile

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/tidemark/tidemark/operator"
)

const tickPeriod = 200 * time.Millisecond

// reading feeds a pipeline from its sources. It takes no checkpoint, so nothing is ever committed.
type reading struct {
	*pipeline
	sources []*source
	// rows counts all that was read, and limited that which counts towards Options.Rows.
	rows, limited int64
	// sampled is set if some partition was left before its end.
	sampled bool
}

func newReading(p *pipeline, partitions map[string][]string) *reading {
	r, depths := &reading{pipeline: p}, make([]int, len(p.stages))
	for _, s := range slices.Backward(slices.Collect(p.each)) {
		for _, reader := range s.readers {
			depth := depths[reader.to.position]
			if reader.to.node.Route(reader.Edge).Table {
				depth++
			}
			depths[s.position] = max(depths[s.position], depth)
		}
	}
	for s := range p.each {
		if s.node.Plan.Source == nil {
			continue
		}
		from := &source{stage: s, depth: depths[s.position]}
		for _, position := range p.graph.Assigners(s.position) {
			from.assigners = append(from.assigners, p.stages[position])
		}
		for slot, name := range partitions[s.node.ID] {
			from.newFeed(name, slot).begin()
		}
		r.sources = append(r.sources, from)
	}
	return r
}

func (r *reading) run(ctx context.Context) error {
	byDepth := map[int][]*source{}
	for _, s := range r.sources {
		byDepth[s.depth] = append(byDepth[s.depth], s)
	}
	for s := range r.each {
		if s.timeline != nil {
			s.notice(operator.PartitionEvent{Kind: operator.AllKnown})
		}
	}
	for _, depth := range slices.Backward(slices.Sorted(maps.Keys(byDepth))) {
		if r.err == nil {
			r.read(ctx, byDepth[depth])
		}
	}
	return r.err
}

// read takes in sources until each has ended or reached its limit.
func (r *reading) read(ctx context.Context, sources []*source) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	deliveries := make(chan delivery)
	var readers sync.WaitGroup
	for _, s := range sources {
		readers.Go(func() { s.readAll(ctx, deliveries) })
	}
	go func() {
		readers.Wait()
		close(deliveries)
	}()
	ticks := time.NewTicker(tickPeriod)
	defer ticks.Stop()
	for more := true; more; {
		var d delivery
		select {
		case d, more = <-deliveries:
			if more && r.err == nil && !r.full() {
				r.accept(d)
			}
		case done := <-r.finished:
			done.stage.fail(done.err)
			done.stage.workReturned = true
		case <-ticks.C:
			if r.options.Progress != nil {
				r.options.Progress(r.rows)
			}
		}
		if r.settle(time.Now()); r.err != nil || r.full() {
			stop()
		}
	}
	for _, s := range sources {
		for _, f := range s.feeds {
			if !f.ended {
				r.sampled = true
				f.end()
			}
		}
		r.sampled = r.sampled || s.node.Plan.Source.Rescan > 0
		s.finish()
	}
	r.settle(time.Now())
}

func (r *reading) full() bool { return r.options.Rows > 0 && r.limited >= r.options.Rows }

func (r *reading) accept(d delivery) {
	s, rows := d.feed.source, d.Rows
	if s.fail(d.err); d.err != nil {
		return
	}
	if d.found {
		d.feed.begin()
	}
	maps.Copy(s.warnings, d.Warnings)
	if rows != nil && rows.Len > 0 {
		if s.depth == 0 && r.options.Rows > 0 {
			if room := r.options.Rows - r.limited; int64(rows.Len) > room {
				rows, d.Ended = rows.Slice(0, int(room)), false
			}
			r.limited += int64(rows.Len)
		}
		r.rows += int64(rows.Len)
		rows.Origin.Partition = d.feed.Partition
		d.feed.hear()
		s.Emit(0, rows)
	}
	if d.Errors != nil {
		r.rows += int64(d.Errors.Len)
		s.Emit(slices.IndexFunc(s.node.Plan.Outputs, func(o operator.Output) bool { return o.Name == operator.ErrorsOutput.Name }), d.Errors)
	}
	if d.Ended {
		d.feed.end()
	}
}
