package transform

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/codec"
	"github.com/tidemark/tidemark/runtime/harness"
)

func unnest(t *testing.T, settings unnestSettings, schema batch.Schema, rows *batch.Batch, batchRows int) *harness.Harness {
	t.Helper()
	plan, err := settings.Plan(&operator.Planner{Inputs: []operator.Stream{{Schema: schema}}})
	if err != nil {
		t.Fatal(err)
	}
	h := harness.Start(t, plan, operator.Instance{BatchRows: batchRows})
	if err := h.Operator.Process(0, rows); err != nil {
		t.Fatal(err)
	}
	return h
}

var orders = batch.Schema{{Name: "id", Type: batch.Int}, {Name: "tags", Type: batch.ListOf(batch.String)}}

func someOrders() *batch.Batch {
	rows := harness.Rows(orders, `[1, ["z", null, "a"]]`, `[2, []]`, `[3, null]`, `[4, ["7"]]`)
	rows.Times, rows.Marks = []int64{10, 20, 30, 40}, []int64{11, 21, 31, 41}
	rows.Origin = batch.Origin{Partition: batch.Partition{Name: "in.json"}, FirstLine: 2}
	return rows
}

func TestUnnestKeepsWhatARowCameWith(t *testing.T) {
	h := unnest(t, unnestSettings{Items: "tags", As: []string{"tag"}, Index: "i"}, orders, someOrders(), 0)
	same(t, h.Lines(mainOutput), []string{`{"id":1,"tag":"z","i":0}`, `{"id":1,"tag":null,"i":1}`, `{"id":1,"tag":"a","i":2}`, `{"id":4,"tag":"7","i":0}`})
	out := h.Outputs[mainOutput][0]
	same(t, out.Times, []int64{10, 10, 10, 40})
	same(t, out.Marks, []int64{11, 11, 11, 41})
	same(t, []string{out.Place(2), out.Place(3)}, []string{"in.json:2", "in.json:5"})
	same(t, h.Counts[operator.Filtered], 2)
}

func TestUnnestAMapAndKeepEmptyOnes(t *testing.T) {
	settings := unnestSettings{Items: `id < 3 ? toMap(uniq(filter(tags, # != nil)), id == 1 ? [1, 2] : []) : nil`, Index: "i", KeepEmpty: true, Keep: []string{"id"}}
	h := unnest(t, settings, orders, someOrders().Slice(0, 3), 0)
	same(t, h.Lines(mainOutput), []string{
		`{"id":1,"key":"a","value":2,"i":0}`, `{"id":1,"key":"z","value":1,"i":1}`,
		`{"id":2,"key":null,"value":null,"i":null}`, `{"id":3,"key":null,"value":null,"i":null}`,
	})
	same(t, h.Counts[operator.Filtered], 0)
}

func TestUnnestCountsAFailedRowOnlyAsSkipped(t *testing.T) {
	h := unnest(t, unnestSettings{Items: "map(tags, int(#))", Keep: []string{}, KeepEmpty: true, OnError: skip}, orders, someOrders(), 0)
	same(t, h.Lines(mainOutput), []string{`{"item":null}`, `{"item":null}`, `{"item":7}`})
	if bad := h.Lines(errorsOutput); len(bad) != 1 || !strings.Contains(bad[0], "in.json:2") || !strings.Contains(bad[0], `given \"z\"`) {
		t.Errorf("set aside %s", bad)
	}
}

func TestUnnestBoundsItsBatches(t *testing.T) {
	schema := batch.Schema{{Name: "s", Type: batch.String}}
	for _, length := range []int{250, 20_000} {
		rows := harness.Rows(schema, `["`+strings.Repeat("x", length)+`"]`)
		total := 0
		for _, out := range unnest(t, unnestSettings{Items: `split(s[:1000], "")`}, schema, rows, length/2).Outputs[mainOutput] {
			if total += out.Len; out.Len > length/2 || out.Size() > mostRepeatedBytes+2*length {
				t.Errorf("a batch has %d rows and %d bytes", out.Len, out.Size())
			}
		}
		same(t, total, min(length, 1000))
	}
}

func TestUnnestGivesEveryItemOfAnyType(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		schema := batch.Schema{{Name: "other", Type: harness.RandomType(random, 2)}, {Name: "list", Type: batch.ListOf(harness.RandomType(random, 2))}}
		rows := harness.RandomRows(random, schema, 12).Slice(2, 12)
		var want []string
		for row := range rows.Len {
			lists := &rows.Columns[1]
			for at := lists.Offsets[row]; at < lists.Offsets[row+1] && !lists.IsNull(row); at++ {
				want = append(want, `{"other":`+string(rows.Columns[0].AppendJSON(nil, row))+`,"item":`+string(lists.Items.AppendJSON(nil, int(at)))+"}")
			}
		}
		same(t, unnest(t, unnestSettings{Items: "list"}, schema, rows, 3).Lines(mainOutput), want)
	}
}

func TestItemsTieInListOrderAfterTwoUnnestsAndAShuffle(t *testing.T) {
	schema := batch.Schema{{Name: "l", Type: batch.ListOf(batch.ListOf(batch.Int))}}
	rows := harness.Rows(schema, `[[[9, 8], [7, 6]]]`, `[[[5]]]`, `[[[4, 3]]]`)
	rows.Origin.Positions = []batch.Position{{Partition: "a", Row: 1}, {Partition: "a", Row: 2}, {Partition: "\x00b\x00", Row: 1}}
	for range 2 {
		h := unnest(t, unnestSettings{Items: "l", As: []string{"l"}}, schema, rows, 0)
		schema, rows = h.Plan.Outputs[mainOutput].Schema, h.Outputs[mainOutput][0]
	}
	arrived, err := codec.Decode(codec.Encode(rows))
	if err != nil {
		t.Fatal(err)
	}
	same(t, arrived.Origin.Positions, rows.Origin.Positions)
	order := []int32{6, 5, 4, 3, 2, 1, 0}
	slices.SortFunc(order, func(a, b int32) int { return batch.BreakTie(arrived, int(a), arrived, int(b)) })
	same(t, arrived.Take(order).Columns[0].Ints, []int64{4, 3, 9, 8, 7, 6, 5})
}

func TestWrongUnnestSettings(t *testing.T) {
	for want, settings := range map[string]unnestSettings{
		"has no items":              {Items: "id"},
		"give one name":             {Items: "tags", As: []string{"a", "b"}},
		"give two names":            {Items: "toMap({a: 1})", As: []string{"a"}},
		`already has a column "id"`: {Items: "tags", As: []string{"id"}},
		"another name with index":   {Items: "tags", Index: "item"},
		"listed twice":              {Items: "tags", Keep: []string{"id", "id"}},
		`did you mean "tags"`:       {Items: "tag"},
	} {
		if _, err := settings.Plan(&operator.Planner{Inputs: []operator.Stream{{Schema: orders}}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
