package format

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/decimal"
)

var (
	// ErrNull is the fault of a null where the type is NOT NULL.
	ErrNull    = errors.New("there is no value, and the type is NOT NULL; give it one, or remove NOT NULL")
	errNotUTF8 = errors.New("is not valid UTF-8; save the input in that encoding")
	// errUnreadable and errOverflow are worded by setSQL.
	errUnreadable = errors.New("cannot be read")
	errOverflow   = errors.New("does not fit")
)

// Greatest returns the largest value of an integer type. The smallest is one below its negative.
func Greatest(t *sqltype.Type) int64 {
	switch {
	case t == nil:
	case t.Kind == sqltype.TinyInt:
		return math.MaxInt8
	case t.Kind == sqltype.SmallInt:
		return math.MaxInt16
	case t.Kind == sqltype.Int:
		return math.MaxInt32
	}
	return math.MaxInt64
}

// setSQLNull is setNull for a type that may be NOT NULL.
func (c *column) setSQLNull(row int) error {
	if c.sql.NotNull {
		return ErrNull
	}
	c.setNull(row)
	return nil
}

// setSQL stores the text of a single value by Flink's rules.
func (v *converter) setSQL(c *column, row int, written []byte) (err error) {
	switch text := trimSpace(written); {
	case c.kind == kindString:
		if c.setText(row, written); !utf8.Valid(written) {
			err = errNotUTF8
		}
	case c.kind == kindBytes:
		if c.setBytes(row, text) != nil || v.flink.ignoresErrors && !isPaddedBase64(text) {
			err = errUnreadable
		}
	case c.kind == kindBool:
		v.setSQLBool(c, row, text)
	case len(text) == 0:
		return c.setSQLNull(row)
	case v.flink.ignoresErrors && len(text) < len(written) && !v.flink.trims(c.kind):
		err = errUnreadable
	case c.kind == kindInt:
		err = v.setSQLInt(c, row, text)
	case c.kind == kindFloat:
		c.Floats[row], err = v.parseSQLFloat(text, c.narrow)
	case c.kind.isDecimal():
		err = c.setRounded(row, text)
	case c.kind == kindDate:
		c.Ints[row], err = v.parseSQLDate(c, text)
	case c.kind == kindTimeOfDay:
		c.Ints[row], err = v.parseSQLTime(text)
	default:
		c.Ints[row], err = v.parseSQLTimestamp(c, text)
	}
	if err != nil {
		return v.explain(c, written, err)
	}
	return nil
}

// trims reports whether Flink allows spaces around a value.
func (r *flinkRules) trims(k kind) bool {
	return k == kindInt || k == kindFloat || k.isDecimal() && r.format == "json" || k == kindTime && r.format == "csv"
}

func (v *converter) explain(c *column, text []byte, err error) error {
	switch {
	case !utf8.Valid(text):
		return fmt.Errorf("%s %w", quote(text), errNotUTF8)
	case errors.Is(err, errOverflow):
		return fmt.Errorf("%s does not fit the type %s; correct it, or give the column a wider type", quote(text), c.sql.Name())
	case !errors.Is(err, errUnreadable):
		return fmt.Errorf("%s %w", quote(text), err)
	}
	remedy := "correct it, or read it as a STRING and convert that"
	if _, isNumber := splitNumber(text); isNumber && c.kind == kindTime {
		remedy = "read it as a BIGINT, and compute the time with TO_TIMESTAMP_LTZ"
	} else if v.flink.format == "csv" && !bytes.ContainsAny(text, "0123456789") {
		remedy += ", or if it stands for no value, give it as 'csv.null-literal'"
	}
	return fmt.Errorf("%s cannot be read as %s, which is written as %s; %s", quote(text), c.sql.Name(), v.flink.example(c), remedy)
}

func (r *flinkRules) example(c *column) string {
	timestamp := "2026-01-31" + string(r.beforeTime()) + "09:30:00.250"
	if c.sql.Kind == sqltype.TimestampLTZ {
		timestamp += "Z"
	}
	if c.kind == kindFloat || c.kind.isDecimal() {
		return "-1234.5"
	}
	return map[kind]string{kindInt: "-123", kindBytes: "base64", kindBool: "true or false", kindDate: "2026-01-31", kindTimeOfDay: "09:30:00", kindTime: timestamp}[c.kind]
}

func isPaddedBase64(text []byte) bool {
	_, err := base64.StdEncoding.AppendDecode(nil, text)
	return err == nil
}

func (v *converter) setSQLBool(c *column, row int, text []byte) {
	if c.Ints[row] = 0; bytes.EqualFold(text, []byte("true")) {
		c.Ints[row] = 1
	} else if !bytes.EqualFold(text, []byte("false")) && !c.warnedBool {
		c.warnedBool = true
		v.warnOnce("bool "+c.Name, "column %q: %s is read as FALSE, as Flink reads all but true; to tell such values apart, read the column as a STRING", c.Name, quote(text))
	}
}

func (v *converter) setSQLInt(c *column, row int, text []byte) error {
	number, ok := splitNumber(text)
	if digits, _ := cutSign(text); !ok || isShortened(text) || v.flink.ignoresErrors && countDigits(digits) < len(digits) {
		return errUnreadable
	}
	exact, err := c.setWholePart(row, number)
	if err == nil && !exact {
		return errUnreadable
	}
	return err
}

// setWholePart stores a number without its fraction, and reports whether it had none.
func (c *column) setWholePart(row int, number decimalNumber) (exact bool, _ error) {
	value, exact, fits := number.floor(0)
	if !exact && number.negative {
		value++
	}
	if c.Ints[row] = value; !fits || value > c.greatest || value < -c.greatest-1 {
		return false, errOverflow
	}
	return exact, nil
}

// parseSQLFloat reads what Java does, such as NaN, -Infinity, 1.5f and 0x1p3.
func (v *converter) parseSQLFloat(text []byte, narrow bool) (float64, error) {
	size, _ := cutSign(text)
	switch {
	case string(size) == "NaN":
		return math.NaN(), nil
	case string(size) == "Infinity":
	case len(size) == 0 || bytes.IndexByte(size, '_') >= 0 || isLetter(size[0]) && v.flink.ignoresErrors:
		return 0, errUnreadable
	case !isLetter(size[0]) && strings.IndexByte("fFdD", size[len(size)-1]) >= 0:
		text = text[:len(text)-1]
	}
	bits := 64
	if narrow {
		bits = 32
	}
	value, err := strconv.ParseFloat(string(text), bits)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, errOverflow
	case err != nil:
		return 0, errUnreadable
	}
	return value, nil
}

// narrowAll rounds numbers that were read from text to FLOATs, and returns how many it has.
// It stops at one that is halfway between two, since only its text can tell which is nearer.
func narrowAll(values []float64) int {
	const dropped = 52 - 23
	for i, value := range values {
		if math.Float64bits(value)&(1<<dropped-1) == 1<<(dropped-1) {
			return i
		}
		values[i] = float64(float32(value))
	}
	return len(values)
}

func (c *column) setRounded(row int, text []byte) error {
	switch digits, err := decimal.Round(text, c.field.Type.Precision(), c.field.Type.Scale()); {
	case errors.Is(err, decimal.ErrSyntax):
		return errUnreadable
	case err != nil:
		return errOverflow
	case c.kind == kindWideDecimal:
		c.Wides[row] = digits
	default:
		c.Ints[row] = int64(digits.Low)
	}
	return nil
}
