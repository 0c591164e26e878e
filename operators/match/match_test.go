package match

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held/heldtest"
	"github.com/tidemark/tidemark/runtime/harness"
)

// named takes names and expressions in turn.
func named(texts ...string) (entries operator.Named[operator.Expression]) {
	for i := 0; i < len(texts); i += 2 {
		entries = append(entries, operator.Entry[operator.Expression]{Name: texts[i], Value: operator.Expression(texts[i+1])})
	}
	return entries
}

// search has one measure, m, and takes variables and their conditions in turn.
func search(pattern, measure string, define ...string) *settings {
	s := newSettings()
	s.Key, s.Pattern, s.Measures, s.Define = []string{"key"}, pattern, named("m", measure), named(define...)
	return s
}

func (s *settings) within(micros time.Duration) *settings {
	s.Within = new(micros * time.Microsecond)
	return s
}

func (s *settings) skipping(to string) *settings {
	s.AfterMatch = to
	return s
}

func tryPlan(s *settings) (*operator.Plan, error) {
	return s.Plan(&operator.Planner{Inputs: []operator.Stream{heldtest.Stream}})
}

func planFor(t testing.TB, s *settings) *operator.Plan {
	t.Helper()
	plan, err := tryPlan(s)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// digits makes a row of one key for each, at the times 0, 1, 2...
func digits(values string) (rows []heldtest.Row) {
	for i, value := range values {
		rows = append(rows, heldtest.At(int64(i), "a", int(value-'0')))
	}
	return rows
}

func overflowsAtZero(number string) string { return "1 - " + number + " + 9223372036854775807" }

func runToEnd(t *testing.T, s *settings, values string) (*harness.Harness, error) {
	t.Helper()
	h := harness.Start(t, planFor(t, s), operator.Instance{})
	if err := h.Operator.Process(0, heldtest.Batch(digits(values)...)); err != nil {
		t.Fatal(err)
	}
	return h, h.Advance(eventtime.End)
}

// results writes each as its measure and its time.
func results(h *harness.Harness) string {
	var texts []string
	for _, rows := range h.Outputs[mainOutput] {
		for row, at := range rows.Times {
			texts = append(texts, fmt.Sprintf("%s@%d", rows.Columns[1].AppendJSON(nil, row), at))
		}
	}
	return strings.Join(texts, " ")
}

func TestMatches(t *testing.T) {
	const all = "collect(value)"
	for name, test := range map[string]struct {
		*settings
		values, want string
	}{
		"a greedy loop of a simple pattern gives no row back": {search("A+ B", all, "A", "value < 5", "B", "value > 2"), "1340135", "[1,3,4,0,1,3,5]@6"},
		"nor at its limit":                    {search("A{1,2} B", all, "A", "value < 5"), "1239", "[2,3,9]@3"},
		"that of any other pattern does":      {search("A+ (B | B)", all, "A", "value < 5", "B", "value == 3"), "13439", "[1,3,4,3]@4"},
		"an optional end is not waited for":   {search("A B?", all, "A", "value == 1"), "12", "[1]@0"},
		"a greedy end is":                     {search("A B+", all, "A", "value == 1", "B", "value == 2"), "1223122", "[1,2,2]@3 [1,2,2]@6"},
		"until the deadline":                  {search("A B+", all, "A", "value == 1").within(3), "12345", "[1,2,3]@3"},
		"within excludes its end":             {search("A X*? B", all, "A", "value == 1", "B", "value == 2").within(3), "1002102", "[1,0,2]@6"},
		"the first alternative is preferred":  {search("A B | A", "classifier()", "B", "value == 2"), "123", `"B"@1 "A"@2`},
		"a group repeats":                     {search("(A B){2,} C", "count(A)", "A", "value == 1", "B", "value == 2", "C", "value == 3"), "123121212313", "3@9"},
		"a match waits for an earlier start":  {search("A B* C", all, "B", "value != A.value and value > 0", "C", "value == A.value").skipping(toNextRow), "12230", "[2,2]@4"},
		"the tested row counts":               {search("A+ B", "sum(A.value)", "A", "sum(A.value) < 6"), "12345", "3@2 4@4"},
		"prev reads before the match":         {search("U{2}", "prev(first(value))", "U", "value > prev(value)"), "51239", "1@3"},
		"navigation moves only the columns":   {search("A B? C", "last(B.value ?? 7) + first(value * 10, 1)", "B", "false"), "12", "27@1"},
		"both spellings of a column":          {search("A B", `A["value"] * 10 + $env["value"]`), "12", "12@1"},
		"max is also a function":              {search("A B", "max(A.value, B.value) + max(A.value)"), "12", "3@1"},
		"match_time is the result's time":     {search("A B+", "match_time().UnixMicro()", "B", "value == 2"), "123", "2@2"},
		"a skipped start cannot fail the job": {search("A B C", all, "B", overflowsAtZero("A.value")+" > 0"), "100", "[1,0,0]@2"},
		"nor can a row that is never tested":  {search("A B", all, "B", overflowsAtZero("value")+" > 0"), "01", "[0,1]@1"},
	} {
		t.Run(name, func(t *testing.T) {
			h, err := runToEnd(t, test.settings, test.values)
			if got := results(h); err != nil || got != test.want {
				t.Errorf("got %s and %v, want %s", got, err, test.want)
			}
		})
	}
}

func TestFailures(t *testing.T) {
	crowded := search("A B*? C*? D", "count()", "D", "sum(B.value) < 0")
	crowded.MaxPartialMatches = 5
	for want, s := range map[string]*settings{
		`the condition of B fails on the row at 1970-01-01T00:00:00.000001Z of the match from 1970-01-01T00:00:00Z for the key {"key":"a"}: `: search("A B", "1", "B", overflowsAtZero("value")+" > 0"),
		"the condition of A fails on the row at 1970-01-01T00:00:00.000001Z":                                                                  search("A+ B", "1", "A", "max("+overflowsAtZero("A.value")+") > 0"),
		`the measure "m" fails`:                                          search("A B", overflowsAtZero("B.value")),
		"cannot skip to first A, since that is the":                      search("A B", "1").skipping("to first A"),
		"has no such row; skip to a variable":                            search("A B? C", "1", "B", "false").skipping("to last B"),
		`for the key {"key":"a"} has over 5 partial matches; set within`: crowded,
	} {
		if _, err := runToEnd(t, s, "1011111111"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAMatchThatStillWaitsAtTheEndDrawsAWarning(t *testing.T) {
	s := search("A X*? B", "A.value", "B", "value == A.value")
	if h, err := runToEnd(t, s, "1223"); err != nil || results(h) != "" || !strings.Contains(h.Warnings["unfinished"], "set within") {
		t.Errorf("got %s, %v and %v", results(h), h.Warnings, err)
	}
	if h, err := runToEnd(t, s, "2213"); err != nil || results(h) != "2@1" || len(h.Warnings) > 0 {
		t.Errorf("got %s, %v and %v", results(h), h.Warnings, err)
	}
}

func TestTimeoutsComeWithTheWatermarkAndFreeTheirKeys(t *testing.T) {
	f := heldtest.Launch(t, planFor(t, search("Order X*? Paid", "count()", "Order", "value == 1", "Paid", "value == 2 and prev(value) > 0").within(10)), 100)
	f.Send(0, heldtest.Batch(heldtest.At(0, "a", 1), heldtest.At(1, "b", 1), heldtest.At(2, "a", 3), heldtest.At(3, "b", 2), heldtest.At(9, "c", 1)))
	f.Advance(9)
	f.Expect(mainOutput, `{"key":"b","m":2} @3`)
	f.Expect(timedOutOutput)
	f.Rescale(1)
	if awaits := f.First().Operator.(operator.Waiter).Awaits(); awaits != 10 {
		t.Errorf("it waits for %d", awaits)
	}
	f.Advance(10)
	f.Expect(timedOutOutput, `{"key":"a","m":2} @10`)
	f.Advance(19)
	f.Expect(timedOutOutput, `{"key":"a","m":2} @10`, `{"key":"c","m":1} @19`)
	f.Spill()
	if found, err := f.First().Operator.(*match).rows.table.Scan().Next(); found != nil || err != nil {
		t.Errorf("the store still has %v, %v", found, err)
	}
}

func TestTheEndOfTheInputHasItsHighestTimeAfterARestore(t *testing.T) {
	f := heldtest.Launch(t, planFor(t, search("A+", "count()")), 100)
	f.Send(0, heldtest.Batch(digits("12")...))
	if err := f.First().Operator.(operator.Spanner).Reach(eventtime.Extent{Last: 70}); err != nil {
		t.Fatal(err)
	}
	f.Advance(50)
	f.Rescale(3)
	f.Advance(eventtime.End)
	f.Expect(mainOutput, `{"key":"a","m":2} @70`)
}

type withoutReaders struct{ operator.Context }

func (withoutReaders) IsRead(output int) bool { return output == mainOutput }

func TestTimeoutsThatNothingReadsAreNotMeasured(t *testing.T) {
	h := harness.Start(t, planFor(t, search("A B", overflowsAtZero("count(B)")+" > 0", "A", "value == 1").within(5)), operator.Instance{})
	matcher := h.Operator.(*match).matcher
	matcher.ctx = withoutReaders{matcher.ctx}
	if err := h.Operator.Process(0, heldtest.Batch(digits("121")...)); err != nil {
		t.Fatal(err)
	}
	if err := h.Advance(eventtime.End); err != nil || results(h) != "true@1" {
		t.Errorf("got %s and %v", results(h), err)
	}
}

func TestALongRunIsOnePartialMatch(t *testing.T) {
	const length = 3000
	for _, s := range []*settings{
		search("A+ B", "count()", "A", "value == 1"),
		search("A B* C", "count()", "B", "value == 1").within(length / 3),
		search("A X*? B Y*? C", "count()", "C", "value == 2").skipping(toNextRow),
		search("A+", "count()", "A", "value >= (last(A.value, 2) ?? 0)"),
	} {
		h := harness.Start(t, planFor(t, s), operator.Instance{})
		if err := h.Operator.Process(0, heldtest.Batch(digits(strings.Repeat("1", length))...)); err != nil {
			t.Fatal(err)
		}
		if err := h.Advance(length); err != nil {
			t.Fatal(err)
		}
		if k := h.Operator.(*match).rows.keys[0]; len(k.partials) > 8 || k.nextStart != length {
			t.Errorf("%s has %d partial matches, and has tried %d starts", s.Pattern, len(k.partials), k.nextStart)
		}
	}
}

func BenchmarkEndless(b *testing.B) {
	for name, s := range map[string]*settings{
		"rows":       search("A B+ C", "sum(B.value)", "A", "value > 50000", "B", "value > 20000"),
		"run":        search("A+ B", "first(A.value)", "B", "false"),
		"navigation": search("A B* C", "count()", "B", "value > A.value - 50000"),
		"aggregate":  search("A+ B", "count()", "A", "sum(A.value) < 900000"),
	} {
		for _, hot := range []bool{false, true} {
			b.Run(fmt.Sprint(name, "/hot=", hot), func(b *testing.B) {
				heldtest.Benchmark(b, planFor(b, s.within(5000)), heldtest.Load{Hot: hot, Delay: 2000})
			})
		}
	}
}
