package ordered

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held/heldtest"
	"github.com/tidemark/tidemark/operators/lateness"
	"github.com/tidemark/tidemark/runtime/harness"
)

var (
	at    = heldtest.At
	byKey = []string{"key"}
)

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
		settings.By = "value"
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
	f := heldtest.Launch(t, planFor(t, &topSettings{N: 1, By: "n"}, input), 100)
	rows := harness.Rows(input.Schema, "[0,3]", "[5,1]", "[5,2]")
	rows.Times = []int64{9, 9, 9}
	f.Send(0, rows)
	f.Advance(eventtime.End)
	f.Expect(mainOutput, `{"window_start":0,"n":3,"rank":1} @9`, `{"window_start":5,"n":2,"rank":1} @9`)
}

func TestDedupeMeasuresFromTheLastKeptRow(t *testing.T) {
	f := heldtest.Launch(t, planFor(t, &dedupeSettings{Key: byKey, Within: 4 * time.Microsecond}, heldtest.Stream), 100)
	f.Send(0, heldtest.Batch(at(3, "a", 0), at(0, "a", 2), at(0, "a", 1), at(4, "a", 0), at(1, "b", 0)))
	f.Advance(4)
	f.Expect(mainOutput, at(0, "a", 1).Line(), at(1, "b", 0).Line())
	f.Rescale(3)
	f.Send(0, heldtest.Batch(at(7, "a", 0), at(4, "b", 0), at(3, "c", 0)))
	f.Advance(8)
	f.Expect(mainOutput, at(0, "a", 1).Line(), at(1, "b", 0).Line(), at(4, "a", 0).Line())
	f.Expect(lateOutput, at(3, "c", 0).Line())
}

// byValue relies on values having one digit, and on null sorting after digits and quotes.
func byValue(a, b heldtest.Row) int {
	return cmp.Or(strings.Compare(a.Key, b.Key), strings.Compare(a.Value, b.Value))
}

// randomKey returns a key setting, and what it makes of a row.
func randomKey(random *rand.Rand) ([]string, func(heldtest.Row) string) {
	if random.IntN(3) == 0 {
		return nil, func(heldtest.Row) string { return "" }
	}
	return byKey, func(r heldtest.Row) string { return r.Key }
}

func check(t *testing.T, f *heldtest.Fleet, total int, kept, late []string, dropped operator.Counter) {
	t.Helper()
	f.Expect(mainOutput, kept...)
	f.Expect(lateOutput, late...)
	if f.Count(operator.Late) != len(late) || f.Count(dropped) != total-len(kept)-len(late) {
		t.Errorf("counted %d late and %d dropped, but of %d rows %d are late and %d kept", f.Count(operator.Late), f.Count(dropped), total, len(late), len(kept))
	}
}

func TestDedupeAgreesWithModel(t *testing.T) {
	heldtest.ForSeeds(t, func(t *testing.T, random *rand.Rand) {
		rows, within, grace := heldtest.Partition(random), 1+random.Int64N(15), max(0, random.Int64N(8)-4)
		key, keyOf := randomKey(random)
		onTime, late := heldtest.Split(rows, grace)
		slices.SortFunc(onTime, func(a, b heldtest.Row) int { return cmp.Or(cmp.Compare(a.Time, b.Time), byValue(a, b)) })
		var kept []string
		last := map[string]int64{}
		for _, r := range onTime {
			if before, seen := last[keyOf(r)]; !seen || r.Time-before >= within {
				last[keyOf(r)], kept = r.Time, append(kept, r.Line())
			}
		}
		settings := &dedupeSettings{key, time.Duration(within) * time.Microsecond, lateness.Allowance{AllowedLateness: time.Duration(grace) * time.Microsecond}}
		check(t, heldtest.Play(t, random, planFor(t, settings, heldtest.Stream), rows), len(rows), kept, late, operator.Duplicate)
	})
}

func TestTopNAgreesWithModel(t *testing.T) {
	heldtest.ForSeeds(t, func(t *testing.T, random *rand.Rand) {
		rows, size := heldtest.Partition(random), 1+random.Int64N(60)
		for i := range rows {
			rows[i].Time = eventtime.Floor(rows[i].Time, size) + size - 1
		}
		key, keyOf := randomKey(random)
		s := &topSettings{N: 1 + random.IntN(4), By: "value", Key: key, Order: []string{"desc", "asc"}[random.IntN(2)], Ties: []string{"break", "keep"}[random.IntN(2)]}
		onTime, late := heldtest.Split(rows, 0)
		var kept []string
		for i, r := range onTime {
			rank := 1
			for j, rival := range onTime {
				order := strings.Compare(rival.Value, r.Value)
				if s.Order == "desc" && rival.Value != heldtest.Null && r.Value != heldtest.Null {
					order = -order
				}
				if s.Ties == "break" {
					order = cmp.Or(order, byValue(rival, r), j-i)
				}
				if rival.Time == r.Time && keyOf(rival) == keyOf(r) && order < 0 {
					rank++
				}
			}
			if rank <= s.N {
				kept = append(kept, strings.Replace(r.Line(), "}", fmt.Sprintf(`,"rank":%d}`, rank), 1))
			}
		}
		check(t, heldtest.Play(t, random, planFor(t, s, heldtest.Stream), rows), len(rows), kept, late, operator.Filtered)
	})
}

func TestValidation(t *testing.T) {
	ranked := operator.Stream{Schema: batch.Schema{{Name: "rank", Type: batch.Int}}, Windowed: true}
	for _, c := range []struct {
		settings   operator.Settings
		input      operator.Stream
		path, text string
	}{
		{&topSettings{N: 1, By: "value"}, operator.Stream{Schema: heldtest.Schema}, "input", "not results of a window"},
		{&topSettings{N: 1, By: "rank"}, ranked, "input", "adds the column rank"},
		{&topSettings{By: "value"}, heldtest.Stream, "n", "use 1 or more"},
		{&topSettings{N: 1, By: "valeu"}, heldtest.Stream, "by", `did you mean "value"`},
		{&topSettings{N: 1, By: "value", Key: []string{"key", "key"}}, heldtest.Stream, "key.1", "listed twice"},
		{&dedupeSettings{}, heldtest.Stream, "within", "not above zero"},
		{&dedupeSettings{Within: time.Second, Key: []string{"id"}}, heldtest.Stream, "key.0", `no column "id"`},
		{&dedupeSettings{Within: time.Second, Allowance: lateness.Allowance{AllowedLateness: -1}}, heldtest.Stream, "allowed_lateness", "less than nothing"},
	} {
		_, err := c.settings.Plan(&operator.Planner{Inputs: []operator.Stream{c.input}})
		heldtest.Refused(t, err, c.path, c.text)
	}
}

func TestShapesAreAStoredFormat(t *testing.T) {
	for settings, want := range map[operator.Settings]map[string]string{
		&topSettings{N: 3, By: "value", Key: byKey, Order: "desc", Ties: "break"}: {"n": "3", "by": "value", "order": "desc", "ties": "break"},

		&dedupeSettings{Key: byKey, Within: time.Minute}: {"within": "1m", "allowed_lateness": "0s"},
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
			heldtest.Benchmark(b, planFor(b, &dedupeSettings{Key: byKey, Within: 5 * time.Millisecond}, heldtest.Stream), heldtest.Load{Hot: hot, Delay: 10_000})
		})
		b.Run("top-n/"+name, func(b *testing.B) {
			heldtest.Benchmark(b, planFor(b, &topSettings{N: 10, By: "value", Key: byKey}, heldtest.Stream), heldtest.Load{Hot: hot, Window: 10_000})
		})
	}
}
