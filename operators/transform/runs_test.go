package transform

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/runtime/harness"
)

func TestTakingRunsEqualsTakingRows(t *testing.T) {
	schema := batch.Schema{{Name: "s", Type: batch.String}, {Name: "i", Type: batch.Int}, {Name: "f", Type: batch.Float}, {Name: "n", Type: batch.Int}}
	var lines []string
	var times []int64
	for i := range 200 {
		lines, times = append(lines, fmt.Sprintf(`["%d", %[1]d, %[1]d.5, %s]`, i*i, []string{"1", "null"}[i%2])), append(times, int64(i))
	}
	rows := harness.Rows(schema, lines...)
	rows.Times, rows.Marks, rows.Origin.Partition.Name = times, times, "in"
	rows = rows.Slice(3, rows.Len)
	random := rand.New(rand.NewPCG(1, 1))
	for rows.Len > 50 {
		var kept []int32
		verdicts := make([]int64, rows.Len)
		for row := range rows.Len {
			if random.IntN(20) > 0 {
				kept, verdicts[row] = append(kept, int32(row)), 1
			}
		}
		runs, count := findRuns(nil, verdicts)
		got, want := takeRuns(rows, runs, count), rows.Take(kept)
		if !slices.Equal(harness.Lines(schema, got), harness.Lines(schema, want)) || !slices.Equal(got.Times, want.Times) ||
			!slices.Equal(got.Marks, want.Marks) || !slices.Equal(got.Origin.Lines, want.Origin.Lines) {
			t.Fatalf("they differ for %v", kept)
		}
		// From the second round on, the times are a column's.
		rows, got.Times = got, got.Columns[1].Ints
	}
}
