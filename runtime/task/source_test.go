package task

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/checkpoint"
	"github.com/tidemark/tidemark/runtime/harness"
)

func rescanned(source *growing) *operator.SourcePlan {
	return &operator.SourcePlan{Source: source, Replayable: true, Stored: true, Rescan: time.Second}
}

func TestLaterPartitionsAreReadOnceThroughRestoresAndRescaling(t *testing.T) {
	source := &growing{lengths: map[string]int{"first": 2}}
	read, from := map[string][]int64{}, checkpoint.Snapshot{}
	grow := func(round int) {
		for name := range source.lengths {
			source.lengths[name]++
		}
		for i := range 5 {
			source.lengths[fmt.Sprint(round, "-", i)] = 2
		}
	}
	for round, parallelism := range []int{2, 3, 1, 4} {
		f := startFleet(t, rescanned(source), parallelism, []string{"first"}, from)
		grow(2 * round)
		f.wait(3 * time.Second)
		from = f.checkpoint(1)
		for name, rows := range f.rows {
			read[name] = append(read[name], rows...)
		}
		for name, length := range source.lengths {
			if rows := read[name]; len(rows) != length || int(rows[length-1]) != length-1 {
				t.Fatalf("with %d instances, %s has %d rows and gave %v", parallelism, name, length, rows)
			}
		}
		grow(2*round + 1)
	}
	if slices.Contains(source.later, "first") || len(source.later) != 35 {
		t.Errorf("opened as later ones: %v", source.later)
	}
}

func TestARescannedSourceWithNoPartitionsIsVacantUntilItIsDrained(t *testing.T) {
	source := &growing{lengths: map[string]int{}}
	f := startFleet(t, rescanned(source), 2, nil, checkpoint.Snapshot{})
	f.wait(2 * time.Second)
	f.checkpoint(1)
	if state := f.tasks[0].Status().Progress.State; state != eventtime.Vacant {
		t.Errorf("it is %v", state)
	}
	source.lengths["a"] = 1
	if f.wait(time.Second); len(f.events[operator.Opened]) != 1 || len(f.rows) != 0 {
		t.Errorf("a new partition must first hold the watermark and wait; got %v and %v", f.events, f.rows)
	}
	f.wait(time.Second)
	f.control(Control{Drain: true})
	source.lengths["b"] = 1
	f.wait(3 * time.Second)
	for _, task := range f.tasks {
		if state := task.Status().Progress.State; state != eventtime.Finished || len(f.rows) != 1 || len(f.events[operator.Opened]) != 1 {
			t.Errorf("after the drain it is %v, with %v and %v", state, f.events, f.rows)
		}
	}
}

func TestASourceWaitsForItsServiceToListPartitions(t *testing.T) {
	source := &growing{lengths: map[string]int{"a": 1}, down: operator.Transient(errors.New("waiting for the service"))}
	f := startFleet(t, &operator.SourcePlan{Source: source}, 1, nil, checkpoint.Snapshot{})
	f.wait(3 * time.Second)
	if status := f.tasks[0].Status(); status.Warnings[listingTopic] != (operator.Warning{Message: "waiting for the service", Outage: true}) || status.Progress != eventtime.Start {
		t.Errorf("while it was down: %+v", status)
	}
	source.down = nil
	f.wait(time.Second)
	if status := f.tasks[0].Status(); status.Warnings[listingTopic].Message != "" || len(f.rows["a"]) != 1 || len(source.later) > 0 {
		t.Errorf("once it was up: %+v, %v", status, f.rows)
	}
}

func TestThousandsOfQuietPartitionsFallSilentAndCostLittle(t *testing.T) {
	const count = 2000
	source := &growing{lengths: map[string]int{}}
	for i := range count {
		source.lengths[fmt.Sprint(i)] = 0
	}
	f := startFleet(t, rescanned(source), 1, nil, checkpoint.Snapshot{})
	f.wait(7 * time.Second)
	if silent := len(f.events[operator.Silent]); silent != count || source.reads > 12*count || source.open > storedReaders {
		t.Errorf("%d are silent after %d reads, and %d are open", silent, source.reads, source.open)
	}
	source.lengths["7"] = 1
	if f.wait(time.Second); !slices.Equal(f.events[operator.Woke], []string{"7"}) || len(f.rows["7"]) != 1 {
		t.Errorf("woke %v, and read %v", f.events[operator.Woke], f.rows)
	}
}

func TestAnOutageIsNotSilence(t *testing.T) {
	source := &growing{lengths: map[string]int{"a": 0}, stalled: true}
	f := startFleet(t, rescanned(source), 1, nil, checkpoint.Snapshot{})
	if f.wait(time.Minute); len(f.events[operator.Silent]) > 0 {
		t.Error("the partition fell silent during the outage")
	}
	source.stalled = false
	if f.wait(6 * time.Second); len(f.events[operator.Silent]) != 1 {
		t.Error("the partition did not fall silent after it")
	}
}

func TestAPolledPartitionThatStallsIsNoLongerSilent(t *testing.T) {
	source := &growing{lengths: map[string]int{"a": 0}}
	f := startFleet(t, &operator.SourcePlan{Source: source, Polled: true}, 1, nil, checkpoint.Snapshot{})
	f.wait(7 * time.Second)
	source.stalled = true
	if f.wait(time.Minute); len(f.events[operator.Silent]) != 1 || len(f.events[operator.Woke]) != 1 {
		t.Errorf("while it was stalled: %v", f.events)
	}
	source.stalled = false
	if f.wait(6 * time.Second); len(f.events[operator.Silent]) != 2 {
		t.Errorf("once it had caught up: %v", f.events)
	}
}

func TestAReaderHearsOfThePositionThatACompleteCheckpointCovers(t *testing.T) {
	source := &growing{lengths: map[string]int{"a": 2}, acknowledges: true}
	f := startFleet(t, rescanned(source), 1, nil, checkpoint.Snapshot{})
	f.checkpoint(1)
	source.lengths["a"] = 5
	if f.wait(time.Second); len(source.acknowledged) > 0 {
		t.Errorf("before the checkpoint was complete: %v", source.acknowledged)
	}
	f.control(Control{Commit: 1, Barrier: Barrier{Checkpoint: 2, Last: true}})
	f.control(Control{Commit: 2, Barrier: Barrier{Checkpoint: 2, Last: true}})
	if !slices.Equal(source.acknowledged, []string{"a@2", "a@5"}) {
		t.Errorf("got %v", source.acknowledged)
	}
}

func TestAWarningShowsDuringAnAwaitAndCanBeWithdrawn(t *testing.T) {
	tasks, hosts := startChain(t, func(ctx operator.Context, _ *batch.Batch) {
		ctx.Warn("service", "waiting")
		_ = ctx.Await(func(context.Context) error { return nil })
		ctx.Warn("service", "")
	})
	tasks[0].Deliver(&Envelope{Seq: 1, Rows: harness.Rows(numbers, "[1]")})
	if warnings := tasks[0].Status().Warnings; warnings["service"].Message != "waiting" {
		t.Errorf("during the wait: %v", warnings)
	}
	tasks[0].Deliver(hosts[0].work())
	if warnings := tasks[0].Status().Warnings; warnings["service"].Message != "" {
		t.Errorf("after the wait: %v", warnings)
	}
}
