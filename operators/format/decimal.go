package format

import (
	"errors"
	"fmt"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/decimal"
)

// setDecimal stores a number that has a point and no thousands separators.
func (c *column) setDecimal(row int, text []byte) error {
	t := c.field.Type
	digits, err := decimal.Parse(text, t.Precision(), t.Scale())
	switch {
	case errors.Is(err, decimal.ErrSyntax):
		return errNotNumber
	case err != nil:
		return fmt.Errorf("%w for a %v, and is never rounded; correct it, or %s", err, t, widerType(t, text))
	case c.kind == kindWideDecimal:
		c.Wides[row] = digits
	default:
		c.Ints[row] = int64(digits.Low)
	}
	return nil
}

// widerType advises the narrowest decimal that holds both a type's values and a number.
func widerType(t batch.Type, number []byte) string {
	for scale := t.Scale(); scale <= batch.MaxPrecision; scale++ {
		if _, err := decimal.Parse(number, batch.MaxPrecision, scale); errors.Is(err, decimal.ErrInexact) {
			continue
		}
		for precision := t.Precision() - t.Scale() + scale; precision <= batch.MaxPrecision; precision++ {
			if _, err := decimal.Parse(number, precision, scale); err == nil {
				return fmt.Sprintf(`use "decimal(%d,%d)"`, precision, scale)
			}
		}
		break
	}
	return fmt.Sprintf("use a float or a string, since a decimal has at most %d digits", batch.MaxPrecision)
}
