package profile

import (
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
)

type source struct {
	*stage
	feeds     []*feed
	assigners []*stage
	open      int
	// depth is how many tables lie between it and the end of the graph. The deepest are read first.
	depth int
}

// feed is one partition of a source.
type feed struct {
	batch.Partition
	source *source
	// later is set if it appeared after reading began.
	later, ended bool
	// heard is when it last had rows, and silence the longest wait for some, by the wall clock.
	heard   time.Time
	silence time.Duration
}

func (s *source) newFeed(name string, slot int) *feed {
	return &feed{Partition: batch.Partition{Source: s.node.ID, Name: name, Slot: slot}, source: s}
}

func (f *feed) begin() {
	s := f.source
	s.feeds, s.open = append(s.feeds, f), s.open+1
	for _, assigner := range s.assigners {
		assigner.timeline.open(f)
	}
	f.notify(operator.Opened)
}

func (f *feed) hear() {
	if now := time.Now(); isLive(f.source.node) {
		f.heard, f.silence = now, max(f.silence, now.Sub(f.heard))
	}
}

func (f *feed) end() {
	f.ended = true
	f.hear()
	f.notify(operator.Ended)
	if f.source.open--; f.source.open == 0 && f.source.node.Plan.Source.Rescan == 0 {
		f.source.finish()
	}
}

func (s *source) finish() {
	s.progress = eventtime.Progress{Watermark: eventtime.End, State: eventtime.Finished}
}

func (f *feed) notify(kind operator.PartitionEventKind) {
	for _, assigner := range f.source.assigners {
		assigner.notice(operator.PartitionEvent{Kind: kind, Partition: f.Partition})
	}
}

func (s *stage) notice(event operator.PartitionEvent) {
	if s.err == nil {
		s.fail(s.instance.(operator.Assigner).Notice(event))
	}
}
