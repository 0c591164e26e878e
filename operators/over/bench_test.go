package over

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
)

var numbersStream = operator.Stream{Schema: intFields("key", "value"), Timed: true}

// numberedRows are a microsecond apart.
func numberedRows(from, count int64, keyOf func(number int64) int64) *batch.Batch {
	rows := batch.New(numbersStream.Schema)
	for number := from; number < from+count; number++ {
		rows.Columns[0].AppendInt(keyOf(number))
		rows.Columns[1].AppendInt(number * 7919 % 1_000_003)
		rows.Times, rows.Len = append(rows.Times, number), rows.Len+1
	}
	return rows
}

func feed(t testing.TB, h *harness.Harness, rows *batch.Batch) {
	t.Helper()
	if err := h.Operator.Process(0, rows); err != nil {
		t.Fatal(err)
	}
	if err := h.Advance(rows.Times[rows.Len-1] + 1); err != nil {
		t.Fatal(err)
	}
}

// BenchmarkRow shows that what a row costs does not grow with its frame.
func BenchmarkRow(b *testing.B) {
	const total, batchRows = 2 << 20, 4096
	for _, calls := range [][]operator.Expression{{"sum(value)", "count()"}, {"max(value)"}, {"count_distinct(value)"}, {"value - lag(value)"}} {
		for _, keys := range []int64{1, 1_000_000} {
			for _, frame := range []string{"all", "rows=10", "rows=100000", "range=10", "range=100000"} {
				b.Run(fmt.Sprintf("%s/keys=%d/%s", calls[0], keys, frame), func(b *testing.B) {
					s, length := &settings{Key: []string{"key"}, Aggregate: entries(calls...)}, int64(0)
					if _, err := fmt.Sscanf(frame, "rows=%d", &length); err == nil {
						s.Rows = &length
					} else if _, err := fmt.Sscanf(frame, "range=%d", &length); err == nil {
						s.Range = micros(length * keys)
					}
					random := rand.New(rand.NewPCG(1, 2))
					var input []*batch.Batch
					for from := int64(0); from < total; from += batchRows {
						input = append(input, numberedRows(from, batchRows, func(int64) int64 { return random.Int64N(keys) }))
					}
					for b.Loop() {
						h := harness.Start(b, planFor(b, s, numbersStream), operator.Instance{BatchRows: batchRows})
						for _, rows := range input {
							feed(b, h, rows)
							clear(h.Outputs)
						}
						// The harness lasts as long as the benchmark, and its state must not.
						h.Restore(nil)
					}
					b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*total), "ns/row")
				})
			}
		}
	}
}
