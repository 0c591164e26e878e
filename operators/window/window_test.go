package window

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/window/shape"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/runtime/keys"
)

const second = int64(1e6)

var inputSchema = batch.Schema{{Name: "key", Type: batch.String}, {Name: "value", Type: batch.Int}}

// aggregates reads "name=call name=call".
func aggregates(text string) (named operator.Named[operator.Expression]) {
	for entry := range strings.FieldsSeq(text) {
		name, call, _ := strings.Cut(entry, "=")
		named = append(named, operator.Entry[operator.Expression]{Name: name, Value: operator.Expression(call)})
	}
	return named
}

func tumbling(size time.Duration) shape.Settings {
	return shape.Settings{Tumbling: &shape.Tumbling{Size: shape.Size{Duration: size}}}
}

func sliding(size, slide time.Duration) shape.Settings {
	return shape.Settings{Sliding: &shape.Sliding{Size: size, Slide: slide}}
}

func tryPlan(s settings, input batch.Schema, trace bool) (*operator.Plan, error) {
	if s.Aggregate == nil {
		s.Aggregate = aggregates("n=count()")
	}
	return s.Plan(&operator.Planner{Inputs: []operator.Stream{{Schema: input, Timed: true}}, Trace: trace})
}

func plan(t testing.TB, s settings, trace bool) *operator.Plan {
	t.Helper()
	planned, err := tryPlan(s, inputSchema, trace)
	if err != nil {
		t.Fatal(err)
	}
	return planned
}

// script feeds a window as one partition would, with times in seconds.
type script struct {
	*harness.Harness
	t          *testing.T
	key        string
	delay, own int64
}

func start(t *testing.T, s settings) *script {
	return &script{Harness: harness.Start(t, plan(t, s, true), operator.Instance{}), t: t, own: eventtime.None}
}

func (s *script) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// rows sends rows and no watermark.
func (s *script) rows(times ...int64) {
	s.t.Helper()
	for _, at := range times {
		e := event{key: s.key, at: at * second, value: at, mark: eventtime.None}
		if e.at < s.own {
			e.mark = s.own
		}
		s.own = max(s.own, e.at-s.delay*second)
		s.must(s.Operator.Process(0, batchOf([]event{e})))
	}
}

// feed sends the watermark after each row.
func (s *script) feed(times ...int64) {
	s.t.Helper()
	for _, at := range times {
		s.rows(at)
		s.must(s.Advance(s.own))
	}
}

func (s *script) finish() { s.must(s.Advance(eventtime.End)) }

// expect checks the results since it was last called.
func (s *script) expect(want ...string) {
	s.t.Helper()
	var got []string
	schema := s.Plan.Outputs[mainOutput].Schema
	for _, rows := range s.Outputs[mainOutput] {
		for row := range rows.Len {
			var values []string
			for i, field := range schema {
				if field.Type == batch.Timestamp {
					values = append(values, showTime(rows.Columns[i].Ints[row]))
				} else {
					values = append(values, strings.Trim(string(rows.Columns[i].AppendJSON(nil, row)), `"`))
				}
			}
			got = append(got, strings.Join(values, " "))
		}
	}
	s.Outputs[mainOutput] = nil
	if diff := cmp.Diff(want, got); diff != "" {
		s.t.Errorf("results (-want +got):\n%s", diff)
	}
}

func (s *script) expectLate(want ...int64) {
	s.t.Helper()
	var got []int64
	for _, rows := range s.Outputs[lateOutput] {
		got = append(got, rows.Columns[1].Ints...)
	}
	if !slices.Equal(got, want) {
		s.t.Errorf("the late rows are %v, want %v", got, want)
	}
}

func TestTraceOfTheClassicExample(t *testing.T) {
	s := start(t, settings{Key: []string{"key"}, Settings: tumbling(5 * time.Second), Aggregate: aggregates("times=collect(value)")})
	s.key, s.delay = "a", 3
	s.feed(1, 4, 5, 2, 3, 6, 4, 7, 8, 4)
	s.finish()
	var got strings.Builder
	for _, lines := range s.Outputs[traceOutput] {
		for row := range lines.Len {
			fmt.Fprintf(&got, "\n%s", lines.Columns[0].Text(row))
		}
	}
	want := `
tested  row         1s  key="a"  joins [0s, 5s)
tested  watermark  -2s
tested  row         4s  key="a"  joins [0s, 5s)
tested  watermark   1s
tested  row         5s  key="a"  joins [5s, 10s)
tested  watermark   2s
tested  row         2s  key="a"  joins [0s, 5s)
tested  row         3s  key="a"  joins [0s, 5s)
tested  row         6s  key="a"  joins [5s, 10s)
tested  watermark   3s
tested  row         4s  key="a"  joins [0s, 5s)
tested  row         7s  key="a"  joins [5s, 10s)
tested  watermark   4s
tested  row         8s  key="a"  joins [5s, 10s)
tested  watermark   5s
tested  fire      [0s, 5s)  key="a"  times=[1,2,3,4,4]
tested  late        4s  key="a"  missed [0s, 5s): the watermark had reached 5s
tested  watermark end of input
tested  fire      [5s, 10s)  key="a"  times=[5,6,7,8]`
	if diff := cmp.Diff(want, got.String()); diff != "" {
		t.Error(diff)
	}
}

func TestRestoreDoesNotReopenAClosedWindow(t *testing.T) {
	s := start(t, settings{Settings: sliding(10*time.Second, 5*time.Second)})
	s.feed(1, 7, 10)
	s.Restore(s.Snapshot())
	s.own = eventtime.None // The operator's own watermark must be enough.
	s.feed(3, 20)
	s.expect("-5s 5s 1", "0s 10s 2", "5s 15s 2", "10s 20s 1")
	s.expectLate(3)
}

func TestLocalDaysAcrossDaylightSaving(t *testing.T) {
	days := tumbling(24 * time.Hour)
	days.Tumbling.Timezone = "Europe/Berlin"
	s := start(t, settings{Settings: days})
	midnight := time.Date(2026, 3, 28, 23, 0, 0, 0, time.UTC).Unix()
	s.feed(midnight-1800, midnight+1800, midnight+23*3600-1, midnight+23*3600)
	s.expect("2026-03-27T23:00:00Z 2026-03-28T23:00:00Z 1", "2026-03-28T23:00:00Z 2026-03-29T22:00:00Z 2")
}

func TestTouchingSessionsMergeWheneverTheWatermarkComes(t *testing.T) {
	for _, watermarkFirst := range []bool{true, false} {
		s := start(t, settings{Session: new(10 * time.Second)})
		if s.feed(0); watermarkFirst {
			s.must(s.Advance(10 * second))
		}
		s.feed(10)
		s.finish()
		s.expect("0s 20s 2")
	}
}

func TestSessionsOfOneKeyNeverOverlap(t *testing.T) {
	for _, send := range []func(*script, ...int64){(*script).feed, (*script).rows} {
		s := start(t, settings{Session: new(10 * time.Second)})
		send(s, 100, 111, 105)
		s.finish()
		s.expect("100s 110s 1", "111s 121s 1")
		s.expectLate(105)
	}
}

func TestTimesBefore1970(t *testing.T) {
	s := start(t, settings{Settings: tumbling(10 * time.Second)})
	s.feed(-15)
	s.finish()
	s.expect("-20s -10s 1")
}

func TestEachRowWithinTheLatenessRevises(t *testing.T) {
	s := start(t, settings{Settings: tumbling(10 * time.Second), AllowedLateness: 5 * time.Second})
	s.feed(1, 12, 2, 3, 15, 4)
	s.expect("0s 10s 1 0 on-time", "0s 10s 2 1 late", "0s 10s 3 2 late")
	s.expectLate(4)
}

func TestAMergeRetractsSessions(t *testing.T) {
	s := start(t, settings{Session: new(5 * time.Second), AllowedLateness: time.Minute})
	s.feed(0, 8, 30, 4)
	s.expect("0s 5s 1 0 on-time", "8s 13s 1 0 on-time", "0s 5s null 1 retracted", "8s 13s null 1 retracted", "0s 13s 3 0 late")
}

func TestEarlyResultsAreOnlyForWhatChanged(t *testing.T) {
	s := start(t, settings{Key: []string{"key"}, Settings: tumbling(10 * time.Second), Early: new(time.Second)})
	for _, s.key = range []string{"b", "a"} {
		s.feed(1)
	}
	s.must(s.Sleep(999 * time.Millisecond))
	s.expect()
	s.must(s.Sleep(time.Minute))
	s.expect("a 0s 10s 1 0 early", "b 0s 10s 1 0 early")
	s.feed(2)
	s.Restore(s.Snapshot())
	s.must(s.Sleep(time.Minute))
	s.expect("a 0s 10s 2 1 early")
	s.feed(10)
	s.expect("a 0s 10s 2 2 on-time", "b 0s 10s 1 1 on-time")
}

func TestEmptyWindowsAreTheSameWheneverWatermarksCome(t *testing.T) {
	for _, send := range []func(*script, ...int64){(*script).feed, (*script).rows} {
		s := start(t, settings{Settings: tumbling(10 * time.Second), EmitEmpty: true, Aggregate: aggregates("n=count() total=sum(value)")})
		s.delay = 3
		send(s, 11, 45)
		s.finish()
		s.expect("10s 20s 1 11", "20s 30s 0 null", "30s 40s 0 null", "40s 50s 1 45")
	}
}

func TestEmptyWindowsFollowTheWatermarkAlone(t *testing.T) {
	s := start(t, settings{Settings: tumbling(10 * time.Second), EmitEmpty: true})
	s.must(s.Advance(5 * second))
	s.must(s.Advance(21 * second))
	s.expect("0s 10s 0", "10s 20s 0")
	if err := s.Advance(1_700_000_000 * second); err == nil || !strings.Contains(err.Error(), "max_jump") {
		t.Errorf("a leap of decades gave %v", err)
	}
}

// One old instance had fired windows that the other had not.
func TestRestoreFromInstancesAtDifferentWatermarks(t *testing.T) {
	for name, c := range map[string]struct {
		settings
		want []string
	}{
		"sliding": {settings{Settings: sliding(10*time.Second, 5*time.Second)}, []string{"b 0s 10s 1 0 on-time", "a 0s 10s 2 1 late"}},
		"session": {settings{Session: new(3 * time.Second)}, []string{"b 6s 9s 1 0 on-time", "a 6s 9s 2 1 late"}},
	} {
		t.Run(name, func(t *testing.T) {
			c.Key, c.AllowedLateness = []string{"key"}, time.Minute
			saved := func(key string, times ...int64) []operator.Table {
				group := keys.Group(keys.Hash(nil, batchOf([]event{{key: key}}).Columns[:1], 1)[0])
				owner := operator.Instance{Index: group, Parallelism: keys.Groups}
				old := &script{Harness: harness.Start(t, plan(t, c.settings, true), owner), t: t, key: key, own: eventtime.None}
				old.feed(times...)
				return old.Snapshot()
			}
			both := start(t, c.settings)
			both.key, both.own = "a", 11*second
			both.must(both.Advance(both.own))
			both.Restore(append(saved("a", 6, 11), saved("b", 6)...))
			both.feed(6)
			both.expect(c.want...)
		})
	}
}

func TestTheWarningGivesTheDelayThatKeepsAllRows(t *testing.T) {
	s := start(t, settings{Settings: tumbling(10 * time.Second)})
	s.feed(17, 1)
	clear(s.Warnings)
	s.Restore(s.Snapshot())
	s.feed(21, 19)
	if got := s.Warnings["late"]; !strings.Contains(got, "7.001s more delay") {
		t.Errorf("got the warning %q", got)
	}
	if marks := s.Outputs[lateOutput][0].Marks; !slices.Equal(marks, []int64{17 * second}) {
		t.Errorf("a late row has the marks %v", marks)
	}
}

func TestErrorsNameTheirPlace(t *testing.T) {
	huge := batchOf([]event{{"a", 1, 1, eventtime.None}, {"b", 1, math.MaxInt64, eventtime.None}, {"b", 2, 1, eventtime.None}})
	for call, want := range map[string]string{
		"total=sum(value)":   `aggregate total, for the key {"key":"b"} in the window [1970-01-01T00:00:00Z, 1970-01-01T00:00:10Z): the total 9223372036854775808`,
		"total=sum(value*2)": `aggregate total, in a row with {"key":"b","value":9223372036854775807}`,
	} {
		s := start(t, settings{Key: []string{"key"}, Settings: tumbling(10 * time.Second), Aggregate: aggregates(call)})
		if err := errors.Join(s.Operator.Process(0, huge), s.Advance(eventtime.End)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestLargeWindowsComeInBatchesAndSurviveARestore(t *testing.T) {
	const keyCount, batchRows = 3 * mostSorted, 500
	for _, s := range []settings{{Settings: tumbling(time.Second)}, {Session: new(time.Second)}} {
		s.Key = []string{"key"}
		h := harness.Start(t, plan(t, s, false), operator.Instance{BatchRows: batchRows})
		events := make([]event, keyCount)
		for i := range events {
			events[i] = event{key: fmt.Sprint(i), mark: eventtime.None}
		}
		err := h.Operator.Process(0, batchOf(events))
		h.Restore(h.Snapshot())
		if err := errors.Join(err, h.Operator.Process(0, batchOf(events)), h.Advance(eventtime.End)); err != nil {
			t.Fatal(err)
		}
		lines := slices.DeleteFunc(h.Lines(mainOutput), func(line string) bool { return !strings.HasSuffix(line, `"n":2}`) })
		if got := len(slices.Compact(slices.Sorted(slices.Values(lines)))); got != keyCount {
			t.Errorf("%d keys have both their rows, want %d", got, keyCount)
		}
		if slices.ContainsFunc(h.Outputs[mainOutput], func(rows *batch.Batch) bool { return rows.Len > batchRows }) {
			t.Errorf("a batch has over %d rows", batchRows)
		}
	}
}

func TestWrongSettingsAreBlamed(t *testing.T) {
	minute, input := tumbling(time.Minute), append(batch.Schema{{Name: "window_end", Type: batch.Timestamp}}, inputSchema...)
	for _, c := range []struct {
		settings
		path, want string
	}{
		{settings{Settings: minute, Session: new(time.Second)}, "session", "both set"},
		{settings{Session: new(time.Duration(0))}, "session", "not above zero"},
		{settings{Settings: minute, AllowedLateness: -1}, "allowed_lateness", "negative"},
		{settings{Settings: minute, Early: new(time.Duration(0))}, "early", "1ms or more"},
		{settings{Settings: minute, EmitEmpty: true, Key: []string{"key"}}, "emit_empty", "no key"},
		{settings{Session: new(time.Second), EmitEmpty: true}, "emit_empty", "never empty"},
		{settings{Settings: minute, Key: []string{"kee"}}, "key.0", `did you mean "key"`},
		{settings{Settings: minute, Key: []string{"key", "key"}}, "key.1", "twice"},
		{settings{Settings: minute, Key: []string{"window_end"}}, "key.0", "of its own"},
		{settings{Settings: minute, Key: []string{"key"}, Aggregate: aggregates("key=count()")}, "aggregate.key", "already has"},
		{settings{Settings: minute, AllowedLateness: time.Second, Aggregate: aggregates("firing=count()")}, "aggregate.firing", "already has"},
		{settings{Settings: minute, Aggregate: aggregates("n=sum(key)")}, "aggregate.n", "needs a number"},
	} {
		_, err := tryPlan(c.settings, input, false)
		if blamed, ok := errors.AsType[*operator.SettingError](err); !ok || strings.Join(blamed.Path, ".") != c.path || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q at %s", err, c.want, c.path)
		}
	}
}
