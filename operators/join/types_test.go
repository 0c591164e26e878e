package join

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held"
	"github.com/tidemark/tidemark/operators/held/heldtest"
	"github.com/tidemark/tidemark/runtime/harness"
)

func streamOf(key, value batch.Type) operator.Stream {
	return operator.Stream{Schema: batch.Schema{{Name: "key", Type: key}, {Name: "value", Type: value}}, Timed: true}
}

func show(rows *batch.Batch, column, row int) string {
	if row < 0 {
		return heldtest.Null
	}
	return string(rows.Columns[column].AppendJSON(nil, row))
}

func TestKeysAndValuesOfAnyType(t *testing.T) {
	heldtest.ForSeeds(t, func(t *testing.T, random *rand.Rand) {
		stream := streamOf(harness.RandomType(random, 2), harness.RandomType(random, 2))
		all := harness.RandomRows(random, stream.Schema, 14)
		all.Times = make([]int64, all.Len)
		sides := [2]*batch.Batch{all.Slice(0, 9), all.Slice(5, 14)}
		matches := func(l, r int) bool {
			return !sides[left].Columns[0].IsNull(l) && batch.Compare(&sides[left].Columns[0], l, &sides[right].Columns[0], r) == 0
		}
		var want []string
		add := func(key string, l, r int) {
			want = append(want, fmt.Sprintf(`{"key":%s,"value":%s,"right_value":%s}`, key, show(sides[left], 1, l), show(sides[right], 1, r)))
		}
		var matched [2][9]bool
		for l := range 9 {
			for r := range 9 {
				if matches(l, r) {
					matched[left][l], matched[right][r] = true, true
					add(show(sides[left], 0, l), l, r)
				}
			}
		}
		for row := range 9 {
			if !matched[left][row] {
				add(show(sides[left], 0, row), row, -1)
			}
			if !matched[right][row] {
				add(show(sides[right], 0, row), -1, row)
			}
		}
		f := heldtest.Launch(t, mustPlan(t, between(pairing("full"), 0, 0), stream, stream), 1+random.IntN(4))
		// Rows that have expired make the join clear its stores and fill them again.
		past := all.Take(slices.DeleteFunc(held.All(all), func(row int32) bool { return all.Columns[0].IsNull(int(row)) }))
		for row := range past.Times {
			past.Times[row] = -2
			want = append(want, heldtest.Line(fmt.Sprintf(`{"key":%s,"value":%s,"right_value":null}`, show(past, 0, row), show(past, 1, row)), -2))
		}
		f.Send(left, past)
		f.Advance(-1)
		for side, rows := range sides {
			f.Send(side, rows)
			f.Rescale(1 + random.IntN(3))
		}
		f.Advance(eventtime.End)
		for i := range want[:len(want)-past.Len] {
			want[i] = heldtest.Line(want[i], 0)
		}
		f.Expect(mainOutput, want...)
	})
}

func TestTemporalAndRegularJoinsOfAnyType(t *testing.T) {
	heldtest.ForSeeds(t, func(t *testing.T, random *rand.Rand) {
		stream := streamOf(harness.RandomType(random, 2), harness.RandomType(random, 2))
		rows := harness.RandomRows(random, stream.Schema, 12)
		var pairs, latest []string
		for l := range rows.Len {
			rows.Times = append(rows.Times, int64(l))
			found := len(pairs)
			for r := range rows.Len {
				if key := &rows.Columns[0]; !key.IsNull(l) && batch.Compare(key, l, key, r) == 0 {
					pairs = append(pairs, fmt.Sprintf(`{"key":%s,"value":%s,"right_value":%s}`, show(rows, 0, l), show(rows, 1, l), show(rows, 1, r)))
				}
			}
			if len(pairs) > found {
				latest = append(latest, heldtest.Line(pairs[len(pairs)-1], 20))
			}
		}
		later := *rows
		later.Times = slices.Repeat([]int64{20}, rows.Len)
		p := pairing("inner")
		for i, settings := range []operator.Settings{regular(p), asOf(p, forever)} {
			f := heldtest.Launch(t, mustPlan(t, settings, stream, stream), 3)
			f.Send(right, rows.Slice(0, 5))
			f.Send(right, rows.Slice(5, rows.Len))
			if f.Advance(random.Int64N(14)); random.IntN(2) == 0 {
				f.Rescale(2)
			}
			f.Send(left, &later)
			f.Advance(eventtime.End)
			f.Expect(mainOutput, [][]string{pairs, latest}[i]...)
		}
	})
}

func TestLookupByAKeyOfAnyType(t *testing.T) {
	heldtest.ForSeeds(t, func(t *testing.T, random *rand.Rand) {
		stream := streamOf(harness.RandomType(random, 2), harness.RandomType(random, 2))
		rows := harness.RandomRows(random, stream.Schema, 12)
		stream.Timed = false
		key := &rows.Columns[0]
		var table []int32
		var want []string
		for row := range rows.Len {
			same := func(other int32) bool { return batch.Compare(key, row, key, int(other)) == 0 }
			if row < 6 && !key.IsNull(row) && !slices.ContainsFunc(table, same) {
				table = append(table, int32(row))
			}
			if i := slices.IndexFunc(table, same); i >= 0 {
				want = append(want, fmt.Sprintf(`{"key":%s,"value":%s,"table_value":%s}`, show(rows, 0, row), show(rows, 1, row), show(rows, 1, int(table[i]))))
			}
		}
		f := heldtest.Launch(t, mustPlan(t, lookupBy("inner"), stream, stream), 100)
		f.Send(right, rows.Take(table))
		f.Rescale(2)
		f.Send(left, rows)
		f.Expect(mainOutput, want...)
	})
}

func TestNumbersOfTwoTypesAreRefusedWithOneThatHoldsBoth(t *testing.T) {
	for want, types := range map[string][2]batch.Type{
		"decimal(key, 14, 4)": {batch.DecimalOf(12, 2), batch.DecimalOf(10, 4)},
		"decimal(key, 20, 2)": {batch.DecimalOf(20, 2), batch.DecimalOf(12, 2)},
		"decimal(key, 21, 2)": {batch.Int, batch.DecimalOf(12, 2)},
		"give them one type":  {batch.DecimalOf(38, 0), batch.DecimalOf(12, 2)},
	} {
		_, err := tryPlan(lookupBy("left"), streamOf(types[left], batch.Int), streamOf(types[right], batch.Int))
		heldtest.Refused(t, err, "key.key", want)
	}
}
