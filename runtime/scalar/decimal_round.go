package scalar

import (
	"errors"
	"math/big"
)

// Rounding says what becomes of the digits that are dropped.
type Rounding uint8

// The ways to round, as package typed describes them.
const (
	HalfUp Rounding = iota
	HalfEven
	Down
	Up
)

// Round returns d with at most this many places. Negative places round to tens, hundreds and so on.
func (d Decimal) Round(places int, rounding Rounding) Decimal {
	if places >= d.scale {
		return d
	}
	return d.quotient(Decimal{digits: 1}, places, rounding)
}

// Div returns d/e, rounded once to this many places. It fails if e is zero.
func (d Decimal) Div(e Decimal, places int, rounding Rounding) (Decimal, error) {
	if e.Sign() == 0 {
		return Decimal{}, errors.New("cannot divide " + d.String() + " by zero")
	}
	return d.quotient(e, places, rounding), nil
}

func (d Decimal) quotient(e Decimal, places int, rounding Rounding) Decimal {
	scale := max(d.scale, e.scale)
	dividend, divisor := d.at(scale+max(places, 0)), e.at(scale+max(-places, 0))
	digits, rest := new(big.Int).QuoRem(dividend, divisor, new(big.Int))
	half, away := rest.Lsh(rest, 1).CmpAbs(divisor), false
	switch rounding {
	case HalfUp:
		away = half >= 0
	case HalfEven:
		away = half > 0 || half == 0 && digits.Bit(0) == 1
	case Up:
		away = rest.Sign() != 0
	case Down:
	}
	if away {
		digits.Add(digits, big.NewInt(int64(d.Sign()*e.Sign())))
	}
	return fromBig(digits, places)
}
