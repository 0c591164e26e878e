package over

import (
	"slices"
	"testing"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/runtime/state"
)

const stretch = 1000

func oneKey(int64) int64 { return 0 }

func stateBytes(h *harness.Harness) int64 { return h.Operator.(operator.Sizer).StateBytes() }

// storedRows counts the rows that a read finds in the tables of an over's keys, once it has spilled.
func storedRows(t *testing.T, h *harness.Harness) (all, ofFrames int) {
	t.Helper()
	if err := h.Spill(); err != nil {
		t.Fatal(err)
	}
	count := func(table *state.Table) (rows int) {
		if err := table.Scan().Each(func(found *state.Found) error { rows += found.Len; return nil }); err != nil {
			t.Fatal(err)
		}
		return rows
	}
	o := h.Operator.(*over)
	for _, s := range o.spillers {
		switch s := s.(type) {
		case *log:
			ofFrames += count(s.table)
		case *lastRows:
			ofFrames += count(s.table)
		}
	}
	return ofFrames + count(o.heads.table), ofFrames
}

func TestTheWatermarkFreesKeysThatNeverComeAgain(t *testing.T) {
	calls := entries("sum(value)", "count_distinct(value)", "lag(value, 3)")
	for name, s := range map[string]*settings{
		"range":               {Range: micros(stretch), Aggregate: calls[:2]},
		"range and numbers":   {Range: micros(stretch), Aggregate: append(calls[:2:2], operator.Entry[operator.Expression]{Name: "n", Value: "row_number()"})},
		"forgotten, all rows": {ForgetAfter: micros(stretch), Aggregate: calls},
		"forgotten, rows":     {ForgetAfter: micros(stretch), Rows: new(int64(2 * blockRows)), Aggregate: calls},
	} {
		for _, spills := range []bool{false, true} {
			s.Key = []string{"key"}
			h := harness.Start(t, planFor(t, s, numbersStream), operator.Instance{BatchRows: 100})
			// Half of the rows have one key, so that its frame is long.
			keyOf := func(number int64) int64 { return number % 2 * (number % 40) }
			feed(t, h, numberedRows(0, stretch, keyOf))
			if spills {
				h.Restore(h.Snapshot())
			}
			feed(t, h, numberedRows(stretch, 10, keyOf))
			h.Snapshot()
			if err := h.Advance(5 * stretch); err != nil {
				t.Fatal(err)
			}
			o := h.Operator.(*over)
			if o.stacks.live > 0 || o.distincts[0].values.live > 0 || o.frameRows != nil && o.frameRows.resident > 0 || o.life < forever && o.heads.Len() > 0 {
				t.Errorf("%s: memory still has %d keys, %d cells and %d values", name, o.heads.Len(), o.stacks.live, o.distincts[0].values.live)
			}
			if all, ofFrames := storedRows(t, h); ofFrames > 0 || all > 0 && o.life < forever {
				t.Errorf("%s, restored %v: the store still has %d rows", name, spills, all)
			}
		}
	}
}

func TestRowsThatLeaveAFrameLeaveTheStore(t *testing.T) {
	const length = 200
	h := harness.Start(t, planFor(t, &settings{Rows: new(int64(length)), Aggregate: entries("sum(value)", "count_distinct(value)")}, numbersStream), operator.Instance{})
	for from := int64(0); from < 2000; from += 170 {
		feed(t, h, numberedRows(from, 170, oneKey))
		if h.Snapshot(); from%3 == 0 {
			h.Restore(h.Snapshot())
		}
	}
	if all, _ := storedRows(t, h); all < 2*length || all > 2*length+length/blockRows+2 {
		t.Errorf("the store has %d rows", all)
	}
}

func TestStateLargerThanTheBudgetSpills(t *testing.T) {
	const total, length, budget = 20_000, 13_000, 512 << 10
	for name, c := range map[string]struct {
		keyOf func(int64) int64
		last  int64
	}{"one key": {oneKey, length}, "many keys": {func(number int64) int64 { return number % (total / 2) }, 2}} {
		s := &settings{Key: []string{"key"}, Rows: new(int64(length)), Aggregate: entries("count()", "count_distinct(value)")}
		h := harness.StartWith(t, planFor(t, s, numbersStream), operator.Instance{BatchRows: 500}, harness.Limits{Budget: budget})
		for from := int64(0); from < total; from += 500 {
			clear(h.Outputs)
			if feed(t, h, numberedRows(from, 500, c.keyOf)); stateBytes(h) > budget {
				t.Fatalf("%s: after %d rows the state takes %d bytes", name, from, stateBytes(h))
			}
		}
		if last := h.Outputs[mainOutput][0]; last.Columns[2].Ints[0] != c.last || last.Columns[3].Ints[0] != c.last {
			t.Errorf("%s: a frame has %d rows and %d values", name, last.Columns[2].Ints[0], last.Columns[3].Ints[0])
		}
	}
}

// One row pushes most of a long frame out, or comes after its key is forgotten.
func TestAStepThatGoesThroughAWholeFrameSpillsOnTheWay(t *testing.T) {
	const length = 600
	calls := entries("sum(value)", "count_distinct(value)", "approx_count_distinct(value)")
	for _, s := range []*settings{{Range: micros(length), Aggregate: calls}, {ForgetAfter: micros(length / 2), Aggregate: calls[:2]}} {
		var results [][]string
		for _, budget := range []int64{0, 8 << 10} {
			h := harness.StartWith(t, planFor(t, s, numbersStream), operator.Instance{BatchRows: 100}, harness.Limits{Budget: budget})
			feed(t, h, numberedRows(0, length, oneKey))
			spills := h.Store.Activity.Spills
			feed(t, h, numberedRows(2*length-3*blockRows, 1, oneKey))
			if spills = h.Store.Activity.Spills - spills; budget > 0 && spills < 3 {
				t.Errorf("%s: one row made %d spills", h.Plan.Shape["frame"], spills)
			}
			h.Restore(h.Snapshot())
			feed(t, h, numberedRows(2*length-2*blockRows, 3*blockRows, oneKey))
			results = append(results, h.Lines(mainOutput))
		}
		if !slices.Equal(results[0], results[1]) {
			t.Errorf("spills change the results of %v", s.Aggregate)
		}
	}
}

func TestACheckpointWritesOnlyWhatHasChanged(t *testing.T) {
	const total = 20_000
	for name, keyOf := range map[string]func(int64) int64{"one key": oneKey, "many keys": func(number int64) int64 { return number }} {
		s := &settings{Key: []string{"key"}, Rows: new(int64(2 * total)), Aggregate: entries("sum(value)", "count_distinct(value)", "lag(value, 30000)")}
		h := harness.Start(t, planFor(t, s, numbersStream), operator.Instance{})
		feed(t, h, numberedRows(0, total, keyOf))
		h.Snapshot()
		whole := h.Store.DiskBytes()
		feed(t, h, numberedRows(total, total/100, keyOf))
		if h.Snapshot(); h.Store.DiskBytes()-whole > whole/20 {
			t.Errorf("%s: a hundredth more rows added %d bytes to %d", name, h.Store.DiskBytes()-whole, whole)
		}
	}
}
