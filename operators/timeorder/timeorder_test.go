package timeorder

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/operators/held"
)

func TestRowsComeByTimeAndPositionWithTheirKeysAndPlaces(t *testing.T) {
	type row struct {
		time, line int64
		key        int32
		place      string
	}
	schema := batch.Schema{{Name: "falling", Type: batch.Int}}
	random, b := rand.New(rand.NewPCG(1, 0)), NewWithPlaces(schema)
	var want, got []row
	release := func(watermark int64) {
		for b.Due(watermark) {
			for _, i := range b.Next() {
				got = append(got, row{b.Rows.Times[i], -b.Rows.Columns[0].Ints[i], b.Keys[i], b.Place(i).String()})
			}
		}
		if b.Compact(4); b.Rows.Len > 2*b.Len()+4 || b.Awaits() <= watermark {
			t.Fatalf("at %d, it stores %d rows for %d that wait, and awaits %d", watermark, b.Rows.Len, b.Len(), b.Awaits())
		}
	}
	for now := range int64(300) {
		rows := batch.New(schema)
		rows.Origin = batch.Origin{Partition: batch.Partition{Name: "in.csv"}, FirstLine: int64(len(want))}
		var keys []int32
		for count := random.IntN(5); rows.Len < count; rows.Len++ {
			r := row{now + random.Int64N(9), int64(len(want)), random.Int32N(3), fmt.Sprint("in.csv:", len(want))}
			rows.Columns[0].AppendInt(-r.line)
			rows.Origin.AppendPosition(rows.Len, batch.Position{Partition: "in.csv", Row: r.line})
			rows.Times, keys, want = append(rows.Times, r.time), append(keys, r.key), append(want, r)
		}
		b.Add(rows, held.All(rows), keys)
		release(now + 1)
	}
	release(1000)
	slices.SortStableFunc(want, func(a, b row) int { return cmp.Compare(a.time, b.time) })
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
