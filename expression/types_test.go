package expression_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression"
	"github.com/tidemark/tidemark/expression/eval"
	"github.com/tidemark/tidemark/expression/exprlang"
	"github.com/tidemark/tidemark/expression/kernel"
	"github.com/tidemark/tidemark/expression/tree"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/catalog"
	"github.com/tidemark/tidemark/runtime/harness"
)

func withFunction(name string, typ batch.Type, run expression.Kernel) *operator.Planner {
	function := expression.Function{Name: name, Params: []batch.Type{typ}, Result: typ, Bind: func(batch.Schema) (expression.Kernel, error) { return run, nil }}
	return &operator.Planner{Extensions: catalog.Extended(nil, []operator.Extension{function})}
}

func echo(_ *batch.Batch, args []batch.Column) (batch.Column, []expression.RowError) {
	return args[0], nil
}

func TestValuesOfAnyTypeComeBackWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for range 200 {
		schema := batch.Schema{{Name: "v", Type: harness.RandomType(random, 3)}}
		rows := harness.RandomRows(random, schema, 9).Slice(1, 9)
		want := results(compile(t, "v", schema), rows)
		for _, text := range []string{
			"[v][0]", "{a: v}.a", "toMap({a: v}).a", "v ?? v", "v == v ? v : v", "last(map([1, 2], v))", "first(reverse(sort([v, v])))", "try(v)",
			"echo(v)", "map([v, v], echo(#))[1]", fmt.Sprintf("fromJSON(toJSON(v), %q)", schema[0].Type),
		} {
			program := must(expression.Compile(withFunction("echo", schema[0].Type, echo), operator.Expression(text), schema))
			// Writing JSON turns each byte that is not UTF-8 into U+FFFD.
			got := strings.ReplaceAll(strings.Join(results(program, rows), " "), "\ufffd", `\ufffd`)
			if want := strings.ReplaceAll(strings.Join(want, " "), "\ufffd", `\ufffd`); got != want || program.Type() != schema[0].Type {
				t.Fatalf("%s of a %v gives\n%s, want\n%s", text, schema[0].Type, got, want)
			}
		}
	}
}

func TestUsersFunctionsTakeLiteralsAndNarrowerDecimals(t *testing.T) {
	planner, rows := withFunction("echo", batch.DecimalOf(4, 3), echo), harness.Rows(money, `[1.25, 3, 0, 0]`, `[10, 0, 0, 0]`)
	for text, want := range map[operator.Expression]string{"echo(0.1)": "0.100 0.100", "echo(d)": "1.250 !", "echo(n)": "3.000 0.000"} {
		if got := strings.Join(results(must(expression.Compile(planner, text, money)), rows), " "); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

// Every entry of the table is given arguments of many types, and must give a row the same alone as among others.
func TestEveryEntryIsRefusedOrRuns(t *testing.T) {
	schema := schemaOf("struct<n: int, x: float, s: string, b: bytes, p: bool, ts: timestamp, day: date, d: decimal(9,2), w: decimal(38,10), " +
		"l: list<int>, ls: list<string>, ld: list<decimal(20,1)>, ll: list<list<float>>, lo: list<struct<k: string, v: int>>, m: map<string, int>, o: struct<a: int, b: float>>")
	leaves := append(schema.Names(), "nil", "[]", "{}", "2", "0.5", `"UTC"`, `"list<int>"`, `"hex"`, `[1, nil]`, `{a: 1, b: 2}`, "(ts - ts)", "int(s)")
	random := rand.New(rand.NewPCG(9, 10))
	rows := harness.RandomRows(random, schema, 7).Slice(1, 7)
	var nodes []*tree.Node
	for _, leaf := range leaves {
		node, _, err := exprlang.Read(operator.Expression(leaf), exprlang.Scope{Columns: schema})
		nodes = append(nodes, must(node, err))
	}
	for _, topic := range kernel.Topics() {
		for _, entry := range topic.Entries {
			if entry.Predicate {
				continue
			}
			ran := 0
			for try := 0; try < 600 || ran == 0 && try < 100_000; try++ {
				args, names := make([]*tree.Node, 1+random.IntN(3)), ""
				for i := range args {
					picked := random.IntN(len(nodes))
					args[i], names = nodes[picked], names+" "+leaves[picked]
				}
				root, err := tree.NewCall("call", entry, args...)
				if err != nil {
					continue
				}
				if ran++; ran <= 60 {
					runsAloneAsTogether(t, entry.Names[0]+names, root, schema, rows)
				}
			}
			if ran == 0 {
				t.Errorf("nothing fits %s", entry.Names[0])
			}
		}
	}
}

func runsAloneAsTogether(t *testing.T, text string, root *tree.Node, schema batch.Schema, rows *batch.Batch) {
	program, err := eval.Compile(root, text, schema)
	if err != nil {
		return
	}
	var alone []string
	for row := range rows.Len {
		alone = append(alone, results(program, rows.Slice(row, row+1))...)
	}
	if column, _ := program.Eval(rows); column.Type != program.Type() || !slices.Equal(results(program, rows), alone) {
		t.Errorf("%s gives %s of type %s, and row by row %s", text, results(program, rows), column.Type, alone)
	}
}

func TestATreeCanBeRewrittenAndStillSharesItsValues(t *testing.T) {
	calls := 0
	planner := withFunction("counted", batch.Int, func(rows *batch.Batch, args []batch.Column) (batch.Column, []expression.RowError) {
		calls++
		return echo(rows, args)
	})
	schema := schemaOf("struct<a: int, b: int>")
	root, text, err := exprlang.Read("let v = counted(a); sum(map([1, 2], # * v)) + v", exprlang.Scope{Planner: planner, Columns: schema})
	moved := must(root, err).Rewrite(func(n *tree.Node) *tree.Node {
		if n.Kind == tree.Column {
			return tree.NewColumn(1, n.Type)
		}
		return n
	})
	rows := harness.Rows(schema, "[1, 10]")
	for want, root := range map[string]*tree.Node{"4": root, "40": moved} {
		calls = 0
		if got := results(must(eval.Compile(root, text, schema)), rows); got[0] != want || calls != 1 {
			t.Errorf("got %s in %d calls, want %s in 1", got, calls, want)
		}
	}
}
