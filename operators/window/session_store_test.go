package window

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held/heldtest"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/runtime/inspect"
)

func drawSessions(random *rand.Rand) settings {
	s := settings{Key: []string{"key"}, Session: new(micros(oneOf[int64](random, 1, 3, 8, 60))), AllowedLateness: micros(oneOf[int64](random, 0, 0, 0, 2, 40))}
	s.Aggregate = aggregates(oneOf(random, "n=count() total=sum(value)", modelAggregates))
	s.LateRule, s.Early = oneOf(random, "replayable", "arrival"), oneOf(random, nil, nil, nil, new(time.Second))
	return s
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// withSmallPages makes a few rows enough for sweeps, for pages that do not fit, and for ties that fill a page.
func withSmallPages(plan *operator.Plan, entries, bytes int) *operator.Plan {
	small := *plan
	small.New = func(ctx operator.Context) (operator.Operator, error) {
		made, err := plan.New(ctx)
		made.(*sessions).pageEntries, made.(*sessions).pageBytes = entries, bytes
		return made, err
	}
	return &small
}

// drawSessionInput returns steps for any number of fleets.
func drawSessionInput(random *rand.Rand) (steps []func(*heldtest.Fleet)) {
	keys, largest, pace := oneOf(random, 1, 4, 60), oneOf(random, 3, 10, 40), oneOf[int64](random, 2, 6, 30)
	disorder, delay, grain := oneOf[int64](random, 2, 20, 200), oneOf[int64](random, 0, 10, 150), oneOf[int64](random, 1, 1, 10)
	now := int64(-60)
	for range 10 + random.IntN(15) {
		now += random.Int64N(pace)
		rows := make([]heldtest.Row, 1+random.IntN(largest))
		for i := range rows {
			rows[i] = heldtest.At((now-random.Int64N(disorder))/grain*grain, fmt.Sprint(random.IntN(keys)), random.IntN(200))
		}
		steps = append(steps, func(f *heldtest.Fleet) { f.Send(0, heldtest.Batch(rows...)) })
		if watermark := now - delay; random.IntN(2) == 0 {
			steps = append(steps, func(f *heldtest.Fleet) { f.Advance(watermark) })
		}
		if random.IntN(6) == 0 {
			steps = append(steps, func(f *heldtest.Fleet) { f.Sleep(time.Second) })
		}
	}
	return append(steps, func(f *heldtest.Fleet) { f.Advance(eventtime.End) })
}

func TestSessionsGiveTheSameResultsAtTheSameTimesWhateverSpills(t *testing.T) {
	heldtest.ForSeeds(t, func(t *testing.T, random *rand.Rand) {
		planned := plan(t, drawSessions(random), false)
		calm := heldtest.Launch(t, planned, 50)
		planned = withSmallPages(planned, oneOf(random, 1, 5, 1000), oneOf(random, 1, 500, 1<<20))
		troubled := heldtest.LaunchWith(t, planned, oneOf(random, 2, 50), heldtest.RandomLimits(random))
		disturbEvery, rescaleEvery := oneOf(random, 1, 4), oneOf(random, 4, 20, 1000)
		for i, step := range drawSessionInput(random) {
			step(calm)
			if step(troubled); random.IntN(disturbEvery) == 0 {
				troubled.Disturb(random)
			}
			if random.IntN(rescaleEvery) == 0 {
				troubled.Rescale(1 + random.IntN(3))
			}
			if want, got := calm.Count(operator.Late), troubled.Count(operator.Late); got != want {
				t.Fatalf("%d rows are late after step %d, not %d", got, i, want)
			}
			if random.IntN(10) == 0 {
				troubled.Expect(mainOutput, calm.Lines(mainOutput)...)
			}
		}
		troubled.Expect(mainOutput, calm.Lines(mainOutput)...)
		troubled.Expect(lateOutput, calm.Lines(lateOutput)...)
	})
}

func TestSpillsLeaveTheOrderOfFewSessionsAndTheirTrace(t *testing.T) {
	heldtest.ForSeeds(t, func(t *testing.T, random *rand.Rand) {
		planned := plan(t, drawSessions(random), true)
		calm, troubled := heldtest.Launch(t, planned, 50), heldtest.LaunchWith(t, planned, 50, heldtest.RandomLimits(random))
		for _, step := range drawSessionInput(random)[:10] {
			step(calm)
			step(troubled)
			troubled.Spill()
		}
		calm.Advance(eventtime.End)
		troubled.Advance(eventtime.End)
		for output := range planned.Outputs {
			if want, got := calm.First().Lines(output), troubled.First().Lines(output); !slices.Equal(want, got) {
				t.Fatalf("output %d (-want +got):\n%s", output, cmp.Diff(want, got))
			}
		}
	})
}

// sessionLoad feeds one instance rows that a function makes from their numbers.
type sessionLoad struct {
	*harness.Harness
	t *testing.T
}

func startSessions(t *testing.T, text string, budget int64) sessionLoad {
	return sessionLoad{harness.StartWith(t, planOf(t, text), operator.Instance{}, harness.Limits{Budget: budget}), t}
}

func (l sessionLoad) send(count int64, row func(n int64) (key, value, at int64)) {
	for from := int64(0); from < count; from += 1000 {
		rows := batch.New(keyAndValue)
		for n := from; n < min(from+1000, count); n++ {
			key, value, at := row(n)
			rows.Columns[0].AppendInt(key)
			rows.Columns[1].AppendInt(value)
			rows.Len, rows.Times = rows.Len+1, append(rows.Times, at)
		}
		must(l.t, l.Operator.Process(0, rows))
	}
}

// totals adds up the results, their sums and their counts of distinct values.
func (l sessionLoad) totals() (totals [3]int64) {
	for _, rows := range l.Outputs[mainOutput] {
		for row := range rows.Len {
			totals = [3]int64{totals[0] + 1, totals[1] + rows.Columns[3].Ints[row], totals[2] + rows.Columns[4].Ints[row]}
		}
	}
	return totals
}

func TestACheckpointWritesTheSessionsThatChanged(t *testing.T) {
	const count = 30_000
	for name, row := range map[string]func(n int64) (key, value, at int64){
		"many keys":     func(n int64) (_, _, _ int64) { return n % count, 1, n },
		"one key":       func(n int64) (_, _, _ int64) { return 0, 1, n%count*10*second + n/count },
		"one large set": func(n int64) (_, _, _ int64) { return 0, n, n },
	} {
		l := startSessions(t, "session: 5s", 0)
		l.send(count, row)
		l.Snapshot()
		whole := l.Saved.GetNewBytes()
		if l.Snapshot(); l.Saved.GetNewBytes() != 0 {
			t.Errorf("%s: with no change it wrote %d bytes", name, l.Saved.GetNewBytes())
		}
		l.send(count/100, func(n int64) (_, _, _ int64) { return row(count + 100*n) })
		if l.Snapshot(); l.Saved.GetNewBytes() == 0 || l.Saved.GetNewBytes() > whole/50 {
			t.Errorf("%s: a change of 1%% wrote %d bytes of %d", name, l.Saved.GetNewBytes(), whole)
		}
	}
}

func TestSpilledSessionsCloseExactlyAndFreeTheDisk(t *testing.T) {
	const count, budget = 24_000, 1 << 20
	for name, test := range map[string]struct {
		row  func(n int64) (key, value, at int64)
		want [3]int64
	}{
		"many keys":     {func(n int64) (_, _, _ int64) { return n, 1, n }, [3]int64{count, count, count}},
		"one time":      {func(n int64) (_, _, _ int64) { return n, 1, n / (count / 3) * 1000 }, [3]int64{count, count, count}},
		"repeated keys": {func(n int64) (_, _, _ int64) { return n % (count / 3), 1, n }, [3]int64{count / 3, count, count / 3}},
		"one key":       {func(n int64) (_, _, _ int64) { return 0, 1, n * 7919 % count * 2 * second }, [3]int64{count, count, count}},
		"one large set": {func(n int64) (_, _, _ int64) { return 0, n%(count/2)*2 - count/2 + 1, n * 100 }, [3]int64{1, 0, count / 2}},
	} {
		for _, text := range []string{"session: 1s", "session: 1s, allowed_lateness: 1s"} {
			l := startSessions(t, text, budget)
			l.send(count, test.row)
			l.Restore(l.Snapshot())
			stored := l.Store.DiskBytes()
			if buckets, _ := l.Operator.(inspect.Windower).OpenBuckets(); len(buckets) == 0 || l.Operator.(operator.Waiter).Awaits() == eventtime.End {
				t.Errorf("%s, %s: it shows no session after a restore", name, text)
			}
			for watermark := int64(500); watermark < 4*count*second; watermark += watermark / 2 {
				if must(t, l.Advance(second+watermark)); l.Store.Measure() > budget {
					t.Fatalf("%s, %s: it holds %d bytes", name, text, l.Store.Measure())
				}
			}
			must(t, l.Spill())
			l.Snapshot()
			if must(t, l.Tidy()); l.totals() != test.want || l.Store.DiskBytes() > stored/10 {
				t.Errorf("%s, %s: the totals are %v, not %v, and the disk has %d bytes of %d", name, text, l.totals(), test.want, l.Store.DiskBytes(), stored)
			}
		}
	}
}

func TestTheDiskLevelsOffWhenKeysRepeatOverManySpills(t *testing.T) {
	const keys, rounds = 500, 120
	l := sessionLoad{harness.Start(t, withSmallPages(planOf(t, "session: 1h"), 100, 1000), operator.Instance{}), t}
	var first, most int64
	for round := range int64(rounds) {
		l.send(keys, func(n int64) (_, _, _ int64) { return n, 1, round })
		must(t, l.Spill())
		if most = max(most, l.Store.DiskBytes()); round == 0 {
			first = most
		}
	}
	if must(t, l.Advance(eventtime.End)); most > 10*first || l.totals() != [3]int64{keys, keys * rounds, keys} {
		t.Errorf("the disk went from %d to %d bytes, and the totals are %v", first, most, l.totals())
	}
}

func TestPiecesThatARestoreMergesAreSavedOnce(t *testing.T) {
	l := startSessions(t, "session: 1s", 0)
	for value := range int64(3) {
		l.send(1, func(int64) (_, _, _ int64) { return 0, value + 1, value })
		must(t, l.Spill())
	}
	l.Restore(l.Snapshot())
	l.Restore(l.Snapshot())
	if must(t, l.Advance(eventtime.End)); l.totals() != [3]int64{1, 6, 3} {
		t.Error("the totals are", l.totals())
	}
}

func TestTheEndOfTheInputLeavesNoSessionOnDisk(t *testing.T) {
	const count = 3000
	l := startSessions(t, "session: 1s", 64<<10)
	l.send(count, func(n int64) (_, _, _ int64) { return n % 3, n, n })
	must(t, l.Advance(eventtime.End))
	if must(t, l.Tidy()); l.Store.DiskBytes() > 0 || l.totals() != [3]int64{3, count * (count - 1) / 2, count} {
		t.Errorf("the disk has %d bytes, and the totals are %v", l.Store.DiskBytes(), l.totals())
	}
}
