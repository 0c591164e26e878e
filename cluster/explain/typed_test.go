package explain_test

import (
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/cluster/coordinator"
	"github.com/tidemark/tidemark/cluster/explain"
	"github.com/tidemark/tidemark/cluster/node"
	"github.com/tidemark/tidemark/cluster/storage"
	"github.com/tidemark/tidemark/operators/builtin"
	"github.com/tidemark/tidemark/proto/pb"
	"github.com/tidemark/tidemark/typed"
)

type reading struct{ Key string }

// reminder sets a timer an hour after each key's first row.
type reminder struct{ handle func() }

func (r reminder) Build(b *typed.Builder) error {
	typed.NewOutput[reading](b, "")
	seen, timer := typed.NewValue[bool](b, "seen", typed.ExpireAfter(time.Minute)), typed.NewTimer(b, "remind", func(*typed.Context) error { return nil })
	typed.Handle(b, "input", func(c *typed.Context, _ reading) error {
		r.handle()
		if _, known := seen.Get(c); !known {
			seen.Set(c, true)
			timer.Add(c, c.Time().Add(time.Hour))
		}
		return nil
	}).KeyBy("key")
	return nil
}

func explainUntil(t *testing.T, op reminder, cause, says string) {
	explainTimedBy(t, "type: watermark, time: ts", op, cause, says)
}

func explainTimedBy(t *testing.T, timing string, op reminder, cause, says string) {
	self, err := node.Start(node.Config{
		Name: "main", Coordinator: true, Worker: true, FailureTimeout: time.Minute, OpenStore: storage.Open,
		Registry: builtin.Registry(typed.Operator("reminder", "", op)), Log: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(self.Stop)
	job, err := self.Coordinator.Submit(t.Context(), coordinator.Submission{Request: &pb.SubmitRequest{Definition: &pb.JobDefinition{File: "job.yaml", Text: `
operators:
  - {id: in, type: generator-source, step: 1ms}
  - {id: timed, input: in, ` + timing + `}
  - {id: remind, type: reminder, input: timed}
  - {id: out, type: discard-sink, input: remind}
`}}})
	var explanation *pb.Explanation
	for deadline := time.Now().Add(time.Minute); err == nil && time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		explanation, err = self.Coordinator.Explain(t.Context(), job.GetId())
		if slices.ContainsFunc(explanation.GetFindings(), func(f *pb.Finding) bool { return f.GetCause() == cause && strings.Contains(f.GetSummary(), says) }) {
			return
		}
	}
	t.Fatalf("there is no %s that says %q in %v (%v)", cause, says, explanation, err)
}

func TestATimerIsAWaitAndAnExpiryIsNot(t *testing.T) {
	explainUntil(t, reminder{func() {}}, explain.NotThereYet, "remind waits for 2026-01-01T01:00:00Z")
}

func TestAWaitForTheWallClockEndsAtItsRetime(t *testing.T) {
	explainTimedBy(t, "type: retime, time: ingestion", reminder{func() {}}, explain.NotThereYet, "from timed, which follows the wall clock and gets there in")
}

func TestAHandlerThatNeverReturnsIsNamed(t *testing.T) {
	explainUntil(t, reminder{func() { <-t.Context().Done() }}, explain.Backpressure, "remind on node main cannot keep up")
}
