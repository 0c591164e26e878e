package profile

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/advice"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/lateness"
	"github.com/tidemark/tidemark/runtime/graph"
	"github.com/tidemark/tidemark/runtime/state"
)

// stage is one operator of a pipeline, and its operator.Context.
type stage struct {
	*pipeline
	node                *graph.Node
	position            int
	builtin, feedsTable bool
	readers             []link
	// instance is nil for a source.
	instance operator.Operator
	store    *state.Store
	host     storeHost
	// rule is set if it judges lateness, and timeline if it is an assigner.
	rule     *lateness.Rule
	timeline *timeline
	// upstream is an assigner that its rows come from, for those that it held for a while.
	upstream *timeline

	progress  eventtime.Progress
	watermark int64
	wakeAt    time.Time
	// workReturned asks for a wake-up of its own, which leaves wakeAt standing.
	workReturned bool

	warnings map[string]string
	skipped  int64
	// firstSkipped gives the place and the cause.
	firstSkipped string
}

type link struct {
	graph.Edge
	to *stage
}

// outcome is that of work that a stage began with Go.
type outcome struct {
	stage *stage
	err   error
}

func (s *stage) Emit(output int, rows *batch.Batch) {
	if rows == nil || rows.Len == 0 || s.err != nil {
		return
	}
	planned := s.node.Plan.Outputs[output]
	if s.fail(planned.Check(rows)); s.err != nil {
		return
	}
	onward := s.path
	switch {
	case planned.Name == operator.ErrorsOutput.Name:
		if s.skipped == 0 {
			s.firstSkipped = fmt.Sprintf("%s: %s", rows.Columns[1].Text(0), rows.Columns[2].Text(0))
		}
		s.skipped += int64(rows.Len)
	case s.timeline != nil && output == 0:
		s.timeline.observe(rows)
		onward = path{from: s.timeline}
	case s.rule != nil:
		onward = path{}
	}
	s.send(output, rows, onward)
}

func (s *stage) send(output int, rows *batch.Batch, onward path) {
	came := s.path
	s.path = onward
	for _, reader := range s.readers {
		if reader.Output == output && s.err == nil {
			reader.to.deliver(reader.Input, rows)
		}
	}
	s.path = came
}

func (s *stage) Instance() operator.Instance {
	instance := operator.Instance{Job: s.job, Attempt: 1, Operator: s.node.ID, Parallelism: 1, BatchRows: batchRows}
	if s.node.Plan.Console {
		instance.Console = operator.Console{In: s.options.Stdin, Out: io.Discard, Err: io.Discard}
	}
	return instance
}

func (s *stage) Await(work func(context.Context) error) error { return work(s.work) }

func (s *stage) Go(work func(context.Context) error) {
	go func() {
		done := outcome{s, guard(func() error { return work(s.work) })}
		select {
		case s.finished <- done:
		case <-s.work.Done():
		}
	}()
}

func (s *stage) IsRead(output int) bool {
	return slices.ContainsFunc(s.readers, func(reader link) bool { return reader.Output == output })
}

func (s *stage) Pass(watermark int64) {
	s.progress.Watermark = max(s.progress.Watermark, min(watermark, s.watermark))
}

// Announce puts the job's delay back, for the users' operators that act on the watermark.
func (s *stage) Announce(progress eventtime.Progress) {
	if s.timeline != nil {
		progress.Watermark = eventtime.Add(progress.Watermark, -s.timeline.probe.Delay)
	}
	progress.Watermark = max(progress.Watermark, s.progress.Watermark)
	s.progress = progress
}

func (s *stage) WakeAt(when time.Time) {
	if s.wakeAt.IsZero() || when.Before(s.wakeAt) {
		s.wakeAt = when
	}
}

// Subject is for advice.For.
func (s *stage) Subject() advice.Subject { return s.node.Subject() }

func (s *stage) Warn(topic, message string) { s.warnings[topic] = message }

func (s *stage) Raise(topic string, warning operator.Warning) { s.Warn(topic, warning.Message) }

func (*stage) Now() time.Time                 { return time.Now() }
func (*stage) Restored(string) []*batch.Batch { return nil }
func (*stage) Pace(batch.Partition, int64)    {}
func (*stage) Count(operator.Counter, int)    {}
