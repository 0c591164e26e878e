package treap

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAgreesWithSortedSlices(t *testing.T) {
	type entry struct {
		start  int64
		number int32
	}
	for seed := range uint64(50) {
		random, f := rand.New(rand.NewPCG(seed, 0)), New[Point]()
		var sets [][]entry
		for range 400 {
			key, from := random.Int32N(3), random.Int64N(12)
			to := from + random.Int64N(4)
			inRange := func(e entry) bool { return from <= e.start && e.start <= to }
			for f.Grow(3); len(sets) < 3; {
				sets = append(sets, nil)
			}
			var want, got []int32
			for _, e := range sets[key] {
				if inRange(e) {
					want = append(want, e.number)
				}
			}
			f.Walk(key, from, to, func(number int32) bool { got = append(got, number); return true })
			if !slices.Equal(got, want) || f.First(key, from, to) != append(want, None)[0] || f.Len() != len(slices.Concat(sets...)) {
				t.Fatalf("seed %d: got %v of %d, want %v of %v", seed, got, f.Len(), want, sets)
			}
			switch step := random.IntN(20); {
			case step == 0:
				f.RemoveRange(key, from, to)
				sets[key] = slices.DeleteFunc(sets[key], inRange)
			case step == 1:
				_, _, renumbered := f.Compact()
				sets = slices.DeleteFunc(sets, func(set []entry) bool { return len(set) == 0 })
				for _, set := range sets {
					for i := range set {
						set[i].number = renumbered[set[i].number]
					}
				}
			case step == 2:
				f.Skip()
			case step < 7 && len(sets[key]) > 0:
				i := random.IntN(len(sets[key]))
				f.Remove(sets[key][i].number)
				sets[key] = slices.Delete(sets[key], i, i+1)
			default:
				sets[key] = append(sets[key], entry{from, f.Insert(key, from, Point{})})
				slices.SortStableFunc(sets[key], func(a, b entry) int { return cmp.Compare(a.start, b.start) })
			}
		}
	}
}
