package typed_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/typed"
)

type rowHandler = func(*typed.Context, reading)

func keyedBy(declare func(*typed.Builder) rowHandler) operator.Definition {
	return define(func(b *typed.Builder, _ sayer) {
		handle := declare(b)
		typed.Handle(b, "input", func(c *typed.Context, r reading) error {
			handle(c, r)
			return nil
		}).KeyBy("key")
	})
}

func counting(options ...typed.StateOption) func(*typed.Builder) rowHandler {
	return func(b *typed.Builder) rowHandler {
		sum := typed.NewValue[int](b, "sum", options...)
		return func(c *typed.Context, r reading) {
			before, _ := sum.Get(c)
			sum.Set(c, before+r.Value)
		}
	}
}

var workloads = []struct {
	name    string
	declare func(*typed.Builder) rowHandler
}{
	{"value", counting()},
	{"expiring", counting(typed.ExpireAfter(20 * time.Second))},
	{"ordered", func(b *typed.Builder) rowHandler {
		b.InEventTimeOrder()
		return counting()(b)
	}},
	{"list", func(b *typed.Builder) rowHandler {
		list := typed.NewList[int](b, "list")
		return func(c *typed.Context, r reading) {
			if list.Append(c, r.Value); len(list.Get(c)) == 8 {
				list.Clear(c)
			}
		}
	}},
	{"map", func(b *typed.Builder) rowHandler {
		counts := typed.NewMap[int, int](b, "counts")
		return func(c *typed.Context, r reading) {
			count, _ := counts.Get(c, r.Value%16)
			counts.Set(c, r.Value%16, count+1)
		}
	}},
	{"timer", func(b *typed.Builder) rowHandler {
		timer := typed.NewTimer(b, "silence", func(*typed.Context) error { return nil })
		return func(c *typed.Context, _ reading) { timer.Set(c, c.Time().Add(10*time.Second)) }
	}},
}

// BenchmarkStateInMemory has 10,000 keys, and a second of event time in each batch.
func BenchmarkStateInMemory(b *testing.B) {
	const batchRows, keys = 1000, 10_000
	batches := make([]*batch.Batch, 97)
	for n := range int64(len(batches) * batchRows) {
		batches[n/batchRows] = addEvent(batches[n/batchRows], fmt.Sprint("key-", n*n%1_000_003%keys), n, 0)
	}
	for _, workload := range workloads {
		b.Run(workload.name, func(b *testing.B) {
			h := harness.Start(b, planOf(b, keyedBy(workload.declare)), operator.Instance{})
			for step := 0; b.Loop(); step++ {
				rows, at := batches[step%len(batches)], harness.Seconds(float64(step))
				for row := range rows.Times {
					rows.Times[row] = at + int64(row)
				}
				must(b, h.Operator.Process(0, rows))
				must(b, h.Advance(at))
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*batchRows), "ns/row")
		})
	}
}
