package join

import (
	"testing"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held/heldtest"
	"github.com/tidemark/tidemark/operators/window/shape"
)

// The hot cases hold thousands of rows of one key, with few results for each.
func BenchmarkEndless(b *testing.B) {
	inner, anti := pairing("inner"), pairing("anti")
	sliding := shape.Settings{Sliding: &shape.Sliding{Size: micros(10_000), Slide: micros(2500)}}
	for _, c := range []struct {
		name     string
		settings operator.Settings
		hot      bool
	}{
		{"interval/new-keys", between(pairing("full"), -5000, 5000), false},
		{"interval/hot-key", between(inner, 0, 1), true},
		{"interval-anti/hot-key", between(anti, -5000, 5000), true},
		{"tumbling/new-keys", tumbling(inner, 10_000), false},
		{"tumbling/hot-key", tumbling(inner, 2), true},
		{"sliding/new-keys", &windowSettings{Pairing: inner, Settings: sliding}, false},
		{"sliding-anti/hot-key", &windowSettings{Pairing: anti, Settings: sliding}, true},
		{"session/new-keys", sessions(inner, 5000), false},
		{"temporal/new-keys", asOf(inner, 5000), false},
		{"temporal/hot-key", asOf(inner, forever), true},
	} {
		b.Run(c.name, func(b *testing.B) {
			heldtest.Benchmark(b, mustPlan(b, c.settings), heldtest.Load{Hot: c.hot, Delay: 10_000})
		})
	}
}

func BenchmarkLookup(b *testing.B) {
	table := make([]row, 4096)
	for i := range table {
		table[i] = at(0, micros(int64(i)).String(), i)
	}
	f, rows := heldtest.Launch(b, mustPlan(b, lookupBy("left")), len(table)), heldtest.Batch(table...)
	f.Send(right, rows)
	for h := f.First(); b.Loop(); clear(h.Outputs) {
		if err := h.Operator.Process(left, rows); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows.Len), "ns/row")
}
