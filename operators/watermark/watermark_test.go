package watermark

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
)

const second = 1_000_000

var schema = batch.Schema{{Name: "event time", Type: batch.Timestamp}, {Name: "n", Type: batch.Int}}

func plan(s settings) (*operator.Plan, error) {
	if s.Time == "" {
		s.Time = "event time"
	}
	return s.Plan(&operator.Planner{Inputs: []operator.Stream{{Schema: schema, Partitioned: true}}})
}

// rig is an assigner with open partitions.
type rig struct {
	*harness.Harness
	t          *testing.T
	partitions []string
	lines      int64
}

func start(t *testing.T, s settings, partitions ...string) *rig {
	p, err := plan(s)
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{Harness: harness.Start(t, p, operator.Instance{}), t: t, partitions: partitions}
	r.open()
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) notice(kind operator.PartitionEventKind, partition string, silence time.Duration) {
	r.must(r.Operator.(operator.Assigner).Notice(operator.PartitionEvent{Kind: kind, Partition: batch.Partition{Name: partition}, Silence: silence}))
}

func (r *rig) open() {
	for _, partition := range r.partitions {
		r.notice(operator.Opened, partition, 0)
	}
	r.notice(operator.AllKnown, "", 0)
}

func (r *rig) restart() {
	r.Restore(r.Snapshot())
	r.open()
}

// send takes times in seconds. Each row's n is its time too.
func (r *rig) send(partition string, times ...int) {
	r.t.Helper()
	var lines []string
	for _, at := range times {
		lines = append(lines, fmt.Sprintf("[%d, %[1]d]", at))
	}
	rows := harness.Rows(schema, lines...)
	rows.Origin = batch.Origin{Partition: batch.Partition{Name: partition}, FirstLine: r.lines + 1}
	r.lines += int64(rows.Len)
	r.must(r.Operator.Process(0, rows))
}

func (r *rig) wantSent(seconds int64, state eventtime.State) {
	r.t.Helper()
	if want := (eventtime.Progress{Watermark: seconds * second, State: state}); r.Sent != want {
		r.t.Errorf("sent %v, want %v", r.Sent, want)
	}
}

// wantRows takes times in seconds, with "4<5" for a 4 whose mark is 5.
func (r *rig) wantRows(want string) {
	r.t.Helper()
	var got []string
	for _, rows := range r.Outputs[mainOutput] {
		for row, at := range rows.Times {
			if got = append(got, fmt.Sprint(at/second)); rows.Mark(row) != eventtime.None {
				got[len(got)-1] += fmt.Sprint("<", rows.Mark(row)/second)
			}
		}
	}
	if strings.Join(got, " ") != want {
		r.t.Errorf("emitted %v, want %s", got, want)
	}
}

var perRecord = &emit{}

func TestTheWatermarkTrailsTheHighestTime(t *testing.T) {
	r := start(t, settings{Delay: 3 * time.Second, Emit: perRecord}, "a")
	watermarks := []int64{-2, 1, 2, 2, 2, 3, 3, 4, 5, 5}
	for i, at := range []int{1, 4, 5, 2, 3, 6, 4, 7, 8, 4} {
		r.send("a", at)
		r.wantSent(watermarks[i], eventtime.Active)
		r.restart()
	}
	r.wantRows("1 4 5 2 3 6 4 7 8 4<5")
}

func TestRowsAreMarkedBeforeAPeriodicWatermarkIsSent(t *testing.T) {
	r := start(t, settings{}, "a", "b")
	r.send("a", 9, 3)
	r.send("b", 4, 5)
	r.wantRows("9 3<9 4 5")
	if r.must(r.Sleep(defaultPeriod - time.Millisecond)); r.Sent != eventtime.Start || r.Paces["a"] != 9*second {
		t.Errorf("sent %v, with the paces %v", r.Sent, r.Paces)
	}
	r.must(r.Sleep(time.Millisecond))
	r.wantSent(5, eventtime.Active)
	r.notice(operator.Ended, "b", 0)
	r.wantSent(9, eventtime.Active)
}

func TestOnlyPunctuatingRowsMoveTheWatermark(t *testing.T) {
	r := start(t, settings{Strategy: operator.Choice{Name: punctuated, Decode: func(any) error { return nil }}, When: "n % 2 == 1", Delay: time.Second}, "a")
	r.send("a", 5, 3, 100, 6)
	r.wantSent(4, eventtime.Active)
	r.wantRows("5 3<4 100 6")
}

func TestAnIdlePartitionIsLeftOutUntilItWakes(t *testing.T) {
	r := start(t, settings{Emit: perRecord, IdleAfter: new(2 * time.Second), AdvanceWhenIdle: true}, "a", "b")
	r.send("a", 20)
	r.send("b", 5)
	r.notice(operator.Silent, "b", time.Second)
	r.wantSent(5, eventtime.Active)
	r.notice(operator.Silent, "b", 2*time.Second)
	r.wantSent(20, eventtime.Active)
	r.notice(operator.Silent, "a", 2*time.Second)
	r.must(r.Sleep(time.Second))
	r.wantSent(23, eventtime.Idle)
	r.notice(operator.Woke, "b", 0)
	if r.Sent.State != eventtime.Active || r.Paces["a"] != eventtime.End || r.Paces["b"] != 5*second {
		t.Errorf("sent %v, with the paces %v", r.Sent, r.Paces)
	}
}

func TestMaxJumpGivesOneAnswerWhereverARestartFalls(t *testing.T) {
	times := []int{9000, 1, 2, 9000, 3, 500, 450, 1000, 2000}
	for cut := range len(times) + 1 {
		r := start(t, settings{Emit: perRecord, MaxJump: new(time.Minute)}, "a")
		r.send("a", times[:cut]...)
		r.restart()
		r.send("a", times[cut:]...)
		r.wantRows("1 2 3 500 450<500 1000")
		r.notice(operator.Ended, "a", 0)
		r.wantRows("1 2 3 500 450<500 1000 2000")
		if bad := r.Lines(errorsOutput); len(bad) != 2 || !strings.Contains(bad[0], `"a:1"`) || !strings.Contains(bad[1], `"a:4"`) {
			t.Errorf("with a restart after %d rows, set aside %v", cut, bad)
		}
	}
}

func TestOnlyALoneLeapIsWarnedOf(t *testing.T) {
	for _, c := range []struct {
		times []int
		warns bool
	}{{[]int{1, 2, 9000, 3}, true}, {[]int{9000, 1}, true}, {[]int{1, 9000, 8990}, false}, {[]int{1, 9000, 9001, 2}, false}, {[]int{1, 100, 2}, false}} {
		r := start(t, settings{}, "a")
		if r.send("a", c.times...); strings.Contains(r.Warnings["jump"], "jumped to 1970-01-01T02:30:00Z") != c.warns {
			t.Errorf("%v gives the warnings %v", c.times, r.Warnings)
		}
	}
}

func TestFaultySettingsAreNamed(t *testing.T) {
	for _, c := range []struct {
		settings       settings
		setting, cause string
	}{
		{settings{Time: "n"}, "time", "must be a timestamp"},
		{settings{Time: "toDate(unix_s(n))"}, "time", `write timestamp(toDate(unix_s(n)), "UTC")`},
		{settings{Delay: -time.Second}, "delay", "negative"},
		{settings{MaxDrift: new(time.Duration(0))}, "max_drift", "above zero"},
		{settings{Strategy: operator.Choice{Name: punctuated, Decode: func(any) error { return nil }}}, "strategy", "add when"},
		{settings{When: "n > 1"}, "when", "no effect"},
		{settings{Time: ingestion, MaxJump: new(time.Hour)}, "max_jump", "ingestion"},
	} {
		_, err := plan(c.settings)
		if fault, ok := errors.AsType[*operator.SettingError](err); !ok || !slices.Equal(fault.Path, operator.At(c.setting)) || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%s: %v", c.setting, err)
		}
	}
	for _, text := range []string{"0s", "-1s", "always"} {
		if err := new(emit).UnmarshalText([]byte(text)); err == nil {
			t.Errorf("emit: %s was accepted", text)
		}
	}
}

func TestTimeStaysWhereEndedPartitionsLeftItWhileOthersAreAwaited(t *testing.T) {
	r := start(t, settings{Delay: time.Second, Emit: perRecord}, operator.AwaitedPartition, "a", "b")
	r.send("a", 9)
	r.send("b", 4)
	r.notice(operator.Ended, "a", 0)
	r.wantSent(3, eventtime.Active)
	r.notice(operator.Ended, "b", 0)
	r.wantSent(8, eventtime.Active)
	r.partitions = r.partitions[:1]
	r.restart()
	r.wantSent(8, eventtime.Active)
	r.notice(operator.Opened, "c", 0)
	r.send("c", 12)
	r.wantSent(11, eventtime.Active)
}
