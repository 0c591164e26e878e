package expression_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/expression/kernel"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
)

// Whatever the types, an expression is refused or gives a whole column of its declared type.
func TestAnyCombinationIsRefusedOrRuns(t *testing.T) {
	leaves := []string{"price", `$env["user-id"]`, "s", "ts", "nil", "0", "-1", "1.5", `""`, `"1s"`, "true", "[]", "[s]", "[1, nil]", "(ts - ts)", "int(s)", `split(s, "")`, "string(nil)"}
	forms := strings.Split("@ + @;@ - @;@ * @;@ / @;@ % @;@ == @;@ < @;@ and @;@ ?? @;@ ? @ : @;@ ?: @;@ in @;@ in [@, @];@ in @..@;@ matches @;"+
		"not @;-@;+@;@[@];@[@:@];[@, @];len(@);first(@);string(@);int(@);float(@);min(@, @);join(@, @);round(@, @);date(@);date(@, @);duration(@);"+
		"unix_s(@);@.Hour(@);@.Format(@);@.Seconds();@.Truncate(@);@.In(@).Day();@?.[@];@(@)", ";")
	rows := harness.Rows(mixed, `[null, null, null, null]`, `[1e308, 9223372036854775807, "é%", 0]`, `[0, -1, "", -5]`)
	rapid.Check(t, func(r *rapid.T) {
		for range 50 {
			text := rapid.SampledFrom(forms).Draw(r, "form")
			for strings.Contains(text, "@") {
				choices := leaves
				if len(text) < 30 && rapid.IntRange(0, 3).Draw(r, "nest") == 0 {
					choices = forms
				}
				text = strings.Replace(text, "@", "("+rapid.SampledFrom(choices).Draw(r, "part")+")", 1)
			}
			program, err := expression.Compile(nil, operator.Expression(text), mixed)
			if err != nil {
				continue
			}
			got, again := results(program, rows), results(compile(t, program.String(), mixed), rows)
			if column, _ := program.Eval(rows); column.Type != program.Type() || len(got) != rows.Len || strings.Join(got, " ") != strings.Join(again, " ") {
				r.Fatalf("%s gives %s of type %s, and its canonical text %s", text, got, column.Type, again)
			}
		}
	})
}

// A job file can call SQL's functions with arguments that no script would give them.
func TestAnyCallOfSQLIsRefusedOrRuns(t *testing.T) {
	leaves := []string{"price", `$env["user-id"]`, "s", "ts", "nil", "1", "[s]", "toMap({a: price})", `decimal(price, 5, 1)`,
		`"INT"`, `"NULL"`, `"STRING"`, `"DOUBLE"`, `"DECIMAL(5, 1)"`, `"TIME"`, `"DAY"`, `"UTC"`}
	rows := harness.Rows(mixed, `[null, null, null, null]`, `[1e308, 9223372036854775807, "é%", 0]`, `[0, -1, "", -5]`)
	random := rand.New(rand.NewPCG(1, 1))
	for _, topic := range kernel.SQLTopics() {
		for _, entry := range topic.Entries {
			for range 20 {
				args := make([]string, random.IntN(5))
				for i := range args {
					args[i] = leaves[random.IntN(len(leaves))]
				}
				text := entry.Names[0] + "(" + strings.Join(args, ", ") + ")"
				if program, err := expression.Compile(nil, operator.Expression(text), mixed); err == nil {
					if column, _ := program.Eval(rows); column.Type != program.Type() || column.Len() != rows.Len {
						t.Errorf("%s gives %d values of type %s", text, column.Len(), column.Type)
					}
				}
			}
		}
	}
}
