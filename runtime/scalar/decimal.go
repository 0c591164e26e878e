// Package scalar has the single values for which Go has no type of its own. Package
// typed names them for users, so all that is exported on them is stable API.
package scalar

import (
	"cmp"
	"math/big"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/internal/decimal"
)

// Decimal is an exact number of any size. Its zero value is 0, and equal numbers are ==.
type Decimal struct {
	// The number is digits × 10^-scale, at the least scale from 0 that holds it.
	digits int64
	scale  int
	// wide holds the digits as text instead if 64 bits cannot, which keeps the type comparable.
	wide string
}

// NewDecimal returns digits × 10^-places.
func NewDecimal(digits int64, places int) Decimal {
	if places < 0 {
		return fromBig(big.NewInt(digits), places)
	}
	for places > 0 && digits%10 == 0 {
		digits, places = digits/10, places-1
	}
	return Decimal{digits: digits, scale: places}
}

// FromColumn converts what a column holds.
func FromColumn(value batch.Decimal) Decimal {
	if digits, fits := value.Unscaled.Int64(); fits {
		return NewDecimal(digits, value.Scale)
	}
	return fromBig(value.Unscaled.Big(), value.Scale)
}

// ForColumn converts a number for a column, unless it has too many digits for any.
func ForColumn(d Decimal) (value batch.Decimal, fits bool) {
	value, fits = batch.Decimal{Unscaled: decimal.FromInt64(d.digits), Scale: d.scale}, true
	if d.wide != "" {
		value.Unscaled, fits = decimal.FromBig(d.at(d.scale))
	}
	return value, fits && d.scale <= decimal.MaxDigits
}

// fromBig takes the digits over.
func fromBig(digits *big.Int, scale int) Decimal {
	if scale < 0 {
		digits, scale = shifted(digits, -scale), 0
	}
	for ten, tenth, last := big.NewInt(10), new(big.Int), new(big.Int); !digits.IsInt64(); scale-- {
		if tenth.QuoRem(digits, ten, last); scale == 0 || last.Sign() != 0 {
			return Decimal{scale: scale, wide: digits.String()}
		}
		digits, tenth = tenth, digits
	}
	return NewDecimal(digits.Int64(), scale)
}

func shifted(n *big.Int, places int) *big.Int {
	power := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(places)), nil)
	return power.Mul(power, n)
}

// at returns the digits at a scale no lower than the number's own.
func (d Decimal) at(scale int) *big.Int {
	digits := big.NewInt(d.digits)
	if d.wide != "" {
		digits.SetString(d.wide, 10)
	}
	return shifted(digits, scale-d.scale)
}

// narrowPlaces keeps the sums and products of 64-bit digits within a column's 38.
const narrowPlaces = 18

// narrow gives two numbers in the form whose arithmetic needs no memory, if that is safe.
func narrow(d, e Decimal) (x, y batch.Decimal, ok bool) {
	return batch.Decimal{Unscaled: decimal.FromInt64(d.digits), Scale: d.scale}, batch.Decimal{Unscaled: decimal.FromInt64(e.digits), Scale: e.scale},
		d.wide == "" && e.wide == "" && max(d.scale, e.scale) <= narrowPlaces
}

// Add returns d+e, exactly.
func (d Decimal) Add(e Decimal) Decimal {
	scale := max(d.scale, e.scale)
	if x, y, ok := narrow(d, e); ok {
		sum, _ := x.Add(y, scale)
		return FromColumn(batch.Decimal{Unscaled: sum, Scale: scale})
	}
	return fromBig(new(big.Int).Add(d.at(scale), e.at(scale)), scale)
}

// Sub returns d-e, exactly.
func (d Decimal) Sub(e Decimal) Decimal { return d.Add(e.Neg()) }

// Mul returns d×e, exactly, and so with the places of both.
func (d Decimal) Mul(e Decimal) Decimal {
	scale := d.scale + e.scale
	if x, y, ok := narrow(d, e); ok {
		product, _ := x.Mul(y, scale)
		return FromColumn(batch.Decimal{Unscaled: product, Scale: scale})
	}
	return fromBig(new(big.Int).Mul(d.at(d.scale), e.at(e.scale)), scale)
}

// Neg returns -d.
func (d Decimal) Neg() Decimal { return d.Mul(Decimal{digits: -1}) }

// Abs returns d without its sign.
func (d Decimal) Abs() Decimal {
	if d.Sign() < 0 {
		return d.Neg()
	}
	return d
}

// Sign returns -1, 0 or 1.
func (d Decimal) Sign() int {
	switch {
	case d.wide == "":
		return cmp.Compare(d.digits, 0)
	case d.wide[0] == '-':
		return -1
	}
	return 1
}

// Compare returns -1 if d is less than e, 0 if they are equal, and 1 if it is greater.
func (d Decimal) Compare(e Decimal) int { return d.Sub(e).Sign() }

// Int64 returns the number, if it is whole and fits.
func (d Decimal) Int64() (n int64, ok bool) {
	if d.scale > 0 || d.wide != "" {
		return 0, false
	}
	return d.digits, true
}
