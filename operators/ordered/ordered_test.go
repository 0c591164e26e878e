package ordered

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held/heldtest"
	"github.com/tidemark/tidemark/operators/lateness"
	"github.com/tidemark/tidemark/operators/timeorder"
	"github.com/tidemark/tidemark/runtime/harness"
)

var (
	at    = heldtest.At
	byKey = []string{"key"}
)

func by(column string) []timeorder.Term { return []timeorder.Term{{Column: column}} }

func planFor(t testing.TB, settings operator.Settings, input operator.Stream) *operator.Plan {
	t.Helper()
	plan, err := settings.Plan(&operator.Planner{Inputs: []operator.Stream{input}})
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestTopN(t *testing.T) {
	for want, settings := range map[string]*topSettings{
		"d1 a2":          {N: 2},
		"d1 a2 c2":       {N: 2, Ties: "keep"},
		"d1 a2 c2 b4":    {N: 4, Ties: "keep"},
		"b1 a2":          {N: 2, Order: "asc"},
		"d1 a2 c3 b4 e5": {N: 9},
		"b1 a2 c3 d4 e5": {N: 9, Order: "asc"},
	} {
		settings.By, settings.As = by("value"), "rank"
		f, unknown := heldtest.Launch(t, planFor(t, settings, heldtest.Stream), 100), at(9, "e", 0)
		unknown.Value = heldtest.Null
		f.Send(0, heldtest.Batch(unknown, at(9, "c", 5), at(9, "b", 1), at(9, "d", 7), at(9, "a", 5)))
		f.Advance(9)
		f.Expect(mainOutput)
		f.Advance(10)
		var got []string
		results := f.First().Outputs[mainOutput][0]
		for row, rank := range results.Columns[2].Ints {
			got = append(got, fmt.Sprintf("%s%d", results.Columns[0].Text(row), rank))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%+v gave %v, want %s", settings, got, want)
		}
	}
}

func TestTopNRanksWindowsThatEndTogetherApart(t *testing.T) {
	input := operator.Stream{Schema: batch.Schema{{Name: "window_start", Type: batch.Int}, {Name: "n", Type: batch.Int}}, Windowed: true}
	f := heldtest.Launch(t, planFor(t, &topSettings{N: 1, By: by("n"), As: "rank"}, input), 100)
	rows := harness.Rows(input.Schema, "[0,3]", "[5,1]", "[5,2]")
	rows.Times = []int64{9, 9, 9}
	f.Send(0, rows)
	f.Advance(eventtime.End)
	f.Expect(mainOutput, `{"window_start":0,"n":3,"rank":1} @9`, `{"window_start":5,"n":2,"rank":1} @9`)
}

func TestDedupeMeasuresFromTheLastKeptRow(t *testing.T) {
	f := heldtest.Launch(t, planFor(t, &dedupeSettings{Key: byKey, Within: new(4 * time.Microsecond)}, heldtest.Stream), 100)
	f.Send(0, heldtest.Batch(at(3, "a", 0), at(0, "a", 2), at(0, "a", 1), at(4, "a", 0), at(1, "b", 0)))
	f.Advance(4)
	f.Expect(mainOutput, at(0, "a", 1).Line(), at(1, "b", 0).Line())
	f.Rescale(3)
	f.Send(0, heldtest.Batch(at(7, "a", 0), at(4, "b", 0), at(3, "c", 0)))
	f.Advance(8)
	f.Expect(mainOutput, at(0, "a", 1).Line(), at(1, "b", 0).Line(), at(4, "a", 0).Line())
	f.Expect(lateOutput, at(3, "c", 0).Line())
}

func TestDedupeByArrivalKeepsTheFirstToComeWithItsTime(t *testing.T) {
	f := heldtest.Launch(t, planFor(t, &dedupeSettings{Key: byKey, EitherOrder: EitherOrder{Order: "arrival"}}, heldtest.Stream), 100)
	f.Send(0, heldtest.Batch(at(3, "a", 0), at(0, "a", 2)))
	f.Expect(mainOutput, at(3, "a", 0).Line())
	f.Advance(4)
	f.Rescale(3)
	f.Send(0, heldtest.Batch(at(7, "a", 0), at(5, "b", 0)))
	f.Expect(mainOutput, at(3, "a", 0).Line(), at(5, "b", 0).Line())
	f.Expect(lateOutput)
}

func TestValidation(t *testing.T) {
	ranked := operator.Stream{Schema: batch.Schema{{Name: "rank", Type: batch.Int}}, Windowed: true}
	for _, c := range []struct {
		settings   operator.Settings
		input      operator.Stream
		path, text string
	}{
		{&topSettings{N: 1, By: by("value"), As: "rank"}, operator.Stream{Schema: heldtest.Schema}, "input", "not results of a window"},
		{&topSettings{N: 1, By: by("rank"), As: "rank"}, ranked, "input", "adds the column rank"},
		{&topSettings{By: by("value"), As: "rank"}, heldtest.Stream, "n", "use 1 or more"},
		{&topSettings{N: 1, By: by("valeu"), As: "rank"}, heldtest.Stream, "by.0", `did you mean "value"`},
		{&topSettings{N: 1, By: by("value"), As: "rank", Key: []string{"key", "key"}}, heldtest.Stream, "key.1", "listed twice"},
		{&topSettings{N: 1, Ties: "keep", As: "rank"}, heldtest.Stream, "by", "nothing to rank by"},
		{&sortSettings{TimeOrder{ThenBy: by("id")}}, heldtest.Stream, "then_by.0", `no column "id"`},
		{&limitSettings{N: -1}, heldtest.Stream, "n", "use 0 or more"},
		{&limitSettings{Skip: -1}, heldtest.Stream, "skip", "use 0 or more"},
		{&dedupeSettings{Within: new(time.Duration(0))}, heldtest.Stream, "within", "not above zero"},
		{&dedupeSettings{Within: new(time.Second), Key: []string{"id"}}, heldtest.Stream, "key.0", `no column "id"`},
		{&dedupeSettings{Within: new(time.Second), EitherOrder: EitherOrder{TimeOrder: TimeOrder{Allowance: lateness.Allowance{AllowedLateness: -1}}}}, heldtest.Stream, "allowed_lateness", "less than nothing"},
		{&dedupeSettings{EitherOrder: EitherOrder{"arrival", TimeOrder{ThenBy: by("value")}}}, heldtest.Stream, "order", "no ties"},
	} {
		_, err := c.settings.Plan(&operator.Planner{Inputs: []operator.Stream{c.input}})
		heldtest.Refused(t, err, c.path, c.text)
	}
}

func TestShapesAreAStoredFormat(t *testing.T) {
	for settings, want := range map[operator.Settings]map[string]string{
		&topSettings{N: 3, By: by("value"), As: "rank", Key: byKey, Order: "desc", Ties: "break"}: {"n": "3", "by": "value", "order": "desc", "ties": "break"},

		&dedupeSettings{Key: byKey, Within: new(time.Minute)}: {"within": "1m", "allowed_lateness": "0s"},

		&topSettings{N: 3, By: []timeorder.Term{{Column: "value", Order: "asc", Nulls: "first"}, {Column: "key"}}, Key: byKey, Ties: "last", As: "n"}: {
			"n": "3", "by": "value nulls first, key desc", "order": "asc", "ties": "last",
		},
		&dedupeSettings{Key: byKey, EitherOrder: EitherOrder{TimeOrder: TimeOrder{ThenBy: by("value")}}}: {"within": "forever", "then_by": "value", "allowed_lateness": "0s"},
	} {
		want["input"], want["key"] = "{key: string, value: int}", "{key: string}"
		if got := planFor(t, settings, heldtest.Stream).Shape; !maps.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func BenchmarkEndless(b *testing.B) {
	for name, hot := range map[string]bool{"new-keys": false, "hot-key": true} {
		b.Run("dedupe/"+name, func(b *testing.B) {
			heldtest.Benchmark(b, planFor(b, &dedupeSettings{Key: byKey, Within: new(5 * time.Millisecond)}, heldtest.Stream), heldtest.Load{Hot: hot, Delay: 10_000})
		})
		b.Run("last-of-window/"+name, func(b *testing.B) {
			heldtest.Benchmark(b, planFor(b, &topSettings{N: 1, By: by("value"), Ties: "last", As: "rank", Key: byKey}, heldtest.Stream), heldtest.Load{Hot: hot, Window: 10_000})
		})
		b.Run("top-n/"+name, func(b *testing.B) {
			heldtest.Benchmark(b, planFor(b, &topSettings{N: 10, By: by("value"), As: "rank", Key: byKey}, heldtest.Stream), heldtest.Load{Hot: hot, Window: 10_000})
		})
	}
}
