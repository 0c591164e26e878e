package format

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/tidemark/tidemark/operators/aggregate"
)

// BenchmarkDecodeAndSum reads the same amounts as whole cents and as decimals, from a file with no other field.
func BenchmarkDecodeAndSum(b *testing.B) {
	const rows, batchRows, keys = 200_000, 4096, 64
	cells, everyRow := make([]int32, batchRows), make([]int32, batchRows)
	for i := range cells {
		cells[i], everyRow[i] = int32(i%keys), int32(i)
	}
	for _, c := range []struct{ name, column, layout string }{{"int", "int", "%d%02d\n"}, {"decimal", "decimal(12,2)", "%d.%02d\n"}} {
		b.Run(c.name, func(b *testing.B) {
			text, random := []byte("amount\n"), rand.New(rand.NewPCG(1, 2))
			for range rows {
				text = fmt.Appendf(text, c.layout, 1+random.IntN(9999), random.IntN(100))
			}
			f := compile(b, settings("csv", "amount "+c.column))
			sum, err := aggregate.Compile(nil, "sum(amount)", f.Schema())
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				d, totals, in := open(b, f, bytes.NewReader(text), Position{}), sum.New(), &aggregate.Input{}
				totals.Grow(keys)
				for ended := false; !ended; {
					chunk, err := d.Read(batchRows)
					if ended = chunk.Ended; chunk.Rows != nil {
						sum.Evaluate(in, chunk.Rows)
						err = totals.Add(cells[:chunk.Rows.Len], in, everyRow[:chunk.Rows.Len])
					}
					if err != nil {
						b.Fatal(err)
					}
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
		})
	}
}
