package over

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/held/heldtest"
	"github.com/tidemark/tidemark/operators/timeorder"
	"github.com/tidemark/tidemark/runtime/harness"
)

const (
	null       = heldtest.Null
	lateOutput = 1
)

// view is what a row's results are worked out from: its key's rows since it last started afresh.
type view struct {
	rows []heldtest.Row
	// The row is at own, and its frame is from from up to end.
	own, from, end  int
	rank, denseRank int
}

func (v view) values() (values []int) {
	for _, r := range v.rows[v.from:v.end] {
		if value, err := strconv.Atoi(r.Value); err == nil {
			values = append(values, value)
		}
	}
	return values
}

func (v view) lag(distance int, otherwise string) string {
	if v.own < distance {
		return otherwise
	}
	return v.rows[v.own-distance].Value
}

// ofValues is null for a frame that has none.
func ofValues[T any](result func(values []int) T) func(view) string {
	return func(v view) string {
		if values := v.values(); len(values) > 0 {
			return strings.ReplaceAll(fmt.Sprint(result(values)), " ", ",")
		}
		return null
	}
}

func total(values []int) (sum int) {
	for _, value := range values {
		sum += value
	}
	return sum
}

func different(v view) string {
	return strconv.Itoa(len(slices.Compact(slices.Sorted(slices.Values(v.values())))))
}

type modelCall struct {
	text   operator.Expression
	result func(view) string
	// reach gives the first row that it needs to have seen. It is nil for one that goes by the frame.
	reach func(view) int
}

func back(distance int) func(view) int { return func(v view) int { return v.own - distance } }

func nothing(view) int { return -1 }

var modelCalls = []modelCall{
	{"count()", func(v view) string { return strconv.Itoa(v.end - v.from) }, nil},
	{"sum(value)", ofValues(total), nil},
	// Only an exact sum gets the small values back once a large one has left.
	{"int(min(sum(value == 11 ? 1e30 : float(value)), 1e6))", ofValues(func(values []int) int {
		if slices.Contains(values, 11) {
			return 1e6
		}
		return total(values)
	}), nil},
	{"min(value)", ofValues(slices.Min[[]int]), nil},
	{"int(max(string(value + 100))) - 100", ofValues(slices.Max[[]int]), nil},
	{"first(value)", ofValues(func(values []int) int { return values[0] }), nil},
	{"last(value)", ofValues(func(values []int) int { return values[len(values)-1] }), nil},
	{"max_by(value, value % 2)", ofValues(func(values []int) int {
		return values[max(slices.IndexFunc(values, func(value int) bool { return value%2 == 1 }), 0)]
	}), nil},
	{"collect(value)", ofValues(func(values []int) []int { return values }), nil},
	{"count_distinct(value)", different, nil},
	{"approx_count_distinct(value)", different, nil},
	{"sum_distinct(value)", ofValues(func(values []int) int { return total(slices.Compact(slices.Sorted(slices.Values(values)))) }), nil},
	{"int(2 * percentile(value, 0.5))", ofValues(func(values []int) int {
		sorted := slices.Sorted(slices.Values(values))
		return sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]
	}), nil},
	{"collect_by_position_distinct(value)", ofValues(func(values []int) (firsts []int) {
		for _, value := range values {
			if !slices.Contains(firsts, value) {
				firsts = append(firsts, value)
			}
		}
		return firsts
	}), nil},
	{"first({v: value}).v", func(v view) string { return v.rows[v.from].Value }, nil},
	{"last_by_position({v: value}).v", func(v view) string { return v.rows[v.end-1].Value }, nil},
	{"count_distinct(string(value))", different, nil},
	{"lag(value)", func(v view) string { return v.lag(1, null) }, back(1)},
	{"lag(value, 0)", func(v view) string { return v.lag(0, null) }, back(0)},
	{"lag(value, 9, value ?? -1)", func(v view) string {
		return v.lag(9, strings.Replace(v.rows[v.own].Value, null, "-1", 1))
	}, back(9)},
	{"lag(value, 70)", func(v view) string { return v.lag(70, null) }, back(70)},
	{"row_number()", func(v view) string { return strconv.Itoa(v.own + 1) }, nothing},
	{"rank()", func(v view) string { return strconv.Itoa(v.rank) }, nothing},
	{"dense_rank()", func(v view) string { return strconv.Itoa(v.denseRank) }, nothing},
}

func micros(n int64) *time.Duration { return new(time.Duration(n) * time.Microsecond) }

func randomSettings(random *rand.Rand, long int64) *settings {
	s := &settings{}
	switch random.IntN(6) {
	case 0, 1:
		s.Rows = new(1 + random.Int64N(long))
	case 2, 3:
		s.Range = micros(random.Int64N(long))
	case 4:
		s.Peers = true
	}
	if random.IntN(3) > 0 {
		s.Key = []string{"key"}
	}
	if random.IntN(3) == 0 {
		s.ForgetAfter = micros(1 + random.Int64N(2*long))
	}
	if random.IntN(2) == 0 {
		s.ThenBy = []timeorder.Term{{Column: "value", Order: "desc", Nulls: "first"}}
	}
	return s
}

// choose gives the settings some calls.
func (s *settings) choose(random *rand.Rand, most int) (chosen []modelCall) {
	var texts []operator.Expression
	for _, position := range random.Perm(len(modelCalls))[:1+random.IntN(most)] {
		chosen, texts = append(chosen, modelCalls[position]), append(texts, modelCalls[position].text)
	}
	s.Aggregate = entries(texts...)
	return chosen
}

// entries names its columns c0, c1 and so on.
func entries(texts ...operator.Expression) (named operator.Named[operator.Expression]) {
	for i, text := range texts {
		named = append(named, operator.Entry[operator.Expression]{Name: fmt.Sprint("c", i), Value: text})
	}
	return named
}

// randomRows has values of two digits, which sort as their texts do. Some stretches have one time, and some long gaps.
func randomRows(random *rand.Rand, most int) []heldtest.Row {
	rows := make([]heldtest.Row, random.IntN(most))
	clock, mark := int64(-40), eventtime.None
	keyCount, disorder, delay, values := 1+random.IntN(4), 1+random.Int64N(6), random.Int64N(8), 2+random.IntN(80)
	pace, gapEvery := 1+random.IntN(8), []int{10, 150, 1000}[random.IntN(3)]
	for i := range rows {
		if random.IntN(pace) == 0 {
			clock += random.Int64N(4)
		}
		if random.IntN(gapEvery) == 0 {
			clock += random.Int64N(int64(2 * gapEvery))
		}
		rows[i] = heldtest.At(clock-random.Int64N(disorder), fmt.Sprint("k", random.IntN(1+random.IntN(keyCount))), 10+random.IntN(values))
		if random.IntN(20) == 0 {
			rows[i].Key = null
		}
		if random.IntN(8) == 0 {
			rows[i].Value = null
		}
		rows[i].Mark, mark = mark, max(mark, rows[i].Time-delay)
	}
	return rows
}

// views works everything out anew for each row.
func (s *settings) views(onTime []heldtest.Row) (views []view) {
	inOrder := func(a, b heldtest.Row) int {
		if a.Time != b.Time || s.ThenBy == nil {
			return cmp.Compare(a.Time, b.Time)
		}
		return strings.Compare(b.Value, a.Value)
	}
	slices.SortFunc(onTime, func(a, b heldtest.Row) int {
		return cmp.Or(inOrder(a, b), strings.Compare(a.Key, b.Key), strings.Compare(a.Value, b.Value))
	})
	var lives [][]heldtest.Row
	current := map[string]int{}
	for _, r := range onTime {
		key := r.Key
		if s.Key == nil {
			key = ""
		}
		life, known := current[key]
		if !known || s.ForgetAfter != nil && r.Time-lives[life][len(lives[life])-1].Time >= s.ForgetAfter.Microseconds() {
			life, lives = len(lives), append(lives, nil)
		}
		current[key], lives[life] = life, append(lives[life], r)
	}
	for _, rows := range lives {
		for own, r := range rows {
			v := view{rows: rows, own: own, end: own + 1, rank: 1, denseRank: 1}
			for i, other := range rows {
				if order := inOrder(other, r); order < 0 {
					if v.rank++; inOrder(other, rows[i+1]) < 0 {
						v.denseRank++
					}
				} else if order == 0 && (s.Peers || s.Range != nil) {
					v.end = i + 1
				}
				if s.Rows != nil && int64(own-i) >= *s.Rows || s.Range != nil && r.Time-other.Time > s.Range.Microseconds() {
					v.from = i + 1
				}
			}
			views = append(views, v)
		}
	}
	return views
}

func (v view) line(calls []modelCall, result func(modelCall) string) string {
	var added string
	for i, c := range calls {
		added += fmt.Sprintf(`,"c%d":%s`, i, result(c))
	}
	return strings.Replace(v.rows[v.own].Line(), "}", added+"}", 1)
}

func planFor(t testing.TB, s *settings, input operator.Stream) *operator.Plan {
	t.Helper()
	plan, err := s.Plan(&operator.Planner{Inputs: []operator.Stream{input}})
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func (s *settings) expected(calls []modelCall, onTime []heldtest.Row) (lines []string) {
	for _, v := range s.views(onTime) {
		lines = append(lines, v.line(calls, func(c modelCall) string { return c.result(v) }))
	}
	return lines
}

// send gives a fleet rows in batches of any size, each followed by its watermark, and calls between.
func send(f *heldtest.Fleet, random *rand.Rand, rows []heldtest.Row, between func()) {
	for len(rows) > 0 {
		count := min(1+random.IntN(1+random.IntN(150)), len(rows))
		f.Send(0, heldtest.Batch(rows[:count]...))
		if rows = rows[count:]; len(rows) > 0 {
			f.Advance(rows[0].Mark)
		}
		between()
	}
}

func TestLongFramesAgreeWithModel(t *testing.T) {
	heldtest.ForSeeds(t, func(t *testing.T, random *rand.Rand) {
		s := randomSettings(random, 4*blockRows)
		calls, rows := s.choose(random, 3), randomRows(random, 600)
		onTime, _ := heldtest.Split(rows, 0)
		plan := planFor(t, s, heldtest.Stream)
		t.Log(plan.Shape)
		f := heldtest.LaunchWith(t, plan, []int{20, 130, 1000}[random.IntN(3)], harness.Limits{Budget: int64(random.IntN(6) / 5 * (48 << 10))})
		send(f, random, rows, func() {
			if choice := random.IntN(10); choice == 0 {
				f.Rescale(1 + random.IntN(2))
			} else if choice < 4 {
				f.Disturb(random)
			}
		})
		f.Advance(eventtime.End)
		f.Expect(mainOutput, s.expected(calls, onTime)...)
	})
}

func TestAgreesWithModel(t *testing.T) {
	heldtest.ForSeeds(t, func(t *testing.T, random *rand.Rand) {
		s, grace := randomSettings(random, 4+random.Int64N(8)), max(0, random.Int64N(8)-4)
		s.AllowedLateness = *micros(grace)
		calls, rows := s.choose(random, 6), randomRows(random, 40)
		onTime, late := heldtest.Split(rows, grace)
		plan := planFor(t, s, heldtest.Stream)
		t.Log(plan.Shape)
		f := heldtest.Play(t, random, plan, rows)
		f.Expect(mainOutput, s.expected(calls, onTime)...)
		f.Expect(lateOutput, late...)
	})
}
