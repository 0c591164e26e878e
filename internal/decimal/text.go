package decimal

import (
	"errors"
	"strconv"
)

// The reasons for which text is no decimal of a type.
var (
	ErrSyntax  = errors.New("is not a number")
	ErrInexact = errors.New("has too many digits after the point")
	ErrRange   = errors.New("has too many digits before the point")
)

// written is a number's text, taken apart.
type written[T string | []byte] struct {
	negative        bool
	whole, fraction T
	exponent        int
}

func (w written[T]) digit(i int) int64 {
	if i < len(w.whole) {
		return int64(w.whole[i] - '0')
	}
	return int64(w.fraction[i-len(w.whole)] - '0')
}

func cutDigits[T string | []byte](text T) (digits, rest T) {
	end := 0
	for end < len(text) && text[end]-'0' <= 9 {
		end++
	}
	return text[:end], text[end:]
}

func scan[T string | []byte](text T) (w written[T], ok bool) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		w.negative, text = text[0] == '-', text[1:]
	}
	if w.whole, text = cutDigits(text); len(text) > 0 && text[0] == '.' {
		w.fraction, text = cutDigits(text[1:])
	}
	if len(text) > 0 && text[0]|0x20 == 'e' {
		exponent, err := strconv.ParseInt(string(text[1:]), 10, 32)
		w.exponent, text = int(exponent), text[:0]
		if err != nil {
			return w, false
		}
	}
	return w, len(text) == 0 && len(w.whole)+len(w.fraction) > 0
}

// at returns the digits up to a scale, and the first of those beyond it, or -1 if all of them are zeros.
func (w written[T]) at(precision, scale int) (unscaled Int128, next int64, err error) {
	total, kept := len(w.whole)+len(w.fraction), len(w.whole)+w.exponent+scale
	first := 0
	for first < total && w.digit(first) == 0 {
		first++
	}
	if first == total {
		return Int128{}, -1, nil
	}
	if kept-first > precision {
		return Int128{}, -1, ErrRange
	}
	for i := first; i < min(kept, total); i++ {
		unscaled, _ = unscaled.Mul(FromInt64(10))
		unscaled, _ = unscaled.Add(FromInt64(w.digit(i)))
	}
	if kept > total {
		unscaled, _ = unscaled.Mul(powersOfTen[kept-total])
	}
	next = -1
	for i := max(kept, first); i < total && next < 0; i++ {
		if w.digit(i) != 0 {
			next = 0
		}
	}
	if next == 0 && kept >= 0 {
		next = w.digit(kept)
	}
	return unscaled, next, nil
}

func (w written[T]) signed(size Int128) Int128 {
	if w.negative {
		return size.Neg()
	}
	return size
}

// Parse reads text such as -12.50 or 1.25e3 as a number of this precision and scale. It never rounds.
func Parse[T string | []byte](text T, precision, scale int) (unscaled Int128, err error) {
	w, ok := scan(text)
	if !ok {
		return Int128{}, ErrSyntax
	}
	size, next, err := w.at(precision, scale)
	if err == nil && next >= 0 {
		err = ErrInexact
	}
	return w.signed(size), err
}

// Round is Parse, but rounds halves away from zero.
func Round[T string | []byte](text T, precision, scale int) (unscaled Int128, err error) {
	w, ok := scan(text)
	if !ok {
		return Int128{}, ErrSyntax
	}
	size, next, err := w.at(precision, scale)
	if next >= 5 {
		size, _ = size.Add(FromInt64(1))
	}
	if err == nil && !size.Fits(precision) {
		err = ErrRange
	}
	return w.signed(size), err
}

// FromFloat rounds a float as it is written, in its shortest form.
func FromFloat(value float64, precision, scale int) (unscaled Int128, err error) {
	return Round(strconv.AppendFloat(make([]byte, 0, 32), value, 'e', -1, 64), precision, scale)
}

// fromText reads a number at the scale that it is written with.
func fromText(text string) (Decimal, error) {
	w, ok := scan(text)
	if !ok {
		return Decimal{}, ErrSyntax
	}
	scale := min(max(len(w.fraction)-w.exponent, 0), MaxDigits)
	unscaled, err := Parse(text, MaxDigits, scale)
	return Decimal{unscaled, scale}, err
}

// Append writes the number with all the digits of its scale, and no exponent.
func (a Decimal) Append(dst []byte) []byte {
	var digits [2*largestStep + 2]byte
	at := len(digits)
	for size := a.Unscaled.Abs(); size != (Int128{}); {
		var part uint64
		end := at
		for size, part = size.divide(powersOfTen[largestStep].Low); part > 0 || size != (Int128{}) && at > end-largestStep; part /= 10 {
			at--
			digits[at] = byte('0' + part%10)
		}
	}
	point := len(digits) - a.Scale
	for at >= point {
		at--
		digits[at] = '0'
	}
	if a.Unscaled.High < 0 {
		dst = append(dst, '-')
	}
	if dst = append(dst, digits[at:point]...); a.Scale > 0 {
		dst = append(append(dst, '.'), digits[point:]...)
	}
	return dst
}

func (a Decimal) String() string { return string(a.Append(nil)) }

// MarshalText writes the number as String does.
func (a Decimal) MarshalText() ([]byte, error) { return a.Append(nil), nil }

// UnmarshalText reads a number as fromText does.
func (a *Decimal) UnmarshalText(text []byte) (err error) {
	if *a, err = fromText(string(text)); err != nil {
		return errors.New(strconv.Quote(string(text)) + " " + err.Error())
	}
	return nil
}
