package builtin_test

import (
	"testing"
	"time"

	"github.com/tidemark/tidemark"
	"github.com/tidemark/tidemark/operator"
	. "github.com/tidemark/tidemark/operatortest"
	"github.com/tidemark/tidemark/typed"
)

type reading struct {
	Key string
	N   int
}

func row(key string, n int, seconds float64) Step { return Row(reading{key, n}).At(At(seconds)) }

// Each operator's own package tests it in depth. These cases hold all of them to the public kit.
func TestThroughTheKit(t *testing.T) {
	type stamped struct{ Time time.Time }
	type ranked struct{ N, Rank int }
	type windowed struct {
		WindowStart, WindowEnd time.Time
		N                      int
	}
	pair := "key: {key: key}, select: {key: left.key, n: right.n}"
	pairs := []Step{
		row("a", 1, 1), row("a", 2, 2).On("right"), row("b", 3, 2).On("right"), row("a", 4, 9).On("right"),
		End(), Want(reading{"a", 2}),
	}
	for _, test := range []struct {
		operator, settings string
		steps              []Step
	}{
		{"filter", "where: n > 1", []Step{row("a", 1, 1), row("a", 2, 1), Want(reading{"a", 2})}},
		{"map", "set: {n: n * 2}", []Step{row("a", 4, 1), Want(reading{"a", 8})}},
		{"unnest", "{items: '1 < n ? [n, n * 2] : []', as: n, keep: [key]}", []Step{row("a", 1, 1), row("b", 2, 1), Want(reading{"b", 2}, reading{"b", 4})}},
		{"watermark", "{time: time, delay: 3s, emit: per-record}", []Step{
			Row(stamped{At(8)}), Row(stamped{At(4)}), WantWatermark(At(5)), Want(stamped{At(8)}, stamped{At(4)}),
		}},
		{"window", "{key: key, tumbling: 5s, aggregate: {n: sum(n)}}", []Step{
			row("a", 1, 1), row("a", 2, 5), row("a", 4, 4), Watermark(At(4)), WantNothing(), Watermark(At(5)), Want(reading{"a", 5}),
			row("a", 8, 4), Want(reading{"a", 8}).On("late"), End(), Want(reading{"a", 2}),
		}},
		{"window", "{key: key, sliding: {size: 10s, slide: 5s}, aggregate: {n: sum(n)}}", []Step{
			row("a", 1, 1), row("a", 2, 6), Watermark(At(5)), Want(reading{"a", 1}), End(), Want(reading{"a", 3}, reading{"a", 2}),
		}},
		{"window", "{key: key, session: 3s, aggregate: {n: sum(n)}}", []Step{
			row("a", 1, 0), row("a", 2, 6), row("a", 4, 3), Watermark(At(9)), WantNothing(), Watermark(At(10)), Want(reading{"a", 7}),
		}},
		{"window-join", "{tumbling: 5s, " + pair + "}", pairs},
		{"interval-join", "{between: [0s, 2s], " + pair + "}", pairs},
		{"temporal-join", "{" + pair + "}", []Step{
			row("a", 1, 5), row("a", 2, 2).On("right"), row("a", 3, 5).On("right"), row("a", 4, 6).On("right"), End(), Want(reading{"a", 3}),
		}},
		{"join", "{" + pair + "}", []Step{row("a", 1, 1), row("b", 3, 2).On("right"), row("a", 4, 900).On("right"), Want(reading{"a", 4})}},
		{"lookup", "{key: {key: key}, select: {n: table.n}}", []Step{Row(reading{"a", 7}).On("table"), row("a", 1, 1), Want(reading{"a", 7})}},
		{"dedupe", "{key: key, within: 5s}", []Step{row("a", 2, 4), row("a", 1, 1), row("a", 3, 6), End(), Want(reading{"a", 1}, reading{"a", 3})}},
		{"match", "{key: key, pattern: A B, define: {B: n > A.n}, measures: {n: B.n - A.n}}", []Step{row("a", 7, 4), row("a", 2, 1), End(), Want(reading{"a", 5})}},
		{"over", "{key: key, rows: 2, aggregate: {rank: sum(n)}}", []Step{
			row("a", 2, 4), row("a", 1, 1), row("a", 4, 6), End(), Want(ranked{1, 1}, ranked{2, 3}, ranked{4, 6}),
		}},
		{"top-n", "{n: 1, by: n}", []Step{
			Row(windowed{At(0), At(5), 1}).At(At(4.999999)), Row(windowed{At(0), At(5), 9}).At(At(4.999999)), Watermark(At(5)), Want(ranked{9, 1}),
		}},
	} {
		t.Run(test.operator, func(t *testing.T) {
			Run(t, Case{Operator: tidemark.Builtin(test.operator), Settings: test.settings, Steps: test.steps})
		})
	}
}

type squares struct{ Total int64 }

func (s *squares) Add(n int64)          { s.Total += n * n }
func (s *squares) Merge(other *squares) { s.Total += other.Total }
func (s *squares) Result() int64        { return s.Total }

func TestMatchTakesAUsersAggregate(t *testing.T) {
	var steps []Step
	for n := range 4 {
		steps = append(steps, Row(reading{"a", n + 1}).At(At(float64(n))))
	}
	Run(t, Case{
		Operator: tidemark.Builtin("match"), Settings: "{key: key, pattern: A+ B, define: {A: squares(A.n) < 20}, measures: {n: squares(n)}}",
		Extensions: []operator.Extension{typed.Aggregate[*squares]("squares", "")}, Steps: append(steps, End(), Want(reading{"a", 30})),
	})
}
