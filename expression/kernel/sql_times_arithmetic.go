package kernel

import (
	"errors"
	"fmt"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/expression/sqltype"
)

func sqlTimeArithmeticFunctions() []*Entry {
	shift := func(typ batch.Type) signature {
		return takes(batch.String, batch.Int, typ).binds(typ, bindTimestampAdd)
	}
	difference := func(typ batch.Type) signature {
		return takes(batch.String, typ, typ).binds(batch.Int, bindTimestampDiff)
	}
	periods := func(typ batch.Type) signature { return takes(typ, typ, typ, typ).handles(batch.Bool, overlaps) }
	return []*Entry{
		sqlFunction("TIMESTAMPADD", "TIMESTAMPADD(unit, n, time)",
			"The time `n` units later, from `MICROSECOND` to `MILLENNIUM`. A date gives a `TIMESTAMP` for units under a day.",
			typeTimestampAdd, shift(batch.Timestamp), shift(batch.Date), shift(batch.Int)),
		sqlFunction("TIMESTAMPDIFF", "TIMESTAMPDIFF(unit, from, to)",
			"The whole units between two times, as an `INT`. As in Flink, a count of months that runs backwards to an earlier hour of the same day of the month is one lower.",
			typeTimestampDiff, difference(batch.Timestamp), difference(batch.Int)),
		sqlFunction("OVERLAPS", "(start, end) OVERLAPS (start, interval)",
			"Whether two periods share any time. Each is two times in either order, or a time and an interval, and includes its ends.",
			typeOverlaps, periods(batch.Timestamp), periods(batch.Date), periods(batch.Int)),
	}
}

func typeTimestampAdd(call SQLCall) (Typing, error) {
	if len(call.Args) != 3 || !orTimestamp(call.Args[2].Type).IsTime() {
		return Typing{}, call.mismatch()
	}
	t, unit := orTimestamp(call.Args[2].Type), timeUnits[call.Args[0].unitName()]
	if t.Kind == sqltype.Date && unit.isUnderADay() {
		t = sqltype.Sized(sqltype.Timestamp, 6)
	}
	result := t.WithNotNull(call.NeverNull())
	if t.IsTimestamp() {
		result.Precision = max(t.Precision, map[int64]int{1e3: 3, 1: 6}[unit.micros])
	}
	return Typing{Params: []sqltype.Type{sqltype.String, sqltype.Of(sqltype.BigInt), t}, Result: result}, nil
}

// bindTimestampAdd takes an int for a TIME, which goes round the clock.
func bindTimestampAdd(args []Argument) (kernel, error) {
	unit, err := unitOf(args[0])
	later := withinYears(unit.add)
	switch typ := args[2].Type; {
	case err != nil:
		return nil, err
	case typ == batch.Int:
		later = func(t, n int64) (int64, bool) {
			length, fits := multiply(n, unit.micros)
			return sinceMidnight(t + length%eventtime.Day), fits
		}
	case typ == batch.Date && unit.isUnderADay():
		return nil, errors.New("a date has no time of day; make it a timestamp first")
	case typ == batch.Date:
		later = withinDays(func(days, n int64) (int64, bool) {
			t, fits := unit.add(days*eventtime.Day, n)
			return dayOf(t), fits
		})
	}
	return afterUnit(func(n, t int64) (int64, bool) { return later(t, n) }, errTimeRange), nil
}

// afterUnit is checked, for the two arguments that follow a unit.
func afterUnit(f func(a, b int64) (int64, bool), reason error) kernel {
	run := checked(f, reason)
	return strict(func(c *call) {
		all := c.args
		c.args = all[1:]
		run(c)
		c.args = all
	})
}

func (u timeUnit) add(t, n int64) (int64, bool) {
	length, fits := multiply(n, u.micros+u.months)
	if u.months > 0 {
		return monthsAfter(dayOf(t), length)*eventtime.Day + sinceMidnight(t), fits
	}
	sum, sumFits := add(t, length)
	return sum, fits && sumFits
}

func typeTimestampDiff(call SQLCall) (Typing, error) {
	t, ok := sqltype.Common(call.Types()[1:]...)
	if t = orTimestamp(t); len(call.Args) != 3 || !ok || !t.IsTime() {
		return Typing{}, call.mismatch()
	}
	unit, wide := call.Args[0].unitName(), sqltype.Of(sqltype.BigInt)
	switch {
	case t.Kind == sqltype.Date:
		t = wallMillis
	case t.Kind == sqltype.Time && timeUnits[unit].months > 0:
		return Typing{}, fmt.Errorf("a TIME has no %s; count in HOUR, MINUTE or SECOND", unit)
	}
	typing := Typing{Params: []sqltype.Type{sqltype.String, t, t}, Computed: &wide, Result: sqltype.Of(sqltype.Int).WithNotNull(call.NeverNull())}
	if unit == "NANOSECOND" {
		typing.Result.Kind = sqltype.BigInt
	}
	return typing, nil
}

func bindTimestampDiff(args []Argument) (kernel, error) {
	if name, _ := args[0].text(); name == "NANOSECOND" {
		return afterUnit(func(from, to int64) (int64, bool) { return multiply(to-from, 1e3) }, errOverflow), nil
	}
	unit, err := unitOf(args[0])
	return afterUnit(func(from, to int64) (int64, bool) {
		if unit.micros > 1 || unit.months > 0 {
			// Flink measures in milliseconds.
			from, to = toMillisecond(from), toMillisecond(to)
		}
		if unit.months > 0 {
			return monthsBetween(from, to) / unit.months, true
		}
		return (to - from) / unit.micros, true
	}, errOverflow), err
}

// monthsBetween counts as Flink does: by the dates, and then one less if the last month lacks some hours, whichever way it runs.
func monthsBetween(from, to int64) int64 {
	first, last := min(dayOf(from), dayOf(to)), max(dayOf(from), dayOf(to))
	firstYear, firstMonth, _ := midnight(first).Date()
	lastYear, lastMonth, _ := midnight(last).Date()
	months := int64(12*(lastYear-firstYear) + int(lastMonth-firstMonth))
	if months -= bit(monthsAfter(first, months) > last); to < from {
		months = -months
	}
	return months - bit(monthsAfter(dayOf(from), months) == dayOf(to) && sinceMidnight(to) < sinceMidnight(from))
}

func typeOverlaps(call SQLCall) (Typing, error) {
	t, ok := sqltype.Common(call.Types()...)
	if len(call.Args) != 4 || !ok || !t.IsTime() {
		return Typing{}, call.mismatch()
	}
	return Typing{Params: []sqltype.Type{t, t, t, t}, Result: sqltype.Of(sqltype.Boolean).WithNotNull(t.NotNull)}, nil
}

// overlaps is false if either period ends before the other starts, and otherwise null if a time is.
func overlaps(c *call) {
	period := func(first, second *Vector, row int) (start, end *Vector) {
		if !first.null(row) && !second.null(row) && first.int(row) <= second.int(row) {
			return first, second
		}
		return second, first
	}
	before := func(a, b *Vector, row int) bool { return !a.null(row) && !b.null(row) && a.int(row) < b.int(row) }
	out := c.makeInts()
	for row := range out {
		start, end := period(c.args[0], c.args[1], row)
		otherStart, otherEnd := period(c.args[2], c.args[3], row)
		apart := before(end, otherStart, row) || before(otherEnd, start, row)
		if out[row] = bit(!apart); !apart && (start.null(row) || end.null(row) || otherStart.null(row) || otherEnd.null(row)) {
			c.setNull(row)
		}
	}
	for _, arg := range c.args {
		c.inherit(arg, nil)
	}
}
