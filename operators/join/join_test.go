package join

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held/heldtest"
	"github.com/tidemark/tidemark/operators/window/shape"
	"github.com/tidemark/tidemark/runtime/harness"
)

var at = heldtest.At

// named takes names and values in turn.
func named[T ~string](texts ...string) (entries operator.Named[T]) {
	for entry := range slices.Chunk(texts, 2) {
		entries = append(entries, operator.Entry[T]{Name: entry[0], Value: T(entry[1])})
	}
	return entries
}

func pairing(kind string, selected ...string) Pairing {
	return Pairing{Key: named[string]("key", "key"), Kind: kind, Select: named[operator.Expression](selected...)}
}

func between(p Pairing, lower, upper int64) *intervalSettings {
	return &intervalSettings{Pairing: p, Between: []time.Duration{micros(lower), micros(upper)}}
}

func tumbling(p Pairing, size int64) *windowSettings {
	return &windowSettings{Pairing: p, Settings: shape.Settings{Tumbling: &shape.Tumbling{Size: shape.Size{Duration: micros(size)}}}}
}

func sessions(p Pairing, gap int64) *windowSettings {
	return &windowSettings{Pairing: p, Session: new(micros(gap))}
}

func lookupBy(kind string, selected ...string) *lookupSettings {
	return &lookupSettings{Key: named[string]("key", "key"), Kind: kind, Select: named[operator.Expression](selected...)}
}

func tryPlan(settings operator.Settings, inputs ...operator.Stream) (*operator.Plan, error) {
	return settings.Plan(&operator.Planner{Inputs: append(inputs, heldtest.Stream, heldtest.Stream)[:2]})
}

func mustPlan(t testing.TB, settings operator.Settings, inputs ...operator.Stream) *operator.Plan {
	t.Helper()
	plan, err := tryPlan(settings, inputs...)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func launch(t *testing.T, settings operator.Settings) *heldtest.Fleet {
	t.Helper()
	return heldtest.Launch(t, mustPlan(t, settings), 100)
}

func TestKindsWithDefaultColumns(t *testing.T) {
	const (
		pair      = `{"key":"a","value":1,"right_value":3} @15`
		onlyLeft  = `{"key":"b","value":2,"right_value":null} @15`
		onlyRight = `{"key":"b","value":null,"right_value":4} @18`
	)
	for kind, want := range map[string][]string{
		"inner": {pair}, "left": {pair, onlyLeft}, "right": {pair, onlyRight}, "full": {pair, onlyLeft, onlyRight},
		"semi": {`{"key":"a","value":1} @10`}, "anti": {`{"key":"b","value":2} @15`},
	} {
		t.Run(kind, func(t *testing.T) {
			f := launch(t, between(pairing(kind), -2, 5))
			f.Send(left, heldtest.Batch(at(10, "a", 1), at(10, "b", 2)))
			f.Send(right, heldtest.Batch(at(15, "a", 3), at(16, "b", 4)))
			f.Advance(eventtime.End)
			f.Expect(mainOutput, want...)
		})
	}
}

func TestResultsComeAsSoonAsTheyAreCertain(t *testing.T) {
	p := pairing("anti", "v", "value")
	for name, c := range map[string]struct {
		settings operator.Settings
		due      int64
	}{
		"interval": {between(p, 0, 5), 18}, "tumbling": {tumbling(p, 10), 20}, "session": {sessions(p, 10), 23},
	} {
		t.Run(name, func(t *testing.T) {
			f := launch(t, c.settings)
			f.Send(left, heldtest.Batch(at(12, "a", 1)))
			f.Advance(c.due - 1)
			f.Expect(mainOutput)
			if f.Advance(c.due); len(f.Lines(mainOutput)) != 1 || f.First().Sent.Watermark < c.due-1 {
				t.Errorf("got %v and the watermark %d at %d", f.Lines(mainOutput), f.First().Sent.Watermark, c.due)
			}
			if f.First().Snapshot(); len(f.First().Saved.GetTables()) > 0 {
				t.Errorf("the store still has %v", f.First().Saved.GetTables())
			}
		})
	}
}

func TestPairsOfAnIntervalJoinDoNotWait(t *testing.T) {
	f := launch(t, between(pairing("left", "sum", `left.value + right["value"]`, "text", `"é→" + left.key + right?.key`), 0, 5))
	f.Send(right, heldtest.Batch(at(3, "a", 2)))
	f.Send(left, heldtest.Batch(at(1, "a", 1)))
	f.Expect(mainOutput, `{"sum":3,"text":"é→aa"} @3`)
}

func TestSelectNeedsNoColumn(t *testing.T) {
	for _, kind := range []string{"inner", "semi"} {
		f := launch(t, between(pairing(kind, "one", "1"), 0, 0))
		f.Send(left, heldtest.Batch(at(1, "a", 1), at(1, "a", 2)))
		f.Send(right, heldtest.Batch(at(1, "a", 3)))
		f.Expect(mainOutput, `{"one":1} @1`, `{"one":1} @1`)
	}
}

func TestOnlyAJoinOfEqualTimesKeepsWindows(t *testing.T) {
	windowed := func(lower, upper int64, inputs ...operator.Stream) bool {
		return mustPlan(t, between(pairing("full"), lower, upper), inputs...).Outputs[mainOutput].Windowed
	}
	plain := operator.Stream{Schema: heldtest.Schema, Timed: true}
	if !windowed(0, 0) || windowed(0, 1) || windowed(-1, 0) || windowed(0, 0, plain) || windowed(0, 0, heldtest.Stream, plain) {
		t.Error("the results should be windowed just if both inputs are, and between is [0s, 0s]")
	}
}

func TestLocalDaysAcrossDaylightSaving(t *testing.T) {
	settings := tumbling(pairing("inner", "r", "right.value"), (24 * time.Hour).Microseconds())
	settings.Tumbling.Timezone = "Europe/Berlin"
	f := launch(t, settings)
	start, end := time.Date(2026, 3, 28, 23, 0, 0, 0, time.UTC).UnixMicro(), time.Date(2026, 3, 29, 22, 0, 0, 0, time.UTC).UnixMicro()
	f.Send(left, heldtest.Batch(at(start, "a", 0)))
	f.Send(right, heldtest.Batch(at(start-1, "a", 1), at(end-1, "a", 2), at(end, "a", 3)))
	f.Advance(eventtime.End)
	f.Expect(mainOutput, heldtest.Line(`{"r":2,"window_start":"2026-03-28T23:00:00Z","window_end":"2026-03-29T22:00:00Z"}`, end-1))
}

func TestANullInAnyKeyColumnMatchesNothing(t *testing.T) {
	p := pairing("left", "r", "right.key")
	p.Key = named[string]("key", "key", "value", "value")
	f, partial := launch(t, between(p, 0, 0)), at(1, "a", 0)
	partial.Value = heldtest.Null
	for side := range joinSides {
		f.Send(side, heldtest.Batch(partial, at(1, "b", 1)))
	}
	f.Advance(eventtime.End)
	f.Expect(mainOutput, `{"r":null} @1`, `{"r":"b"} @1`)
}

// After idleness, the operator's watermark can be ahead of a row's own mark.
func TestRowsBehindTheOperatorAreLate(t *testing.T) {
	p := pairing("full")
	for name, settings := range map[string]operator.Settings{"interval": between(p, -5, 5), "tumbling": tumbling(p, 10), "session": sessions(p, 5), "temporal": asOf(pairing("left"), forever)} {
		t.Run(name, func(t *testing.T) {
			f := launch(t, settings)
			f.Advance(3_000_000)
			f.Send(left, heldtest.Batch(at(1_000_009, "a", 1)))
			f.Rescale(1)
			f.Send(left, heldtest.Batch(at(2_999_000, "a", 2)))
			f.Send(right, heldtest.Batch(at(2_000_009, "a", 3)))
			f.Advance(eventtime.End)
			f.Expect(mainOutput)
			f.Expect(1+right, `{"key":"a","value":3} @2000009`)
			for output, delay := range map[string]string{"left_late": "2s", "right_late": "1s"} {
				if got := f.First().Warnings[output]; !strings.Contains(got, "tested."+output) || !strings.Contains(got, "; "+delay+" more delay") {
					t.Errorf("the warning for %s is %q, want advice of %s", output, got, delay)
				}
			}
		})
	}
}

func TestFailingSelectNamesThePair(t *testing.T) {
	h := launch(t, between(pairing("inner", "n", "int(right.key)"), 0, 0)).First()
	if err := h.Operator.Process(left, heldtest.Batch(at(1, "x", 1))); err != nil {
		t.Fatal(err)
	}
	err := h.Operator.Process(right, heldtest.Batch(at(1, "x", 1)))
	if err == nil || !strings.Contains(err.Error(), `in the pair {"right.key":"x"}: column "n"`) || strings.Contains(err.Error(), "$env") {
		t.Errorf("got %v", err)
	}
}

func TestColumnNames(t *testing.T) {
	odd := operator.Stream{Schema: append(slices.Clip(heldtest.Schema),
		batch.Field{Name: "window_start", Type: batch.Timestamp}, batch.Field{Name: "user-id", Type: batch.Int}, batch.Field{Name: "right_value", Type: batch.Int})}
	for want, settings := range map[string]operator.Settings{
		"key value left_window_start user-id right_value right_right_value window_start window_end": tumbling(pairing("inner"), 1),
		"id window_end window_start":                 tumbling(pairing("inner", "id", "left.user-id", "window_end", "window_end"), 1),
		"key value window_start user-id right_value": lookupBy("left", "value", "right.value ?? input.value"),

		"key value window_start user-id right_value table_value": lookupBy("left"),
	} {
		if got := strings.Join(mustPlan(t, settings, odd).Outputs[mainOutput].Schema.Names(), " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestLookupRefusesDuplicateKeys(t *testing.T) {
	read := func(name string, rows ...row) *batch.Batch {
		table := heldtest.Batch(rows...)
		table.Origin = batch.Origin{Partition: batch.Partition{Name: name}, FirstLine: 2}
		return table
	}
	for remedy, restore := range map[string]bool{"remove one of the rows": false, "the first comes from saved state": true} {
		f := launch(t, lookupBy("left"))
		if f.Send(right, read("a.csv", at(0, "x", 1), at(0, "y", 2))); restore {
			f.Rescale(2)
		}
		err := f.First().Operator.Process(right, read("b.csv", at(0, "y", 3)))
		if want := `the table has the key {"key":"y"} twice, at a.csv:3 and at b.csv:2; ` + remedy; err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestLookupKeepsWhatRowsCarry(t *testing.T) {
	input := operator.Stream{Schema: heldtest.Schema, Partitioned: true}
	plan := mustPlan(t, lookupBy("inner"), input)
	if plan.NeedsTime || !plan.Outputs[mainOutput].Partitioned {
		t.Errorf("a lookup cannot come before a watermark: %+v", plan)
	}
	h := harness.Start(t, plan, operator.Instance{})
	behind := at(1, "a", 2)
	behind.Mark = 7
	rows := heldtest.Batch(at(9, "unknown", 1), behind)
	rows.Origin = batch.Origin{Partition: batch.Partition{Name: "in.csv"}, FirstLine: 2}
	for _, side := range []int{right, left} {
		if err := h.Operator.Process(side, rows.Slice(side, 2)); err != nil {
			t.Fatal(err)
		}
	}
	if got := h.Outputs[mainOutput][0]; got.Len != 1 || got.Mark(0) != 7 || got.Place(0) != "in.csv:3" || len(h.Warnings) > 0 {
		t.Errorf("got %+v and the warnings %v", got, h.Warnings)
	}
}

func TestLookupWarnsOfAnEmptyTable(t *testing.T) {
	f := launch(t, lookupBy("left"))
	if f.Send(left, heldtest.Batch(at(1, "a", 1))); !strings.Contains(f.First().Warnings["table"], "no row") {
		t.Errorf("got the warnings %v", f.First().Warnings)
	}
}

func TestValidation(t *testing.T) {
	inner := pairing("inner")
	keyed := func(l, r string) operator.Settings { return between(Pairing{Key: named[string](l, r)}, 0, 0) }
	twoShapes, impatient := tumbling(inner, 1), between(inner, 0, 0)
	twoShapes.Session, impatient.AllowedLateness = new(time.Second), -time.Second
	for _, c := range []struct {
		settings   operator.Settings
		path, text string
	}{
		{keyed("kye", "key"), "key.kye", `left has no column "kye"; did you mean "key"`},
		{keyed("key", "id"), "key.key", `right has no column "id"`},
		{keyed("key", "value"), "key.key", "left.key is of type string and right.value is of type int"},
		{&intervalSettings{Between: []time.Duration{1}}, "between", "two durations, not 1"},
		{between(inner, 5e6, -2e6), "between", "write [-2s, 5s]"},
		{between(inner, 0, 5e15), "between.1", "more than a century"},
		{impatient, "allowed_lateness", "less than nothing"},
		{tumbling(inner, 0), "tumbling.size", "not above zero"},
		{sessions(inner, 0), "session", "not above zero"},
		{asOf(inner, -1), "forget_after", "not above zero"},
		{twoShapes, "session", "tumbling and session are both set"},
		{between(Pairing{Select: operator.Named[operator.Expression]{}}, 0, 0), "select", "select is empty"},
		{between(pairing("inner", "v", "value"), 0, 0), "select.v", "write left.value or right.value"},
		{between(pairing("inner", "v", "left.valeu"), 0, 0), "select.v", `did you mean "left.value"`},
		{between(pairing("inner", "v", "left.key * 2"), 0, 0), "select.v", "left.key"},
		{between(pairing("anti", "v", "right.value"), 0, 0), "select.v", "an anti join gives only left rows"},
		{between(pairing("inner", "", "1"), 0, 0), "select.", "name is empty"},
		{lookupBy("left", "v", "value"), "select.v", "write input.value or table.value"},
		{&lookupSettings{}, "key", "key is empty"},
	} {
		_, err := tryPlan(c.settings)
		heldtest.Refused(t, err, c.path, c.text)
	}
	_, err := tryPlan(lookupBy("left"), heldtest.Stream, operator.Stream{Schema: heldtest.Schema, Revised: true})
	heldtest.Refused(t, err, "table", "revises its results")
}

func TestShapesAreAStoredFormat(t *testing.T) {
	const schema = "{key: string, value: int}"
	shared := map[string]string{"key": "{key: string} = {key: string}", "kind": "left", "left": schema, "right": schema}
	for settings, want := range map[operator.Settings]map[string]string{
		between(pairing("left"), -2e6, 5e6): {"between": "[-2s, 5s]", "allowed_lateness": "0s"},
		tumbling(pairing("left"), 5e6):      {"window": "tumbling 5s, offset 0s"},
		sessions(pairing("left"), 5e6):      {"window": "session 5s"},
	} {
		maps.Copy(want, shared)
		if got := mustPlan(t, settings).Shape; !maps.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
