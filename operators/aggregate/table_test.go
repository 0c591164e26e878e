package aggregate

import (
	"errors"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/operator"
)

func TestTheManualListsEveryAggregate(t *testing.T) {
	manual := string(must(os.ReadFile("../../docs/windows.md")))
	for _, name := range Names(nil) {
		if base, _ := strings.CutSuffix(name, distinctSuffix); !strings.Contains(manual, "`"+name+"(") && (base == name || !slices.Contains(haveDistinct, base)) {
			t.Errorf("docs/windows.md lacks %s", name)
		}
	}
}

// oneFunction is a program's extensions.
type oneFunction string

func (f oneFunction) Find(kind operator.Kind, name string) operator.Extension {
	if kind != operator.FunctionKind || name != string(f) {
		return nil
	}
	return expression.Function{Name: name}
}

func (oneFunction) Names(operator.Kind) []string { return nil }

func TestAProgramsFunctionHidesALaterAggregate(t *testing.T) {
	for name, listed := range map[string]bool{"percentile": false, "sum_distinct": false, "max": true} {
		if slices.Contains(Names(&operator.Planner{Extensions: oneFunction(name)}), name) != listed {
			t.Errorf("with a function called %s, that it is an aggregate is not %v", name, listed)
		}
	}
}

func TestDistinctForms(t *testing.T) {
	expectInAnyOrder(t, ints(3, -3, 3, 8, -3, 0), map[string]string{
		"sum_distinct(x)": "8", "avg_distinct(x)": "2", "var_pop_distinct(x)": "16.5", "percentile_distinct(x, 0.5)": "1.5",
		"count_each_distinct(x)": `{"-3":1,"0":1,"3":1,"8":1}`, "sum_distinct(x > 0 ? x : nil)": "11",
	})
	expectInAnyOrder(t, floats(1e16, 1, 1, -1e16, 1e16), map[string]string{"sum_distinct(x)": "1"})
	if _, err := scattered("sum_distinct(x)", ints(math.MaxInt64, 1, 1), 0); !isCellError(err) {
		t.Errorf("a total that does not fit gave %v", err)
	}
}

func isCellError(err error) bool {
	_, ok := errors.AsType[*CellError](err)
	return ok
}

func TestTruncatedMeans(t *testing.T) {
	expectInAnyOrder(t, ints(-7, -2, -2), map[string]string{"avg_truncated(x)": "-3", "avg_truncated(-x)": "3"})
	expectInAnyOrder(t, ints(math.MaxInt64, math.MaxInt64, math.MaxInt64-1), map[string]string{"avg_truncated(x)": "9223372036854775806"})
}

func TestVariances(t *testing.T) {
	expectInAnyOrder(t, ints(1e15+4, 1e15+7, 1e15+13, 1e15+16), map[string]string{"var(x)": "30", "var_pop(x)": "22.5", "var_rounded(x)": "30", "var_pop_rounded(x)": "22"})
	expectInAnyOrder(t, ints(5), map[string]string{"var(x)": "null", "var_rounded(x)": "null", "var_pop(x)": "0", "stddev_pop(x)": "0", "var_pop_rounded(x)": "0"})
	// Unrounded, these are 22.92 and 2.2916666.
	expectInAnyOrder(t, ints(7, -3, 7, 2), map[string]string{"var_rounded(x)": "23", "var_rounded(decimal(x, 4, 1) / 10)": "0.229167"})
	expectInAnyOrder(t, ints(math.MaxInt64, -math.MaxInt64), map[string]string{"var_pop_rounded(x)": "85070591730234615847396907784232501249"})
	if _, err := scattered("var_rounded(x)", ints(math.MaxInt64, -math.MaxInt64), 0); !isCellError(err) {
		t.Errorf("a variance that does not fit gave %v", err)
	}
}

func TestFrequencies(t *testing.T) {
	expectInAnyOrder(t, ints(10, 0, 10, 40, 10), map[string]string{
		"count_each(x)": `{"0":1,"10":3,"40":1}`, "percentile(x, 0.5)": "10", "percentile(x, [0, 0.125, 0.875, 1])": "[0,5,25,40]",
		"percentile(x, 0.5, x == 40 ? 4 : 1)": "25", "percentile(x, 0, x - 10)": "40", "percentile(x, 0, x > 0 ? 1 : nil)": "10", "percentile(x, [1], 0)": "null",
	})
	for seed := range uint64(10) {
		if _, err := scattered("percentile(1, 0.5, x)", ints(math.MaxInt64-1, math.MaxInt64-1, 9), seed); !errors.Is(err, errTooFrequent) {
			t.Errorf("frequencies that do not fit gave %v", err)
		}
	}
}

func TestOrderByPosition(t *testing.T) {
	rows := timed(`[3, "b", 9, 5, []]`, `[1, "a", 1, 5, []]`, `[4, "b", 5, 5, []]`, `[2, "c", 7, 5, []]`, `[0, null, 2, 5, []]`)
	expectInAnyOrder(t, rows, map[string]string{
		"first_by_position(i)": "2", "last_by_position(i)": "5", "collect_by_position(i)": "[2,1,7,9,5]", "collect_by_position_distinct(s)": `["a","c","b"]`,
	})
	rows.Origin.Positions = []batch.Position{{Partition: "a", Row: 9}, {Partition: "a", Row: 10}, {Partition: "a.1", Row: 1}, {Partition: "b", Row: 1}, {Partition: "b", Row: 2}}
	expectInAnyOrder(t, rows, map[string]string{
		"first_by_position(i)": "9", "last_by_position(s)": `"c"`, "collect_by_position(i)": "[9,1,5,7,2]", "collect_by_position_distinct(s)": `["b","a","c"]`,
	})
	rows.Origin.Positions[2], rows.Origin.Positions[3] = batch.Position{}, batch.Position{}
	expectInAnyOrder(t, rows, map[string]string{
		"first_by_position(i)": "7", "last_by_position(i)": "2", "collect_by_position(i)": "[7,5,9,1,2]", "collect_by_position_distinct(s)": `["c","b","a"]`,
	})
}
