package transform

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
)

var (
	stream = operator.Stream{
		Schema:      batch.Schema{{Name: "a", Type: batch.Int}, {Name: "s", Type: batch.String}},
		Partitioned: true, Timed: true, Windowed: true, Bounded: true,
	}
	planner = &operator.Planner{Inputs: []operator.Stream{stream}}
	skip    = operator.OnError{OnError: "skip"}
)

func input() *batch.Batch {
	rows := harness.Rows(stream.Schema, `[1, "5"]`, `[2, "x"]`, `[3, null]`, `[4, "7"]`, `[5, "0"]`)
	rows.Times, rows.Marks = []int64{10, 20, 30, 40, 50}, []int64{11, 21, 31, 41, 51}
	rows.Origin = batch.Origin{Partition: batch.Partition{Name: "in.csv"}, FirstLine: 2}
	return rows
}

func set(pairs ...string) (entries operator.Named[operator.Expression]) {
	for _, pair := range pairs {
		name, text, _ := strings.Cut(pair, ": ")
		entries = append(entries, operator.Entry[operator.Expression]{Name: name, Value: operator.Expression(text)})
	}
	return entries
}

func run(t *testing.T, settings operator.Settings, rows *batch.Batch) (*harness.Harness, error) {
	t.Helper()
	plan, err := settings.Plan(planner)
	if err != nil {
		t.Fatal(err)
	}
	h := harness.Start(t, plan, operator.Instance{})
	return h, h.Operator.Process(0, rows)
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestFilterAccountsForEveryRow(t *testing.T) {
	h, err := run(t, &filterSettings{"int(s) > 1", skip}, input())
	same(t, err, nil)
	same(t, h.Lines(mainOutput), []string{`{"a":1,"s":"5"}`, `{"a":4,"s":"7"}`})
	same(t, h.Counts[operator.Filtered], 2)
	kept, bad := h.Outputs[mainOutput][0], h.Outputs[errorsOutput][0]
	same(t, [][]int64{kept.Times, kept.Marks, kept.Origin.Lines}, [][]int64{{10, 40}, {11, 41}, {2, 5}})
	same(t, bad.Len, 1)
	same(t, []string{string(bad.Columns[0].Text(0)), string(bad.Columns[1].Text(0))}, []string{`{"a":2,"s":"x"}`, "in.csv:3"})
	same(t, h.Plan.Outputs[mainOutput].Stream, stream)
	same(t, h.Plan.AcceptsRevisions, false)
}

func TestNothingIsCopiedWhenNoRowIsDropped(t *testing.T) {
	rows := input()
	for _, settings := range []operator.Settings{&filterSettings{Where: "a > 0"}, &mapSettings{Set: set("b: a + 1")}} {
		h, _ := run(t, settings, rows)
		out := h.Outputs[mainOutput][0]
		same(t, &out.Columns[0].Ints[0] == &rows.Columns[0].Ints[0], true)
		same(t, []any{out.Times, out.Marks, out.Origin}, []any{rows.Times, rows.Marks, rows.Origin})
	}
	same(t, rows, input())
}

func TestABadRowFailsTheJobByDefault(t *testing.T) {
	for _, settings := range []operator.Settings{&filterSettings{Where: "int(s) > 1"}, &mapSettings{Set: set("n: int(s)")}} {
		if _, err := run(t, settings, input()); err == nil || !strings.HasPrefix(err.Error(), "in.csv:3: ") || !strings.Contains(err.Error(), `"x"`) {
			t.Errorf("got %v", err)
		}
	}
}

func TestMapColumns(t *testing.T) {
	for want, settings := range map[string]*mapSettings{
		`{"a":1,"s":"5","b":2,"c":4}`: {Set: set("b: a + 1", "c: b * 2")},
		`{"a":"5","s":1}`:             {Set: set("a: s", "s: a")},
		`{"s":"5","a":1}`:             {Keep: []string{"s", "a"}},
		`{"c":3,"s":"5","b":2}`:       {Set: set("b: 2", "c: 3"), Keep: []string{"c", "s"}},
		`{"s":"5","a":-1}`:            {Set: set("a: -a"), Keep: []string{"s"}},
		`{"b":1}`:                     {Set: set("b: a"), Keep: []string{}},
	} {
		h, _ := run(t, settings, input())
		same(t, h.Lines(mainOutput)[0], want)
		flags := h.Plan.Outputs[mainOutput].Stream
		flags.Schema = stream.Schema
		same(t, flags, stream)
		same(t, h.Plan.AcceptsRevisions, true)
	}
}

func TestMapReportsABadRowOnce(t *testing.T) {
	h, _ := run(t, &mapSettings{set("n: int(s)", "m: a < 3 ? int(s + '!') : a"), []string{"n"}, skip}, input())
	same(t, h.Lines(mainOutput), []string{`{"n":null,"m":3}`, `{"n":7,"m":4}`, `{"n":0,"m":5}`})
	same(t, h.Outputs[mainOutput][0].Times, []int64{30, 40, 50})
	bad := h.Outputs[errorsOutput][0]
	same(t, bad.Len, 2)
	same(t, []string{string(bad.Columns[2].Text(0)[:10]), string(bad.Columns[2].Text(1)[:10])}, []string{`column "m"`, `column "n"`})
}

func TestErrorsNameTheirSetting(t *testing.T) {
	for want, settings := range map[string]operator.Settings{
		"where":  &filterSettings{Where: "a"},
		"":       &mapSettings{},
		"set.b":  &mapSettings{Set: set("b: c", "c: 1")},
		"set.c":  &mapSettings{Set: set("c: 1", "c: 2")},
		"keep.0": &mapSettings{Keep: []string{"z"}},
		"keep.1": &mapSettings{Keep: []string{"a", "a"}},
	} {
		_, err := settings.Plan(planner)
		if fault, ok := errors.AsType[*operator.SettingError](err); !ok || strings.Join(fault.Path, ".") != want {
			t.Errorf("got %#v, want an error at %q", err, want)
		}
	}
}

func doubling(times int) operator.Named[operator.Expression] {
	entries := set("c0: s")
	for i := range times {
		entries = append(entries, set(fmt.Sprintf("c%d: c%d + c%[2]d", i+1, i))...)
	}
	return entries
}

func TestAMapCannotBuildWithoutLimit(t *testing.T) {
	_, err := run(t, &mapSettings{Set: doubling(39)}, input())
	if err == nil || !strings.Contains(err.Error(), `in.csv:2: column "c26"`) || !strings.Contains(err.Error(), "64 MiB") {
		t.Errorf("got %.300v", err)
	}
}

func TestAMapTakesLargeRowsAFewAtATime(t *testing.T) {
	h, err := run(t, &mapSettings{Set: doubling(24)}, input())
	same(t, err, nil)
	var times []int64
	for _, rows := range h.Outputs[mainOutput] {
		if times = append(times, rows.Times...); rows.Size() > 65<<20 {
			t.Errorf("a batch takes %d bytes", rows.Size())
		}
	}
	same(t, times, input().Times)
}
