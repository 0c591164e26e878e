package explain

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/advice"
	"github.com/tidemark/tidemark/proto/pb"
)

const (
	// silentAfter tells a silence from the gap between two reads, and stuckAfter from a trickle.
	silentAfter, stuckAfter = time.Second, 3 * time.Second
	// heldUp is the share of time from which backpressure counts.
	heldUp = 0.5
)

// partition is a source's partition as one of its assigners sees it.
type partition struct {
	*pb.InspectedPartition
	source *Instance
	// clock and assigner are nil if it has ended, or feeds none.
	clock    *pb.InspectedClock
	assigner *Instance
}

func (q *analysis) gatherPartitions() {
	type name struct{ source, partition string }
	clocks := map[name][]partition{}
	all := slices.Concat(q.Instances...)
	for _, in := range all {
		for _, clock := range in.GetClocks() {
			key := name{clock.GetSource(), string(clock.GetPartition())}
			clocks[key] = append(clocks[key], partition{clock: clock, assigner: in})
		}
	}
	for _, in := range all {
		for _, read := range in.GetPartitions() {
			views := clocks[name{q.id(in.Operator), string(read.GetName())}]
			if len(views) == 0 {
				views = []partition{{}}
			}
			for _, p := range views {
				p.InspectedPartition, p.source = read, in
				q.partitions = append(q.partitions, &p)
			}
		}
	}
}

func (p *partition) silence() time.Duration { return time.Duration(p.GetSilenceNanos()) }

func (p *partition) silent() bool { return p.silence() >= silentAfter }

func (p *partition) watermark() int64 {
	if p.clock == nil {
		return eventtime.None
	}
	return p.clock.GetWatermark()
}

// partitionState's text is part of the API.
type partitionState string

const (
	partitionEnded   partitionState = "ended"
	partitionIdle    partitionState = "idle"
	partitionPaused  partitionState = "paused"
	partitionSilent  partitionState = "silent"
	partitionBlocked partitionState = "blocked"
	partitionReading partitionState = "reading"
)

func (p *partition) state() partitionState {
	switch {
	case p.GetEnded():
		return partitionEnded
	case p.clock.GetIdle():
		return partitionIdle
	case p.GetPaused():
		return partitionPaused
	case p.silent():
		return partitionSilent
	case p.source.GetBackpressure() >= heldUp:
		return partitionBlocked
	}
	return partitionReading
}

// byHold puts first the partition that a watermark comes from: the slowest that is
// active, or else the furthest that is idle.
func byHold(a, b *partition) int {
	order := cmp.Compare(a.watermark(), b.watermark())
	if a.clock.GetIdle() {
		order = -order
	}
	return cmp.Or(
		cmp.Compare(flag(a.clock.GetIdle()), flag(b.clock.GetIdle())), order,
		cmp.Compare(b.silence().Truncate(silentAfter), a.silence().Truncate(silentAfter)), slices.Compare(a.GetName(), b.GetName()),
	)
}

// timed lists the partitions that have a clock and meet a condition.
func (q *analysis) timed(condition func(*partition) bool) []*partition {
	return slices.DeleteFunc(slices.Clone(q.partitions), func(p *partition) bool { return p.clock == nil || !condition(p) })
}

// slowest returns the partition that holds back those that meet a condition, or nil.
func (q *analysis) slowest(condition func(*partition) bool) *partition {
	if among := q.timed(condition); len(among) > 0 {
		return slices.MinFunc(among, byHold)
	}
	return nil
}

func (q *analysis) name(p *partition) string {
	return fmt.Sprintf("%s partition %s", q.id(p.source.Operator), quoted(p.GetName()))
}

func (q *analysis) blamePartition(cause string, p *partition) *pb.Finding {
	f := q.blame(cause, p.source)
	f.Partition = quoted(p.GetName())
	return f
}

// whereabouts says how far a partition has got, and whether it is moving.
func (p *partition) whereabouts() string {
	text := "has no watermark yet"
	if isTime(p.watermark()) {
		text = "is at " + moment(p.watermark())
	}
	if p.silent() {
		text += " and has been silent for " + lasting(p.silence())
	}
	return text
}

// aligned explains a paused partition by the slowest of those that it is aligned with.
func (q *analysis) aligned(paused *partition) *pb.Finding {
	assigners := []int{paused.assigner.Operator}
	for _, alignment := range q.Graph.Alignments() {
		if slices.Contains(alignment.Assigners, paused.assigner.Operator) {
			assigners = alignment.Assigners
		}
	}
	slowest := q.slowest(func(p *partition) bool { return slices.Contains(assigners, p.assigner.Operator) })
	f := q.blamePartition(Alignment, slowest)
	f.Summary = fmt.Sprintf("paused by alignment at %s until %s catches up, which %s.", moment(paused.watermark()), q.name(slowest), slowest.whereabouts())
	f.Remedy = fmt.Sprintf("This keeps state small, and changes no result. To let it read further ahead, raise %s.", q.say(paused.assigner.Operator, advice.MaxDriftOn))
	if f.Stuck = slowest.silent() && q.node(slowest.assigner).Plan.Assigner.IdleAfter == 0; f.Stuck {
		f.Remedy = fmt.Sprintf("%s, or raise %s.", q.say(slowest.assigner.Operator, advice.SetIdleAfterOn), q.say(paused.assigner.Operator, advice.MaxDriftOn))
	}
	return f
}
