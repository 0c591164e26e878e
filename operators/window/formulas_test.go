package window

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
)

var sales = batch.Schema{
	{Name: "key", Type: batch.String}, {Name: "price", Type: batch.DecimalOf(12, 2)}, {Name: "qty", Type: batch.Int}, {Name: "l", Type: batch.ListOf(batch.Int)},
}

func planSales(entries string) (*operator.Plan, error) {
	return tryPlan(settings{Key: []string{"key"}, Settings: tumbling(5 * time.Second), Aggregate: aggregates(entries)}, sales, false)
}

// sell runs three rows, with a restore before the window fires.
func sell(t *testing.T, entries string, positions ...batch.Position) ([]string, error) {
	t.Helper()
	plan, err := planSales(entries)
	if err != nil {
		t.Fatal(err)
	}
	h := harness.Start(t, plan, operator.Instance{})
	rows := harness.Rows(sales, `["a", 1.10, 3, [1, 2]]`, `["a", 2.05, 1, [7]]`, `["b", 9.99, 0, []]`)
	rows.Times, rows.Origin.Positions = []int64{second, second, second}, positions
	for row := range rows.Len {
		if err := h.Operator.Process(0, rows.Slice(row, row+1)); err != nil {
			t.Fatal(err)
		}
		h.Restore(h.Snapshot())
	}
	err = h.Advance(eventtime.End)
	var values []string
	for _, line := range h.Lines(mainOutput) {
		_, value, _ := strings.Cut(strings.TrimSuffix(line, "}"), `"x":`)
		values = append(values, value)
	}
	return values, err
}

func TestExpressionsOverAggregates(t *testing.T) {
	for text, want := range map[string]string{
		"sum(price*qty)/sum(qty)":                     "1.337500 null",
		"round(avg(price),2)":                         "1.58 9.99",
		"sum(price*1.10)+0.005":                       "3.4700 10.9940",
		"count()/(window_end-window_start).Seconds()": "0.4 0.2",
		"upper(key)+string(count())":                  `"A2" "B1"`,
		"max(sum(qty),2)":                             "4 2",
		"max(max(qty,2))":                             "3 2",
		"sum(sum(l))":                                 "10 0",
		"sum(collect(qty))":                           "4 0",
		"first(sort(collect(qty)))":                   "1 0",
		"map(collect(qty),#*count())":                 "[6,2] [0]",
		"{low:min(price),n:count()}":                  `{"low":1.10,"n":2} {"low":9.99,"n":1}`,
		"toDate(window_start)":                        `"1970-01-01" "1970-01-01"`,
	} {
		if got, err := sell(t, "x="+text); err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s gives %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestAFailedExpressionNamesItsWindowAndKey(t *testing.T) {
	_, err := sell(t, "n=count() x=decimal(sum(price)*2,3,2)")
	if want := `aggregate x, for the key {"key":"b"} in the window [1970-01-01T00:00:00Z, 1970-01-01T00:00:05Z): decimal(sum(price) * 2, 3, 2), given 19.98`; err == nil || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("got %v", err)
	}
}

func TestEqualCallsShareStateAndPlainOnesKeepTheirs(t *testing.T) {
	for entries, want := range map[string]string{
		"a=count() b=sum(qty*1.50) c=count()":         "count(), sum(qty * 1.5: float), count()",
		"x=sum(qty)/count() n=count() total=sum(qty)": "count(), sum(qty: int)",
		"x=sum(qty)/sum((qty)) y=max(qty)-sum(qty)":   "sum(qty: int), max(qty: int)",
		"x=sum(price*1.5)+sum(price*1.50)":            "sum(price * 1.5: decimal(14,3)), sum(price * 1.50: decimal(15,4))",
	} {
		if plan, err := planSales(entries); err != nil || plan.Shape["aggregate"] != want {
			t.Errorf("%s gives %v, %v; want %s", entries, plan, err, want)
		}
	}
}

func TestWrongExpressionsOverAggregates(t *testing.T) {
	for entries, want := range map[string]string{
		"x=sum(qty)/qty":         "put it inside an aggregate",
		"x=max(qty,0)":           "write max(x)",
		"n=count() x=sum(qty)/n": "another column of the result",
		"x=sum(qyt)/2":           `did you mean "qty"`,
		"x=1+summ(qty)":          `did you mean "sum"`,
		"x=sum(key)":             "needs a number",
		"x=avg(count())":         "not within another",
		"x=max(sum(qty),key)":    "cannot take (int, string)",
	} {
		if _, err := planSales(entries); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want an error with %q", entries, err, want)
		}
	}
	shadowing := operator.Named[operator.Expression]{{Name: "x", Value: "let qty = 2; sum(qty)"}}
	if _, err := tryPlan(settings{Settings: tumbling(time.Second), Aggregate: shadowing}, sales, false); err == nil || !strings.Contains(err.Error(), "named outside it") {
		t.Errorf("a let that hides a column gave %v", err)
	}
}

func TestTheItemsOfOneRowKeepTheirOrderThroughARestore(t *testing.T) {
	item := func(index string) batch.Position {
		return batch.Position{Partition: "p", Row: 1, Item: "\x00\x00\x00" + index}
	}
	for _, positions := range [][]batch.Position{{item("\x00"), item("\x01"), item("\x02")}, {item("\x01"), item("\x00"), item("\x02")}} {
		got, err := sell(t, "x=concat(collect(qty),[first(qty),last(qty)])", positions...)
		want := []string{"[3,1,3,1]", "[0,0,0]"}
		if positions[0] != item("\x00") {
			want[0] = "[1,3,1,3]"
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}
