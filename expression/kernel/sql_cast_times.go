package kernel

import (
	"errors"
	"strings"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/expression/sqltype"
	"github.com/tidemark/tidemark/internal/timetext"
	"github.com/tidemark/tidemark/internal/zones"
)

var errCastNanoseconds = errors.New("a time finer than a microsecond is not supported; CAST it to a TIMESTAMP(6)")

// timeCaster goes by way of what a clock shows, held as microseconds in UTC. A TIME is on the first day of 1970.
func timeCaster(from, to sqltype.Type, zone *time.Location) converter {
	step := narrowPower(max(6-to.Precision, 0))
	switch {
	case from.Kind == to.Kind && to.IsTimestamp():
		return mapInt(func(t int64) int64 { return eventtime.Floor(t, step) })
	case from.Kind == to.Kind:
		return copyValue
	case !from.IsText() && !from.IsTimestamp() && (!from.IsTime() || !to.IsTimestamp()):
		return nil
	}
	read := clockReader(from, to, zone)
	return func(out, in *batch.Column, row int) error {
		t, err := read(in, row)
		switch {
		case err != nil:
			return err
		case to.Kind == sqltype.Date:
			return appendInt(out, dayOf(t), inYears(t), errTimeRange)
		case to.Kind == sqltype.Time:
			out.AppendInt(sinceMidnight(toMillisecond(t)))
			return nil
		case to.Kind == sqltype.TimestampLTZ:
			t = (&timetext.Clock{Zone: zone}).Instant(t)
		}
		return appendInt(out, eventtime.Floor(t, step), inYears(t), errTimeRange)
	}
}

func clockReader(from, to sqltype.Type, zone *time.Location) func(in *batch.Column, row int) (int64, error) {
	switch from.Kind {
	case sqltype.Date:
		return func(in *batch.Column, row int) (int64, error) { return in.Ints[row] * eventtime.Day, nil }
	case sqltype.Time, sqltype.Timestamp:
		return func(in *batch.Column, row int) (int64, error) { return in.Ints[row], nil }
	case sqltype.TimestampLTZ:
		return func(in *batch.Column, row int) (int64, error) {
			ahead, _, _ := zones.RuleAt(zone, in.Ints[row])
			return in.Ints[row] + ahead, nil
		}
	default:
	}
	parse, example := parseSQLTimestamp, "2026-01-31 23:59:00.000"
	switch to.Kind {
	case sqltype.Date:
		parse, example = parseSQLDate, "2026-01-31"
	case sqltype.Time:
		parse, example = parseSQLTime, "23:59:00"
	default:
	}
	unreadable, kept := errDoesNotRead(to, example), narrowPower(9-to.Precision)
	return func(in *batch.Column, row int) (int64, error) {
		switch micros, nanos, ok := parse(view(in.Text(row))); {
		case !ok:
			return 0, unreadable
		case nanos >= kept:
			return 0, errCastNanoseconds
		default:
			return micros, nil
		}
	}
}

// timeFields reads the numbers of a time. Once a part is missing, bad stays set.
type timeFields struct {
	rest string
	bad  bool
}

func (f *timeFields) take(mark string) (found bool) {
	f.rest, found = strings.CutPrefix(f.rest, mark)
	return found
}

// number reads a mark, and then between so many digits.
func (f *timeFields) number(mark string, fewest, most int) (n, digits int) {
	f.bad = !f.take(mark) || f.bad
	for ; digits < most && f.rest != "" && f.rest[0]-'0' <= 9; digits++ {
		n, f.rest = 10*n+int(f.rest[0]-'0'), f.rest[1:]
	}
	f.bad = f.bad || digits < fewest
	return n, digits
}

func (f *timeFields) field(mark string) int {
	n, _ := f.number(mark, 1, 2)
	return n
}

// fieldOr is field, unless the text has ended.
func (f *timeFields) fieldOr(mark string, usual int) int {
	if f.rest == "" {
		return usual
	}
	return f.field(mark)
}

// nanos reads the fraction of a second, if there is one.
func (f *timeFields) nanos() int64 {
	if f.rest == "" {
		return 0
	}
	n, digits := f.number(".", 0, 9)
	return int64(n) * narrowPower(9-digits)
}

func (f *timeFields) done() bool { return !f.bad && f.rest == "" }

// parseSQLDate takes a year, or a year and a month, too, and passes over all after a space.
func parseSQLDate(text string) (micros, nanos int64, ok bool) {
	text, _, _ = strings.Cut(trimControls(text), " ")
	f := timeFields{rest: text}
	year, _ := f.number("", 1, 4)
	month := time.Month(f.fieldOr("-", 1))
	day := f.fieldOr("-", 1)
	t := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	return t.UnixMicro(), 0, f.done() && t.Month() == month && t.Day() == day
}

// parseSQLTime rounds to milliseconds, which is all that Flink's TIME holds.
func parseSQLTime(text string) (micros, nanos int64, ok bool) {
	f := timeFields{rest: trimControls(text)}
	hour, minute, second := f.field(""), f.fieldOr(":", 0), f.fieldOr(":", 0)
	micros = int64((hour*60+minute)*60+second)*1e6 + (f.nanos()+5e5)/1e6*1e3
	return micros, 0, f.done() && minute < 60 && second < 60 && micros < eventtime.Day
}

// parseSQLTimestamp, as Java does, takes a day past the end of a short month for its last, and 24:00:00 for the next midnight.
func parseSQLTimestamp(text string) (micros, nanos int64, ok bool) {
	f := timeFields{rest: text}
	year, _ := f.number("", 4, 4)
	month, day := f.field("-"), f.field("-")
	ok = year > 0 && month >= 1 && month <= 12 && day >= 1 && day <= 31
	if f.rest != "" {
		hour, minute, second := f.field(" "), f.field(":"), f.field(":")
		nanos = int64((hour*60+minute)*60+second)*1e9 + f.nanos()
		ok = ok && minute < 60 && second < 60 && nanos <= eventtime.Day*1000
	}
	if day > 28 {
		day = min(day, time.Date(year, time.Month(month)+1, 0, 0, 0, 0, 0, time.UTC).Day())
	}
	return time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).UnixMicro() + nanos/1000, nanos % 1000, ok && f.done()
}
