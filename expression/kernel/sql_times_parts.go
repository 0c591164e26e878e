package kernel

import (
	"fmt"
	"slices"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/expression/sqltype"
)

var partFunctions = []struct{ name, unit, doc string }{
	{"YEAR", "YEAR", "The year."},
	{"QUARTER", "QUARTER", "The quarter, from 1 to 4."},
	{"MONTH", "MONTH", "The month, from 1 to 12."},
	{"WEEK", "WEEK", "The week of the year as in ISO 8601, from 1 to 53."},
	{"DAYOFYEAR", "DOY", "The day of the year, from 1 to 366."},
	{"DAYOFMONTH", "DAY", "The day of the month."},
	{"DAYOFWEEK", "DOW", "The day of the week, from 1 on Sunday."},
	{"HOUR", "HOUR", "The hour, from 0 to 23."},
	{"MINUTE", "MINUTE", "The minute."},
	{"SECOND", "SECOND", "The whole second."},
}

// PartFunction names the function that is short for EXTRACT of a unit, if there is one.
func PartFunction(unit string) (name string, found bool) {
	for _, part := range partFunctions {
		if part.unit == unit {
			return part.name, true
		}
	}
	return "", false
}

func sqlTimePartFunctions() []*Entry {
	entries := []*Entry{sqlFunction("EXTRACT", "EXTRACT(unit FROM x)",
		"A part of a date, a time, a timestamp or an interval, as a `BIGINT`. The units are `MILLENNIUM`, `CENTURY`, `DECADE`, `YEAR`, `ISOYEAR`, `QUARTER`, `MONTH`, `WEEK`, "+
			"`DAY`, `DOY`, `DOW`, `ISODOW`, `HOUR`, `MINUTE`, `SECOND`, the fraction of a second in `MILLISECOND`, `MICROSECOND` or `NANOSECOND`, and `EPOCH`: the seconds from 1970 to the wall time.",
		func(call SQLCall) (Typing, error) { return typeTimePart(call, call.Args[0].unitName(), 1) },
		timePartSignatures(oneString, func(args []Argument) (string, bool) { return args[0].text() })...)}
	for _, part := range partFunctions {
		entries = append(entries, sqlFunction(part.name, part.name+"(x)", part.doc,
			func(call SQLCall) (Typing, error) { return typeTimePart(call, part.unit, 0) },
			timePartSignatures(nil, func([]Argument) (string, bool) { return part.unit, true })...))
	}
	return entries
}

func typeTimePart(call SQLCall, unit string, position int) (Typing, error) {
	if len(call.Args) != position+1 {
		return Typing{}, call.mismatch()
	}
	params := call.Types()
	t := orTimestamp(params[position])
	params[position] = t
	switch ofMonths := timeUnits[unit].months > 0; {
	case !t.IsTime() && !t.IsInterval():
		return Typing{}, fmt.Errorf("%s cannot take a value of type %s; give it a date or a time, as from TO_TIMESTAMP or TO_TIMESTAMP_LTZ", call.Name, t.Name())
	case t.Column() == batch.Int && (lengthPart(unit) == nil || ofMonths != (t.Kind == sqltype.MonthInterval) || t.Kind == sqltype.Time && unit == "DAY"):
		return Typing{}, fmt.Errorf("a value of type %s has no %s; take a part that it has", t.Name(), unit)
	}
	return Typing{Params: params, Settings: call.zoneFor(t), Result: sqltype.Of(sqltype.BigInt).WithNotNull(call.NeverNull())}, nil
}

// timePartSignatures takes an int for a TIME or an interval, which is months if the unit is made of them.
func timePartSignatures(before params, unitOf func([]Argument) (string, bool)) (all signatures) {
	at := len(before)
	bind := func(args []Argument) (kernel, error) {
		unit, known := unitOf(args)
		part, scale := wallPart(unit), microsIn(args[at].Type)
		if args[at].Type == batch.Int {
			part = lengthPart(unit)
		}
		if !known {
			return nil, errUnitUnknown
		} else if part == nil {
			return nil, fmt.Errorf("the value has no part %.40q; name one such as HOUR", unit)
		}
		zone, err := zoneAt(args, at+1)
		return strict(func(c *call) {
			out, times := c.makeInts(), c.args[at]
			for row := range out {
				t := times.int(row) * scale
				if zone != time.UTC {
					t = c.wallTime(zone, t)
				}
				out[row] = part(t)
			}
		}), err
	}
	for _, rest := range []params{{batch.Timestamp}, {instant, batch.String}, {batch.Date}, {batch.Int}} {
		all = append(all, slices.Concat(before, rest).binds(batch.Int, bind))
	}
	return all
}

// clockParts have the sign of a length in microseconds.
var clockParts = map[string]func(micros int64) int64{
	"HOUR":        func(micros int64) int64 { return micros / 3600e6 % 24 },
	"MINUTE":      func(micros int64) int64 { return micros / 60e6 % 60 },
	"SECOND":      func(micros int64) int64 { return micros / 1e6 % 60 },
	"MILLISECOND": func(micros int64) int64 { return micros % 1e6 / 1e3 },
	"MICROSECOND": func(micros int64) int64 { return micros % 1e6 },
	"NANOSECOND":  func(micros int64) int64 { return micros % 1e6 * 1e3 },
}

var calendarParts = map[string]func(time.Time) int{
	"MILLENNIUM": func(t time.Time) int { return (t.Year() + 999) / 1000 },
	"CENTURY":    func(t time.Time) int { return (t.Year() + 99) / 100 },
	"DECADE":     func(t time.Time) int { return t.Year() / 10 },
	"YEAR":       time.Time.Year,
	"ISOYEAR":    func(t time.Time) int { year, _ := t.ISOWeek(); return year },
	"QUARTER":    func(t time.Time) int { return (int(t.Month()) + 2) / 3 },
	"MONTH":      func(t time.Time) int { return int(t.Month()) },
	"WEEK":       func(t time.Time) int { _, week := t.ISOWeek(); return week },
	"DAY":        time.Time.Day,
	"DOY":        time.Time.YearDay,
	"DOW":        func(t time.Time) int { return int(t.Weekday()) + 1 },
	"ISODOW":     func(t time.Time) int { return (int(t.Weekday())+6)%7 + 1 },
}

// wallPart and lengthPart return nil for a unit that does not apply.
func wallPart(unit string) func(wall int64) int64 {
	if part := calendarParts[unit]; part != nil {
		return func(wall int64) int64 { return int64(part(time.UnixMicro(wall).UTC())) }
	}
	if part := clockParts[unit]; part != nil {
		return func(wall int64) int64 { return part(sinceMidnight(wall)) }
	}
	if unit == "EPOCH" {
		return func(wall int64) int64 { return toMillisecond(wall) / 1e6 }
	}
	return nil
}

func lengthPart(unit string) func(length int64) int64 {
	switch size := timeUnits[unit].months; {
	case unit == "EPOCH":
		return func(micros int64) int64 { return micros / 1e6 }
	case unit == "DAY":
		return func(micros int64) int64 { return micros / eventtime.Day }
	case unit == "MONTH":
		return func(months int64) int64 { return months % 12 }
	case unit == "QUARTER":
		return func(months int64) int64 { return (months%12-1)/3 + 1 }
	case size > 0:
		return func(months int64) int64 { return months / size }
	}
	return clockParts[unit]
}
