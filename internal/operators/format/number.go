package format

import (
	"bytes"
	"errors"
	"math"
	"strconv"
)

var (
	errNotNumber = errors.New("is not a number; correct it, change the column's type, or, if it stands for no value, list it under nulls")
	errFraction  = errors.New("is not a whole number; make the column a float")
	errIntRange  = errors.New("does not fit in an int of 64 bits; make the column a float or a string")
	errAmbiguous = errors.New("could have either a decimal mark or a thousands separator; set decimal: point or decimal: comma")
	errLateComma = errors.New("has a decimal comma, but an earlier number such as 1.234 was read with a decimal point; set decimal: comma or decimal: point")
	errWrongMark = errors.New("does not have the decimal mark that the source's decimal setting gives; correct one of them")
)

// numbers reads numbers as people write them.
type numbers struct {
	// decimal is the mark that the settings give, or 0.
	decimal byte
	marksSeen
	// commaLikely is set for input with semicolons, where 1.000 may well be a thousand.
	commaLikely bool
	digits      []byte
}

// marksSeen is what a stream's numbers have shown of its decimal mark.
type marksSeen struct {
	// sawDecimalComma is set once a value could only be read with one.
	sawDecimalComma bool
	// Where a comma is likely, the first point sets guessedPoint if it could have
	// separated thousands, and otherwise sawDecimalPoint.
	sawDecimalPoint, guessedPoint bool
}

// pointIsDecimal reports whether a float's only point needs no second look.
func (n *numbers) pointIsDecimal() bool {
	return n.decimal == '.' || n.decimal == 0 && !n.sawDecimalComma
}

// awaitsPoint reports whether the next decimal point has to be noted.
func (n *numbers) awaitsPoint() bool {
	return n.commaLikely && n.decimal == 0 && n.marksSeen == marksSeen{}
}

// plain returns a number without thousands separators and with a decimal point.
func (n *numbers) plain(text []byte, whole bool) ([]byte, error) {
	text = n.foldSymbols(text)
	first := bytes.IndexAny(text, ".,'")
	if first < 0 {
		return text, nil
	}
	last := bytes.LastIndexAny(text, ".,'")
	mark := text[last]
	switch {
	case mark == '\'' || first != last && text[first] == mark:
		mark = 0
	case first == last && isGrouped(text):
		switch {
		case n.decimal != 0 && n.decimal != mark:
			mark = 0
		case n.decimal != 0:
		case (mark == ',') != n.sawDecimalComma, mark == '.' && whole && n.commaLikely:
			return nil, errAmbiguous
		}
	}
	integer, fraction := text, []byte(nil)
	if mark != 0 {
		integer, fraction = text[:last], text[last+1:]
	}
	if first < len(integer) && !isGrouped(integer) {
		return nil, errNotNumber
	}
	if n.decimal != 0 && (mark != 0 && mark != n.decimal || mark == 0 && text[first] == n.decimal) {
		return nil, errWrongMark
	}
	guess := first == last && isGrouped(text)
	plain := text[:0]
	for _, c := range integer {
		if c != '.' && c != ',' && c != '\'' {
			plain = append(plain, c)
		}
	}
	if mark != 0 {
		plain = append(append(plain, '.'), fraction...)
	}
	if mark == ',' && !n.sawDecimalComma || mark == '.' && n.awaitsPoint() {
		return plain, n.learn(mark, plain, guess)
	}
	return plain, nil
}

func (n *numbers) learn(mark byte, plain []byte, guess bool) error {
	switch _, valid := splitNumber(plain); {
	case !valid:
	case mark == '.':
		n.guessedPoint, n.sawDecimalPoint = guess, !guess
	case n.guessedPoint && n.decimal == 0:
		return errLateComma
	default:
		n.sawDecimalComma = true
	}
	return nil
}

// foldSymbols copies text, with ' for each kind of space or apostrophe and - for a minus sign.
func (n *numbers) foldSymbols(text []byte) []byte {
	n.digits = n.digits[:0]
	for _, r := range string(text) {
		switch r {
		case ' ', '\u00a0', '\u202f', '\u2009', '\u2019':
			r = '\''
		case '\u2212':
			r = '-'
		}
		n.digits = append(n.digits, byte(min(r, 0xff)))
	}
	return n.digits
}

// isGrouped reports whether text is an integer with one kind of separator between its thousands.
func isGrouped(text []byte) bool {
	text, _ = cutSign(text)
	lead := countDigits(text)
	if lead == 0 || lead > 3 || lead == len(text) || text[0] == '0' {
		return false
	}
	for rest := text[lead:]; len(rest) > 0; rest = rest[4:] {
		if rest[0] != text[lead] || countDigits(rest[1:]) != 3 {
			return false
		}
	}
	return true
}

func cutSign(text []byte) (rest []byte, negative bool) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		return text[1:], text[0] == '-'
	}
	return text, false
}

func countDigits(text []byte) int {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

// decimalNumber is a number's text in parts.
type decimalNumber struct {
	negative          bool
	integer, fraction []byte
	exponent          int
}

func splitNumber(text []byte) (number decimalNumber, ok bool) {
	text, number.negative = cutSign(text)
	n := countDigits(text)
	number.integer, text = text[:n], text[n:]
	if len(text) > 0 && text[0] == '.' {
		n = 1 + countDigits(text[1:])
		number.fraction, text = text[1:n], text[n:]
	}
	if len(text) > 0 && text[0]|0x20 == 'e' {
		digits, negative := cutSign(text[1:])
		if len(digits) == 0 || countDigits(digits) != len(digits) {
			return number, false
		}
		for _, c := range digits {
			number.exponent = min(number.exponent*10+int(c-'0'), 4*maxRowBytes)
		}
		if text = nil; negative {
			number.exponent = -number.exponent
		}
	}
	return number, len(text) == 0 && len(number.integer)+len(number.fraction) > 0
}

// floor returns the number times ten to the power of shift, rounded down.
func (d decimalNumber) floor(shift int) (value int64, exact, fits bool) {
	const most = 1 << 63
	var size uint64
	exact = true
	places := len(d.integer) + d.exponent + shift
	for _, part := range [2][]byte{d.integer, d.fraction} {
		for _, c := range part {
			switch {
			case places <= 0:
				exact = exact && c == '0'
			case size > most/10:
				return 0, false, false
			default:
				size = size*10 + uint64(c-'0')
				places--
			}
		}
	}
	for ; places > 0 && size > 0; places-- {
		if size > most/10 {
			return 0, false, false
		}
		size *= 10
	}
	if !d.negative {
		return int64(size), exact, size < most
	}
	if !exact {
		size++
	}
	return -int64(size), exact, size <= most
}

func parseInt(text []byte) (int64, error) {
	number, ok := splitNumber(text)
	if !ok {
		return 0, errNotNumber
	}
	value, exact, fits := number.floor(0)
	switch {
	case !fits:
		return 0, errIntRange
	case !exact:
		return 0, errFraction
	}
	return value, nil
}

func parseFloat(text []byte) (float64, error) {
	// ParseFloat alone would take NaN, Inf and hexadecimal.
	if _, ok := splitNumber(text); !ok {
		return 0, errNotNumber
	}
	value, err := strconv.ParseFloat(string(text), 64)
	if err != nil || math.IsInf(value, 0) {
		return 0, errors.New("is too large for a float; correct it, or make the column a string")
	}
	return value, nil
}
