package kernel

import (
	"fmt"
	"math/bits"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/decimal"
)

// These kernels read ints as decimals of scale 0, and give whatever decimal type the call has.
// Where the types show that 64-bit arguments can neither overflow nor need rounding, they check nothing.

// narrowDigits fit in 64 bits.
const narrowDigits = 18

var oneDecimal = takes(anyDecimal)

// unfitError is a number that a decimal type cannot hold.
type unfitError struct{ typ batch.Type }

func (e unfitError) Error() string {
	return fmt.Sprintf("the result does not fit a %v; use more digits before the point or fewer after it, as with decimal() or round(), or convert with float()", e.typ)
}

func appendDigits(out *batch.Column, digits batch.Int128, fits bool) error {
	if !fits || !digits.Fits(out.Type.Precision()) {
		return unfitError{out.Type}
	}
	out.AppendUnscaled(digits)
	return nil
}

// perDecimal makes a kernel of a function that gives one row's digits at a scale.
func perDecimal(digitsOf func(c *call, row, scale int) (batch.Int128, bool)) kernel {
	return perRow(func(c *call, row int) {
		if digits, fits := digitsOf(c, row, c.out.Type.Scale()); !c.isNull(row) {
			c.check(row, appendDigits(&c.out, digits, fits))
		}
	})
}

// narrowType returns the decimal type that a vector counts as, if it is held in 64 bits.
func (v *Vector) narrowType() (_ batch.Type, ok bool) {
	arg := Argument{Type: v.Type}
	if v.mask == constantMask {
		arg.Constant = &v.Column
	}
	return arg.decimalType(), v.Type.Layout() == batch.InInts
}

func narrowPower(digits int) int64 { return int64(decimal.Pow10(digits).Low) }

func wideProduct(a, b int64) batch.Int128 {
	high, low := bits.Mul64(uint64(a), uint64(b))
	return batch.Int128{Low: low, High: int64(high) - (a>>63)&b - (b>>63)&a}
}

func (c *call) makeWides() []batch.Int128 {
	c.out.Wides = make([]batch.Int128, c.rows)
	return c.out.Wides
}

//go:noinline
func addDecimals(sign int64) kernel {
	general := perDecimal(func(c *call, row, scale int) (batch.Int128, bool) {
		b := c.args[1].decimal(row)
		if sign < 0 {
			b = b.Neg()
		}
		return c.args[0].decimal(row).Add(b, scale)
	})
	return func(c *call) {
		a, b, result := c.args[0], c.args[1], c.out.Type
		aType, aNarrow := a.narrowType()
		bType, bNarrow := b.narrowType()
		aShift, bShift := result.Scale()-aType.Scale(), result.Scale()-bType.Scale()
		if !aNarrow || !bNarrow || min(aShift, bShift) < 0 || max(aShift, bShift) > narrowDigits || max(wholeDigits(aType), wholeDigits(bType)) >= wholeDigits(result) {
			general(c)
			return
		}
		aFactor, bFactor := narrowPower(aShift), sign*narrowPower(bShift)
		if result.Layout() == batch.InInts {
			out := c.makeInts()
			for row := range out {
				out[row] = a.int(row)*aFactor + b.int(row)*bFactor
			}
			return
		}
		out := c.makeWides()
		for row := range out {
			out[row], _ = wideProduct(a.int(row), aFactor).Add(wideProduct(b.int(row), bFactor))
		}
	}
}

var multiplyAnyDecimals = perDecimal(func(c *call, row, scale int) (batch.Int128, bool) {
	return c.args[0].decimal(row).Mul(c.args[1].decimal(row), scale)
})

func multiplyDecimals(c *call) {
	a, b, result := c.args[0], c.args[1], c.out.Type
	aType, aNarrow := a.narrowType()
	bType, bNarrow := b.narrowType()
	switch {
	case !aNarrow || !bNarrow || result.Scale() != aType.Scale()+bType.Scale() || result.Precision() < aType.Precision()+bType.Precision():
		multiplyAnyDecimals(c)
	case result.Layout() == batch.InInts:
		out := c.makeInts()
		for row := range out {
			out[row] = a.int(row) * b.int(row)
		}
	default:
		out := c.makeWides()
		for row := range out {
			out[row] = wideProduct(a.int(row), b.int(row))
		}
	}
}

func divideDecimals(divide func(a, b batch.Decimal, scale int) (batch.Int128, bool)) kernel {
	return perDecimal(func(c *call, row, scale int) (batch.Int128, bool) {
		divisor := c.args[1].decimal(row)
		if divisor.Unscaled.Sign() == 0 {
			c.setNull(row)
			return batch.Int128{}, true
		}
		return divide(c.args[0].decimal(row), divisor, scale)
	})
}

// negateDecimal hands when a number with the value's sign.
func negateDecimal(when func(int64) bool) kernel {
	narrow := negate(when)
	general := perDecimal(func(c *call, row, scale int) (batch.Int128, bool) {
		value := c.args[0].decimal(row)
		if when(value.Unscaled.High) {
			value = value.Neg()
		}
		return value.Rescale(scale)
	})
	return func(c *call) {
		if c.out.Type == c.args[0].Type && c.out.Type.Layout() == batch.InInts {
			narrow(c)
		} else {
			general(c)
		}
	}
}

var roundAnyDecimal = perDecimal(func(c *call, row, scale int) (batch.Int128, bool) {
	value, digits := c.args[0].decimal(row), 0
	if len(c.args) > 1 {
		digits = int(max(min(c.args[1].int(row), int64(value.Scale)), -batch.MaxPrecision-1))
	}
	rounded, _ := value.Rescale(digits)
	return batch.Decimal{Unscaled: rounded, Scale: digits}.Rescale(scale)
})

func roundDecimal(c *call) {
	value, result := c.args[0], c.out.Type
	toScale := len(c.args) == 1 && result.Scale() == 0 || len(c.args) == 2 && c.args[1].mask == constantMask && c.args[1].int(0) == int64(result.Scale())
	dropped := value.Type.Scale() - result.Scale()
	if !toScale || dropped < 0 || value.Type.Layout() != batch.InInts || result.Layout() != batch.InInts || wholeDigits(result) <= wholeDigits(value.Type) {
		roundAnyDecimal(c)
		return
	}
	out, step := c.makeInts(), narrowPower(dropped)
	for row := range out {
		digits := value.int(row)
		out[row] = (digits + (digits>>63|1)*(step/2)) / step
	}
}

// roundToward rounds down for a direction of -1, and up for 1.
func roundToward(direction int) kernel {
	return perDecimal(func(c *call, row, scale int) (batch.Int128, bool) {
		value := c.args[0].decimal(row)
		whole, exact := value.Truncate(0)
		if !exact && value.Unscaled.Sign() == direction {
			whole, _ = whole.Add(decimal.FromInt64(int64(direction)))
		}
		return batch.Decimal{Unscaled: whole}.Rescale(scale)
	})
}

//go:noinline
func compareDecimals(accepted outcomes) kernel {
	return func(c *call) {
		out := c.makeInts()
		a, b := matchScale(c.args[0], c.args[1]), matchScale(c.args[1], c.args[0])
		if a.Type.Layout() == batch.InInts && b.Type.Layout() == batch.InInts && a.Type.Scale() == b.Type.Scale() {
			compareNumbers(out, a.Ints, a.mask, b.Ints, b.mask, accepted)
			return
		}
		for row := range out {
			out[row] = bit(order(a.decimal(row).Compare(b.decimal(row)), 0)&accepted != 0)
		}
	}
}

// matchScale gives a constant the higher scale of the other side, so that price > 10 takes the fast loop.
func matchScale(v, other *Vector) *Vector {
	if v.mask != constantMask || v.Type.Scale() >= other.Type.Scale() || other.Type.Layout() != batch.InInts {
		return v
	}
	scaled := batch.Column{Type: batch.DecimalOf(narrowDigits, other.Type.Scale())}
	if scaled.AppendDecimal(v.decimal(0)) != nil {
		return v
	}
	return ConstantVector(scaled)
}
