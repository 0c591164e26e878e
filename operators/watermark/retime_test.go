package watermark

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held/heldtest"
	"github.com/tidemark/tidemark/runtime/harness"
)

func planRetime(s retimeSettings) (*operator.Plan, error) {
	return s.Plan(&operator.Planner{Inputs: []operator.Stream{{Schema: schema, Timed: true}}})
}

func startRetime(t *testing.T, s retimeSettings) *rig {
	p, err := planRetime(s)
	if err != nil {
		t.Fatal(err)
	}
	return &rig{Harness: harness.Start(t, p, operator.Instance{}), t: t}
}

// timedRow takes seconds: its column as JSON, its event time and any mark.
func timedRow(column string, at int64, mark ...int64) *batch.Batch {
	rows := harness.Rows(schema, fmt.Sprintf("[%s, 0]", column))
	if rows.Times = []int64{at * second}; mark != nil {
		rows.Marks = []int64{mark[0] * second}
	}
	return rows
}

func TestRetimeMovesMarksAndTheWatermarkBackByItsDelay(t *testing.T) {
	r := startRetime(t, retimeSettings{Time: "event time", Delay: new(2 * time.Second), OnNull: "keep"})
	r.must(r.Advance(10 * second))
	r.wantSent(8, eventtime.Active)
	for _, rows := range []*batch.Batch{timedRow("8", 10), timedRow("null", 11), timedRow("99", 12), timedRow("5", 6, 10)} {
		r.must(r.Operator.Process(0, rows))
	}
	r.wantRows("8 11 99 5<8")
}

func TestRetimeFailsForARowWithNoSafeTime(t *testing.T) {
	r := startRetime(t, retimeSettings{Time: "event time", Delay: new(2 * time.Second)})
	heldtest.Refused(t, r.Operator.Process(0, timedRow("7", 10)), "time", "raise delay to 3s")
	heldtest.Refused(t, r.Operator.Process(0, timedRow("null", 10)), "time", "its new time, event time, is null; filter such rows out, or set on_null: keep")
}

func TestRetimeAcrossARepeatedHour(t *testing.T) {
	// Berlin's clocks go from 3:00 back to 2:00 at 1:00 UTC.
	clock := func(hour, minute int) int64 {
		return time.Date(2025, time.October, 26, hour, minute, 0, 0, time.UTC).Unix()
	}
	r := startRetime(t, retimeSettings{ToLocal: "Europe/Berlin"})
	r.must(r.Advance(clock(0, 40) * second))
	r.wantSent(clock(2, 0), eventtime.Active)
	r.must(r.Operator.Process(0, timedRow("0", clock(0, 50))))
	r.must(r.Operator.Process(0, timedRow("0", clock(1, 10), clock(1, 20))))
	r.wantRows(fmt.Sprintf("%d %d<%d", clock(2, 50), clock(2, 10), clock(2, 20)))

	r = startRetime(t, retimeSettings{FromLocal: "Europe/Berlin"})
	r.must(r.Operator.Process(0, timedRow("0", clock(1, 59), clock(2, 30))))
	r.wantRows(fmt.Sprintf("%d<%d", clock(-1, 59), clock(1, 30)))
	if r.must(r.Advance(eventtime.End)); r.Sent.Watermark != eventtime.End {
		t.Errorf("the end of input became %v", r.Sent)
	}
}

func TestRetimeByTheWallClockNeverGoesBack(t *testing.T) {
	r := startRetime(t, retimeSettings{Time: ingestion, As: "now"})
	r.must(r.Sleep(time.Second + 1500*time.Microsecond))
	idle := r.Sent.Watermark
	r.must(r.Operator.Process(0, timedRow("1", 1, 5)))
	r.must(r.Sleep(stampLag))
	rows := r.Outputs[mainOutput][0]
	if want := []int64{idle + 1000}; !slices.Equal(rows.Times, want) || !slices.Equal(rows.Columns[2].Ints, want) || rows.Marks != nil || r.Sent.Watermark <= want[0] {
		t.Errorf("after the watermark %d came %+v, and then %v", idle, rows, r.Sent)
	}

	behind := startRetime(t, retimeSettings{Time: ingestion})
	behind.Restore(append(behind.Snapshot(), r.Snapshot()...))
	behind.must(behind.Operator.Process(0, timedRow("1", 1)))
	if got := behind.Outputs[mainOutput][0].Times[0]; got != r.Sent.Watermark {
		t.Errorf("on a node whose clock is behind, a row got %d after the watermark %d", got, r.Sent.Watermark)
	}
}

func TestRetimeIsChecked(t *testing.T) {
	for _, c := range []struct {
		retimeSettings
		path, text string
	}{
		{retimeSettings{}, "", "one of time, to_local and from_local"},
		{retimeSettings{Time: "event time", FromLocal: "UTC"}, "from_local", "both set"},
		{retimeSettings{Time: "n"}, "time", "must be a timestamp"},
		{retimeSettings{Time: "event time", Delay: new(-time.Second)}, "delay", "negative"},
		{retimeSettings{Time: "event time", As: "now"}, "as", "only with time: ingestion"},
		{retimeSettings{Time: ingestion, Windowed: true}, "windowed", "remove it"},
		{retimeSettings{Time: ingestion, As: "n"}, "as", "already has"},
		{retimeSettings{ToLocal: "Mars"}, "to_local", "not a time zone"},
	} {
		_, err := planRetime(c.retimeSettings)
		heldtest.Refused(t, err, c.path, c.text)
	}
}
