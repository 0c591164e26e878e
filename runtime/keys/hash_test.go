package keys_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/runtime/keys"
)

// Saved state is found by these values. If one changes, a restore sends keys to the wrong instance.
func TestHashesNeverChange(t *testing.T) {
	for _, c := range []struct {
		types []batch.Type
		key   string
		want  uint64
	}{
		{[]batch.Type{batch.String}, `[""]`, 0x2d06800538d394c2},
		{[]batch.Type{batch.String}, `["sensor_1"]`, 0xe5c55d56de3facb1},
		{[]batch.Type{batch.String}, `["a key that is well over sixteen bytes long"]`, 0x76ca41b62aa81c2e},
		{[]batch.Type{batch.String}, `[null]`, 0x6a09e667f3bcc909},
		{[]batch.Type{batch.Int}, `[0]`, 0xe220a8397b1dcdaf},
		{[]batch.Type{batch.Int}, `[-7]`, 0x6c1e186443822970},
		{[]batch.Type{batch.Float}, `[2.5]`, 0x619d3ba34c5da9e5},
		{[]batch.Type{batch.Bool}, `[true]`, 0x910a2dec89025cc1},
		{[]batch.Type{batch.Timestamp}, `[1700000000]`, 0xb7b8b1fcbda40e0f},
		{[]batch.Type{batch.ListOf(batch.Int)}, `[[1, null]]`, 0x676723c85d65f3a6},
		{[]batch.Type{batch.String, batch.Int}, `["a", 1]`, 0xd2fef36fb63361cc},
	} {
		var schema batch.Schema
		for _, columnType := range c.types {
			schema = append(schema, batch.Field{Type: columnType})
		}
		rows := harness.Rows(schema, c.key)
		plain := keys.Hash(nil, rows.Columns, 1)[0]
		// A null elsewhere in the column takes another path.
		for i := range rows.Columns {
			rows.Columns[i].AppendNull()
		}
		if besideNull := keys.Hash([]uint64{1, 2}, rows.Columns, 2)[0]; plain != c.want || besideNull != c.want {
			t.Errorf("%s hashes to %#x, and beside a null to %#x", c.key, plain, besideNull)
		}
	}
	if keys.Groups != 1024 || keys.Group(0xe220a8397b1dcdaf) != 904 {
		t.Error("the key groups have changed")
	}
}

func TestEqualFloatsHashAlike(t *testing.T) {
	column := batch.Column{Type: batch.Float, Floats: []float64{0, math.Copysign(0, -1), math.NaN(), math.Float64frombits(0xfff8000000000123)}}
	if h := keys.Hash(nil, []batch.Column{column}, 4); h[0] != h[1] || h[2] != h[3] || h[0] == h[2] {
		t.Errorf("%#x", h)
	}
}

func TestEveryGroupIsInItsOwnersRangeAlone(t *testing.T) {
	for parallelism := 1; parallelism <= keys.Groups; parallelism++ {
		next := 0
		for instance := range parallelism {
			first, last := keys.Range(instance, parallelism)
			if first != next || last < first || keys.Owner(first, parallelism) != instance || keys.Owner(last, parallelism) != instance {
				t.Fatalf("instance %d of %d has the groups %d to %d", instance, parallelism, first, last)
			}
			next = last + 1
		}
		if next != keys.Groups {
			t.Fatalf("%d instances own %d groups", parallelism, next)
		}
	}
}

func TestSimilarKeysSpreadEvenly(t *testing.T) {
	const rows, instances = 7000, 7
	numbers, names := batch.Column{Type: batch.Int}, batch.Column{Type: batch.String}
	for i := range int64(rows) {
		numbers.AppendInt(i * 1024)
		names.AppendString(fmt.Sprint("user-", i))
	}
	for _, key := range [][]batch.Column{{numbers}, {names}, {numbers, numbers}} {
		owned := make([]int, instances)
		for _, hash := range keys.Hash(nil, key, rows) {
			owned[keys.Owner(keys.Group(hash), instances)]++
		}
		if slices.Max(owned) > rows/instances*115/100 {
			t.Errorf("the instances own %v keys", owned)
		}
	}
}
