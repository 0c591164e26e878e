package over

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/aggregate"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/operators/held/heldtest"
	"github.com/tidemark/tidemark/operators/timeorder"
	"github.com/tidemark/tidemark/runtime/catalog"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/typed"
)

// timed makes rows that are a microsecond apart.
func timed(schema batch.Schema, first int64, texts ...string) *batch.Batch {
	rows := harness.Rows(schema, texts...)
	for row := range rows.Len {
		rows.Times = append(rows.Times, first+int64(row))
	}
	return rows
}

func expect(t *testing.T, h *harness.Harness, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, h.Lines(mainOutput)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

type squares struct{ Total int }

func (s *squares) Add(value int)        { s.Total += value * value }
func (s *squares) Merge(other *squares) { s.Total += other.Total }
func (s *squares) Result() int          { return s.Total }

// someCalls finds arguments that an aggregate takes.
func someCalls(p *operator.Planner, name string, schema batch.Schema) (calls []operator.Expression) {
	for _, args := range []string{"value", "decimal(value, 30, 2)", "value > 9", "string(value)", "value, 0.5", "value, value % 3", "string(value), \",\"", ""} {
		text := operator.Expression(name + "(" + args + ")")
		if _, err := aggregate.Compile(p, text, schema); err == nil && len(calls) < 2 {
			calls = append(calls, text)
		}
	}
	return calls
}

// Many rows share each time, so that their positions order them.
func TestEveryAggregateGivesWhatItWouldForTheFrameAlone(t *testing.T) {
	p := &operator.Planner{Inputs: []operator.Stream{numbersStream}, Extensions: catalog.Extended(nil, []operator.Extension{typed.Aggregate[*squares]("squares", "")})}
	var texts []operator.Expression
	for _, name := range aggregate.Names(p) {
		calls := someCalls(p, name, numbersStream.Schema)
		if texts = append(texts, calls...); len(calls) == 0 {
			t.Errorf("someCalls has no arguments for %s", name)
		}
	}
	random, rows := rand.New(rand.NewPCG(1, 1)), batch.New(numbersStream.Schema)
	for row := range 2*blockRows + 20 {
		if rows.Columns[0].AppendInt(0); random.IntN(5) == 0 {
			rows.Columns[1].AppendNull()
		} else {
			rows.Columns[1].AppendInt(random.Int64N(20))
		}
		rows.Origin.AppendPosition(row, batch.Position{Partition: "p", Row: int64(row + 1)})
		rows.Times, rows.Len = append(rows.Times, int64(row/40)), row+1
	}
	for _, length := range []*int64{nil, new(int64(3)), new(int64(blockRows + 6))} {
		plan, err := (&settings{Rows: length, Aggregate: entries(texts...)}).Plan(p)
		if err != nil {
			t.Fatal(err)
		}
		h := harness.Start(t, plan, operator.Instance{})
		feed(t, h, rows.Slice(0, 120))
		h.Restore(h.Snapshot())
		feed(t, h, rows.Slice(120, rows.Len))
		for i, text := range texts {
			var got []string
			for _, part := range h.Outputs[mainOutput] {
				got = append(got, valuesOf(&part.Columns[len(numbersStream.Schema)+i])...)
			}
			if want := frameByFrame(t, p, text, rows, length); !slices.Equal(got, want) {
				t.Errorf("%s over %s:\n got %v\nwant %v", text, plan.Shape["frame"], got, want)
			}
		}
	}
}

func valuesOf(column *batch.Column) (texts []string) {
	for row := range column.Len() {
		texts = append(texts, string(column.AppendJSON(nil, row)))
	}
	return texts
}

func frameByFrame(t *testing.T, p *operator.Planner, text operator.Expression, rows *batch.Batch, length *int64) []string {
	t.Helper()
	call, _ := aggregate.Compile(p, text, numbersStream.Schema)
	var in aggregate.Input
	if failed := call.Evaluate(&in, rows); failed != nil {
		t.Fatal(failed.Err)
	}
	cells, all := call.New(), held.All(rows)
	cells.Grow(rows.Len)
	for row := range all {
		frame := all[:row+1]
		if length != nil {
			frame = frame[max(len(frame)-int(*length), 0):]
		}
		if err := cells.Add(slices.Repeat(all[row:row+1], len(frame)), &in, frame); err != nil {
			t.Fatal(err)
		}
	}
	results, err := cells.Finish(all)
	if err != nil {
		t.Fatal(err)
	}
	return valuesOf(&results)
}

func TestRowsKeepTheirOrderAndPositionsThroughPeersThatSpill(t *testing.T) {
	const count = 3000
	h := harness.StartWith(t, planFor(t, &settings{Peers: true, Aggregate: entries("count()", "row_number()")}, numbersStream), operator.Instance{BatchRows: 200}, harness.Limits{Budget: 64 << 10})
	rows := numberedRows(0, count, func(int64) int64 { return 0 })
	for row := range rows.Len {
		rows.Times[row] = 7
		rows.Origin.AppendPosition(row, batch.Position{Partition: "p", Row: int64(count - row), Item: "\x00\x00\x00\x01"})
	}
	feed(t, h, rows)
	var seen int64
	for _, part := range h.Outputs[mainOutput] {
		for row := range part.Len {
			seen++
			if want := rows.Position(int(count - seen)); part.Position(row) != want || part.Times[row] != 7 || part.Columns[2].Ints[row] != count || part.Columns[3].Ints[row] != seen {
				t.Fatalf("row %d is %v at %v", seen, harness.Lines(h.Plan.Outputs[mainOutput].Schema, part)[row], part.Position(row))
			}
		}
	}
	if seen != count {
		t.Errorf("got %d rows", seen)
	}
}

func TestOnlyAWholeFrameCanOverflow(t *testing.T) {
	rows := timed(numbersStream.Schema, 0, "[0,9223372036854775807]", "[1,1]", "[2,-2]")
	rows.Times = []int64{0, 0, 0}
	h := harness.Start(t, planFor(t, &settings{Peers: true, Aggregate: entries("sum(value) % 10")}, numbersStream), operator.Instance{BatchRows: 1})
	feed(t, h, rows)
	expect(t, h, `{"key":0,"value":9223372036854775807,"c0":6}`, `{"key":1,"value":1,"c0":6}`, `{"key":2,"value":-2,"c0":6}`)

	h = harness.Start(t, planFor(t, &settings{Aggregate: entries("sum(value)")}, numbersStream), operator.Instance{})
	if err := h.Operator.Process(0, rows); err != nil {
		t.Fatal(err)
	}
	if err := h.Advance(eventtime.End); err == nil || !strings.Contains(err.Error(), `aggregate c0, in the row {"key":1,"value":1} at 1970-01-01T00:00:00Z: the total`) {
		t.Errorf("got %v", err)
	}
}

func TestADefaultIsComputedOnlyWhereItIsNeeded(t *testing.T) {
	h := harness.Start(t, planFor(t, &settings{Aggregate: entries("lag(value, 1, 7 % value)", "lag(value, 1, 0.5)", "lag(value, 1 + 1, nil)")}, numbersStream), operator.Instance{})
	feed(t, h, timed(numbersStream.Schema, 0, "[0,4]", "[0,0]"))
	expect(t, h, `{"key":0,"value":4,"c0":3,"c1":0.5,"c2":null}`, `{"key":0,"value":0,"c0":4,"c1":4,"c2":null}`)
}

func TestValidation(t *testing.T) {
	sum := entries("sum(value)")
	for _, c := range []struct {
		settings   settings
		path, text string
	}{
		{settings{Rows: new(int64(2)), Range: micros(1), Aggregate: sum}, "range", "not by both"},
		{settings{Rows: new(int64(0)), Aggregate: sum}, "rows", "use 1 or more"},
		{settings{Rows: new(int64(2)), Peers: true, Aggregate: sum}, "peers", "remove peers or rows"},
		{settings{Range: micros(-1), Aggregate: sum}, "range", "negative"},
		{settings{ForgetAfter: micros(0), Aggregate: sum}, "forget_after", "not above zero"},
		{settings{}, "aggregate", "no column to add"},
		{settings{Aggregate: operator.Named[operator.Expression]{{Name: "value", Value: "count()"}}}, "aggregate.value", "already has a column"},
		{settings{Aggregate: entries("lag(value, key)")}, "aggregate.c0", "cannot look key rows back"},
		{settings{Aggregate: entries("lag(value, -1, 0)")}, "aggregate.c0", "cannot look -1 rows back"},
		{settings{Aggregate: entries("lag()")}, "aggregate.c0", "lag(x, 2, default)"},
		{settings{Aggregate: entries("row_numbr()")}, "aggregate.c0", `did you mean "row_number"`},
		{settings{Aggregate: entries("sum(lag(value))")}, "aggregate.c0", "not within another"},
		{settings{Aggregate: entries("count()", "c0 + 1")}, "aggregate.c1", "another column of the result"},
	} {
		_, err := c.settings.Plan(&operator.Planner{Inputs: []operator.Stream{numbersStream}})
		heldtest.Refused(t, err, c.path, c.text)
	}
}

func TestTheShapeIsAStoredFormat(t *testing.T) {
	s := &settings{Key: []string{"key"}, Range: new(time.Minute), ForgetAfter: new(time.Hour), Aggregate: entries("value - lag(value, 2)", "sum(value)")}
	s.ThenBy = []timeorder.Term{{Column: "value", Order: "desc"}}
	want := map[string]string{
		"input": "{key: int, value: int}", "key": "{key: int}", "then_by": "value desc", "allowed_lateness": "0s",
		"frame": "range 1m", "forget_after": "1h", "aggregate": "sum(value: int), lag(value: int, 2: int)",
	}
	if got := planFor(t, s, numbersStream).Shape; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
