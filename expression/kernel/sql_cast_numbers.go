package kernel

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/decimal"
)

func errDoesNotFit(t sqltype.Type) error {
	wider := "a DOUBLE"
	switch {
	case t.Kind == sqltype.BigInt:
		wider = "a DECIMAL(38, 0)"
	case t.IsInteger():
		wider = "a BIGINT"
	case t.Kind == sqltype.Decimal:
		wider = "a DECIMAL with more digits before the point, or a DOUBLE"
	}
	return fmt.Errorf("the value does not fit the type %s; CAST what it comes from to %s", t.Name(), wider)
}

func errDoesNotRead(t sqltype.Type, example string) error {
	return fmt.Errorf("that text does not spell a value of type %s, such as %s; clean it first, or get a null with TRY_CAST", t.Name(), example)
}

// castOfColumns returns a kernel for the commonest casts between numbers, or nil.
func castOfColumns(from, to sqltype.Type) kernel {
	switch {
	case from.IsInteger() && to.IsInteger():
		return narrowed(to, identity)
	case from.IsInteger() && to.Kind == sqltype.Double:
		return convertAll
	case !from.IsExact() || to.Kind != sqltype.Decimal || to.Scale < from.Scale:
		return nil
	case from.Column().Layout() == batch.InInts && to.Scale-from.Scale <= narrowDigits:
		return scaledUp(from, to)
	case from.Scale == to.Scale && from.Precision <= to.Precision:
		return identity
	}
	return nil
}

// narrowed fails the rows for which a kernel gives an int that is outside an integer type.
//
//go:noinline
func narrowed(to sqltype.Type, run kernel) kernel {
	if to.Kind == sqltype.BigInt {
		return run
	}
	bits, unfit := to.Bits(), errDoesNotFit(to)
	half := int64(1) << (bits - 1)
	return func(c *call) {
		run(c)
		var sizes uint64
		for _, value := range c.out.Ints {
			sizes |= uint64(value + half)
		}
		for row := 0; sizes>>bits != 0 && row < c.rows; row++ {
			if uint64(c.out.Ints[row]+half)>>bits != 0 {
				c.fail(row, unfit)
			}
		}
	}
}

// scaledUp makes a decimal of an exact number that is held in 64 bits and needs no rounding.
//
//go:noinline
func scaledUp(from, to sqltype.Type) kernel {
	factor, unfit := narrowPower(to.Scale-from.Scale), errDoesNotFit(to)
	digits := to.WholeDigits() + from.Scale
	return func(c *call) {
		value := c.args[0]
		if c.out.Type.Layout() == batch.InInts {
			out := c.makeInts()
			for row := range out {
				out[row] = value.int(row) * factor
			}
		} else {
			out := c.makeWides()
			for row := range out {
				out[row] = wideProduct(value.int(row), factor)
			}
		}
		if digits > narrowDigits {
			return
		}
		limit := narrowPower(digits)
		for row := range c.rows {
			if n := value.int(row); n >= limit || n <= -limit {
				c.fail(row, unfit)
			}
		}
	}
}

func fitsBits(n int64, bits int) bool { return n>>(bits-1) == n>>63 }

// numberCaster converts between numbers and booleans, and from an integer to an interval.
func numberCaster(from, to sqltype.Type) converter {
	unfit, bits := errDoesNotFit(to), to.Bits()
	switch {
	case from.IsInteger() && to.IsInterval():
		// Flink takes the number as months or milliseconds, whatever unit the type names.
		unit := map[sqltype.Kind]int64{sqltype.MonthInterval: 1, sqltype.DayInterval: 1000}[to.Kind]
		return func(out, in *batch.Column, row int) error {
			length, fits := multiply(in.Ints[row], unit)
			return appendInt(out, length, fits && (unit > 1 || fitsBits(length, 32)), errDurationRange)
		}
	case !from.IsNumber() && from.Kind != sqltype.Boolean, !to.IsNumber() && to.Kind != sqltype.Boolean:
		return nil
	case to.Kind == sqltype.Boolean:
		return func(out, in *batch.Column, row int) error {
			out.AppendBool(asFloat(in, row) != 0)
			return nil
		}
	case from.IsInteger() && to.Kind == sqltype.Float:
		// By way of a float64 it would be rounded twice.
		return func(out, in *batch.Column, row int) error {
			out.AppendFloat(float64(float32(in.Ints[row])))
			return nil
		}
	case to.IsApproximate():
		return func(out, in *batch.Column, row int) error {
			value := asFloat(in, row)
			if to.Kind == sqltype.Float && !math.IsInf(value, 0) {
				if value = float64(float32(value)); math.IsInf(value, 0) {
					return unfit
				}
			}
			out.AppendFloat(value)
			return nil
		}
	}
	convert := converter(convertExact)
	if from.IsApproximate() {
		convert = convertFloat
	}
	return func(out, in *batch.Column, row int) error {
		if convert(out, in, row) != nil {
			return unfit
		}
		if last := len(out.Ints) - 1; bits > 0 && !fitsBits(out.Ints[last], bits) {
			out.Truncate(last)
			return unfit
		}
		return nil
	}
}

// asFloat reads a number of any type, or a bool.
func asFloat(in *batch.Column, row int) float64 {
	if in.Type == batch.Float {
		return in.Floats[row]
	}
	return in.Decimal(row).Float64()
}

var sqlTruths = map[string]bool{"true": true, "t": true, "yes": true, "y": true, "1": true, "false": false, "f": false, "no": false, "n": false, "0": false}

// textCaster reads a number or a boolean.
func textCaster(to sqltype.Type) converter {
	var read func(out *batch.Column, text string) error
	unfit, unreadable := errDoesNotFit(to), errDoesNotRead(to, "12")
	switch bits := to.Bits(); {
	case to.Kind == sqltype.Boolean:
		unreadable = errDoesNotRead(to, "true or false")
		read = func(out *batch.Column, text string) error {
			truth, known := sqlTruths[strings.ToLower(text)]
			return appendInt(out, bit(truth), known, unreadable)
		}
	case to.IsInteger():
		read = func(out *batch.Column, text string) error {
			whole, ok := wholePart(strings.Trim(text, " "))
			if !ok {
				return unreadable
			}
			n, err := strconv.ParseInt(whole, 10, bits)
			return appendInt(out, n, err == nil, unfit)
		}
	case to.Kind == sqltype.Decimal:
		read = func(out *batch.Column, text string) error {
			digits, err := decimal.Round(trimControls(text), to.Precision, to.Scale)
			if errors.Is(err, decimal.ErrSyntax) {
				return unreadable
			} else if err != nil {
				return unfit
			}
			out.AppendUnscaled(digits)
			return nil
		}
	case to.IsApproximate():
		bits = map[sqltype.Kind]int{sqltype.Float: 32, sqltype.Double: 64}[to.Kind]
		read = func(out *batch.Column, text string) error {
			value, err := parseJavaFloat(text, bits)
			if errors.Is(err, strconv.ErrRange) {
				return unfit
			} else if err != nil {
				return unreadable
			}
			out.AppendFloat(value)
			return nil
		}
	default:
		return nil
	}
	return func(out, in *batch.Column, row int) error { return read(out, view(in.Text(row))) }
}

func onlyDigits(text string) bool {
	for i := range len(text) {
		if text[i]-'0' > 9 {
			return false
		}
	}
	return true
}

func withoutSign(text string) string {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[1:]
	}
	return text
}

// wholePart returns the sign and the digits before the point of a number that has no exponent.
func wholePart(text string) (_ string, ok bool) {
	whole, fraction, _ := strings.Cut(text, ".")
	digits := withoutSign(whole)
	if digits == "" {
		whole = "0"
	}
	return whole, len(digits)+len(fraction) > 0 && onlyDigits(digits) && onlyDigits(fraction)
}

// trimControls drops what Java's trim does.
func trimControls(text string) string {
	return strings.TrimFunc(text, func(char rune) bool { return char <= ' ' })
}

func parseJavaFloat(text string, bits int) (float64, error) {
	text = trimControls(text)
	switch unsigned := withoutSign(text); {
	case unsigned == "NaN":
		return math.NaN(), nil
	case unsigned == "Infinity":
	case unsigned == "" || unsigned[0] > '9' || strings.Contains(text, "_"):
		return 0, strconv.ErrSyntax
	case strings.ContainsAny(text[len(text)-1:], "dDfF"):
		text = text[:len(text)-1]
	}
	return strconv.ParseFloat(text, bits)
}
