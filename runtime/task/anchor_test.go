package task

import (
	"slices"
	"testing"
	"time"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/checkpoint"
)

func anchored(source *growing) *operator.SourcePlan {
	plan := rescanned(source)
	plan.Anchored = true
	return plan
}

func TestAnAnchoredSourceReadsOnOnceItsStartIsRecorded(t *testing.T) {
	source := &growing{lengths: map[string]int{"a": 0, "b": 0, "c": 0}}
	f := startFleet(t, anchored(source), 1, nil, checkpoint.Snapshot{})
	source.lengths["a"] = 3
	f.wait(time.Minute)
	start := f.checkpoint(1)
	if f.wait(time.Minute); source.reads != 3 {
		t.Errorf("%d reads before the checkpoint was complete", source.reads)
	}
	if f.control(Control{Commit: 1}); len(f.rows["a"]) != 3 {
		t.Errorf("after it: %v", f.rows)
	}
	again := startFleet(t, anchored(source), 1, nil, start)
	if again.checkpoint(2); len(again.rows["a"]) != 3 {
		t.Errorf("after a restore: %v", again.rows)
	}
}

func TestWhatAppearsAfterAnEmptyStartIsLater(t *testing.T) {
	source := &growing{lengths: map[string]int{}}
	start := startFleet(t, anchored(source), 1, nil, checkpoint.Snapshot{}).checkpoint(1)
	source.lengths["a"] = 1
	if startFleet(t, anchored(source), 1, nil, start); !slices.Equal(source.later, []string{"a"}) {
		t.Errorf("opened as later ones: %v", source.later)
	}
}

func TestTheLastBarrierWaitsForASpooledRead(t *testing.T) {
	source := &growing{lengths: map[string]int{"a": 0}}
	f := startFleet(t, &operator.SourcePlan{Source: source, Replayable: true, Spooled: true}, 1, []string{"a"}, checkpoint.Snapshot{})
	source.lengths["a"] = 1
	// The pause ends, which starts a read that the barrier then overtakes.
	pause := f.timers[0]
	f.timers = f.timers[1:]
	pause.run()
	f.control(Control{Barrier: Barrier{Checkpoint: 1, Last: true}})
	if saved := f.tasks[0].Status().Saved; len(f.rows["a"]) != 1 || saved.Checkpoint != 1 {
		t.Errorf("sent %v, and saved %+v", f.rows, saved)
	}
}
