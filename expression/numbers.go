package expression

import (
	"errors"
	"math"

	"github.com/tidemark/tidemark/batch"
)

var (
	errOverflow = errors.New("the result does not fit an int; convert with float() first")

	oneInt, twoInts     = params{batch.Int}, params{batch.Int, batch.Int}
	oneFloat, twoFloats = params{batch.Float}, params{batch.Float, batch.Float}
)

func defineArithmetic() {
	operators.add("+", twoInts, batch.Int, scaledInts('+', checked(add, errOverflow)))
	operators.add("-", twoInts, batch.Int, scaledInts('-', checked(subtract, errOverflow)))
	operators.add("*", twoInts, batch.Int, scaledInts('*', checked(multiply, errOverflow)))
	operators.add("%", twoInts, batch.Int, remainder)
	operators.add("+", oneInt, batch.Int, identity)
	operators.add("-", oneInt, batch.Int, negate(func(int64) bool { return true }))

	operators.add("+", twoFloats, batch.Float, scaledFloats('+', binaryFloat(func(a, b float64) float64 { return a + b })))
	operators.add("-", twoFloats, batch.Float, scaledFloats('-', binaryFloat(func(a, b float64) float64 { return a - b })))
	operators.add("*", twoFloats, batch.Float, scaledFloats('*', binaryFloat(func(a, b float64) float64 { return a * b })))
	operators.add("/", twoFloats, batch.Float, division(func(a, b float64) float64 { return a / b }))
	operators.add("%", twoFloats, batch.Float, division(math.Mod))
	operators.add("**", twoFloats, batch.Float, binaryFloat(math.Pow))
	operators.add("+", oneFloat, batch.Float, identity)
	operators.add("-", oneFloat, batch.Float, unaryFloat(func(a float64) float64 { return -a }))
}

func defineMath() {
	functions.add("abs", oneInt, batch.Int, negate(func(a int64) bool { return a < 0 }))
	functions.add("abs", oneFloat, batch.Float, unaryFloat(math.Abs))
	for name, round := range map[string]func(float64) float64{"floor": math.Floor, "ceil": math.Ceil, "round": math.Round} {
		functions.add(name, oneInt, batch.Int, identity)
		functions.add(name, oneFloat, batch.Float, unaryFloat(round))
	}
	functions.add("round", twoFloats, batch.Float, binaryFloat(roundTo))
	for name, f := range map[string]func(float64) float64{"sqrt": math.Sqrt, "exp": math.Exp, "ln": math.Log, "log10": math.Log10} {
		functions.add(name, oneFloat, batch.Float, unaryFloat(f))
	}
	for name, wins := range map[string]outcomes{"min": less, "max": greater} {
		for _, typ := range (params{batch.Int, batch.Float, batch.String, batch.Timestamp, durationType}) {
			if typ == batch.Float {
				functions.add(name, twoFloats, typ, binaryFloat(floatExtremes[wins]))
				continue
			}
			functions.add(name, params{typ, typ}, typ, perRow(func(c *call, row int) {
				best, other := c.args[0], c.args[1]
				if orderRows(&other.Column, row&other.mask, &best.Column, row&best.mask) == wins {
					best = other
				}
				c.out.AppendFrom(&best.Column, row&best.mask)
			}))
		}
	}
}

// floatExtremes agree with the aggregates, in either order: -0 is below 0, and a NaN wins.
var floatExtremes = map[outcomes]func(a, b float64) float64{
	less:    func(a, b float64) float64 { return min(a, b) },
	greater: func(a, b float64) float64 { return max(a, b) },
}

func add(a, b int64) (int64, bool)      { return a + b, (a+b > a) == (b > 0) }
func subtract(a, b int64) (int64, bool) { return a - b, (a-b < a) == (b > 0) }

func multiply(a, b int64) (int64, bool) {
	if a == int64(int32(a)) && b == int64(int32(b)) || b == 0 {
		return a * b, true
	}
	return a * b, a*b/b == a && (a != math.MinInt64 || b != -1)
}

// checked fails the rows for which f reports that its result does not fit.
//
//go:noinline
func checked(f func(a, b int64) (int64, bool), reason error) kernel {
	return func(c *call) {
		out, a, b := c.makeInts(), c.args[0], c.args[1]
		for row := range out {
			var fits bool
			if out[row], fits = f(a.int(row), b.int(row)); !fits {
				c.fail(row, reason)
			}
		}
	}
}

func remainder(c *call) {
	out, a, b := c.makeInts(), c.args[0], c.args[1]
	for row := range out {
		if divisor := b.int(row); divisor == 0 {
			out[row] = 0
			c.setNull(row)
		} else {
			out[row] = a.int(row) % divisor
		}
	}
}

func negate(when func(int64) bool) kernel {
	return perRow(func(c *call, row int) {
		switch value := c.args[0].int(row); {
		case value == math.MinInt64:
			c.fail(row, errOverflow)
		case when(value):
			c.out.AppendInt(-value)
		default:
			c.out.AppendInt(value)
		}
	})
}

// identity shares its one argument's memory. That is a constant only while it
// is being folded, when the call has one row too.
func identity(c *call) {
	typ := c.out.Type
	c.out = c.args[0].Column
	c.out.Type = typ
}

//go:noinline
func unaryFloat(f func(float64) float64) kernel {
	return func(c *call) {
		out, a := c.makeFloats(), c.args[0]
		for row := range out {
			out[row] = f(a.float(row))
		}
	}
}

//go:noinline
func binaryFloat(f func(a, b float64) float64) kernel {
	return func(c *call) {
		out, a, b := c.makeFloats(), c.args[0], c.args[1]
		for row := range out {
			out[row] = f(a.float(row), b.float(row))
		}
	}
}

//go:noinline
func division(f func(a, b float64) float64) kernel {
	divide := binaryFloat(f)
	return func(c *call) {
		divide(c)
		for row := range c.rows {
			if c.args[1].float(row) == 0 {
				c.setNull(row)
			}
		}
	}
}
