package sqltype

import "github.com/tidemark/tidemark/batch"

// leastScale is how many digits follow a quotient's point, and how many a result keeps when it has too many in all.
const leastScale = 6

// Arithmetic returns the type of a + b, or of -, *, / or %, if the operator takes such operands. One may be NULL.
func Arithmetic(operator string, a, b Type) (result Type, ok bool) {
	notNull := a.NotNull && b.NotNull
	if a.Kind == Null {
		a = b
	} else if b.Kind == Null {
		b = a
	}
	switch result, _ = Common(a, b); {
	case !result.IsNumber(), operator == "%" && !result.IsExact():
		return Type{}, false
	case operator == "%" && a.Scale == 0 && b.Scale == 0:
		result = b
	case result.Kind == Decimal:
		result = decimalArithmetic(operator, a.AsDecimal(), b.AsDecimal())
	}
	return result.WithNotNull(notNull), true
}

func decimalArithmetic(operator string, a, b Type) Type {
	whole, scale := max(a.WholeDigits(), b.WholeDigits())+1, max(a.Scale, b.Scale)
	switch operator {
	case "*":
		whole, scale = a.WholeDigits()+b.WholeDigits()+1, a.Scale+b.Scale
	case "/":
		whole, scale = a.WholeDigits()+b.Scale, max(leastScale, a.Scale+b.Precision+1)
	case "%":
		whole = min(a.WholeDigits(), b.WholeDigits())
	}
	if whole+scale <= batch.MaxPrecision {
		return DecimalOf(whole+scale, scale)
	}
	return DecimalOf(batch.MaxPrecision, max(batch.MaxPrecision-whole, min(scale, leastScale)))
}

// WholeDigits returns how many of a decimal's digits come before the point.
func (t Type) WholeDigits() int { return t.Precision - t.Scale }

var integerBits = map[Kind]int{TinyInt: 8, SmallInt: 16, Int: 32, BigInt: 64}

// Bits returns the size of an integer.
func (t Type) Bits() int { return integerBits[t.Kind] }
