package scalar

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/tidemark/tidemark/batch"
)

// String writes the number with no exponent, and no zero at the end of its fraction.
func (d Decimal) String() string { return d.Padded(0) }

// Padded is String with at least this many places, as in 12.50. It never rounds.
func (d Decimal) Padded(places int) string {
	digits, sign := d.wide, ""
	if digits == "" {
		digits = strconv.FormatInt(d.digits, 10)
	}
	if digits[0] == '-' {
		digits, sign = digits[1:], "-"
	}
	if places = max(places, d.scale); places == 0 {
		return sign + digits
	}
	digits = strings.Repeat("0", max(d.scale+1-len(digits), 0)) + digits + strings.Repeat("0", places-d.scale)
	return sign + digits[:len(digits)-places] + "." + digits[len(digits)-places:]
}

// Float64 returns the nearest float.
func (d Decimal) Float64() float64 {
	nearest, _ := strconv.ParseFloat(d.String(), 64) // Out of range, it is an infinity.
	return nearest
}

// MarshalText writes the number as String does.
func (d Decimal) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads a number of up to 38 digits, such as -12.50 or 1.25e3.
func (d *Decimal) UnmarshalText(text []byte) error {
	value, err := batch.ParseDecimal(string(text))
	if err != nil {
		return fmt.Errorf("%w; write one such as -12.50, of up to %d digits", err, batch.MaxPrecision)
	}
	*d = FromColumn(value)
	return nil
}

// MarshalBinary gives the form that checkpoints store, which is that of String.
func (d Decimal) MarshalBinary() ([]byte, error) { return d.MarshalText() }

// UnmarshalBinary reads what MarshalBinary gave, however many digits it has.
func (d *Decimal) UnmarshalBinary(stored []byte) error {
	whole, fraction, _ := strings.Cut(string(stored), ".")
	digits, ok := new(big.Int).SetString(whole+fraction, 10)
	if !ok {
		return fmt.Errorf("%.50q is not a decimal", stored)
	}
	*d = fromBig(digits, len(fraction))
	return nil
}
