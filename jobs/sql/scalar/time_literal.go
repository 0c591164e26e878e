package scalar

import (
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/jobs/sql/syntax"
)

var (
	dateText  = regexp.MustCompile(`^(\d{1,4})-(\d\d?)-(\d\d?)$`)
	clockText = regexp.MustCompile(`^(\d\d?):(\d\d?):(\d\d?)(?:\.(\d*))?$`)
)

func (s *Session) timeLiteral(l *syntax.Literal) *Expr {
	text := strings.TrimSpace(l.Text)
	switch l.Kind {
	case syntax.IntervalLiteral:
		return intervalLiteral(l)
	case syntax.DateLiteral:
		days, ok := readDate(text)
		checkLiteral(l, ok, "DATE", "2026-01-31")
		return NewInt(l.At, sqltype.Of(sqltype.Date), days)
	case syntax.TimeLiteral:
		micros, _, ok := readClock(l.At, text)
		checkLiteral(l, ok, "TIME", "23:59:00")
		// Flink calls every TIME a TIME(0), whatever it holds.
		return NewInt(l.At, sqltype.Of(sqltype.Time), micros)
	default:
	}
	date, clock, hasClock := strings.Cut(text, " ")
	if !hasClock {
		clock = "0:0:0"
	}
	days, isDate := readDate(date)
	micros, digits, isClock := readClock(l.At, strings.TrimSpace(clock))
	checkLiteral(l, isDate && isClock, "TIMESTAMP", "2026-01-31 23:59:00.000")
	t := sqltype.Sized(sqltype.Timestamp, min(digits, 9))
	if l.Kind == syntax.TimestampLTZLiteral {
		// Flink reads it in UTC, whatever the script's zone.
		t.Kind = sqltype.TimestampLTZ
	}
	return NewInt(l.At, t, days*eventtime.Day+micros)
}

func checkLiteral(l *syntax.Literal, ok bool, kind, example string) {
	if !ok {
		syntax.Fail(l.At, "'%.100s' is not a %s that exists; write it as in %[2]s '%s'", l.Text, kind, example)
	}
}

// smallNumber takes a few digits.
func smallNumber(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

func readDate(text string) (days int64, ok bool) {
	parts := Each(dateText.FindStringSubmatch(text), smallNumber)
	if parts == nil {
		return 0, false
	}
	t := time.Date(parts[1], time.Month(parts[2]), parts[3], 0, 0, 0, 0, time.UTC)
	return t.UnixMicro() / eventtime.Day, parts[1] > 0 && int(t.Month()) == parts[2] && t.Day() == parts[3]
}

func readClock(at int, text string) (micros int64, digits int, ok bool) {
	parts := clockText.FindStringSubmatch(text)
	if parts == nil {
		return 0, 0, false
	}
	hour, minute, second := smallNumber(parts[1]), smallNumber(parts[2]), smallNumber(parts[3])
	return int64((hour*60+minute)*60+second)*1e6 + readFraction(at, parts[4], 6), len(parts[4]), hour < 24 && minute < 60 && second < 60
}

// readFraction gives the microseconds in the digits after a point, of which so many make a microsecond.
func readFraction(at int, digits string, kept int) int64 {
	if len(strings.TrimRight(digits, "0")) > kept {
		syntax.Unsupported(at, "a time finer than a microsecond", "keep at most "+strconv.Itoa(kept)+" digits after the point")
	}
	return int64(smallNumber((digits + "000000")[:kept]))
}

// intervalField is one number in the text of an interval.
type intervalField struct {
	unit string
	// size is in months or in microseconds.
	size int64
	// A field that follows another has this mark before it, and is under this limit.
	mark  string
	limit int64
}

var intervalFields = []intervalField{
	{unit: "YEAR", size: 12}, {"MONTH", 1, "-", 12},
	{unit: "DAY", size: eventtime.Day}, {"HOUR", 3600e6, " ", 24}, {"MINUTE", 60e6, ":", 60}, {"SECOND", 1e6, ":", 60},
	{unit: "QUARTER", size: 3}, {unit: "WEEK", size: 7 * eventtime.Day}, {unit: "MILLISECOND", size: 1e3},
}

func intervalFieldsOf(at int, span sqltype.Span) []intervalField {
	position := func(unit string) int {
		return slices.IndexFunc(intervalFields, func(f intervalField) bool { return f.unit == unit })
	}
	from, to := position(span.From), position(span.To)
	if to < from || slices.ContainsFunc(intervalFields[from+1:to+1], func(f intervalField) bool { return f.mark == "" }) {
		syntax.Fail(at, "there is no interval of %s TO %s; use one unit, YEAR TO MONTH, or a span within DAY TO SECOND", span.From, span.To)
	}
	return intervalFields[from : to+1]
}

func intervalLiteral(l *syntax.Literal) *Expr {
	fields := intervalFieldsOf(l.At, l.Span)
	pattern, example, units := `^([-+]?)(\d{1,30})`, "2", l.Span.From
	for _, field := range fields[1:] {
		pattern, example, units = pattern+field.mark+`(\d\d?)`, example+field.mark+"06", l.Span.From+" TO "+l.Span.To
	}
	parts := regexp.MustCompile(pattern + `(?:\.(\d*))?$`).FindStringSubmatch(l.Text)
	decimals := map[string]int{"SECOND": 6, "MILLISECOND": 3}[l.Span.To]
	if parts == nil || decimals == 0 && strings.Contains(l.Text, ".") {
		syntax.Fail(l.At, "'%.100s' is not an interval of %s; write it as in INTERVAL '%s' %[2]s, with a fraction only for seconds", l.Text, units, example)
	}
	total := big.NewInt(readFraction(l.At, parts[len(parts)-1], decimals))
	for i, field := range fields {
		n, _ := new(big.Int).SetString(parts[2+i], 10)
		if i > 0 && n.Int64() >= field.limit {
			syntax.Fail(l.At, "the %s of '%s' must be under %d; carry the rest into the %s", field.unit, l.Text, field.limit, fields[i-1].unit)
		}
		total.Add(total, n.Mul(n, big.NewInt(field.size)))
	}
	if !total.IsInt64() || l.Span.Type().Kind == sqltype.MonthInterval && total.Int64() > math.MaxInt32 {
		syntax.Fail(l.At, "this interval is too long to hold; check the number and its unit")
	}
	if parts[1] == "-" {
		total.Neg(total)
	}
	return NewInt(l.At, l.Span.Type(), total.Int64())
}
