package expression_test

import (
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"testing"
	"time"

	"github.com/expr-lang/expr"
	"pgregory.net/rapid"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/runtime/harness"
)

// grammar gives each type's forms, leaves first. It stays clear of nulls,
// overflow and zero divisors, where tidemark differs from expr on purpose.
var grammar = map[string][]string{
	"I": {"n", "3", "-2", "<I> + <I>", "<I> - <I>", "<I> * <I>", "<I> % (abs(<I>) + 1)", "-<I>", "len(<S>)", "indexOf(<S>, <S>)",
		"lastIndexOf(<S>, <S>)", "min(<I>, <I>, <I>)", "max(<I>, <I>)", "int(<F>)", "int(string(<I>))", "<B> ? <I> : <I>",
		"len(split(<S>, <S>))", "<T>.Hour()", "<T>.YearDay()", "<T>.Unix() % 1000", "(<T> - <T>).Milliseconds() % 1000"},
	"F": {"x", "0.5", "2.0", "<F> + <I>", "<I> - <F>", "<F> * <F>", "<I> / (abs(<I>) + 1)", "floor(<F>)", "ceil(<F>)", "round(<F>)",
		"abs(<F>)", "float(<I>)", "<I> ** 2", "max(<F>, <F>)", "if <B> { <F> } else { <F> }"},
	"S": {"s", `"a"`, `""`, "<S> + <S>", "upper(<S>)", "lower(<S>)", "trim(<S>)", "trim(<S>, <S>)", "trimPrefix(<S>, <S>)", "trimSuffix(<S>, <S>)",
		"replace(<S>, <S>, <S>)", "<S>[<I>:]", "<S>[<I>:<I>]", `split(<S>, ",")[-1]`, `join(split(<S>, <S>, <I>), "|")`, "string(<I>)", "string(<B>)", "<B> ? <S> : <S>"},
	"B": {"p", "true", "false", "<B> and <B>", "<B> or <B>", "not <B>", "<B> != <B>", "<I> < <I>", "<I> <= <F>", "<F> > <I>", "<F> >= <F>", "<F> == <I>",
		"<I> < <I> <= <I>", "<S> < <S>", "<S> == <S>", "<S> != <S>", "<S> contains <S>", "<S> startsWith <S>", "<S> not endsWith <S>", `<S> matches "^a.*b"`,
		"<I> in [1, 3, <I>]", "<I> not in -2..3", `<S> in ["a", "b"]`, `<S> in split(<S>, ",")`, "<T> < <T>", `<T> - <T> > duration("1h")`},
	"T": {"ts", `date("2026-01-01")`, `date("1969-07-20T20:17:00Z")`, `<T> + duration("90m")`, `<T> - duration("1.5s")`, "<B> ? <T> : <T>"},
}

var hole = regexp.MustCompile(`<[A-Z]>`)

func generate(t *rapid.T, kind string, depth int) string {
	forms := grammar[kind]
	if depth == 0 {
		forms = forms[:3]
	}
	return hole.ReplaceAllStringFunc(rapid.SampledFrom(forms).Draw(t, "form"), func(h string) string {
		return "(" + generate(t, h[1:2], depth-1) + ")"
	})
}

func TestAgreesWithExpr(t *testing.T) {
	schema := batch.Schema{{Name: "n", Type: batch.Int}, {Name: "x", Type: batch.Float}, {Name: "s", Type: batch.String}, {Name: "p", Type: batch.Bool}, {Name: "ts", Type: batch.Timestamp}}
	for _, kind := range []string{"I", "F", "S", "B", "T"} {
		rapid.Check(t, func(r *rapid.T) {
			text := generate(r, kind, 3)
			var lines []string
			var want []any
			for range 4 {
				n, x := rapid.IntRange(-9, 9).Draw(r, "n"), float64(rapid.IntRange(-20, 20).Draw(r, "x"))/4
				s, p := rapid.StringMatching(`[abB, ]{0,5}`).Draw(r, "s"), rapid.Bool().Draw(r, "p")
				ts := time.Unix(rapid.Int64Range(-1e9, 2e9).Draw(r, "ts"), 0).UTC()
				value, err := expr.Eval(text, map[string]any{"n": n, "x": x, "s": s, "p": p, "ts": ts})
				if err != nil {
					r.Fatalf("expr cannot run %s: %v", text, err)
				}
				lines, want = append(lines, fmt.Sprintf("[%d, %v, %q, %v, %d]", n, x, s, p, ts.Unix())), append(want, value)
			}
			program := compile(t, compile(t, text, schema).String(), schema)
			for row, got := range results(program, harness.Rows(schema, lines...)) {
				if number, ok := want[row].(float64); ok && number == 0 {
					// The two may differ on the sign of a zero.
					if want[row] = math.Abs(number); got == "-0" {
						got = "0"
					}
				}
				if expected, _ := json.Marshal(want[row]); got != string(expected) {
					r.Fatalf("%s on %s gives %s, and expr %s", text, lines[row], got, expected)
				}
			}
		})
	}
}
