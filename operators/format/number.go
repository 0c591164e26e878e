package format

import (
	"bytes"
	"errors"
)

var (
	errNotNumber    = errors.New("is not a number; correct it, change the column's type, or, if it stands for no value, list it under nulls")
	errNumberFormat = errors.New("is not a number as it stands, since it has a currency, a percent sign or an accountant's minus; save the column without its number format, or make it a string")
	errFraction     = errors.New("is not a whole number; make the column a float")
	errIntRange     = errors.New("does not fit in an int of 64 bits; make the column a decimal(38,0), a float or a string")
	errAmbiguous    = errors.New("could have either a decimal mark or a thousands separator; set decimal: point or decimal: comma")
	errLateComma    = errors.New("has a decimal comma, but an earlier number such as 1.234 was read with a decimal point; set decimal: comma or decimal: point")
	errShortened    = errors.New("is how a spreadsheet shortens a long number, so its last digits are lost; format the column as text or a plain number, and save it again, or make the column a float if they do not matter")
	errWrongMark    = errors.New("does not have the decimal mark that the source's decimal setting gives; correct one of them")
)

// numbers reads numbers as people write them.
type numbers struct {
	// decimal is the mark that the settings give, or 0.
	decimal byte
	marksSeen
	// commaLikely is set for input with semicolons, where 1.000 may well be a thousand.
	commaLikely bool
	// commaPossible is set for CSV with another delimiter than the comma.
	commaPossible bool
	digits        []byte
}

// marksSeen is what a stream's numbers have shown of its decimal mark.
type marksSeen struct {
	// sawDecimalComma is set once a value could only be read with one.
	sawDecimalComma bool
	// The first point sets guessedPoint if it could have separated thousands, and
	// otherwise sawDecimalPoint.
	sawDecimalPoint, guessedPoint bool
	// soughtPoint is set once the rows ahead have been searched for a point that is not in doubt.
	soughtPoint bool
}

// pointIsDecimal reports whether a float's only point needs no second look.
func (n *numbers) pointIsDecimal() bool {
	return n.decimal == '.' || n.decimal == 0 && !n.sawDecimalComma
}

// awaitsPoint reports whether the next decimal point has to be noted.
func (n *numbers) awaitsPoint() bool {
	return n.decimal == 0 && !n.sawDecimalComma && !n.sawDecimalPoint && !n.guessedPoint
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
		case (mark == ',') != n.sawDecimalComma, mark == '.' && (whole && n.commaPossible || n.commaLikely && n.awaitsPoint()):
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
