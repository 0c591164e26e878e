package ordered

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/operators/held/heldtest"
	"github.com/tidemark/tidemark/runtime/harness"
)

// Of rows with one time and no position, both operators keep each key's least.
func TestKeysAndValuesOfAnyType(t *testing.T) {
	heldtest.ForSeeds(t, func(t *testing.T, random *rand.Rand) {
		stream := operator.Stream{Schema: harness.RandomSchema(random, 2, 2), Timed: true, Windowed: true}
		some := harness.RandomRows(random, stream.Schema, 20)
		picked := make([]int32, some.Len)
		for row := range picked {
			picked[row] = random.Int32N(8)
		}
		rows := &batch.Batch{Len: some.Len, Columns: []batch.Column{some.Columns[0].Take(picked), some.Columns[1]}, Times: make([]int64, some.Len)}
		least := held.All(rows)
		slices.SortFunc(least, func(a, b int32) int { return batch.BreakTie(rows, int(a), rows, int(b)) })
		least = slices.CompactFunc(least, func(a, b int32) bool { return batch.Compare(&rows.Columns[0], int(a), &rows.Columns[0], int(b)) == 0 })
		key := []string{"c0"}
		for ending, settings := range map[string]operator.Settings{
			`}`:          &dedupeSettings{Key: key, Within: new(time.Second)},
			`,"rank":1}`: &topSettings{Key: key, N: 1, By: by("c1"), As: "rank", Order: "asc"},
		} {
			f := heldtest.Launch(t, planFor(t, settings, stream), 2)
			f.Send(0, rows.Slice(0, 10))
			f.Rescale(3)
			f.Send(0, rows.Slice(10, rows.Len))
			f.Advance(1)
			f.Rescale(2)
			f.Advance(eventtime.End)
			var want []string
			for _, line := range harness.Lines(stream.Schema, rows.Take(least)) {
				want = append(want, heldtest.Line(strings.TrimSuffix(line, "}")+ending, 0))
			}
			f.Expect(mainOutput, want...)
		}
	})
}

func TestWindowsThatShareOnlyAnEndAreRankedApart(t *testing.T) {
	schema := batch.Schema{{Name: "window_start", Type: batch.Timestamp}, {Name: "n", Type: batch.Int}}
	rows := &batch.Batch{Len: 3, Times: []int64{9, 9, 9}, Columns: []batch.Column{{Type: batch.Timestamp, Ints: []int64{0, 1e6, 1e6}}, {Type: batch.Int, Ints: []int64{1, 2, 3}}}}
	f := heldtest.Launch(t, planFor(t, &topSettings{N: 1, By: by("n"), As: "rank"}, operator.Stream{Schema: schema, Timed: true, Windowed: true}), 100)
	f.Send(0, rows)
	f.Advance(eventtime.End)
	f.Expect(mainOutput, `{"window_start":"1970-01-01T00:00:00Z","n":1,"rank":1} @9`, `{"window_start":"1970-01-01T00:00:01Z","n":3,"rank":1} @9`)
}
