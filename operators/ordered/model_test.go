package ordered

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held/heldtest"
	"github.com/tidemark/tidemark/operators/lateness"
	"github.com/tidemark/tidemark/operators/timeorder"
)

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// byValue relies on values having one digit, and on null sorting after digits and quotes.
func byValue(a, b heldtest.Row) int {
	return cmp.Or(strings.Compare(a.Key, b.Key), strings.Compare(a.Value, b.Value))
}

// placedRows usually have positions, some of them equal, that owe nothing to the order of arrival.
func placedRows(random *rand.Rand) []heldtest.Row {
	rows := heldtest.Partition(random)
	if random.IntN(4) > 0 {
		for i := range rows {
			rows[i].Position = batch.Position{Partition: oneOf(random, "p", "p\x00", "q"), Row: 1 + random.Int64N(9), Item: oneOf(random, "", "\x00\x00\x00\x01")}
		}
	}
	return rows
}

// randomKey returns a key setting, and what it makes of a row.
func randomKey(random *rand.Rand) ([]string, func(heldtest.Row) string) {
	if random.IntN(3) == 0 {
		return nil, func(heldtest.Row) string { return "" }
	}
	return byKey, func(r heldtest.Row) string { return r.Key }
}

func randomTerms(random *rand.Rand, least int) (terms []timeorder.Term) {
	for _, column := range oneOf(random, []string{"value", "key"}, []string{"key", "value"})[:least+random.IntN(3-least)] {
		terms = append(terms, timeorder.Term{Column: column, Order: oneOf(random, "", "asc", "desc"), Nulls: oneOf(random, "", "first", "last")})
	}
	return terms
}

func byTerms(terms []timeorder.Term, usualOrder string, a, b heldtest.Row) int {
	for _, term := range terms {
		x, y := a.Value, b.Value
		if term.Column == "key" {
			x, y = a.Key, b.Key
		}
		order := strings.Compare(x, y)
		if null := x == heldtest.Null || y == heldtest.Null; null && term.Nulls == "first" || !null && cmp.Or(term.Order, usualOrder) == "desc" {
			order = -order
		}
		if order != 0 {
			return order
		}
	}
	return 0
}

// randomTimeOrder also gives the rows that are on time, in that order, and the lines of the others.
func randomTimeOrder(random *rand.Rand, rows []heldtest.Row) (s TimeOrder, sorted []heldtest.Row, late []string) {
	grace := max(0, random.Int64N(8)-4)
	s = TimeOrder{randomTerms(random, 0), lateness.Allowance{AllowedLateness: time.Duration(grace) * time.Microsecond}}
	sorted, late = heldtest.Split(rows, grace)
	slices.SortFunc(sorted, func(a, b heldtest.Row) int {
		return cmp.Or(cmp.Compare(a.Time, b.Time), byTerms(s.ThenBy, "asc", a, b), a.Position.Compare(b.Position), byValue(a, b))
	})
	return s, sorted, late
}

func check(t *testing.T, f *heldtest.Fleet, total int, kept, late []string, dropped operator.Counter) {
	t.Helper()
	f.Expect(mainOutput, kept...)
	f.Expect(lateOutput, late...)
	if f.Count(operator.Late) != len(late) || f.Count(dropped) != total-len(kept)-len(late) {
		t.Errorf("counted %d late and %d dropped, but of %d rows %d are late and %d kept", f.Count(operator.Late), f.Count(dropped), total, len(late), len(kept))
	}
}

func TestSortAgreesWithModel(t *testing.T) {
	heldtest.ForSeeds(t, func(t *testing.T, random *rand.Rand) {
		rows := placedRows(random)
		order, sorted, late := randomTimeOrder(random, rows)
		var want []string
		for _, r := range sorted {
			want = append(want, r.Line())
		}
		f := heldtest.Play(t, random, planFor(t, &sortSettings{order}, heldtest.Stream), rows)
		check(t, f, len(rows), want, late, operator.Filtered)
		if got := f.InOrder(mainOutput); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestDedupeAgreesWithModel(t *testing.T) {
	heldtest.ForSeeds(t, func(t *testing.T, random *rand.Rand) {
		rows, within := placedRows(random), 1+random.Int64N(15)
		key, keyOf := randomKey(random)
		order, sorted, late := randomTimeOrder(random, rows)
		s := &dedupeSettings{key, new(time.Duration(within) * time.Microsecond), EitherOrder{TimeOrder: order}}
		if random.IntN(3) == 0 {
			s.Within = nil
		}
		var kept []string
		last := map[string]int64{}
		for _, r := range sorted {
			if before, seen := last[keyOf(r)]; !seen || s.Within != nil && r.Time-before >= within {
				last[keyOf(r)], kept = r.Time, append(kept, r.Line())
			}
		}
		check(t, heldtest.Play(t, random, planFor(t, s, heldtest.Stream), rows), len(rows), kept, late, operator.Duplicate)
	})
}

// rankOf counts the rivals that are ahead of the ith row.
func rankOf(s *topSettings, rows []heldtest.Row, i int, keyOf func(heldtest.Row) string) int {
	var ahead []heldtest.Row
	r := rows[i]
	for j, rival := range rows {
		order := byTerms(s.By, s.Order, rival, r)
		switch s.Ties {
		case "break":
			order = cmp.Or(order, byValue(rival, r), j-i)
		case "first":
			order = cmp.Or(order, rival.Position.Compare(r.Position), byValue(rival, r), j-i)
		case "last":
			order = cmp.Or(order, r.Position.Compare(rival.Position), byValue(rival, r), j-i)
		}
		counted := s.Ties == "dense" && slices.ContainsFunc(ahead, func(other heldtest.Row) bool { return byTerms(s.By, s.Order, rival, other) == 0 })
		if rival.Time == r.Time && keyOf(rival) == keyOf(r) && order < 0 && !counted {
			ahead = append(ahead, rival)
		}
	}
	return len(ahead) + 1
}

func TestTopNAgreesWithModel(t *testing.T) {
	heldtest.ForSeeds(t, func(t *testing.T, random *rand.Rand) {
		rule := oneOf(random, smallestWins, firstWins, lastWins, shared, sharedDense)
		rows, size := placedRows(random), 1+random.Int64N(60)
		for i := range rows {
			rows[i].Time = eventtime.Floor(rows[i].Time, size) + size - 1
		}
		key, keyOf := randomKey(random)
		s := &topSettings{N: oneOf(random, 1, 1, 2, 3, 4, 1<<62), By: randomTerms(random, 1), Key: key, Order: oneOf(random, "desc", "asc"), Ties: string(rule), As: "place"}
		if rule.byPosition() {
			s.By = randomTerms(random, 0)
		}
		onTime, late := heldtest.Split(rows, 0)
		var kept []string
		for i, r := range onTime {
			if rank := rankOf(s, onTime, i, keyOf); rank <= s.N {
				kept = append(kept, strings.Replace(r.Line(), "}", fmt.Sprintf(`,"place":%d}`, rank), 1))
			}
		}
		check(t, heldtest.Play(t, random, planFor(t, s, heldtest.Stream), rows), len(rows), kept, late, operator.Filtered)
	})
}

func TestLimitAgreesWithModel(t *testing.T) {
	heldtest.ForSeeds(t, func(t *testing.T, random *rand.Rand) {
		rows, input := placedRows(random), heldtest.Stream
		s := &limitSettings{N: oneOf(random, 0, 1, 1, 5, 20, 1<<63-1), Skip: oneOf(random, 0, 0, 1, 7), InOrder: random.IntN(5) == 0}
		first := slices.Clone(rows)
		if input.Bounded = random.IntN(5) > 0; input.Bounded && !s.InOrder {
			slices.SortFunc(first, func(a, b heldtest.Row) int { return cmp.Or(a.Position.Compare(b.Position), byValue(a, b)) })
		}
		var want []string
		for i, r := range first {
			if i >= s.Skip && len(want) < s.N {
				want = append(want, fmt.Sprintf(`{"key":%s,"value":%s}`, r.Key, r.Value))
			}
		}
		f := heldtest.Play(t, random, planFor(t, s, input), rows)
		if got := f.InOrder(mainOutput); !slices.Equal(got, want) || f.Count(operator.Filtered) != len(rows)-len(want) {
			t.Errorf("%+v gave %v and dropped %d of %d; want %v", s, got, f.Count(operator.Filtered), len(rows), want)
		}
	})
}

func TestOnlyRowsThatCanWinAreHeld(t *testing.T) {
	input := heldtest.Stream
	input.Bounded = true
	for _, settings := range []operator.Settings{&topSettings{N: 1, By: by("value"), Ties: "last", As: "rank", Key: byKey}, &limitSettings{N: 3, Skip: 2}} {
		f, rows := heldtest.Launch(t, planFor(t, settings, input), 100), make([]heldtest.Row, 5000)
		for i := range rows {
			rows[i] = at(9, fmt.Sprint(i%5), 1)
			rows[i].Position = batch.Position{Partition: "p", Row: int64(i + 1)}
		}
		f.Send(0, heldtest.Batch(rows...))
		if held := len(rows) - f.Count(operator.Filtered); held > stride {
			t.Errorf("%+v holds %d rows, of which 5 can count", settings, held)
		}
	}
}
