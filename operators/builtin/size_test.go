package builtin_test

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/jobs"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/builtin"
	"github.com/tidemark/tidemark/runtime/graph"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/typed"
)

type visit struct {
	Key string
	Seq int
}

// hoarder keeps every row, or only waits with them.
type hoarder struct {
	Ordered bool `setting:"ordered" doc:"Whether rows wait for the watermark."`
}

func (h hoarder) Build(b *typed.Builder) error {
	if h.Ordered {
		b.InEventTimeOrder()
	}
	typed.NewOutput[visit](b, "")
	all, bySeq, timer := typed.NewList[visit](b, "all"), typed.NewMap[int, string](b, "by-seq"), typed.NewTimer(b, "t", func(*typed.Context) error { return nil })
	typed.Handle(b, "input", func(c *typed.Context, v visit) error {
		all.Append(c, v)
		bySeq.Set(c, v.Seq, "a note on "+v.Key)
		timer.Set(c, c.Time().Add(time.Hour))
		return nil
	}).KeyBy("key")
	return nil
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// visits gives rows a millisecond apart. A hot key has nine in ten of them.
func visits(schema batch.Schema, from, count, keys int, hot bool) *batch.Batch {
	rows := batch.New(schema)
	for seq := from; seq < from+count; seq++ {
		key := seq % keys
		if hot && seq%10 != 0 {
			key = -1
		}
		rows.Columns[0].AppendString(fmt.Sprint("key-", key))
		rows.Columns[1].AppendInt(int64(seq) * 1000)
		rows.Columns[2].AppendInt(int64(seq % 1013))
		rows.Columns[3].AppendInt(int64(seq))
		rows.Times, rows.Len = append(rows.Times, int64(seq)*1000), rows.Len+1
	}
	return rows
}

func TestEstimatesAreCloseToTheHeap(t *testing.T) {
	const rows, many = 100_000, 1 << 30
	const window, join = "type: window, input: timed, key: [key], ", "left: timed, right: timed, key: {key: key}, select: {seq: left.seq}, "
	for _, test := range []struct {
		settings string
		keys     int
		hot      bool
	}{
		{window + "tumbling: 1h, aggregate: {n: count(), s: sum(value), l: last(seq)}", many, false},
		{window + "tumbling: 10ms, aggregate: {n: count()}", many, false},
		{window + "sliding: {size: 10s, slide: 1s}, aggregate: {n: count_distinct(seq)}", 500, false},
		{window + "tumbling: 1h, aggregate: {all: collect(seq)}", 10, true},
		{window + "tumbling: 20s, aggregate: {q: 'approx_quantile(value, 0.5)', d: approx_count_distinct(seq)}", 2000, false},
		{window + "session: 1s, allowed_lateness: 1s, aggregate: {n: count()}", many, false},
		{"type: window-join, " + join + "tumbling: 10s", many, false},
		{"type: window-join, " + join + "session: 10s", 1000, false},
		{"type: interval-join, " + join + "between: [0s, 1h]", many, false},
		{"type: temporal-join, " + join + "kind: left", many, false},
		{"type: join, " + join + "kind: inner", many, false},
		{"type: lookup, input: timed, table: names, key: {key: key}, select: {v: table.value}", many, false},
		{"type: dedupe, input: timed, key: [key], within: 1h", many, false},
		{"type: match, input: timed, key: [key], within: 1h, pattern: A+ B, define: {A: sum(A.value) >= 0}", many, false},
		{"type: top-n, input: windowed, key: [key], n: 3, by: seq", many, false},
		{"type: hoarder, input: timed", many, false},
		{"type: hoarder, input: timed", 100, false},
		{"type: hoarder, input: timed", many, true},
		{"type: hoarder, input: timed, ordered: true", many, false},
	} {
		t.Run(test.settings, func(t *testing.T) {
			g, err := jobs.Compile(jobs.Definition{File: "job.yaml", Text: []byte(`
operators:
  - {id: in, type: generator-source}
  - {id: names, type: generator-source, rows: 1}
  - {id: timed, type: watermark, input: in, time: ts}
  - {id: windowed, type: window, input: timed, key: [key, ts, value, seq], tumbling: 1s, aggregate: {n: count()}}
  - {id: tested, ` + test.settings + `}
  - {id: a, type: discard-sink, input: names}
  - {id: b, type: discard-sink, input: windowed}
  - {id: c, type: discard-sink, input: tested}
`)}, builtin.Registry(typed.Operator("hoarder", "", hoarder{})))
			if err != nil {
				t.Fatal(err)
			}
			node := g.Nodes[slices.IndexFunc(g.Nodes, func(n *graph.Node) bool { return n.ID == "tested" })]
			edge := node.Inputs[len(node.Inputs)-1]
			before := liveHeap()
			op := harness.Start(t, node.Plan, operator.Instance{}).Operator
			var estimate int64
			for from, size := 0, 4999; from < rows; from += size {
				part := visits(g.Output(edge).Schema, from, size, test.keys, test.hot)
				for i := 4; i < len(part.Columns); i++ {
					part.Columns[i].Ints = part.Times
				}
				if err := op.Process(edge.Input, part); err != nil {
					t.Fatal(err)
				}
				estimate = op.(operator.Sizer).StateBytes()
			}
			heap := liveHeap() - before
			runtime.KeepAlive(op)
			ratio := float64(estimate) / float64(heap)
			if t.Logf("%d bytes for %d: %.2f", estimate, heap, ratio); ratio < 0.75 || ratio > 1.25 {
				t.Error("the estimate is more than a quarter out")
			}
		})
	}
}
