package task

import (
	"context"
	"fmt"
	"testing"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

type reviewed struct{ *growing }

func (reviewed) Review(_ context.Context, ended []string) (string, error) {
	return fmt.Sprint(len(ended), " ended"), nil
}

func TestASourceReviewsWhatHasEndedAtTheLastBarrier(t *testing.T) {
	source := reviewed{&growing{lengths: map[string]int{"a": 1, "b": 1}}}
	f := startFleet(t, &operator.SourcePlan{Source: source, Replayable: true}, 1, []string{"a", "b"}, checkpoint.Snapshot{})
	f.control(Control{Drain: true})
	if f.checkpoint(1); f.tasks[0].Status().Warnings[reviewTopic].Message != "" {
		t.Error("it reviewed before the last barrier")
	}
	f.control(Control{Drain: true, Barrier: Barrier{Checkpoint: 2, Last: true}})
	if status := f.tasks[0].Status(); status.Warnings[reviewTopic].Message != "2 ended" || status.Saved.Checkpoint != 2 {
		t.Errorf("warned %v, and saved %+v", status.Warnings, status.Saved)
	}
}
