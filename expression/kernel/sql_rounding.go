package kernel

import (
	"errors"
	"math"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/decimal"
)

var errResultUnfit = errors.New("the result does not fit its type; CAST the number to a wider DECIMAL, or to a DOUBLE")

func sqlRoundingFunctions() []*Entry {
	toWhole := func(name, doc string, ofFloat func(float64) float64, direction int) *Entry {
		return sqlFunction(name, name+"(x)", doc, wholeNumberRule,
			oneInt.gives(batch.Int, identity), oneFloat.gives(batch.Float, unaryFloat(ofFloat)), oneDecimal.gives(rule(roundedType), roundToward(direction)))
	}
	toDigits := func(name, doc string, ofDecimal kernel, ofFloat func(value, digits float64) float64) *Entry {
		ofExact := overflowing(errResultUnfit, ofDecimal)
		// Flink goes by way of a decimal, which has no -0.
		ofFloats := func(c *call) {
			out := c.makeFloats()
			for row := range out {
				if out[row] = ofFloat(c.args[0].float(row), float64(placesOf(c, row))); out[row] == 0 {
					out[row] = 0
				}
			}
		}
		ofInts := overflowing(errResultUnfit, wholeOf(ofDecimal))
		return sqlFunction(name, name+"(x); "+name+"(x, digits)", doc, digitsRule,
			oneInt.gives(batch.Int, identity), twoInts.gives(batch.Int, ofInts),
			oneDecimal.gives(rule(roundedType), ofExact), takes(anyDecimal, batch.Int).gives(rule(roundedType), ofExact),
			oneFloat.gives(batch.Float, ofFloats), takes(batch.Float, batch.Int).gives(batch.Float, ofFloats))
	}
	return []*Entry{
		sqlFunction("ABS", "ABS(x)", "A number or an interval without its sign.", absRule,
			oneInt.gives(batch.Int, overflowing(errResultUnfit, negate(isNegative))), oneFloat.gives(batch.Float, unaryFloat(math.Abs)),
			oneDecimal.gives(likeFirst, negateDecimal(isNegative))),
		sqlFunction("SIGN", "SIGN(x)", "-1, 0 or 1, of `x`'s type.", signRule,
			takes(exactNumber).gives(batch.Int, perRow(func(c *call, row int) { c.out.AppendInt(int64(c.args[0].decimal(row).Unscaled.Sign())) })),
			oneFloat.gives(batch.Float, unaryFloat(signOfFloat))),
		toWhole("FLOOR", "Rounds down to a whole number, of `x`'s kind.", math.Floor, -1).roundingTimes(false),
		toWhole("CEIL", "Rounds up likewise. `CEILING` is another name for it.", math.Ceil, 1).alias("CEILING").roundingTimes(true),
		toDigits("ROUND", "Rounds to so many digits after the point, or before it if negative. Halves go away from zero, and a `DOUBLE` goes by how it is written.",
			roundDecimal, roundTo),
		toDigits("TRUNCATE", "Likewise, but drops the other digits.", truncateDecimal, truncateTo),
	}
}

// placesOf reads the digits of ROUND or TRUNCATE.
func placesOf(c *call, row int) int64 {
	if len(c.args) < 2 {
		return 0
	}
	return c.args[1].int(row)
}

var truncateDecimal = perDecimal(func(c *call, row, scale int) (batch.Int128, bool) {
	value := c.args[0].decimal(row)
	dropped := value.Scale - int(max(min(placesOf(c, row), int64(value.Scale)), -batch.MaxPrecision))
	kept, _ := decimal.Decimal{Unscaled: value.Unscaled, Scale: dropped}.Truncate(0)
	return batch.Decimal{Unscaled: kept, Scale: value.Scale - dropped}.Rescale(scale)
})

func signOfFloat(x float64) float64 {
	if x == 0 || math.IsNaN(x) {
		return x
	}
	return math.Copysign(1, x)
}

// ofOwnType types a function of one number, which it gives as the widest type that its column holds.
func ofOwnType(call SQLCall) (Typing, error) {
	if len(call.Args) != 1 || !call.Args[0].Type.IsNumber() && call.Args[0].Type.Kind != sqltype.Null {
		return Typing{}, call.mismatch()
	}
	t := call.Args[0].Type
	if t.Kind == sqltype.Null {
		t = sqltype.Of(sqltype.Int)
	}
	return Typing{Params: []sqltype.Type{t}, Result: t}, nil
}

func absRule(call SQLCall) (Typing, error) {
	if len(call.Args) == 1 && call.Args[0].Type.IsInterval() {
		return Typing{Params: call.Types(), Result: call.Args[0].Type}, nil
	}
	typing, err := ofOwnType(call)
	if typing.Result.IsInteger() {
		typing.Computed = new(sqltype.Of(sqltype.BigInt))
	}
	return typing, err
}

func signRule(call SQLCall) (Typing, error) {
	typing, err := ofOwnType(call)
	if t := &typing.Result; t.Kind == sqltype.Decimal {
		typing.Computed = new(sqltype.Of(sqltype.TinyInt))
		if t.WholeDigits() == 0 {
			t.Precision = min(t.Precision+1, batch.MaxPrecision)
			t.Scale = t.Precision - 1
		}
	}
	return typing, err
}

func wholeNumberRule(call SQLCall) (Typing, error) {
	typing, err := ofOwnType(call)
	typing.Result.Scale = 0
	return typing, err
}

func digitsRule(call SQLCall) (Typing, error) {
	if len(call.Args) == 0 || len(call.Args) > 2 {
		return Typing{}, call.mismatch()
	}
	first := call
	first.Args = call.Args[:1]
	typing, err := ofOwnType(first)
	if err != nil {
		return typing, call.mismatch()
	}
	digits, known := int64(0), true
	if len(call.Args) == 2 {
		typing.Params = append(typing.Params, sqltype.Of(sqltype.BigInt))
		digits, known = Argument{call.Args[1].Type.Column(), call.Args[1].Constant}.int()
	}
	switch t := typing.Result; {
	case t.Kind != sqltype.Decimal:
		typing.Computed = new(sqltype.OfColumn(t.Column(), sqltype.Timestamp))
	case known && digits < int64(t.Scale):
		scale := int(max(digits, 0))
		typing.Result = sqltype.DecimalOf(min(t.WholeDigits()+1+scale, batch.MaxPrecision), scale)
	}
	typing.Result.NotNull = call.NeverNull()
	return typing, nil
}
