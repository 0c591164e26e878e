package kernel

import (
	"errors"
	"math"

	"github.com/tidemark/tidemark/batch"
)

var (
	errOverflow = errors.New("the result does not fit an int; convert with float() first")

	oneInt, twoInts     = takes(batch.Int), takes(batch.Int, batch.Int)
	oneFloat, twoFloats = takes(batch.Float), takes(batch.Float, batch.Float)
)

func numberFunctions() []*Entry {
	rounding := func(name, usage, doc string, ofFloat func(float64) float64, ofDecimal kernel) *Entry {
		return function(name, usage, doc,
			oneInt.gives(batch.Int, identity), oneFloat.gives(batch.Float, unaryFloat(ofFloat)), oneDecimal.gives(rule(roundedType), ofDecimal))
	}
	ofFloat := func(name, doc string, f func(float64) float64) *Entry {
		return function(name, name+"(x)", doc, oneFloat.gives(batch.Float, unaryFloat(f)))
	}
	extreme := func(name, doc string, wins outcomes) *Entry {
		return function(name, name+"(a, b, ...); "+name+"(list)", doc,
			takes(typeT, typeT, more{typeT}).gives(typeT, extremeArgument(wins)), takes(listT).gives(typeT, extremeItem(wins)))
	}
	return []*Entry{
		function("abs", "abs(x)", "A number or a duration without its sign.",
			oneInt.gives(batch.Int, negate(isNegative)), oneFloat.gives(batch.Float, unaryFloat(math.Abs)),
			oneDecimal.gives(likeFirst, negateDecimal(isNegative)), takes(Duration).gives(Duration, negate(isNegative))),
		rounding("floor", "floor(x)", "Rounds down to a whole number, which is an int, a float or a decimal as `x` is.", math.Floor, roundToward(-1)),
		rounding("ceil", "ceil(x)", "Rounds up likewise.", math.Ceil, roundToward(1)),
		rounding("round", "round(x); round(x, digits)",
			"Rounds halves away from zero. With `digits` it gives a decimal for a decimal, and otherwise a float, going by the number as it is written: 1.005 gives 1.01.",
			math.Round, roundDecimal).or(
			takes(anyDecimal, batch.Int).gives(rule(roundedType), roundDecimal), twoFloats.gives(batch.Float, binaryFloat(roundTo))),
		ofFloat("sqrt", "The square root. Floats follow IEEE 754, so this and the next three can give infinities and NaN.", math.Sqrt),
		ofFloat("exp", "e to a power.", math.Exp),
		ofFloat("ln", "The natural logarithm.", math.Log),
		ofFloat("log10", "The logarithm to base 10.", math.Log10),
		extreme("min", "The least, of any type. A list's null items are left out. -0 is below 0, and a NaN gives NaN.", less).ordering(),
		extreme("max", "The greatest, likewise.", greater).ordering(),
	}
}

func isNegative(value int64) bool { return value < 0 }
func isAny(int64) bool            { return true }

// beats agrees with the aggregates, in either order: -0 is below 0, and a NaN wins.
func beats(wins outcomes, a *batch.Column, i int, b *batch.Column, j int) bool {
	if a.Type == batch.Float {
		x, y := a.Floats[i], b.Floats[j]
		if x == 0 && y == 0 {
			x, y = math.Copysign(1, x), math.Copysign(1, y)
		}
		return math.IsNaN(x) || order(x, y) == wins
	}
	return orderRows(a, i, b, j) == wins
}

func extremeArgument(wins outcomes) kernel {
	ofFloats := binaryFloat(func(a, b float64) float64 { return max(a, b) })
	if wins == less {
		ofFloats = binaryFloat(func(a, b float64) float64 { return min(a, b) })
	}
	general := perRow(func(c *call, row int) {
		best := c.args[0]
		for _, other := range c.args[1:] {
			if beats(wins, &other.Column, row&other.mask, &best.Column, row&best.mask) {
				best = other
			}
		}
		c.out.AppendFrom(&best.Column, row&best.mask)
	})
	return func(c *call) {
		if c.out.Type == batch.Float && len(c.args) == 2 {
			ofFloats(c)
		} else {
			general(c)
		}
	}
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

// identity shares its first argument's memory, unless that is a constant.
func identity(c *call) {
	typ, value := c.out.Type, c.args[0]
	column, ok := c.frame.Spread(value)
	if !ok {
		c.failAll(errOverBudget)
		return
	}
	column.Type = typ
	c.adopt(column)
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
