package profile

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidemark/tidemark/eventtime"
)

// Span is a length of event time in microseconds. Unlike a time.Duration, it
// can hold the distance between any two timestamps. In JSON it is in milliseconds.
type Span int64

const (
	millisecond Span = 1000
	second           = 1000 * millisecond
	minute           = 60 * second
	hour             = 60 * minute
	day              = 24 * hour
)

// SpanOf converts a duration.
func SpanOf(d time.Duration) Span { return Span(d.Microseconds()) }

// String is exact, and fit for a job file up to 292 years.
func (s Span) String() string {
	if s > math.MaxInt64/1000 {
		return strconv.FormatInt(int64(s.ceil(day)/day), 10) + "d"
	}
	return eventtime.FormatDuration(time.Duration(s) * time.Microsecond)
}

// Rough rounds to what people care to read.
func (s Span) Rough() string {
	for _, scale := range [][2]Span{{30 * day, day}, {day, hour}, {hour, minute}, {minute, second}, {10 * second, 100 * millisecond}, {millisecond, millisecond}} {
		if from, unit := scale[0], scale[1]; s >= from {
			return ((s + unit/2) / unit * unit).String()
		}
	}
	return s.String()
}

func (s Span) ceil(unit Span) Span { return (s + unit - 1) / unit * unit }

// MarshalJSON writes milliseconds.
func (s Span) MarshalJSON() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(s)/float64(millisecond), 'f', -1, 64), nil
}

// Time is an event time.
type Time int64

func (t Time) String() string { return eventtime.Format(int64(t)) }

// MarshalText writes RFC 3339.
func (t Time) MarshalText() ([]byte, error) { return eventtime.Append(nil, int64(t)), nil }

// Share is a part of all rows. It is kept as a ratio, since in floats 0.1% of 1,000 rows is not one row.
type Share struct{ ratio *big.Rat }

var decimal = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)$`)

// ParseShare reads 99.9% or 0.999. A bare number above 1 is a percentage too.
func ParseShare(text string) (Share, error) {
	number, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	if one := big.NewRat(1, 1); decimal.MatchString(number) {
		ratio, _ := new(big.Rat).SetString(number)
		if percent || ratio.Cmp(one) > 0 {
			ratio.Quo(ratio, big.NewRat(100, 1))
		}
		if ratio.Sign() > 0 && ratio.Cmp(one) <= 0 {
			return Share{ratio}, nil
		}
	}
	return Share{}, fmt.Errorf("%q is not a share of the rows; give a percentage above 0 and up to 100, such as 99.9%%", text)
}

// spare returns how many of some rows may be lost.
func (s Share) spare(rows int64) int64 {
	lost := new(big.Rat).Sub(big.NewRat(1, 1), s.ratio)
	lost.Mul(lost, big.NewRat(rows, 1))
	return new(big.Int).Quo(lost.Num(), lost.Denom()).Int64()
}

func (s Share) String() string {
	percent := new(big.Rat).Mul(s.ratio, big.NewRat(100, 1))
	digits, _ := percent.FloatPrec()
	return percent.FloatString(digits) + "%"
}

// MarshalJSON writes a fraction of 1.
func (s Share) MarshalJSON() ([]byte, error) {
	digits, _ := s.ratio.FloatPrec()
	return []byte(s.ratio.FloatString(digits)), nil
}
