package aggregate

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/codec"
	"github.com/tidemark/tidemark/runtime/harness"
)

var schema = batch.Schema{
	{Name: "ts", Type: batch.Timestamp}, {Name: "s", Type: batch.String}, {Name: "i", Type: batch.Int},
	{Name: "f", Type: batch.Float}, {Name: "tags", Type: batch.ListOf(batch.String)},
}

func timed(rows ...string) *batch.Batch {
	built := harness.Rows(schema, rows...)
	built.Times = built.Columns[0].Ints
	return built
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// scattered adds the rows to several cells in a random order, and brings those
// together by a random mix of combining, saving and loading.
func scattered(text string, rows *batch.Batch, seed uint64) (batch.Column, error) {
	const parts = 4
	random := rand.New(rand.NewPCG(seed, 0))
	call := must(Compile(nil, operator.Expression(text), schemaOf(rows)))
	var in Input
	if failed := call.Evaluate(&in, rows); failed != nil {
		return batch.Column{}, failed.Err
	}
	state, total := call.New(), call.New()
	state.Grow(parts)
	total.Grow(2)
	for chunk := range slices.Chunk(random.Perm(rows.Len), 1+random.IntN(rows.Len)) {
		var cells, picked []int32
		for _, row := range chunk {
			cells, picked = append(cells, random.Int32N(parts)), append(picked, int32(row))
		}
		if err := state.Add(cells, &in, picked); err != nil {
			return batch.Column{}, err
		}
	}
	state.Combine([]int32{1}, state, []int32{0})
	total.Combine([]int32{1, 1}, state, []int32{2, 1})
	saved := must(codec.Decode(codec.Encode(&batch.Batch{Len: 2, Columns: state.Save([]int32{0, 3})})))
	if err := total.Load([]int32{1}, saved.Columns, []int32{1}); err != nil {
		return batch.Column{}, err
	}
	return total.Finish([]int32{1})
}

func schemaOf(rows *batch.Batch) batch.Schema {
	if len(rows.Columns) == 1 {
		return batch.Schema{{Name: "x", Type: rows.Columns[0].Type}}
	}
	return schema
}

func expectInAnyOrder(t *testing.T, rows *batch.Batch, want map[string]string) {
	t.Helper()
	for text, result := range want {
		for seed := range uint64(30) {
			column := must(scattered(text, rows, seed))
			if got := string(column.AppendJSON(nil, 0)); got != result {
				t.Errorf("%s = %s with seed %d, want %s", text, got, seed, result)
				break
			}
		}
	}
}

func TestResults(t *testing.T) {
	expectInAnyOrder(t, timed(
		`[2, "b", 4, 1.5, ["x"]]`, `[1, "c", null, -2, []]`, `[3, null, -1, null, null]`, `[4, "", 4, 8, ["y"]]`, `[0, null, null, null, null]`,
	), map[string]string{
		"count()": "5", "count(i)": "3", "count_if(f > 0)": "2", "count_distinct(i)": "2", "count_distinct(s)": "3",
		"sum(i)": "7", "sum(f)": "7.5", "sum(i * 2)": "14", "avg(f)": "2.5", "avg(i * 3)": "7",
		"min(i)": "-1", "max(f)": "8", "min(s)": `""`, "max(s)": `"c"`, "max(ts)": `"1970-01-01T00:00:04Z"`, "min(i > 0)": "false",
		"min_by(s, f)": `"c"`, "max_by(tags, f)": `["y"]`, "min_by(s, i)": `"b"`,
		"first(s)": `"c"`, "first(i)": "4", "last(f)": "8", "collect(i)": "[4,-1,4]", "collect(s)": `["c","b",""]`,
		"approx_count_distinct(s)": "3",
	})
}

func TestOnlyNulls(t *testing.T) {
	want := map[string]string{"count(i)": "0", "count_if(i > 0)": "0", "count_distinct(s)": "0", "approx_count_distinct(s)": "0", "count_each(s)": "{}"}
	for _, text := range strings.Fields("sum(i) sum(f) avg(i) avg(f) stddev(f) min(i) max(f) max(s) min_by(ts,i) max_by(i,ts) first(s) last(tags) collect(i) approx_quantile(f,0.5) " +
		"avg_truncated(i) var_pop(f) var_pop_rounded(i) sum_distinct(i) percentile(i,0) percentile(f,[1]) first_by_position(i) collect_by_position_distinct(s)") {
		want[text] = "null"
	}
	expectInAnyOrder(t, timed(`[1, null, null, null, null]`, `[2, null, null, null, null]`), want)
}

func TestTiesOfRowsWithNoPositionGoByTheirColumns(t *testing.T) {
	expectInAnyOrder(t, timed(`[1, "b", 1, 5, []]`, `[1, "a", 9, 5, []]`, `[1, null, 7, 5, []]`, `[1, "b", 1, 5, []]`), map[string]string{
		"first(i)": "9", "last(i)": "7", "collect(i)": "[9,1,1,7]", "min_by(i, f)": "9", "max_by(i, f)": "9",
	})
}

func TestTiesGoByPartitionAndPosition(t *testing.T) {
	rows := timed(`[1, "b", 9, 5, []]`, `[1, "a", 1, 5, []]`, `[1, "z", 5, 5, []]`, `[1, "c", 7, 5, []]`, `[1, "d", 2, 5, []]`)
	rows.Origin.Positions = []batch.Position{{Partition: "a", Row: 9}, {Partition: "a", Row: 10}, {Partition: "a.1", Row: 1}, {Partition: "b", Row: 1}, {Partition: "b", Row: 1}}
	expectInAnyOrder(t, rows, map[string]string{
		"first(i)": "9", "last(i)": "7", "collect(i)": "[9,1,5,2,7]", "min_by(i, f)": "9", "max_by(i, f)": "9",
	})
	rows.Times = []int64{2, 2, 1, 2, 2}
	expectInAnyOrder(t, rows, map[string]string{"min_by(i, f)": "5", "max_by(i, f)": "5"})
	// A restored job can have both kinds.
	rows.Times, rows.Origin.Positions[3] = rows.Columns[0].Ints, batch.Position{}
	expectInAnyOrder(t, rows, map[string]string{"first(i)": "7", "last(i)": "2", "collect(i)": "[7,9,1,5,2]"})
}

func TestATieOfZeroAndMinusZeroHasOneWinner(t *testing.T) {
	expectInAnyOrder(t, timed(`[1, "a", 1, 0, []]`, `[1, "a", 1, -0.0, []]`), map[string]string{"first(f)": "-0", "last(f)": "0", "max_by(f, f)": "-0"})
}

func floats(values ...float64) *batch.Batch {
	return &batch.Batch{Len: len(values), Columns: []batch.Column{{Type: batch.Float, Floats: values}}}
}

func ints(values ...int64) *batch.Batch {
	return &batch.Batch{Len: len(values), Columns: []batch.Column{{Type: batch.Int, Ints: values}}}
}

func TestAwkwardFloats(t *testing.T) {
	expectInAnyOrder(t, floats(0, math.Copysign(0, -1)), map[string]string{"min(x)": "-0", "max(x)": "0", "count_distinct(x)": "1"})
	expectInAnyOrder(t, floats(1, math.NaN(), 3, math.NaN()), map[string]string{"min(x)": `"NaN"`, "max(x)": `"NaN"`, "count_distinct(x)": "3"})
	expectInAnyOrder(t, floats(1, math.Inf(1), 3), map[string]string{"sum(x)": `"+Inf"`, "stddev(x)": `"NaN"`})
	expectInAnyOrder(t, floats(1e16, 1, 1, -1e16, 1), map[string]string{"sum(x)": "3"})
	if _, err := scattered("approx_quantile(x, 0.5)", floats(1, math.Inf(1)), 0); err == nil || !strings.Contains(err.Error(), "+Inf") {
		t.Errorf("an infinity in a quantile gave %v", err)
	}
}

func TestExtremesAtTheEndsOfTheirRange(t *testing.T) {
	const lowest, highest = "-9223372036854775808", "9223372036854775807"
	expectInAnyOrder(t, ints(math.MinInt64, math.MinInt64), map[string]string{"min(x)": lowest, "max(x)": lowest})
	expectInAnyOrder(t, ints(math.MaxInt64, math.MaxInt64), map[string]string{"min(x)": highest, "max(x)": highest})
	expectInAnyOrder(t, ints(math.MinInt64, 0, math.MaxInt64), map[string]string{"min(x)": lowest, "max(x)": highest})
	expectInAnyOrder(t, floats(math.Inf(-1), math.Inf(-1)), map[string]string{"min(x)": `"-Inf"`, "max(x)": `"-Inf"`})
	expectInAnyOrder(t, floats(math.Inf(1), math.Inf(1)), map[string]string{"min(x)": `"+Inf"`, "max(x)": `"+Inf"`})
	expectInAnyOrder(t, floats(-2.5, -1, -7), map[string]string{"min(x)": "-7", "max(x)": "-1"})
}

func TestStddevKeepsItsDigits(t *testing.T) {
	for seed := range uint64(30) {
		got := must(scattered("stddev(x)", ints(1e15+4, 1e15+7, 1e15+13, 1e15+16), seed)).Floats[0]
		if math.Abs(got-math.Sqrt(30)) > 1e-12 {
			t.Fatalf("got %v, want %v", got, math.Sqrt(30))
		}
	}
	expectInAnyOrder(t, ints(5), map[string]string{"stddev(x)": "null"})
}

func TestOnlyTheTotalMustFit(t *testing.T) {
	expectInAnyOrder(t, ints(math.MaxInt64, math.MaxInt64, math.MinInt64, math.MinInt64, 5), map[string]string{"sum(x)": "3"})
	expectInAnyOrder(t, ints(math.MinInt64, math.MinInt64), map[string]string{"avg(x)": "-9223372036854776000"})
	_, err := scattered("sum(x)", ints(math.MinInt64, -1), 0)
	if _, ok := errors.AsType[*CellError](err); !ok || !strings.Contains(err.Error(), "-9223372036854775809") {
		t.Errorf("got %v, want an error with the total", err)
	}
}

// The sizes lie on both sides of the one at which the sketch turns dense.
func TestApproxCountDistinct(t *testing.T) {
	for _, distinct := range []int{100, mostListed, mostListed + 1, 3 * mostListed, 9000, 40_000, 150_000} {
		values := make([]int64, distinct+distinct/4)
		for i := range values {
			values[i] = int64(i % distinct)
		}
		first := must(scattered("approx_count_distinct(x)", ints(values...), 0)).Ints[0]
		if off := math.Abs(float64(first)/float64(distinct) - 1); off > 0.025 || off > 0 && distinct <= mostListed {
			t.Errorf("%d values were counted as %d", distinct, first)
		}
		for seed := range uint64(4) {
			if got := must(scattered("approx_count_distinct(x)", ints(values...), seed+1)).Ints[0]; got != first {
				t.Errorf("%d values were counted as %d in one order and %d in another", distinct, first, got)
			}
		}
	}
}

func TestApproxQuantile(t *testing.T) {
	values := make([]float64, 2001)
	for i := range values {
		values[i] = math.Pow(float64(i-500), 3)
	}
	for _, quantile := range []float64{0, 0.125, 0.25, 0.5, 0.875, 1} {
		text, want := fmt.Sprintf("approx_quantile(x, %v)", quantile), values[int(quantile*2000)]
		got := must(scattered(text, floats(values...), 1)).Floats[0]
		if again := must(scattered(text, floats(values...), 2)).Floats[0]; got != again || math.Abs(got-want) > quantileError*math.Abs(want) {
			t.Errorf("%s = %v and then %v, want about %v", text, got, again, want)
		}
	}
}

func TestLosersAreFreed(t *testing.T) {
	call := must(Compile(nil, "last(s)", schema))
	state := call.New()
	state.Grow(1)
	for i := range 1000 {
		var in Input
		call.Evaluate(&in, timed(fmt.Sprintf(`[%d, "v%[1]d", 0, 0, []]`, i)))
		if err := state.Add([]int32{0}, &in, []int32{0}); err != nil {
			t.Fatal(err)
		}
	}
	result := must(state.Finish([]int32{0}))
	if kept := state.(*winners).kept.Len; kept > 20 || string(result.Text(0)) != "v999" {
		t.Errorf("got %s from %d kept rows", result.Text(0), kept)
	}
}

func TestBadCalls(t *testing.T) {
	for text, want := range map[operator.Expression]string{
		"summ(i)": `did you mean "sum"`, "sum()": "write sum(x)", "min_by(i)": "write min_by(x, y)", "sum(s)": "needs a number",
		"count_if(i)": "needs a condition", "max(nope)": "nope", "sum([i])": "such as sum([i])",
		"round(avg(f))":          `no aggregate "round"`,
		"approx_quantile(i, 99)": "from 0 to 1", "approx_quantile(i, f)": "from 0 to 1",
		"percentile(i, 2)": "from 0 to 1", "percentile(i, f)": "from 0 to 1", "percentile(i, [0.5, nil])": "from 0 to 1", "percentile(i, 'a')": "from 0 to 1",
		"percentile(i, 1, f)": "needs an int", "avg_truncated(f)": "needs an int", "var_rounded(f)": "use var", "count_each(tags)": "single value",
		"sum_distinct(s)": "needs a number", "sum_distinct()": "write sum_distinct(x)", "first_distinct(i)": "no aggregate",
	} {
		if _, err := Compile(nil, text, schema); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want an error with %q", text, err, want)
		}
	}
}

func TestLoadRefusesAnotherAggregatesState(t *testing.T) {
	states := NewStates([]*Call{must(Compile(nil, "sum(f)", schema))})
	states.Grow(1)
	if err := states.Load([]int32{0}, ints(1).Columns, []int32{0}); !errors.Is(err, errSavedState) {
		t.Errorf("got %v", err)
	}
}
