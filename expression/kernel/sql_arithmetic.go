package kernel

import (
	"errors"
	"fmt"
	"math"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
)

var errDivisionByZero = errors.New("this divides by zero; write a / NULLIF(b, 0) to get a null")

// SQLArithmetic names the function for each operator. It takes the operands, and then the result's type.
var SQLArithmetic = map[string]string{"+": "ADD", "-": "SUBTRACT", "*": "MULTIPLY", "/": "DIVIDE", "%": "MOD"}

// arithmeticKernels has an operator's kernel for two ints, for exact numbers that give a decimal, and for two floats.
type arithmeticKernels struct {
	ofInts, ofDecimals, ofFloats kernel
	divides                      bool
}

func sqlArithmeticFunctions() []*Entry {
	entry := func(operator string, kernels arithmeticKernels) *Entry {
		return function(SQLArithmetic[operator], "", "SQL's "+operator+".",
			takes(exactNumber, exactNumber, batch.String).binds(rule(columnOfThird), kernels.bind),
			takes(batch.Float, batch.Float, batch.String).binds(rule(columnOfThird), kernels.bind))
	}
	linear := func(operator byte, ofInts func(a, b int64) (int64, bool), ofDecimals kernel, ofFloats func(a, b float64) float64) *Entry {
		return entry(string(operator), arithmeticKernels{
			ofInts: scaledInts(operator, checked(ofInts, errOverflow)), ofDecimals: ofDecimals, ofFloats: scaledFloats(operator, binaryFloat(ofFloats)),
		})
	}
	mod := entry("%", arithmeticKernels{remainder, divideDecimals(batch.Decimal.Rem), nil, true})
	mod.Usage, mod.Doc, mod.SQL = "MOD(a, b)", "The same as `a % b`.", modRule
	return []*Entry{
		linear('+', add, addDecimals(1), func(a, b float64) float64 { return a + b }),
		linear('-', subtract, addDecimals(-1), func(a, b float64) float64 { return a - b }),
		linear('*', multiply, multiplyDecimals, func(a, b float64) float64 { return a * b }),
		entry("/", arithmeticKernels{checked(wholeQuotient, errOverflow), divideDecimals(batch.Decimal.Quo), binaryFloat(func(a, b float64) float64 { return a / b }), true}),
		mod,
	}
}

func wholeQuotient(a, b int64) (int64, bool) {
	if b == 0 {
		return 0, false
	}
	return a / b, a != math.MinInt64 || b != -1
}

func modRule(call SQLCall) (Typing, error) {
	if len(call.Args) == 2 {
		if t, ok := sqltype.Arithmetic("%", call.Args[0].Type, call.Args[1].Type); ok {
			return Typing{Params: call.Types(), Settings: []string{t.Name()}, Result: t}, nil
		}
	}
	return Typing{}, call.mismatch()
}

func (k arithmeticKernels) bind(args []Argument) (kernel, error) {
	result, _ := args[2].sqlType()
	var run kernel
	switch ofFloats := args[0].Type == batch.Float; {
	case ofFloats != result.IsApproximate(), !result.IsNumber(), ofFloats && k.ofFloats == nil:
		return nil, fmt.Errorf("these operands cannot give a %s; convert them first", result.Name())
	case result.Kind == sqltype.Double:
		return withOperands(2, strict(k.ofFloats)), nil
	case result.Kind == sqltype.Float:
		return withOperands(2, strict(roundedToFloat(k.ofFloats))), nil
	case result.Kind == sqltype.Decimal:
		run = k.ofDecimals
	case args[0].Type == batch.Int && args[1].Type == batch.Int:
		run = narrowed(result, k.ofInts)
	default:
		run = narrowed(result, wholeOf(k.ofDecimals))
	}
	if run = overflowing(errDoesNotFit(result), run); k.divides {
		run = refusingZero(run)
	}
	return withOperands(2, strict(run)), nil
}

// wholeOf makes a kernel of decimals give an int, as the remainder of a decimal by an integer is.
func wholeOf(ofDecimals kernel) kernel {
	return func(c *call) {
		c.out.Type = batch.DecimalOf(batch.MaxPrecision, 0)
		ofDecimals(c)
		wides := c.out.Wides
		c.out = batch.Column{Type: batch.Int}
		for row := range c.makeInts() {
			var fits bool
			if c.out.Ints[row], fits = wides[row].Int64(); !fits {
				c.fail(row, errOverflow)
			}
		}
	}
}

func roundedToFloat(run kernel) kernel {
	return func(c *call) {
		run(c)
		for row, value := range c.out.Floats {
			c.out.Floats[row] = float64(float32(value))
		}
	}
}

// overflowing gives a reason in SQL's words to the rows whose result does not fit.
func overflowing(reason error, run kernel) kernel {
	return func(c *call) {
		run(c)
		for i, failed := range c.failures {
			if _, unfit := errors.AsType[unfitError](failed.reason); unfit || errors.Is(failed.reason, errOverflow) {
				c.failures[i].reason = reason
			}
		}
	}
}

func refusingZero(run kernel) kernel {
	return func(c *call) {
		divisor := c.args[1]
		isZero := func(row int) bool { return divisor.decimal(row).Unscaled == batch.Int128{} }
		if divisor.Type.Layout() == batch.InInts {
			isZero = func(row int) bool { return divisor.int(row) == 0 }
		}
		for row := 0; row < c.rows && (divisor.mask == columnMask || isZero(0)); row++ {
			if isZero(row) {
				c.fail(row, errDivisionByZero)
			}
		}
		run(c)
	}
}
