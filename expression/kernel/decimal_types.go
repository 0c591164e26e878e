package kernel

import (
	"errors"
	"fmt"

	"github.com/tidemark/tidemark/batch"
)

const (
	intDigits = 19
	// leastQuotientScale is how many digits follow a quotient's point, however large it may be.
	leastQuotientScale = 6
)

// DecimalFor returns the narrowest type that holds a number at its own scale.
func DecimalFor(value batch.Decimal) batch.Type {
	digits := max(value.Scale, 1)
	for !value.Unscaled.Fits(digits) {
		digits++
	}
	return batch.DecimalOf(digits, value.Scale)
}

// decimalType is the type that an int or a decimal counts as beside a decimal.
func (a Argument) decimalType() batch.Type {
	switch {
	case a.Type != batch.Int:
		return a.Type
	case a.known():
		return DecimalFor(a.Constant.Decimal(0))
	}
	return batch.DecimalOf(intDigits, 0)
}

func wholeDigits(typ batch.Type) int { return typ.Precision() - typ.Scale() }

// decimalWith gives up digits before the point, never after it, if there are too many.
func decimalWith(whole, scale int) batch.Type {
	return batch.DecimalOf(min(max(whole+scale, 1), batch.MaxPrecision), scale)
}

func sumType(args []Argument) (batch.Type, error) {
	a, b := args[0].decimalType(), args[1].decimalType()
	return decimalWith(max(wholeDigits(a), wholeDigits(b))+1, max(a.Scale(), b.Scale())), nil
}

func productType(args []Argument) (batch.Type, error) {
	a, b := args[0].decimalType(), args[1].decimalType()
	scale := a.Scale() + b.Scale()
	if scale > batch.MaxPrecision {
		return 0, fmt.Errorf("the product would have %d digits after the point, and a decimal holds %d; round one side first", scale, batch.MaxPrecision)
	}
	return decimalWith(wholeDigits(a)+wholeDigits(b), scale), nil
}

// quotientType and remainderType are Flink's rules.
func quotientType(args []Argument) (batch.Type, error) {
	a, b := args[0].decimalType(), args[1].decimalType()
	whole, scale := wholeDigits(a)+b.Scale(), max(leastQuotientScale, a.Scale()+b.Precision()+1)
	return decimalWith(whole, max(min(scale, batch.MaxPrecision-whole), leastQuotientScale)), nil
}

func remainderType(args []Argument) (batch.Type, error) {
	a, b := args[0].decimalType(), args[1].decimalType()
	return decimalWith(min(wholeDigits(a), wholeDigits(b)), max(a.Scale(), b.Scale())), nil
}

// roundedType has room for a carry. It keeps the scale if the digits vary from row to row.
func roundedType(args []Argument) (batch.Type, error) {
	typ, digits, known := args[0].Type, int64(0), true
	if len(args) > 1 {
		digits, known = args[1].int()
	}
	switch {
	case !known:
		return decimalWith(wholeDigits(typ)+1, typ.Scale()), nil
	case digits >= int64(typ.Scale()):
		return typ, nil
	}
	return decimalWith(wholeDigits(typ)+1, int(max(digits, 0))), nil
}

// writtenDecimalType reads the last two arguments of decimal(x, 12, 2).
func writtenDecimalType(args []Argument) (batch.Type, error) {
	precision, hasPrecision := args[1].int()
	scale, hasScale := args[2].int()
	if !hasPrecision || !hasScale {
		return 0, errors.New("the precision and the scale are part of the type; write them as numbers, as in decimal(x, 12, 2)")
	}
	return batch.ParseType(fmt.Sprintf("decimal(%d,%d)", precision, scale))
}

func totalType(args []Argument) (batch.Type, error) {
	return batch.DecimalOf(batch.MaxPrecision, args[0].Type.Item().Scale()), nil
}
