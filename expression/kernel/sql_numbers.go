package kernel

import (
	"encoding/hex"
	"math"
	"slices"
	"strconv"
	"unicode"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/precise"
)

func sqlNumberFunctions() []*Entry {
	double := sqltype.Of(sqltype.Double)
	ofDouble := func(name, doc string, f func(float64) float64) *Entry {
		return sqlFunction(name, name+"(x)", doc, sqlTakes(double, 1, double), oneFloat.gives(batch.Float, unaryFloat(f)))
	}
	ofTwo := func(name, usage, doc string, required int, f func(a, b float64) float64) *Entry {
		return sqlFunction(name, usage, doc, sqlTakes(double, required, double, double), twoFloats.gives(batch.Float, binaryFloat(f)))
	}
	constant := func(name, usage, doc string, value float64) *Entry {
		return sqlFunction(name, usage, doc, sqlTakes(double, 0), takes().gives(batch.Float, perRow(func(c *call, _ int) { c.out.AppendFloat(value) })))
	}
	return slices.Concat(sqlArithmeticFunctions(), sqlRoundingFunctions(), []*Entry{
		ofTwo("POWER", "POWER(x, y)", "`x` to the power `y`. From here to `E`, all give a `DOUBLE`, which may be infinite or NaN.", 2, javaPower),
		ofDouble("SQRT", "The square root.", math.Sqrt),
		ofDouble("EXP", "e to a power.", precise.Exp),
		ofDouble("LN", "The natural logarithm.", precise.Log),
		ofTwo("LOG", "LOG(x); LOG(base, x)", "The natural logarithm, or that to a base.", 1, func(base, x float64) float64 { return precise.Log(x) / precise.Log(base) }).
			or(oneFloat.gives(batch.Float, unaryFloat(precise.Log))),
		ofDouble("LOG2", "The logarithm to base 2.", func(x float64) float64 { return precise.Log(x) / math.Ln2 }),
		ofDouble("LOG10", "The logarithm to base 10.", precise.Log10),
		ofDouble("SIN", "The sine of an angle in radians.", math.Sin),
		ofDouble("COS", "The cosine.", math.Cos),
		ofDouble("TAN", "The tangent.", math.Tan),
		ofDouble("COT", "The cotangent.", func(x float64) float64 { return 1 / math.Tan(x) }),
		// Go's own Asin and Acos lose half their digits near 1, where distances on a sphere need them.
		ofDouble("ASIN", "The arc sine.", func(x float64) float64 { return math.Atan2(x, math.Sqrt((1-x)*(1+x))) }),
		ofDouble("ACOS", "The arc cosine.", func(x float64) float64 { return math.Atan2(math.Sqrt((1-x)*(1+x)), x) }),
		ofDouble("ATAN", "The arc tangent.", math.Atan),
		ofTwo("ATAN2", "ATAN2(y, x)", "The angle of a point, from -π to π.", 2, math.Atan2),
		ofDouble("SINH", "The hyperbolic sine.", math.Sinh),
		ofDouble("COSH", "The hyperbolic cosine.", math.Cosh),
		ofDouble("TANH", "The hyperbolic tangent.", math.Tanh),
		ofDouble("DEGREES", "An angle in degrees.", func(x float64) float64 { return x * (180 / math.Pi) }),
		ofDouble("RADIANS", "An angle in radians.", func(x float64) float64 { return x * (math.Pi / 180) }),
		constant("PI", "PI; PI()", "π.", math.Pi),
		constant("E", "E()", "e.", math.E),
	}, sqlRandomFunctions(), sqlDigitFunctions())
}

func javaPower(x, y float64) float64 {
	if math.IsNaN(y) || math.Abs(x) == 1 && math.IsInf(y, 0) {
		return math.NaN()
	}
	return precise.Pow(x, y)
}

func sqlDigitFunctions() []*Entry {
	bigint := sqltype.Of(sqltype.BigInt)
	inBase := func(base int) signature {
		return oneInt.gives(batch.String, buildText(func(dst []byte, c *call, row int) []byte {
			dst = strconv.AppendUint(dst, uint64(c.args[0].int(row)), base)
			for i, digit := range dst {
				if digit >= 'a' {
					dst[i] -= 'a' - 'A'
				}
			}
			return dst
		}))
	}
	return []*Entry{
		sqlFunction("BIN", "BIN(n)", "An integer's binary digits. A negative one has all 64.", sqlTakes(sqltype.String, 1, bigint), inBase(2)),
		sqlFunction("HEX", "HEX(n); HEX(s)", "The hexadecimal digits of an integer, or of the bytes of text, in upper case.",
			func(call SQLCall) (Typing, error) {
				if len(call.Args) == 1 && call.Args[0].Type.IsText() {
					return sqlTakes(sqltype.String, 1, sqltype.String)(call)
				}
				return sqlTakes(sqltype.String, 1, bigint)(call)
			},
			inBase(16), oneString.gives(batch.String, buildText(hexOfText))),
		sqlFunction("UNHEX", "UNHEX(s)", "The bytes that hexadecimal digits spell, or null. The first of an odd number gives a zero byte.",
			orNull(sqltype.Bytes, 1, sqltype.String), oneString.gives(batch.Bytes, buildText(bytesOfHex))),
	}
}

func hexOfText(dst []byte, c *call, row int) []byte {
	const digits = "0123456789ABCDEF"
	for _, b := range []byte(c.args[0].text(row)) {
		dst = append(dst, digits[b>>4], digits[b&15])
	}
	return dst
}

func bytesOfHex(dst []byte, c *call, row int) []byte {
	text := c.args[0].Text(row & c.args[0].mask)
	odd := len(text) % 2
	dst, err := hex.AppendDecode(append(dst, make([]byte, odd)...), text[odd:])
	if err != nil || odd == 1 && !unicode.Is(unicode.ASCII_Hex_Digit, rune(text[0])) {
		c.setNull(row)
	}
	return dst
}
