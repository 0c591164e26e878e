package typed

import (
	"time"

	"github.com/tidemark/tidemark/runtime/scalar"
)

// Decimal is an exact number, for money and the like. Its zero value is 0, and equal
// numbers are ==, whatever places they were written with. It may be state or a setting.
//
// Add, Sub, Mul, Neg and Abs are exact and never overflow. Only Round and Div drop digits,
// and both are told how: price.Mul(rate).Round(2, typed.RoundHalfEven). It also has Compare,
// Sign, Int64, Float64, String, and Padded, which writes 12.5 as 12.50.
//
// Any decimal or int column reads into it. A field that is emitted needs a tag such as
// columntype:"decimal(12,2)", and a value that does not fit that is an error.
type Decimal = scalar.Decimal

// NewDecimal returns a number whose last digits follow the point: NewDecimal(1250, 2)
// is 12.50, and NewDecimal(3, 0) is 3.
func NewDecimal(digits int64, places int) Decimal { return scalar.NewDecimal(digits, places) }

// ParseDecimal reads a number of up to 38 digits, such as -12.50 or 1.25e3.
func ParseDecimal(text string) (d Decimal, err error) {
	err = d.UnmarshalText([]byte(text))
	return d, err
}

// MustDecimal is ParseDecimal for constants. It panics on an error.
func MustDecimal(text string) Decimal {
	d, err := ParseDecimal(text)
	mustFit("MustDecimal", err)
	return d
}

// Rounding says what becomes of the digits that a Decimal's Round or Div drops.
type Rounding = scalar.Rounding

const (
	// RoundHalfUp takes the nearest number, and halves away from zero, as expressions do.
	RoundHalfUp = scalar.HalfUp
	// RoundHalfEven takes the nearest number, and halves to an even last digit, as banks do.
	RoundHalfEven = scalar.HalfEven
	// RoundDown goes toward zero.
	RoundDown = scalar.Down
	// RoundUp goes away from zero.
	RoundUp = scalar.Up
)

// Date is a day of the calendar, in no time zone. It counts days from 1970-01-01, so
// dates compare with <, d+1 is the next day, and one may be a Map's key. It has the
// methods Date, Weekday, String, and Start, which gives its first moment in a zone.
type Date = scalar.Date

// NewDate returns a day. NewDate(t.Date()) is that of a time, in the time's own zone.
func NewDate(year int, month time.Month, day int) Date { return scalar.NewDate(year, month, day) }

// ParseDate reads a date such as 2026-03-01.
func ParseDate(text string) (d Date, err error) {
	err = d.UnmarshalText([]byte(text))
	return d, err
}

// Bytes is a []byte that is emitted as a bytes column. A plain []byte reads one too, but like
// any slice of integers it is emitted as a list<int>, unless it is tagged columntype:"bytes".
type Bytes = scalar.Bytes
