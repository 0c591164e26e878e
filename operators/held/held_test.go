package held

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/runtime/harness"
)

func TestQueueGivesTheEarliestFirst(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var queue Queue[int32]
	var times []int64
	for range 5000 {
		if len(times) == 0 || random.IntN(5) < 3 {
			at := random.Int64N(300)
			queue.Push(at, int32(at))
			times = append(times, at)
			continue
		}
		slices.Sort(times)
		if queue.Due(times[0]) || !queue.Due(times[0]+1) {
			t.Fatalf("%d is not due just when the watermark passes it", times[0])
		}
		if got, want := queue.Pop(), (Entry[int32]{times[0], int32(times[0])}); got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
		times = times[1:]
	}
}

func TestAppendMixesBatchesWithAndWithoutNulls(t *testing.T) {
	schema := batch.Schema{{Name: "i", Type: batch.Int}, {Name: "f", Type: batch.Float}, {Name: "s", Type: batch.String}, {Name: "l", Type: batch.ListOf(batch.Int)}}
	full, empty := harness.Rows(schema, `[1,1.5,"a",[1]]`, `[2,2.5,"b",[2,3]]`), harness.Rows(schema, `[null,null,null,null]`)
	store := batch.New(schema)
	Append(store, full, []int32{1})
	Append(store, empty, All(empty))
	Append(store, full, All(full))
	if got, want := harness.Lines(schema, store), harness.Lines(schema, full.Slice(1, 2), empty, full); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
