package expression_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/eval"
	"github.com/tidemark/tidemark/expression/kernel"
	"github.com/tidemark/tidemark/expression/tree"
	"github.com/tidemark/tidemark/runtime/harness"
)

var money = schemaOf("struct<d: decimal(12,2), n: int, x: float, wide: decimal(38,2)>")

func TestDecimals(t *testing.T) {
	rows := harness.Rows(money, `[10.05, 3, 0.5, 1]`, `[-0.25, 0, 2, 999999999999999999999999999999999999.99]`, `[null, null, null, null]`)
	check(t, money, rows, map[string]string{
		"d * 1.19":                          "11.9595 -0.2975 null",
		"d * 1.10":                          "11.0550 -0.2750 null",
		"d * (1 + 0.1 + 0.2)":               "13.065 -0.325 null",
		"n * 0.1 * d":                       "3.015 0.000 null",
		"d * (n > 0 ? 0.9 : -1.0)":          "9.045 0.250 null",
		"let rate = 0.07; d * rate":         "0.7035 -0.0175 null",
		`d * toMap({a: 0.1, b: 0.25})["a"]`: "1.0050 -0.0250 null",
		"d + 0.000000000000000000001":       "10.050000000000000000001 -0.249999999999999999999 null",
		"d + 1_0.5e-1":                      "11.10 0.80 null",
		"d * x":                             "5.025 -0.5 null",
		"d * (1.0 / 4)":                     "2.5125 -0.0625 null",
		"d / 3":                             "3.350000 -0.083333 null",
		"d / 0.3":                           "33.500000 -0.833333 null",
		"d % n":                             "1.05 null null",
		"wide + 0.01":                       "1.01 ! null",
		"d ?? 0":                            "10.05 -0.25 0.00",
		"[d, 1, 0.125]":                     "[10.050,1.000,0.125] [-0.250,1.000,0.125] [null,1.000,0.125]",
		"d == 10.05":                        "true false null",
		"d > 10.049999999999999999":         "true false null",
		"d in [10.050, 3]":                  "true false null",
		"d in -0.25..10":                    "false true null",
		"-0.25 in [d, wide]":                "false true null",
		"d < x":                             "false true null",
		"min(d, n, 2.5)":                    "2.50 -0.25 null",
		"[round(d), floor(d), ceil(d)]":     "[10,10,11] [0,-1,0] [null,null,null]",
		"round(d, 1)":                       "10.1 -0.3 null",
		"round(d, n - 4)":                   "10.00 0.00 null",
		"[int(d), int(-d)]":                 "[10,-10] [0,0] [null,null]",
		"int(wide)":                         "1 ! null",
		"string(abs(d))":                    `"10.05" "0.25" null`,
		"decimal(x * 2.01, 3, 2)":           "1.01 4.02 null",
		"decimal(string(d), 2, 1)":          "! -0.3 null",
		"decimal(0.12345678901234567891, 21, 20)": "0.12345678901234567891 0.12345678901234567891 0.12345678901234567891",
		"sum([d, d, nil])":                        "20.10 -0.50 0.00",
		"unix_s(d)":                               `"1970-01-01T00:00:10.05Z" "1969-12-31T23:59:59.75Z" null`,
	})
	for text, want := range map[string]string{
		"d + d": "decimal(13,2)", "d * 1.19": "decimal(15,4)", "d * n": "decimal(31,2)", "d * 100": "decimal(15,2)", "d / d": "decimal(27,15)",
		"wide / n": "decimal(38,6)", "d % 7": "decimal(3,2)", "d ?? 0": "decimal(12,2)", "round(wide, 1)": "decimal(38,1)", "d + x": "float", "n * 0.1": "float",
	} {
		if got := compile(t, text, money).Type().String(); got != want {
			t.Errorf("%s is a %s, want %s", text, got, want)
		}
	}
}

func randomDecimalType(random *rand.Rand) batch.Type {
	precision := 1 + random.IntN([]int{9, 18, 38}[random.IntN(3)])
	return batch.DecimalOf(precision, random.IntN(precision+1))
}

func powerOfTen(n int) *big.Rat {
	power, _ := new(big.Rat).SetString(fmt.Sprintf("1e%d", n))
	return power
}

// roundedTo rounds halves away from zero, as FloatString does.
func roundedTo(exact *big.Rat, digits int) *big.Rat {
	whole, _ := new(big.Rat).SetString(new(big.Rat).Mul(exact, powerOfTen(digits)).FloatString(0))
	return whole.Quo(whole, powerOfTen(digits))
}

func asDecimal(exact *big.Rat, typ batch.Type) string {
	rounded := roundedTo(exact, typ.Scale())
	if new(big.Rat).Abs(rounded).Cmp(powerOfTen(typ.Precision()-typ.Scale())) >= 0 {
		return "!"
	}
	return rounded.FloatString(typ.Scale())
}

// Each operator is tried with its own result type and with any other, as SQL may ask for.
func TestDecimalArithmeticAgreesWithBig(t *testing.T) {
	operators := map[string]func(z, a, b *big.Rat) *big.Rat{
		"+": (*big.Rat).Add, "-": (*big.Rat).Sub, "*": (*big.Rat).Mul, "/": (*big.Rat).Quo,
		"%": func(z, a, b *big.Rat) *big.Rat {
			z.Quo(a, b)
			return z.Sub(a, z.Mul(b, z.SetInt(new(big.Int).Quo(z.Num(), z.Denom()))))
		},
	}
	random := rand.New(rand.NewPCG(3, 4))
	for round := range 3000 {
		name := []string{"+", "-", "*", "/", "%"}[round%5]
		schema := batch.Schema{{Name: "a", Type: randomDecimalType(random)}, {Name: "b", Type: randomDecimalType(random)}}
		if side := random.IntN(6); side < 2 {
			schema[side].Type = batch.Int
		}
		rows := harness.RandomRows(random, schema, 12)
		args := []*tree.Node{tree.NewColumn(0, schema[0].Type), tree.NewColumn(1, schema[1].Type)}
		if side := random.IntN(4); side < 2 {
			rows.Columns[side] = rows.Columns[side].Take(make([]int32, rows.Len))
			args[side] = tree.NewLiteral(rows.Columns[side].Take([]int32{0}))
		}
		overload, err := kernel.Find(kernel.Operator, name).Resolve(tree.Arguments(args))
		if err != nil {
			if name != "*" || schema[0].Type.Scale()+schema[1].Type.Scale() <= batch.MaxPrecision {
				t.Fatal(err)
			}
			continue
		}
		ownType := random.IntN(2) == 0
		if !ownType {
			overload.Result = randomDecimalType(random)
		}
		program := must(eval.Compile(must(tree.NewResolvedCall(name, overload, args...)), name, schema))
		for row, got := range results(program, rows) {
			a, b, want := rows.Columns[0].Decimal(row).Rat(), rows.Columns[1].Decimal(row).Rat(), "null"
			if !rows.Columns[0].IsNull(row) && !rows.Columns[1].IsNull(row) && (b.Sign() != 0 || name != "/" && name != "%") {
				exact := operators[name](new(big.Rat), a, b)
				want = asDecimal(exact, program.Type())
				if ownType && (name != "/" && roundedTo(exact, program.Type().Scale()).Cmp(exact) != 0 || want == "!" && program.Type().Precision() < batch.MaxPrecision) {
					t.Fatalf("%v has too few digits for %s on %v", program.Type(), name, schema)
				}
			}
			if got != want {
				t.Fatalf("%s on %s of %v gives %s as a %v, want %s", name, harness.Lines(schema, rows)[row], schema, got, program.Type(), want)
			}
		}
	}
}

func TestDecimalFunctionsAgreeWithBig(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	floor := func(a *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Div(a.Num(), a.Denom())) }
	negative := func(a *big.Rat) *big.Rat { return new(big.Rat).Neg(a) }
	for range 300 {
		schema := batch.Schema{{Name: "a", Type: randomDecimalType(random)}, {Name: "b", Type: randomDecimalType(random)}}
		rows, digits, target := harness.RandomRows(random, schema, 12), random.IntN(50)-random.IntN(45), randomDecimalType(random)
		for text, exact := range map[string]func(a, b *big.Rat) *big.Rat{
			"-a":                                     func(a, _ *big.Rat) *big.Rat { return negative(a) },
			"abs(a)":                                 func(a, _ *big.Rat) *big.Rat { return a.Abs(a) },
			"floor(a)":                               func(a, _ *big.Rat) *big.Rat { return floor(a) },
			"ceil(a)":                                func(a, _ *big.Rat) *big.Rat { return negative(floor(negative(a))) },
			"round(a)":                               func(a, _ *big.Rat) *big.Rat { return roundedTo(a, 0) },
			fmt.Sprintf("round(a, %d)", digits):      func(a, _ *big.Rat) *big.Rat { return roundedTo(a, digits) },
			fmt.Sprintf("cast(a, %q)", target):       func(a, _ *big.Rat) *big.Rat { return a },
			"decimal(int(a > b) - int(a < b), 1, 0)": func(a, b *big.Rat) *big.Rat { return big.NewRat(int64(a.Cmp(b)), 1) },
			"decimal(int(a >= 1) - int(a <= 1), 1, 0)": func(a, _ *big.Rat) *big.Rat { return big.NewRat(int64(a.Cmp(big.NewRat(1, 1))), 1) },
		} {
			program := compile(t, text, schema)
			for row, got := range results(program, rows) {
				if rows.Columns[0].IsNull(row) || rows.Columns[1].IsNull(row) {
					continue
				}
				if want := asDecimal(exact(rows.Columns[0].Decimal(row).Rat(), rows.Columns[1].Decimal(row).Rat()), program.Type()); got != want {
					t.Fatalf("%s on %s of %v gives %s, want %s", text, harness.Lines(schema, rows)[row], schema, got, want)
				}
			}
		}
	}
}
