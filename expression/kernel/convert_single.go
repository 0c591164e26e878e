package kernel

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/internal/decimal"
	"github.com/tidemark/tidemark/internal/timetext"
)

var (
	errNotInt   = errors.New("that is not a whole number that fits an int; test it first with matches, or use float()")
	errNotFloat = errors.New("that is not a number; test it first with matches")
	errNotBool  = errors.New("that is neither true nor false; compare the text instead, as with ==")
	errNotTime  = errors.New(`that is not an ISO 8601 time; give its layout, as in date(x, "%d/%m/%Y %H:%M")`)
	errNotDate  = errors.New(`that is not a date such as 2026-01-31; give its layout, as in toDate(x, "%d/%m/%Y"), or use toDate(date(x)) for a time`)
	errNotText  = errors.New("the result is not UTF-8 text; keep it as bytes, or use try() to get a null")
)

// singleConverter is converterOf for a result that is not nested.
func singleConverter(from, to batch.Type) converter {
	switch {
	case from == batch.Bytes && to == batch.String:
		return func(out, in *batch.Column, row int) error { return appendUTF8(out, view(in.Text(row))) }
	case from == batch.String && to == batch.Bytes:
		return copyValue
	case from == batch.String:
		return func(out, in *batch.Column, row int) error {
			return appendParsed(out, strings.TrimSpace(view(in.Text(row))))
		}
	case to == batch.String:
		return func(out, in *batch.Column, row int) error {
			out.Bytes = in.AppendPlain(out.Bytes, row)
			out.AppendText(nil)
			return nil
		}
	case from == batch.Bool && to == batch.Int, from == batch.Int && to == batch.Bool:
		return mapInt(func(n int64) int64 { return bit(n != 0) })
	case from == batch.Date && to == batch.Timestamp:
		return mapInt(func(days int64) int64 { return days * eventtime.Day })
	case from == batch.Timestamp && to == batch.Date:
		return mapInt(dayOf)
	case from == batch.Float && isExact(to):
		return convertFloat
	case isExact(from) && (isExact(to) || to == batch.Float):
		return convertExact
	}
	return nil
}

func mapInt(f func(int64) int64) converter {
	return func(out, in *batch.Column, row int) error {
		out.AppendInt(f(in.Ints[row]))
		return nil
	}
}

func appendUTF8(out *batch.Column, text string) error {
	if !utf8.ValidString(text) {
		return errNotText
	}
	out.AppendString(text)
	return nil
}

func truncate(value float64) (whole int64, fits bool) {
	return int64(value), value >= math.MinInt64 && value < math.MaxInt64
}

func appendInt(out *batch.Column, value int64, fits bool, otherwise error) error {
	if !fits {
		return otherwise
	}
	out.AppendInt(value)
	return nil
}

func convertFloat(out, in *batch.Column, row int) error {
	if out.Type == batch.Int {
		whole, fits := truncate(in.Floats[row])
		return appendInt(out, whole, fits, errNotInt)
	}
	digits, err := decimal.FromFloat(in.Floats[row], out.Type.Precision(), out.Type.Scale())
	return appendDigits(out, digits, err == nil)
}

func convertExact(out, in *batch.Column, row int) error {
	value := in.Decimal(row)
	if out.Type == batch.Float {
		out.AppendFloat(value.Float64())
		return nil
	}
	if out.Type == batch.Int {
		digits, _ := value.Truncate(0)
		whole, fits := digits.Int64()
		return appendInt(out, whole, fits, errOverflow)
	}
	digits, fits := value.Rescale(out.Type.Scale())
	return appendDigits(out, digits, fits)
}

// appendParsed reads a number, a bool, a timestamp or a date.
func appendParsed(out *batch.Column, text string) error {
	switch out.Type.Kind() {
	case batch.KindInt:
		value, err := strconv.ParseInt(text, 10, 64)
		return appendInt(out, value, err == nil, errNotInt)
	case batch.KindFloat:
		value, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return errNotFloat
		}
		out.AppendFloat(value)
		return nil
	case batch.KindBool:
		value := strings.EqualFold(text, "true")
		return appendInt(out, bit(value), value || strings.EqualFold(text, "false"), errNotBool)
	case batch.KindTimestamp:
		// These are the spellings that sources read.
		t, err := timetext.Parse(text)
		if err != nil {
			return errNotTime
		}
		return appendInt(out, t, inYears(t), errTimeRange)
	case batch.KindDate:
		t, err := time.Parse(time.DateOnly, text)
		return appendInt(out, dayOf(t.UnixMicro()), err == nil && inYears(t.UnixMicro()), errNotDate)
	default:
		digits, err := decimal.Round(text, out.Type.Precision(), out.Type.Scale())
		if errors.Is(err, decimal.ErrSyntax) {
			return errNotFloat
		}
		return appendDigits(out, digits, err == nil)
	}
}
